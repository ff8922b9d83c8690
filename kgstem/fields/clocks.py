"""Putting two times on one clock, when a zone is missing, is UTC for a place that is not, or is wrong."""

from dataclasses import dataclass, fields

import numpy as np
import polars as pl

from kgstem.fields.statistics import Tallies, TermCounts
from kgstem.parsing.times import DAY

HOUR = 3600
_MONTH = 30 * DAY
_ZONE_STEP, _ZONE_SLOTS = 900, 256


def zone_terms(lines: pl.DataFrame) -> np.ndarray:
    """A term for each time that shows its local zone. It holds the month too, because of summer time."""
    local = lines.filter(pl.col("offset") != 0)
    slot = (local["offset"].to_numpy() // _ZONE_STEP).astype(np.int64) + _ZONE_SLOTS // 2
    return (_month(local["start"].to_numpy()) * _ZONE_SLOTS + slot).astype(np.uint64)


def _month(seconds: np.ndarray) -> np.ndarray:
    return (seconds // _MONTH).astype(np.int64) + 2**20  # positive for any year of four digits


def _usual_offset(seconds: np.ndarray, tallies: Tallies) -> np.ndarray:
    """The local zone that the data shows most in that month, or NaN."""
    zones = tallies.counts["zone"]
    month, slot = np.divmod(zones.terms[np.argsort(-zones.counts, kind="stable")].astype(np.int64), _ZONE_SLOTS)
    months, first = np.unique(month, return_index=True)
    offsets = (slot[first] - _ZONE_SLOTS // 2) * float(_ZONE_STEP)
    return pl.Series(_month(seconds)).replace_strict(months, offsets, default=None, return_dtype=pl.Float64).to_numpy()


@dataclass(frozen=True)
class Clocks:
    """Times as their own clocks show them."""

    shown: np.ndarray
    length: np.ndarray
    offset: np.ndarray
    """NaN with no zone."""
    local: np.ndarray
    """The offset where the thing happens: its own, unless that is missing or UTC, then the usual one, or NaN."""

    @classmethod
    def read(cls, lines: pl.DataFrame, tallies: Tallies) -> "Clocks":
        start, offset = lines["start"].to_numpy(), lines["offset"].to_numpy()
        stated = np.nan_to_num(offset)
        local = np.where(stated != 0, offset, _usual_offset(start, tallies))
        length = lines["end"].to_numpy() - start
        # Local midnight stands for an unknown time also when it is written in UTC.
        length[(offset == 0) & (length < DAY) & (np.nan_to_num((start + local) % DAY, nan=1) == 0)] = DAY
        return cls(start + stated, length, offset, local)

    def __getitem__(self, lines: np.ndarray) -> "Clocks":
        return Clocks(*(getattr(self, field.name)[lines] for field in fields(self)))

    @property
    def start(self) -> np.ndarray:
        """In UTC, with no zone taken for UTC."""
        return self.shown - np.nan_to_num(self.offset)

    @property
    def likely_start(self) -> np.ndarray:
        """In UTC, with no zone taken for the usual one."""
        return self.shown - np.nan_to_num(np.where(np.isnan(self.offset), self.local, self.offset))

    def instants(self, other: "Clocks") -> np.ndarray:
        """A time with no zone is taken to be local to the time that it is compared with."""
        borrowed = np.where(np.isnan(other.offset), 0, np.nan_to_num(other.local))
        return self.shown - np.where(np.isnan(self.offset), borrowed, self.offset)


def stretches(lines: pl.DataFrame, size: int) -> np.ndarray:
    """For each entity, from when until when its time may be, or NaN. Of several values, the most precise count."""
    clocks = Clocks.read(lines, Tallies(len(lines), {"zone": TermCounts.tally(zone_terms(lines))}))
    times = pl.DataFrame({"row": lines["row"], "start": clocks.likely_start, "length": np.maximum(clocks.length, 1)})
    precise = times.filter(pl.col("length") == pl.col("length").min().over("row"))
    hulls = precise.group_by("row").agg(pl.col("start").min(), until=(pl.col("start") + pl.col("length")).max())
    found = np.full((size, 2), np.nan)
    found[hulls["row"].to_numpy()] = hulls.select("start", "until").to_numpy()
    return found


def apart(a: Clocks, b: Clocks) -> np.ndarray:
    """Seconds between the starts of paired times; 0 where one lies within the other."""
    lead = b.instants(a) - a.instants(b)
    earlier = np.where(lead > 0, a.length, b.length)
    return np.where(np.abs(lead) < earlier, 0, np.abs(lead))


def zone_explains(a: Clocks, b: Clocks) -> np.ndarray:
    """Whether paired times would be equal had one publisher not mixed up local time and UTC, or forgotten summer time.

    Two times in one zone are taken at their word: in New York a matinee is one UTC offset before the evening.
    """
    lead = np.abs(b.instants(a) - a.instants(b))
    precise = (a.length < DAY) & (b.length < DAY)
    as_utc = ((a.offset == 0) != (b.offset == 0)) & (a.shown == b.shown)
    unmarked_utc = (np.isnan(a.offset) != np.isnan(b.offset)) & (a.start == b.start)
    summer = (np.abs(a.offset - b.offset) == HOUR) & (a.shown == b.shown)
    return precise & (lead > 0) & (as_utc | unmarked_utc | summer)


def zone_unknown(a: Clocks, b: Clocks) -> np.ndarray:
    """Whether one time is in UTC and the other is local, with nothing to say how far the two clocks differ."""
    return (np.isnan(a.offset) & (b.offset == 0) & np.isnan(b.local)) | (
        np.isnan(b.offset) & (a.offset == 0) & np.isnan(a.local)
    )
