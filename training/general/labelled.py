"""A job whose matches are known, and the other jobs that can be cut from it."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from kgstem.blocking import Pairs
from kgstem.matching.selftaught.values import Described


@dataclass(frozen=True)
class LabelledJob:
    name: str
    """Of the public task that it comes from, or of the made world."""
    described: Described
    thing: np.ndarray
    """For each entity, a number that its matches share."""
    weight: float = 1.0

    def labels(self, pairs: Pairs) -> np.ndarray:
        return self.thing[pairs.left] == self.thing[pairs.right]

    @property
    def cardinality(self) -> str:
        """The strictest that the matches obey."""
        is_target = self.described.is_target
        if is_target is None:
            return "n:m"
        counts = [np.bincount(self.thing[side], minlength=self.thing.max() + 1) for side in (~is_target, is_target)]
        many = [(count[np.minimum(*counts) > 0] > 1).any() for count in counts]
        return "n:m" if all(many) else ":".join("n" if several else "1" for several in many)

    def only(self, rows: np.ndarray, is_target: np.ndarray | None) -> "LabelledJob":
        """Some of the entities, as one source or, with `is_target` for each of them, as two."""
        if is_target is not None:
            rows, is_target = rows[np.argsort(is_target, kind="stable")], np.sort(is_target)
        places = pl.DataFrame({"row": rows.astype(np.uint32)}).with_row_index("place")
        values = self.described.values.join(places, on="row").select(pl.col("place").alias("row"), "path", "value")
        return replace(
            self, described=Described(self.described.ids.gather(rows), values, is_target), thing=self.thing[rows]
        )
