"""Ids for blank nodes, from all that hangs on them. No mapping comes into it, so every command makes the same."""

from collections.abc import Collection

import polars as pl

from kgstem.sources.content_ids import digests, venue_ids
from kgstem.sources.implied import LOCATIONS, PLACE, with_implied
from kgstem.sources.ontology import Ontology
from kgstem.vocabulary import MINTED, TYPE

DEPTH = 6
"""How many blank nodes deep the content counts. A bound also ends cycles."""
IS_BLANK = ~pl.col("literal") & pl.col("object").str.starts_with("_:")


def blank_ids(triples: pl.DataFrame, nodes: pl.Series) -> pl.Series:
    """The id of each of the blank `nodes`, given at least their triples. Exact copies get one id."""
    triples = triples.filter(pl.col("subject").str.starts_with("_:"))
    values = triples.filter(~IS_BLANK).select("subject", line=pl.col("predicate") + " " + _as_any_store_gives())
    known = own = _hashed(values)
    edges = triples.filter(IS_BLANK).select("subject", "predicate", "object")
    for _ in range(DEPTH):
        if edges.is_empty():
            break
        below = edges.join(known, left_on="object", right_on="subject", how="left")
        lines = below.select("subject", line=pl.col("predicate") + " " + pl.col("line").fill_null(""))
        parents = _hashed(pl.concat([lines, own.join(edges, "subject", "semi")]))
        known = pl.concat([known.join(parents, "subject", "anti"), parents])
        # Only the nodes above these can still change.
        edges = edges.join(edges.join(parents, left_on="object", right_on="subject", how="semi"), "subject", "semi")
    found = nodes.replace_strict(known["subject"], known["line"], default="empty", return_dtype=pl.String)
    return (MINTED + found).alias(nodes.name)


def renamed(triples: pl.DataFrame, nodes: pl.Series, ids: pl.Series) -> pl.DataFrame:
    if nodes.is_empty():
        return triples
    subject, value = (pl.col(end).replace(nodes, ids) for end in ("subject", "object"))
    return triples.with_columns(subject, pl.when("literal").then("object").otherwise(value))


def with_entities_named(
    triples: pl.DataFrame, ontology: Ontology, classes: Collection[str], linked: pl.Series
) -> pl.DataFrame:
    """TRIPLES in which the instances of the classes, and the linked nodes, have ids. Copies are merged."""
    wide, stated = list(ontology.subclasses(classes)), triples
    if PLACE in wide:
        triples = _pointing_at_venues(with_implied(triples, ontology))
    instances = triples.filter(pl.col("predicate") == TYPE, pl.col("object").is_in(wide))["subject"]
    blank = triples.filter(pl.col("subject").str.starts_with("_:")).select("subject").unique()
    if blank.is_empty():
        return triples
    named = blank.with_columns(id=blank_ids(stated, blank["subject"])).filter(
        pl.col("subject").is_in(instances.implode()) | pl.col("id").is_in(linked.implode())
    )
    dropped = named.filter(~pl.col("id").is_first_distinct())["subject"]
    while len(dropped):  # The copies go, and with them the nodes that only they hold.
        gone = pl.col("subject").is_in(dropped.implode())
        held, triples = triples.filter(gone, IS_BLANK)["object"], triples.filter(~gone)
        dropped = held.filter(~held.is_in(pl.concat([triples["object"], named["subject"]]).implode()))
    return renamed(triples, named["subject"], named["id"])


def _pointing_at_venues(triples: pl.DataFrame) -> pl.DataFrame:
    """An event points at the place that its text has become."""
    written = triples.select(pl.when(pl.col("predicate").is_in(LOCATIONS), "literal").then("object")).to_series()
    if not written.count():
        return triples
    ids = venue_ids(written)
    became = ids.is_in(triples["subject"].implode()).fill_null(False)
    return triples.with_columns(
        pl.when(~became).then(pl.col("language", "datatype")),
        object=ids.zip_with(became, triples["object"]),
        literal=pl.col("literal") & ~became,
    )


def _hashed(lines: pl.DataFrame) -> pl.DataFrame:
    grouped = lines.group_by("subject").agg("line")
    return grouped.with_columns(digests(grouped["line"].list.unique().list.sort().list.join("\n")))


def _as_any_store_gives() -> pl.Expr:
    """Stores respell numbers, times and points, and Virtuoso keeps some fractions in 32 bits."""
    text = pl.col("object")
    number = text.replace({"true": "1", "false": "0"}).cast(pl.Float64, strict=False)
    whole = pl.when(number == number.floor(), number.abs() < 1e15).then(number.cast(pl.Int64, strict=False))
    shape = pl.when(text.str.contains(r"(?i)^(<[^>]*>\s*)?(multi)?(point|polygon|linestring)\s*\(")).then(text)
    corners = shape.str.extract_all(r"-?\d+(\.\d+)?").cast(pl.List(pl.Float32)).cast(pl.List(pl.String))
    spelled = pl.coalesce(
        whole.cast(pl.String),
        pl.when(number.abs() < 1e15).then(number.cast(pl.Float32).cast(pl.String)),
        corners.list.join(" "),
        text.str.replace(r"^(\d{4}-\d\d-\d\d\S*?)[+-]00:00$", "${1}Z").str.replace(
            r"(T\d\d:\d\d:\d\d)\.0+(\D|$)", "$1$2"
        ),
    )
    return pl.when("literal").then(spelled).otherwise(text)
