"""Mends the values whose meaning is plain and whose spelling is not: empty texts, typed dates, decimal commas."""

from collections import Counter

import polars as pl

from kgstem.mapping import Side
from kgstem.mapping.paths import predicates_of
from kgstem.options import ReadOptions
from kgstem.parsing.times import DAY, parse_times
from kgstem.sources.ontology import iri_variants
from kgstem.vocabulary import PREFIXES

_ISO = r"^-?\d{4}(-\d\d(-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?)?)?)?(Z|[+-]\d\d:?\d\d)?$"


def tidied(triples: pl.DataFrame, sides: list[Side], options: ReadOptions, skipped: Counter[str]) -> pl.DataFrame:
    value = pl.col("object")
    is_empty = triples.select(pl.col("literal") & ~value.str.contains(r"\S")).to_series()
    if is_empty.any():
        skipped["empty values"] += int(is_empty.sum())
        triples = triples.filter(~is_empty)
    fields = [field for side in sides for field in side.fields.values()]
    times = _stated_by(triples, [field.path for field in fields if field.kind == "time"], ~value.str.contains(_ISO))
    axes = _stated_by(
        triples, [path for f in fields for path in (f.lat, f.lon)], value.str.contains(r"^\s*-?\d+,\d+\s*$")
    )
    if not len(times) and not len(axes):
        return triples
    texts, datatypes, languages = (triples[name].clone() for name in ("object", "datatype", "language"))
    texts.scatter(axes, texts.gather(axes).str.strip_chars().str.replace(",", "."))
    if len(times):
        iso = _in_iso(texts.gather(times), options).with_columns(place=times).drop_nulls()
        texts.scatter(iso["place"], iso["text"])
        datatypes.scatter(iso["place"], iso["datatype"])
        languages.scatter(iso["place"], None)
    return triples.with_columns(texts, datatypes, languages)


def _stated_by(triples: pl.DataFrame, paths: list, odd: pl.Expr) -> pl.Series:
    """The places of the odd literals that these paths may end at."""
    predicates = [
        variant for path in filter(None, paths) for iri in predicates_of(path) or () for variant in iri_variants(iri)
    ]
    rows = triples.with_row_index("place").select("place", "predicate", "object", "literal")
    return rows.filter(pl.col("predicate").is_in(predicates), "literal").select("place", "object").filter(odd)["place"]


def _in_iso(texts: pl.Series, options: ReadOptions) -> pl.DataFrame:
    """Null where a text is unreadable. A stretch of days gives its first."""
    offset, length = pl.col("offset").cast(pl.Int64), pl.col("end") - pl.col("start")
    local = pl.from_epoch((pl.col("start") + offset.fill_null(0)).cast(pl.Int64))
    hours, minutes = (part.cast(pl.String).str.zfill(2) for part in (offset.abs() // 3600, offset.abs() // 60 % 60))
    zone = (pl.when(offset < 0).then(pl.lit("-")).otherwise(pl.lit("+")) + hours + ":" + minutes).fill_null("")
    is_day = length >= DAY
    return parse_times(texts, options.get("date_order")).select(
        text=pl.when(is_day)
        .then(local.dt.strftime("%Y-%m-%d"))
        .otherwise(local.dt.strftime("%Y-%m-%dT%H:%M:%S") + zone),
        datatype=PREFIXES["xsd"] + pl.when(is_day).then(pl.lit("date")).otherwise(pl.lit("dateTime")),
    )
