"""The `time` kind: instants, days and years, each at its own precision."""

import numpy as np
import polars as pl

from kgstem.arrays import spans
from kgstem.fields.cleaners import clean
from kgstem.fields.kind import Dimension, Evidence, Glance, Kind, Rule
from kgstem.fields.language.words import both_ways
from kgstem.fields.parsing.times import parse_times
from kgstem.fields.spans import gap, spans_within
from kgstem.fields.statistics import Tallies
from kgstem.options import ReadOptions

HOUR, DAY = 3600, 86_400
MAX_DAYS = 400


class Time(Kind):
    rule = Rule("seconds", tolerance=HOUR, low=0.01, high=0.8, weight=2)
    split_order = 0

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        times = parse_times(clean(raw["value"], self.field.cleaners), options.get("date_order"))
        return raw.hstack(times).drop_nulls("start")

    def dimension(self, lines: pl.DataFrame, siblings: dict[str, pl.DataFrame]) -> Dimension | None:
        """A point for each day from `start` to `end`, so that overlapping intervals meet."""
        if self.field.name == "end" and "start" in siblings:
            return None
        until = pl.col("end")
        if self.field.name == "start" and "end" in siblings.get("end", pl.DataFrame()):
            ends = siblings["end"].group_by("row").agg(until=pl.col("end").max())
            lines, until = lines.join(ends, "row", "left", maintain_order="left"), pl.max_horizontal("end", "until")
        days = lines.select(((until - pl.col("start")) / DAY).ceil().clip(1, MAX_DAYS).cast(pl.Int64)).to_series()
        line, day = spans(np.zeros(len(lines), np.int64), days.to_numpy())
        points = lines["start"].to_numpy()[line] + day * DAY
        return Dimension(lines["row"].to_numpy()[line], points[:, None], widths=(DAY,), alone=(HOUR,))

    def within(self, lines: pl.DataFrame, distance: float, limit: int) -> tuple[np.ndarray, np.ndarray]:
        return spans_within(self.field, lines, distance, limit)

    def glance(self, lines: pl.DataFrame, tallies: Tallies) -> Glance:
        starts, ends = lines["start"].to_numpy(), lines["end"].to_numpy()

        def log_odds(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            apart = np.maximum(np.maximum(starts[left] - ends[right], starts[right] - ends[left]), 0)
            return 1.5 - 1.5 * np.log1p(apart / HOUR)

        return log_odds

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        apart = gap(left, right)
        return {
            "similarity": 1 / (1 + apart / HOUR),
            "log_seconds": np.log(np.clip(apart, 60, 400 * DAY)),
            **both_ways("log_span", *(np.log1p((side["end"] - side["start"]).to_numpy()) for side in (left, right))),
        }
