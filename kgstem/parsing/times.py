"""Dates and times as spans, so that each keeps its precision."""

import numpy as np
import polars as pl

from kgstem.errors import KgstemError
from kgstem.parsing.typed_times import PARTS, typed_parts

DAY = 86_400
_ISO = (
    r"^(?<year>-?\d{4})(?:-(?<month>\d\d)(?:-(?<day>\d\d)"
    r"(?:[T ](?<hour>\d\d):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,]\d+)?)?)?)?)?"
    r"(?<zone>Z|[+-]\d\d:\d\d)?$"
).replace(r"\d", "[0-9]")
_RANGE = r"^(?<first>.*\d{4}.*?)(?:/|\s*[–—]\s*| - | to )(?<last>\d{4}(?:-.*)?|.*\D\d{4}(?:\s.*)?)$"
_PLACEHOLDERS = r"^(0001-01-01|9999-12-31|1970-01-01[T ]00:00:00(\.0+)?(Z|\+00:00)$)"


def parse_times(values: pl.Series, date_order: str | None = None) -> pl.DataFrame:
    """One line for each value, all null where it is unreadable or a placeholder.

    `start` and `end` bound the half-open span that the value stands for, in seconds since 1970: in UTC where it has a
    zone, else as its own clock shows. `offset` is the zone in seconds east of UTC. Midnight often stands for an unknown
    time, so its span is the whole day, and `midnight` tells it from a plain date.
    """
    if date_order not in (None, "dmy", "mdy"):
        raise KgstemError(f"--date-order is dmy or mdy, not {date_order!r}.")
    distinct = values.drop_nulls().unique().rename("value")
    text = distinct.str.strip_chars().str.replace(r"^(\d{4})-(\d{4})$", "$1/$2")
    # Testing a pattern is far quicker than capturing its groups.
    ends = text.set(~text.str.contains(_RANGE), None).str.extract_groups(_RANGE).struct.unnest()
    is_range = ends["last"].is_not_null()
    spans = _spans(_parts(pl.concat([ends["first"].fill_null(text), ends["last"].drop_nulls()]), date_order))
    spans, last = spans.head(len(text)), spans["end"].slice(len(text))
    spans = spans.with_columns(spans["end"].scatter(is_range.arg_true(), last))
    spans = spans.select(pl.when((pl.col("end") > pl.col("start")) & ~text.str.contains(_PLACEHOLDERS)).then(pl.all()))
    table = spans.with_columns(distinct)
    return values.rename("value").to_frame().join(table, on="value", how="left", maintain_order="left").drop("value")


def _parts(text: pl.Series, date_order: str | None) -> pl.DataFrame:
    parts = text.str.extract_groups(_ISO).struct.unnest().cast(PARTS)
    odd = parts["year"].is_null()
    if not odd.any():
        return parts
    typed = typed_parts(text.filter(odd), date_order)
    return pl.DataFrame([parts[name].scatter(odd.arg_true(), typed[name]) for name in PARTS])


def _spans(parts: pl.DataFrame) -> pl.DataFrame:
    year, month, day, hour, minute, second, zone = (pl.col(name) for name in PARTS)
    months = parts.select(((year - 1970) * 12 + month.fill_null(1) - 1).fill_null(0)).to_series().to_numpy()
    length = np.where(parts["month"].is_null().to_numpy(), 12, 1)
    first, following = (pl.Series(m.astype("M8[M]").astype("M8[s]").astype(float)) for m in (months, months + length))

    digits = zone.str.replace_all("[^0-9]", "").str.pad_end(4, "0").cast(pl.Int32)
    offset = (digits // 100 * 3600 + digits % 100 * 60) * pl.when(zone.str.starts_with("-")).then(-1).otherwise(1)
    date = pl.lit(first) + (day.fill_null(1) - 1) * DAY
    clock = hour * 3600 + minute.fill_null(0) * 60 + second.fill_null(0)
    start = date + clock.fill_null(0)
    end = (
        pl.when(day.is_null())
        .then(pl.lit(following))
        .when(clock.fill_null(0) == 0)
        .then(start + DAY)
        .when(second.is_null())
        .then(start + 60)
        .otherwise(start + 1)
    )
    checks = [month.is_between(1, 12), day >= 1, date < pl.lit(following), clock <= DAY, minute < 60, second <= 60]
    possible = pl.all_horizontal(year.is_not_null(), *(c.fill_null(True) for c in [*checks, offset.abs() <= 14 * 3600]))
    return parts.select(
        start=pl.when(possible).then(start - offset.fill_null(0)),
        end=pl.when(possible).then(end - offset.fill_null(0)),
        offset=offset.cast(pl.Float64),
        midnight=(clock == 0).fill_null(False),
    )
