"""Link files and gold files."""

from kgstem.links.decisions import DecisionFile
from kgstem.links.gold import orient, read_gold
from kgstem.links.model import LABELS, LINKS, Links
from kgstem.links.storage import (
    LinksLike,
    as_links,
    check_output,
    needs_iris,
    read_links,
    read_publishable,
    require_iris,
    to_graph,
    write_links,
)

__all__ = [
    "LABELS",
    "LINKS",
    "DecisionFile",
    "Links",
    "LinksLike",
    "as_links",
    "check_output",
    "needs_iris",
    "orient",
    "read_gold",
    "read_links",
    "read_publishable",
    "require_iris",
    "to_graph",
    "write_links",
]
