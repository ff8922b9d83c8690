"""SHACL's tests of a single term, on a column called `term`."""

import operator
from collections.abc import Callable

import polars as pl

from kgstem.rdf.terms import XSD_STRING, datatype_of, is_literal, language_of, lexical
from kgstem.vocabulary import PREFIXES

XSD = PREFIXES["xsd"]
BOUNDS: dict[str, Callable[[pl.Expr, float], pl.Expr]] = {
    "minInclusive": operator.ge,
    "maxInclusive": operator.le,
    "minExclusive": operator.gt,
    "maxExclusive": operator.lt,
}
_DECIMAL = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)"
_FLOAT = rf"{_DECIMAL}([eE][+-]?[0-9]+)?|[+-]?INF|NaN"
_DATE = r"-?[0-9]{4,}-[0-9]{2}-[0-9]{2}"
_ZONE = r"(Z|[+-][0-9]{2}:[0-9]{2})?"
SPELLINGS = {
    XSD_STRING: ".*",
    PREFIXES["rdf"] + "langString": ".*",
    XSD + "anyURI": ".*",
    XSD + "boolean": "true|false|0|1",
    XSD + "integer": r"[+-]?[0-9]+",
    XSD + "decimal": _DECIMAL,
    XSD + "double": _FLOAT,
    XSD + "float": _FLOAT,
    XSD + "date": _DATE + _ZONE,
    XSD + "dateTime": _DATE + r"T(([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?|24:00:00)" + _ZONE,
}
_NUMERIC = r"#(decimal|double|float|.*[iI]nteger|(unsigned)?([lL]ong|[iI]nt|[sS]hort|[bB]yte))$"
_STARTS = {"IRI": "<", "BlankNode": "_", "Literal": '"'}
TERM = pl.col("term")
TEXT = pl.when(~TERM.str.starts_with("_:")).then(lexical(TERM))
NUMBER = pl.when(datatype_of(TERM).str.contains(_NUMERIC)).then(TEXT.cast(pl.Float64, strict=False)).fill_nan(None)


def has_node_kind(kind: str) -> pl.Expr:
    return TERM.str.head(1).is_in([start for name, start in _STARTS.items() if name in kind.rpartition("#")[2]])


def has_datatype(datatype: str) -> pl.Expr:
    """The literal has the datatype, and is spelled as the datatype allows."""
    implied = (
        pl.when(language_of(TERM).is_null()).then(pl.lit(XSD_STRING)).otherwise(pl.lit(PREFIXES["rdf"] + "langString"))
    )
    fits = is_literal(TERM) & (pl.coalesce(datatype_of(TERM), implied) == datatype)
    fits &= TEXT.str.contains(f"(?s)^(?:{SPELLINGS[datatype]})$")
    if datatype.startswith(XSD + "date"):
        fits &= TEXT.str.extract(r"([0-9]{4}-[0-9]{2}-[0-9]{2})").str.to_date("%Y-%m-%d", strict=False).is_not_null()
    return fits
