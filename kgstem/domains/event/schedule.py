"""Evidence from when two events start and how long they last."""

from dataclasses import replace

import numpy as np
import polars as pl

from kgstem.arrays import runs
from kgstem.fields.clocks import HOUR, Clocks, apart, zone_explains, zone_unknown
from kgstem.fields.entities import Column, Entities
from kgstem.fields.kind import Evidence
from kgstem.matching import Comparison
from kgstem.parsing.times import DAY

SLIP_DAYS = 3
"""Listings of an event of several days are compared if their starts are this close, or if they end together."""
_WIDEST_ZONE = 14 * HOUR
_LATEST = 2 * HOUR
"""Two times of day that are further apart are one only if a zone is wrong."""


def durations(entities: Entities, fields: dict[str, str], rows: np.ndarray) -> np.ndarray:
    """In seconds; NaN where the end is missing, or says no more than "some time that day"."""
    start, end = (_first(entities.columns.get(fields.get(role, "")), rows) for role in ("start", "end"))
    length = start["end"] - start["start"]
    is_date = (end["end"] - end["start"] >= DAY) & (end["midnight"] != 1)
    until = np.where(is_date, end["end"], end["start"])
    lasts = until - start["start"] + np.nan_to_num(end["offset"]) - np.nan_to_num(start["offset"])
    is_late = is_date | ((until + np.nan_to_num(end["offset"])) % DAY >= DAY - 60)
    lasts[(lasts <= 0) | (is_late & (lasts < DAY))] = np.nan
    return np.where(length > DAY, np.fmax(length, lasts), lasts)


def _first(column: Column | None, rows: np.ndarray) -> dict[str, np.ndarray]:
    names = ("start", "end", "offset", "midnight")
    if column is None:
        return {name: np.full(len(rows), np.nan) for name in names}
    at = pl.Series(column.first[rows]).replace(-1, None)
    return {name: column.lines[name].gather(at).cast(pl.Float64).to_numpy() for name in names}


def with_later_days(entities: Entities, fields: dict[str, str]) -> Entities:
    """For the index: an event of several days also starts on its next few days, and on its last."""
    column = entities.columns.get(fields.get("start", ""))
    if column is None or column.kind.field.max_distance is not None:
        return entities
    lasts = durations(entities, fields, np.arange(len(entities)))
    rows = np.flatnonzero(lasts > DAY)
    if not len(rows):
        return entities
    first, last_day = column.lines[column.first[rows]], np.ceil(lasts[rows] / DAY) - 1
    midnight = pl.col("start") - (pl.col("start") + pl.col("offset").fill_null(0)) % DAY
    later = [
        first.with_columns(start=midnight + pl.Series(days * DAY)).with_columns(end=pl.col("start") + DAY)
        for days in (last_day, *(np.minimum(days + 1, last_day) for days in range(SLIP_DAYS)))
    ]
    lines = pl.concat([column.lines, pl.concat(later).unique(maintain_order=True)]).sort("row", maintain_order=True)
    return replace(entities, columns=entities.columns | {fields["start"]: replace(column, lines=lines)})


class Schedule:
    """The closest two starts of each pair. Where a start is missing, its times are NaN."""

    def __init__(self, comparison: Comparison, fields: dict[str, str]) -> None:
        ends = comparison.pairs.left, comparison.pairs.right
        self.lasts = [durations(comparison.entities, fields, rows) for rows in ends]
        self.clocks = [Clocks(*np.full((4, len(comparison)), np.nan)) for _ in ends]
        column = comparison.entities.columns.get(fields.get("start", ""))
        if column is None or not len(column.lines):
            return
        tallies = comparison.statistics[fields["start"]]
        owner, i, j = column.line_pairs(*ends)
        gaps = apart(Clocks.read(column.lines[i], tallies), Clocks.read(column.lines[j], tallies))
        closest = np.lexsort((gaps, owner))[runs(owner)[0]]
        for side, (rows, lines) in enumerate(zip(ends, (i, j), strict=True)):
            at = column.first[rows]
            at[owner[closest]] = lines[closest]
            for name, values in vars(Clocks.read(column.lines[at[at >= 0]], tallies)).items():
                getattr(self.clocks[side], name)[at >= 0] = values

    @property
    def shifted(self) -> np.ndarray:
        """Whether both give a time of day, and not the same one."""
        a, b = self.clocks
        return (a.length < DAY) & (b.length < DAY) & (apart(a, b) > 0) & ~zone_explains(a, b)

    def stretch(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """From when, and for how long, another listing of the same occurrence may start."""
        clock, lasts = self.clocks[side], self.lasts[side]
        return clock.likely_start, np.where(lasts > DAY, lasts, clock.length)

    def possible(self) -> np.ndarray:
        """Whether the times leave any chance of one event."""
        lead, a, b = self._spans()
        share_days = (np.fmax(*self.lasts) > DAY) & (np.minimum(a, lead + b) > np.maximum(lead, 0))
        may_be_zone = zone_explains(*self.clocks) | self._at_night() | ~self.shifted
        reach = np.select([zone_unknown(*self.clocks), may_be_zone], [_WIDEST_ZONE + DAY, _WIDEST_ZONE], _LATEST)
        return ~(apart(*self.clocks) > reach) | share_days

    def evidence(self) -> Evidence:
        a, b = self.clocks
        lead, length_a, length_b = self._spans()
        gap, timed = apart(a, b), (a.length < DAY) & (b.length < DAY)
        # A date beside a time of day must look the same whatever that time is, or it would favour the matinee.
        mixed = ((a.length < DAY) != (b.length < DAY)) & ~(np.fmax(*self.lasts) > DAY)
        lasts = [np.where(mixed, np.nan, lasts) for lasts in self.lasts]
        shared = np.maximum(np.minimum(length_a, lead + length_b) - np.maximum(lead, 0), 0)
        shared[mixed] = np.nan
        earlier_lasts = np.where(lead > 0, *lasts)
        return {
            "known": ~np.isnan(lead),
            "dates_only": (a.length >= DAY).astype(int) + (b.length >= DAY),
            "vague": np.fmax(a.length, b.length) > DAY,
            "together": gap == 0,
            "log_minutes_apart": np.log1p(gap / 300),
            "zone_explains": zone_explains(a, b),
            "zone_unknown": zone_unknown(a, b),
            "whole_hours_apart": timed & (gap > 0) & (gap % HOUR == 0),
            "at_night": timed & (gap > 0) & self._at_night(),
            "in_the_evening": timed & (gap > 0) & (np.fmax(*self._hours()) >= 18),
            "in_turn": timed & (gap > 0) & (gap >= earlier_lasts),
            "durations_known": np.sum(~np.isnan(lasts), axis=0),
            "several_days": np.sum(np.array(lasts) > DAY, axis=0),
            "log_minutes_between_ends": np.log1p(np.abs(lead + lasts[1] - lasts[0]) / 900),
            "shared_of_longer": shared / np.maximum(*lasts),
            "shared_of_shorter": np.minimum(shared / np.minimum(*lasts), 1),
            "log_shorter": np.log(np.fmin(*lasts).clip(600, 60 * DAY)),
            "log_longer": np.log(np.fmax(*lasts).clip(600, 60 * DAY)),
        }

    def _hours(self) -> list[np.ndarray]:
        """On the local clock; NaN for UTC in data that shows no zone."""
        return [np.where(np.isnan(c.offset), c.shown, c.start + c.local) % DAY / HOUR for c in self.clocks]

    def _at_night(self) -> np.ndarray:
        """Such a start is a placeholder, or has the wrong zone."""
        return np.fmin(*self._hours()) < 6

    def _spans(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """How much later the right one starts, and the time that each is known to take up."""
        a, b = self.clocks
        return b.instants(a) - a.instants(b), np.fmax(a.length, self.lasts[0]), np.fmax(b.length, self.lasts[1])
