"""The order of literals, as XML Schema gives it to SPARQL's `<`. A time with no zone is taken for UTC."""

import operator

import polars as pl

from kgstem.rdf.terms import datatype_of, is_literal
from kgstem.validation.literals import NUMBER, TERM, TEXT, XSD

_TYPE = datatype_of(TERM).fill_null("string").str.strip_prefix(XSD)
_TEXTS = ["string", "normalizedString", "token", "language", "anyURI"]
_ZONE = r"(?:Z|(?<zone_hours>[+-]\d\d):(?<zone_minutes>\d\d))?$"
_MOMENT = r"^(?<day>-?\d{4,}-\d\d-\d\d)T(?<hours>\d\d):(?<minutes>\d\d)(?::(?<seconds>\d\d(?:\.\d+)?))?" + _ZONE
_AS_MOMENT = {
    "date": "${1}T00:00",
    "time": "1972-12-31T${1}",
    "gYear": "${1}-01-01T00:00",
    "gYearMonth": "${1}-01T00:00",
    "gMonthDay": "1972-${1}T00:00",
    "gMonth": "1972-${1}-01T00:00",
    "gDay": "1972-12-${1}T00:00",
    "dateTime": "${1}",
    "dateTimeStamp": "${1}",
}
_DURATION = r"^-?P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)?$"
_DURATION_SECONDS = (31_556_952, 2_629_746, 86_400, 3600, 60, 1)


def in_order(lesser: pl.Series, greater: pl.Series, strictly: bool) -> pl.Series:
    """Values of different sorts, and those that have no order, are out of order."""
    compare = operator.lt if strictly else operator.le
    left, right = _keys(lesser), _keys(greater)
    ordered = pl.coalesce(compare(left[key], right[key]) for key in ("whole", "number", "text"))
    return pl.select((ordered & (left["sort"] == right["sort"])).fill_null(False)).to_series()


def _keys(terms: pl.Series) -> pl.DataFrame:
    """`whole` is there for integers that a float would round."""
    frame = terms.to_frame("term").select(type=_TYPE, text=pl.when(is_literal(TERM)).then(TEXT), number=NUMBER)
    name, text, number = pl.col("type"), pl.col("text"), pl.col("number")
    present = set(frame["type"].unique())
    truth = text.replace_strict({"false": 0.0, "0": 0.0, "true": 1.0, "1": 1.0}, default=None)
    return frame.select(
        sort=pl.when(number.is_not_null() | name.is_in(_TEXTS))
        .then(pl.lit(""))
        .otherwise(name.str.replace("Stamp$", "").str.replace(".*Duration$", "duration")),
        whole=pl.when(number.is_not_null()).then(text.cast(pl.Int128, strict=False)),
        number=pl.coalesce(
            number,
            pl.when(name == "boolean").then(truth),
            pl.when(name.str.contains("[dD]uration$")).then(_length(text)),
            *(pl.when(name == known).then(_moment(text, known)) for known in present & _AS_MOMENT.keys()),
        ),
        text=pl.when(name.is_in(_TEXTS)).then(text),
    )


def _moment(text: pl.Expr, datatype: str) -> pl.Expr:
    """In seconds. A part of a date stands for its first instant."""
    text = text.str.replace("^---?", "").str.replace("^24:", "00:")
    parts = text.str.replace(r"^(.*?)(Z|[+-]\d\d:\d\d)?$", _AS_MOMENT[datatype] + "${2}").str.extract_groups(_MOMENT)
    hours, minutes, seconds, zone_hours, zone_minutes = (
        pl.field(name).cast(pl.Float64).fill_null(0)
        for name in ("hours", "minutes", "seconds", "zone_hours", "zone_minutes")
    )
    day = pl.field("day").str.to_date("%Y-%m-%d", strict=False).cast(pl.Float64)
    zone = 60 * zone_hours + pl.when(pl.field("zone_hours").str.starts_with("-")).then(-zone_minutes).otherwise(
        zone_minutes
    )
    return parts.struct.with_fields(total=((24 * day + hours) * 60 + minutes - zone) * 60 + seconds).struct["total"]


def _length(text: pl.Expr) -> pl.Expr:
    """In seconds, with months and years of average length."""
    parts = text.str.extract_groups(_DURATION).struct
    total = pl.sum_horizontal(
        parts[at].cast(pl.Float64, strict=False) * size for at, size in enumerate(_DURATION_SECONDS)
    )
    return pl.when(text.str.contains(_DURATION)).then(pl.when(text.str.starts_with("-")).then(-total).otherwise(total))
