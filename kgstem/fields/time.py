"""The `time` kind: instants, days and years, each at its own precision."""

import numpy as np
import polars as pl

from kgstem.fields.cleaners import clean
from kgstem.fields.clocks import HOUR, Clocks, apart, zone_explains, zone_terms, zone_unknown
from kgstem.fields.kind import Dimension, Estimator, Evidence, Rule
from kgstem.fields.language.words import both_ways
from kgstem.fields.spans import Spans
from kgstem.fields.statistics import Tallies
from kgstem.options import ReadOptions
from kgstem.parsing.times import DAY, parse_times

MAX_DAYS = 400


class Time(Spans):
    rule = Rule("seconds", tolerance=HOUR, low=0.01, high=0.8, weight=2)
    split_order = 0

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        times = parse_times(clean(raw["value"], self.field.cleaners), options.get("date_order"))
        return raw.hstack(times).drop_nulls("start")

    def terms(self, lines: pl.DataFrame) -> dict[str, np.ndarray]:
        timed = lines.filter(pl.col("end") - pl.col("start") < DAY)
        return {"zone": zone_terms(lines), "hour": _hour(timed), "moment": lines["start"].hash().to_numpy()}

    def neighbourhood(self, lines: pl.DataFrame) -> pl.Series | None:
        return None if self.field.name == "end" else (lines["start"] // DAY).cast(pl.Int64).hash(1)

    def dimension(self, lines: pl.DataFrame, siblings: dict[str, pl.DataFrame]) -> Dimension | None:
        """A time far vaguer than most, such as a year among days, has no point and may meet any other."""
        if self.field.name == "end" and "start" in siblings:
            return None
        length = pl.col("end") - pl.col("start")
        width = max(lines.select(length.quantile(0.5, "lower")).item(), DAY)
        placed = lines.filter(length <= 2 * width)
        return Dimension(placed["row"].to_numpy(), placed["start"].to_numpy()[:, None], widths=(width,), alone=(HOUR,))

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        clocks = Clocks.read(lines, tallies)

        def log_odds(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            a, b = clocks[left], clocks[right]
            hours = _forgiven(a, b) / HOUR
            if self.field.name == "end":  # often a guess
                return np.maximum(0.5 - np.log1p(hours), -1)
            if self.field.name != "start":
                return 1.5 - 1.5 * np.log1p(hours)
            # One start makes up for another title. Another day's is another date of a series, however alike the rest.
            precise = (a.length < DAY) & (b.length < DAY)
            return 3 + 2 * precise - 3 * np.log1p(2 * hours) - 30 * (hours > 20)

        return log_odds

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        a, b = Clocks.read(left, tallies), Clocks.read(right, tallies)
        seconds, lead = apart(a, b), b.instants(a) - a.instants(b)
        timed = (a.length < DAY) & (b.length < DAY)
        usual_a, usual_b = _usual_hour(left, tallies), _usual_hour(right, tallies)
        usual_earlier = np.select([lead > 0, lead < 0], [usual_a, usual_b], np.minimum(usual_a, usual_b))
        sides = left, right
        return {
            "similarity": 1 / (1 + _forgiven(a, b) / HOUR),
            "log_seconds": np.log(np.clip(seconds, 60, MAX_DAYS * DAY)),
            "log_seconds_between_starts": np.log(np.clip(np.abs(lead), 60, MAX_DAYS * DAY)),
            "within": seconds == 0,
            "equal": lead == 0,
            "timed": timed,
            "whole_hours": timed & (lead != 0) & (lead % HOUR == 0),
            "whole_days": (lead != 0) & ((lead % DAY == 0) | ((a.shown - b.shown) % DAY == 0) & (a.shown != b.shown)),
            "zone_explains": zone_explains(a, b),
            "zone_unknown": zone_unknown(a, b),
            "end_of_day": (a.shown % DAY >= DAY - 60) | (b.shown % DAY >= DAY - 60),
            "usual_hour_earlier": usual_earlier,
            "usual_hour_later": usual_a + usual_b - usual_earlier,
            **both_ways("midnight", *(side["midnight"].to_numpy() for side in sides)),
            **both_ways("log_span", *(np.log(np.maximum(side.length, 60)) for side in (a, b))),
            **both_ways("crowd", *(np.log(np.minimum(tallies.of("moment", s["start"].hash()), 50)) for s in sides)),
        }


def _forgiven(a: Clocks, b: Clocks) -> np.ndarray:
    """Seconds apart, but no more than an hour where zones may account for them."""
    seconds = apart(a, b)
    excused = zone_explains(a, b) | (zone_unknown(a, b) & (seconds <= 12 * HOUR + np.maximum(a.length, b.length)))
    return np.where(excused, np.minimum(seconds, HOUR), seconds)


def _hour(lines: pl.DataFrame) -> np.ndarray:
    return (lines["start"].to_numpy() // HOUR % 24).astype(np.uint64)


def _usual_hour(lines: pl.DataFrame, tallies: Tallies) -> np.ndarray:
    """How busy the hours around each time are. A time in the dead of night is a placeholder or has the wrong zone."""
    counts = tallies.of("hour", np.arange(24, dtype=np.uint64))
    around = sum(np.roll(counts, hours) for hours in (-2, -1, 1, 2))
    return np.log(np.maximum(around / (4 * counts.mean()), 0.05))[_hour(lines)]
