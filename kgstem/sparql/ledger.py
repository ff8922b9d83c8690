"""The terms in which a store records what kgstem published, and how readers leave that out."""

from urllib.parse import quote, unquote

import polars as pl

from kgstem.vocabulary import PREFIXES

KGSTEM = "urn:kgstem:"
COMPANION = KGSTEM + "links:"
"""Starts the IRI of every companion graph, and of every subject in one."""
ADDED = KGSTEM + "added"
"""From a link set to a statement whose triple kgstem wrote."""
FOUND = KGSTEM + "found"
"""From a link set to a statement whose triple was there before."""
PARTS = {part: PREFIXES["rdf"] + part for part in ("subject", "predicate", "object")}
PREDICATES = (ADDED, *PARTS.values())
"""What `without_published` needs to see."""


def without_published(triples: pl.DataFrame) -> pl.DataFrame:
    """A dump of a store, without our records and without the links that they say we wrote."""
    is_record = pl.col("subject").str.starts_with(COMPANION)
    records = triples.filter(is_record)
    if records.is_empty():
        return triples
    ours = records.filter(predicate=ADDED).select(
        statement="object", published_in=pl.col("subject").map_batches(_described_graphs, pl.String)
    )
    for part, predicate in PARTS.items():
        ours = ours.join(
            records.filter(predicate=predicate).select(pl.col("object").alias(part), statement="subject"),
            on="statement",
        )
    return without_links(triples.filter(~is_record), ours.select(*PARTS, graph="published_in"))


def without_links(triples: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Drop links from the graph that they were published in, and from an unnamed graph, which may be a union."""
    unnamed = links.with_columns(graph=pl.lit(None, pl.String))
    return triples.join(pl.concat([links, unnamed]), on=[*PARTS, "graph"], how="anti", nulls_equal=True)


def companion_of(graph: str) -> str:
    return COMPANION + quote(graph, safe="")


def _described_graphs(records: pl.Series) -> pl.Series:
    """The user's graph for each IRI of a companion graph or of a link set."""
    return records.replace({iri: unquote(iri.removeprefix(COMPANION).partition(":")[0]) for iri in records.unique()})
