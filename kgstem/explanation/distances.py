"""Where and when entities are, and how far apart."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.fields.clocks import Clocks, apart
from kgstem.fields.entities import Column
from kgstem.fields.statistics import Tallies, TermCounts
from kgstem.parsing.times import DAY

_UNITS = (("d", DAY), ("h", 3600), ("min", 60), ("s", 1))


@dataclass(frozen=True)
class Gap:
    """Between the closest two of two entities' positions or times."""

    metres: float | None = None
    seconds: float | None = None
    """0 if one time lies within the other."""
    apart: str = ""
    """The same in words."""


def gap_in_space(column: Column, a: int, b: int) -> Gap:
    from geopy.distance import geodesic

    _, i, j = column.line_pairs(np.array([a]), np.array([b]))
    if not len(i):
        return Gap()
    left, right = column.lines[i], column.lines[j]
    closest = int(np.argmin(np.asarray(column.kind.distance(left, right))))
    metres = float(geodesic(*(lines.select("lat", "lon").row(closest) for lines in (left, right))).meters)
    return Gap(metres=metres, apart=f"{metres:,.0f} m apart" if metres >= 0.5 else "Same position")


def gap_in_time(column: Column, tallies: Tallies, a: int, b: int) -> Gap:
    _, i, j = column.line_pairs(np.array([a]), np.array([b]))
    if not len(i):
        return Gap()
    left, right = (Clocks.read(column.lines[at], tallies) for at in (i, j))
    gaps = apart(left, right)
    if seconds := float(gaps.min()):
        return Gap(seconds=seconds, apart=f"{_in_words(seconds)} apart")
    longer = np.maximum(left.length, right.length)[gaps == 0].min()
    return Gap(seconds=0.0, apart="Same time" if longer < DAY else "Same day" if longer == DAY else "Same period")


def time_tallies(column: Column) -> Tallies:
    """They say which zone is local."""
    terms = column.kind.terms(column.lines)
    return Tallies(len(column.lines), {name: TermCounts.tally(hashes) for name, hashes in terms.items()})


def local_times(lines: pl.DataFrame, tallies: Tallies) -> pl.Series:
    """As clocks on the spot show them, if the data tells their zone. Months and years stay as written."""
    clocks = Clocks.read(lines, tallies)
    zone = np.where(np.isnan(clocks.offset), np.nan, np.nan_to_num(clocks.local))
    shown = clocks.start + np.nan_to_num(zone)
    frame = lines.select("value", length=pl.col("end") - pl.col("start")).with_columns(
        at=pl.Series(np.round(shown * 1000)).cast(pl.Int64).cast(pl.Datetime("ms")),
        minutes=pl.Series(zone // 60).cast(pl.Int64, strict=False),
    )
    at, minutes = pl.col("at").dt, pl.col("minutes")
    hours = pl.time(minutes.abs() // 60, minutes.abs() % 60).dt.strftime("%H:%M")
    sign = pl.when(minutes < 0).then(pl.lit("−")).otherwise(pl.lit("+"))
    utc = pl.when(minutes == 0).then(pl.lit(" UTC")).otherwise(" UTC" + sign + hours).fill_null("")
    return frame.select(
        pl.when(pl.col("length") < DAY)
        .then(at.strftime("%a %-d %b %Y, %H:%M:%S").str.strip_suffix(":00") + utc)
        .when(pl.col("length") == DAY)
        .then(at.strftime("%a %-d %b %Y"))
        .otherwise("value")
    ).to_series()


def _in_words(seconds: float) -> str:
    """The two largest units, such as `2 h 30 min`."""
    parts, left = [], max(round(seconds), 1)
    for unit, size in _UNITS:
        count, left = divmod(left, size)
        if count:
            parts.append(f"{count:,} {unit}")
    return " ".join(parts[:2])
