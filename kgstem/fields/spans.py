"""Values that cover a stretch of a line, from `start` to `end`: times and numbers."""

import numpy as np
import polars as pl

from kgstem.arrays import spans
from kgstem.errors import KgstemError
from kgstem.mapping.model import Field


def gap(left: pl.DataFrame, right: pl.DataFrame) -> np.ndarray:
    """The distance between paired spans; 0 where they overlap."""
    apart = np.maximum((left["start"] - right["end"]).to_numpy(), (right["start"] - left["end"]).to_numpy())
    return np.maximum(apart, 0)


def spans_within(field: Field, lines: pl.DataFrame, distance: float, limit: int) -> tuple[np.ndarray, np.ndarray]:
    order = lines["start"].arg_sort().to_numpy()
    starts, ends = lines["start"].to_numpy()[order], lines["end"].to_numpy()[order]
    following = np.arange(1, len(order) + 1)
    reach = ends + distance
    lengths = np.searchsorted(starts, reach + 4 * np.spacing(np.abs(ends) + distance), side="right") - following
    refuse_too_many(field, int(lengths.sum()), limit)
    first, second = spans(following, lengths)
    return order[first], order[second]


def refuse_too_many(field: Field, pairs: int, limit: int) -> None:
    if pairs > limit:
        raise KgstemError(
            f"The distance set for the field {field.name} takes in {pairs:,} pairs, and the limit is {limit:,}. "
            "Lower its max_distance or tolerance, or remove it to let the index choose the pairs."
        )
