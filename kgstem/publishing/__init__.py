"""Link sets and KBs in a store: publishing a difference, and taking a set out again."""

from kgstem.publishing.kbs import prepare_kb, published_kb
from kgstem.publishing.link_sets import prepare_links, publish_links
from kgstem.publishing.publication import Publication, check_destination, unpublish_set
from kgstem.publishing.report import PublishReport

__all__ = [
    "Publication",
    "PublishReport",
    "check_destination",
    "prepare_kb",
    "prepare_links",
    "publish_links",
    "published_kb",
    "unpublish_set",
]
