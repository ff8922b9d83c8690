"""Publishing links."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from kgstem import progress
from kgstem.files import FilePath
from kgstem.links import LINKS, Links, require_iris
from kgstem.links.model import LINK, PAIR, conform
from kgstem.links.void import description
from kgstem.publishing.publication import Content, Publication, check_iri, open_destination, prepare
from kgstem.publishing.records import CONTENT
from kgstem.publishing.report import PublishReport
from kgstem.rdf.triples import SPO
from kgstem.vocabulary import MINTED

_PUBLISHED = pl.Schema([*LINKS.items(), ("predicate", pl.String()), ("until", pl.Date())])


@contextmanager
def prepare_links(
    links: Links,
    store: FilePath,
    graph: str,
    name: str = "default",
    update_url: str | None = None,
    dry_run: bool = False,
    allow_removal: bool = False,
) -> Iterator[Publication]:
    """Take the lease and compare. Raises if the links are refused; nothing changes until `apply` is called."""
    provenance = dict(links.provenance)
    inventory = provenance.pop("inventory", "")
    links = Links(_publishable(links), links.predicate, provenance)
    terms = (pl.format("<{}>", column).alias(part) for part, column in zip(SPO, LINK, strict=True))
    rows = links.frame.select(*terms, "score", "until", counted=True, packed=False).cast(CONTENT)
    used = ("source", "target") if "target" in provenance else ("source",)
    with open_destination(store, graph, name, update_url) as destination:
        content = Content(rows, False, description(links, f"<{destination.own_set}>"), inventory, used)
        with prepare(destination, content, dry_run, allow_removal) as publication:
            yield publication


def publish_links(
    links: Links,
    store: FilePath,
    graph: str,
    name: str = "default",
    update_url: str | None = None,
    dry_run: bool = False,
    allow_removal: bool = False,
) -> PublishReport:
    """Make the set hold exactly these links."""
    with prepare_links(links, store, graph, name, update_url, dry_run, allow_removal) as publication:
        return publication.apply()


def _publishable(links: Links) -> pl.DataFrame:
    """Distinct links between different IRIs, each of which a store will take."""
    frame = conform(links.with_predicates().with_columns(until=links.until), _PUBLISHED)
    unfit = {
        "Links between equal IRIs are not published": pl.col("source") == pl.col("target"),
        "Links to blank nodes, or to rows without ids, mean nothing in a store and are not published": (
            pl.any_horizontal(pl.col(PAIR).str.starts_with(MINTED))
        ),
    }
    for cause, applies in unfit.items():
        if left_out := frame.select(applies.sum()).item():
            progress.note(f"{cause}: {left_out:,} left out.")
            frame = frame.filter(~applies)
    frame = frame.with_columns(score=pl.when(pl.col("score").abs() < 1e9).then("score"))
    frame = frame.sort("score", descending=True, nulls_last=True).unique(LINK, keep="first")
    require_iris(Links(frame, links.predicate), "Cannot publish")
    for text in (links.predicate, *pl.concat(frame[part] for part in LINK).unique().sort()):
        check_iri(text, "Cannot publish")
    return frame
