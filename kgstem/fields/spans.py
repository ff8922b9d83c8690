"""Values that cover a stretch of a line, from `start` to `end`: times and numbers."""

import numpy as np
import polars as pl

from kgstem.arrays import spans
from kgstem.fields.kind import Kind


def gap(left: pl.DataFrame, right: pl.DataFrame) -> np.ndarray:
    """The distance between paired spans; 0 where they overlap."""
    apart = np.maximum((left["start"] - right["end"]).to_numpy(), (right["start"] - left["end"]).to_numpy())
    return np.maximum(apart, 0)


class Spans(Kind):
    sorted_by = "start"

    def distance(self, left: pl.DataFrame, right: pl.DataFrame) -> np.ndarray:
        return gap(left, right)

    def within(self, lines: pl.DataFrame, distance: float, limit: int) -> tuple[np.ndarray, np.ndarray]:
        order = lines["start"].arg_sort().to_numpy()
        starts, ends = lines["start"].to_numpy()[order], lines["end"].to_numpy()[order]
        following = np.arange(1, len(order) + 1)
        reach = ends + distance + 4 * np.spacing(np.abs(ends) + distance)
        lengths = np.searchsorted(starts, reach, side="right") - following
        self.refuse_too_many(int(lengths.sum()), limit)
        first, second = spans(following, lengths)
        return order[first], order[second]
