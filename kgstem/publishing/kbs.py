"""Publishing any set of triples, such as a fused KB."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.publishing.publication import Content, Publication, check_iri, open_destination, prepare
from kgstem.publishing.records import CONTENT, read_holdings
from kgstem.rdf.terms import datatype_of
from kgstem.rdf.triples import SPO
from kgstem.vocabulary import PREFIXES


@contextmanager
def prepare_kb(
    triples: pl.DataFrame,
    store: FilePath,
    graph: str,
    name: str = "default",
    update_url: str | None = None,
    dry_run: bool = False,
    allow_removal: bool = False,
    inventory: str = "",
    entities: pl.DataFrame | None = None,
) -> Iterator[Publication]:
    """As `prepare_links`, for SPO terms.

    `entities` lists the subjects `s` whose loss counts, with the day `until` which each lasts. The default is all.
    """
    triples = triples.select(SPO).unique()
    _check_terms(triples)
    entities = (triples.select("s") if entities is None else entities).unique("s").with_columns(counted=True)
    rows = triples.join(entities, on="s", how="left").with_columns(pl.col("counted").fill_null(False), packed=True)
    rows = rows.match_to_schema(CONTENT, missing_columns="insert")
    with open_destination(store, graph, name, update_url) as destination:
        void = PREFIXES["void"]
        description = f"<{destination.own_set}> a <{void}Dataset> ; <{void}triples> {len(rows)} ."
        with prepare(destination, Content(rows, True, description, inventory), dry_run, allow_removal) as publication:
            yield publication


def published_kb(store: FilePath, graph: str, name: str = "default") -> pl.DataFrame:
    """The set's SPO terms as they were given. After a publish that was cut, also those of the one before."""
    with open_destination(store, graph, name) as destination:
        return read_holdings(destination.store, graph).filter(set=destination.own_set).select(SPO).unique()


def _check_terms(triples: pl.DataFrame) -> None:
    terms = pl.concat([triples[part] for part in SPO]).unique()
    if blank := int(terms.str.starts_with("_:").sum()):
        raise KgstemError(f"Cannot publish {blank:,} blank nodes: no later run could find them again. Give them IRIs.")
    datatypes = terms.to_frame().select(datatype_of(pl.first())).to_series().drop_nulls().unique()
    for text in pl.concat([terms.filter(terms.str.starts_with("<")).str.slice(1).str.head(-1), datatypes]):
        check_iri(text, "Cannot publish")
