"""What is particular to reading from Virtuoso."""

import polars as pl

from kgstem.sparql.store import VIRTUOSO_SCHEMA
from kgstem.vocabulary import PREFIXES

GEOMETRY = VIRTUOSO_SCHEMA + "Geometry"
SYSTEM_GRAPHS = (
    VIRTUOSO_SCHEMA,
    "http://www.w3.org/ns/ldp#",
    PREFIXES["owl"],
    "http://localuriqaserver/sparql",
    "http://localhost:8890/sparql",
    "urn:core:services:sparql",
    "urn:activitystreams-owl:map",
)
BLANK_NODE = r"^nodeID://b\d{5,}$"
"""It names its node in every reply, and in a query too."""
_XSD = PREFIXES["xsd"]
_DATES = [_XSD + name for name in ("gYear", "gYearMonth", "date", "dateTime")]
_POINT = r"^POINT\((-?[\d.]+) (-?[\d.]+)\)$"


def may_be_respelled(texts: pl.Series) -> bool:
    """Whether `as_loaded` would change any of them, given the right datatype."""
    numbers = texts.filter(texts.str.contains(r"^-?\d+\.\d{7}|^-?[\d.]+e")).cast(pl.Float64, strict=False)
    widened = (numbers.cast(pl.Float32).cast(pl.Float64) - numbers).abs() < 1e-15 * numbers.abs()
    return bool(widened.any() or texts.str.contains(r"^-\d{3}\b|^POINT\(.*\.\d{10}").any())


def as_loaded(value: pl.Expr, datatype: pl.Expr) -> pl.Expr:
    """Virtuoso writes the year -0038 as -038, and a number that it keeps in 32 bits with digits that it never got."""
    x, y = (_shortest(value.str.extract(_POINT, group)) for group in (1, 2))
    mended = (
        pl.when(datatype.is_in(_DATES))
        .then(value.str.replace(r"^-(\d{3})\b", "-0$1"))
        .when(datatype == _XSD + "float")
        .then(_shortest(value))
        .when(datatype == GEOMETRY)
        .then(pl.format("POINT({} {})", x, y))
    )
    return mended.fill_null(value)


def _shortest(text: pl.Expr) -> pl.Expr:
    number = text.cast(pl.Float64, strict=False)
    single = number.cast(pl.Float32)
    widened = (single.cast(pl.Float64) - number).abs() < 1e-13 * number.abs()
    return pl.when(widened).then(single.cast(pl.String).str.strip_suffix(".0")).otherwise(text)
