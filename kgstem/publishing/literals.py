"""Typed literals, of which stores keep the value and not the spelling."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import polars as pl

from kgstem.rdf.terms import datatype_of, lexical, text_term
from kgstem.vocabulary import PREFIXES

_XSD = PREFIXES["xsd"]
_WKT = PREFIXES["geosparql"] + "wktLiteral"
_USUAL_CRS = r"^\s*<http://www.opengis.net/def/crs/OGC/1.3/CRS84>\s*"
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_ZONE = r"(Z|[-+]\d\d:\d\d)?"
_MOMENT = rf"\d{{4}}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?{_ZONE})?"
_INTEGERS = (
    "integer long int short byte nonNegativeInteger positiveInteger nonPositiveInteger negativeInteger "
    "unsignedLong unsignedInt unsignedShort unsignedByte"
).split()
_VIRTUOSO_TAKES = dict.fromkeys(_INTEGERS, r"[-+]?\d{1,18}") | {
    "decimal": r"[-+]?\d{1,20}(\.\d+)?",
    "double": _NUMBER,
    "float": _NUMBER,
    "boolean": "true|false|0|1",
    "dateTime": _MOMENT,
    "date": rf"{_MOMENT}|\d{{4}}-\d\d-\d\d{_ZONE}",
    "time": rf"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?{_ZONE}",
    "gYear": r"-?\d{4}",
    "gYearMonth": r"\d{4}-(0[1-9]|1[0-2])",
    **dict.fromkeys(("anyURI", "token", "normalizedString", "language"), "(?s).*"),
}


def value_keys(terms: pl.Series) -> pl.Series:
    """Equal for the spellings of a term that a store may take for one another."""
    tagged = terms.filter(terms.str.starts_with('"') & ~terms.str.ends_with('"')).unique().to_frame("term")
    term = pl.col("term")
    typed = tagged.select(term, text=lexical(term), datatype=datatype_of(term)).drop_nulls()
    keys = pl.Series([_key(text, datatype) for _, text, datatype in typed.iter_rows()], dtype=pl.String)
    capitals = tagged.filter(term.str.contains(r'"@[^"]*[A-Z][^"]*$'))["term"]
    lowered = [text + '"@' + tag.lower() for text, _, tag in (term.rpartition('"@') for term in capitals)]
    if typed.is_empty() and not lowered:
        return terms
    return terms.replace(pl.concat([typed["term"], capitals]), pl.concat([keys, pl.Series(lowered, dtype=pl.String)]))


def for_virtuoso(terms: pl.Series) -> pl.Series:
    """It refuses durations, ill-typed values and coordinate systems, and NaN can crash it. These become text."""
    term = pl.col("term")
    typed = terms.filter(terms.str.starts_with('"') & terms.str.ends_with(">")).unique().to_frame("term")
    if typed.is_empty():
        return terms
    text, datatype = lexical(term), datatype_of(term)
    shape = text.str.replace(_USUAL_CRS, "")
    is_shape = shape.str.contains(r"(?i)^(MULTI)?(POINT|LINESTRING|POLYGON) ?\([-\d\s.,()eE]+\)$")
    day = (
        pl.when(datatype.is_in([_XSD + "date", _XSD + "dateTime"]))
        .then(text.str.head(10))
        .otherwise(pl.lit("2000-01-01"))
    )
    fits = pl.any_horizontal(
        (datatype == _XSD + name) & text.str.contains(f"^(?:{pattern})$") for name, pattern in _VIRTUOSO_TAKES.items()
    )
    fits &= day.str.to_date("%Y-%m-%d", strict=False).is_not_null()
    sent = (
        pl.when(datatype == _WKT)
        .then(pl.when(is_shape).then(text_term(shape) + f"^^<{_WKT}>").otherwise(text_term(text)))
        .when(datatype.str.starts_with(_XSD) & ~fits)
        .then(text_term(text))
        .otherwise(term)
    )
    changed = typed.with_columns(sent=sent).filter(term != pl.col("sent"))
    return terms.replace(changed["term"], changed["sent"]) if len(changed) else terms


def _key(text: str, datatype: str) -> str:
    name = datatype.removeprefix(_XSD)
    try:
        kind, canonical = _CANONICAL.get(name, (name, None))
        return f"{kind} {canonical(text.strip()) if canonical else _python_value(text, datatype)}"
    except (ValueError, ArithmeticError):
        return f"{name} {text}"


def _python_value(text: str, datatype: str) -> object:
    if datatype.startswith(_XSD) and datatype.lower().endswith("duration"):
        from rdflib.xsd_datetime import duration_isoformat, parse_xsd_duration

        return duration_isoformat(parse_xsd_duration(text))
    return text


def _moment(text: str) -> str:
    moment = datetime.fromisoformat(text)
    return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()


def _day(text: str) -> str:
    return _moment(text) if "T" in text else _without_zeros(text)


def _without_zeros(text: str) -> str:
    return re.sub(r"(\.\d*[1-9])0+\b|\.0+\b", r"\1", re.sub(r"[-+]00:00$", "Z", text))


def _shape(text: str) -> str:
    text = re.sub(_NUMBER, lambda number: f"{np.float32(number[0])};", re.sub(_USUAL_CRS, "", text))
    return "".join(text.upper().split())


_CANONICAL: dict[str, tuple[str, Callable[[str], object]]] = {
    **dict.fromkeys(_INTEGERS, ("integer", int)),
    # Virtuoso has the fewest digits.
    "decimal": ("decimal", lambda text: round(Decimal(text), 15) + 0),
    "double": ("double", lambda text: f"{float(text) + 0:.16g}"),
    "float": ("float", np.float32),
    "boolean": ("boolean", lambda text: {"1": "true", "0": "false"}.get(text, text)),
    "dateTime": ("dateTime", _moment),
    "dateTimeStamp": ("dateTime", _moment),
    "date": ("date", _day),
    **{name: (name, _without_zeros) for name in ("time", "gYear", "gYearMonth")},
    _WKT: ("shape", _shape),
}
