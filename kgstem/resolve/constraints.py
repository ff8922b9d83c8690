"""What is known beforehand of which entities are, and are not, the same."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from kgstem.arrays import group_max
from kgstem.blocking import Pairs


def _no_pairs() -> Pairs:
    return Pairs.union([])


@dataclass(frozen=True)
class Constraints:
    """Numbers past the last entity stand for outside resources that the data's own statements mention."""

    size: int
    confirmed: Pairs = field(default_factory=_no_pairs)
    different: Pairs = field(default_factory=_no_pairs)
    same: Pairs = field(default_factory=_no_pairs)
    """Other people's links. They make no link of ours, but a difference holds through them."""
    tags: pl.DataFrame = field(default_factory=pl.Schema({"row": pl.Int64, "tag": pl.String}).to_frame)
    clashing_tags: pl.DataFrame = field(default_factory=pl.Schema({"tag": pl.String, "other": pl.String}).to_frame)
    """Two entities with these tags differ: disjoint classes, or twice a publisher that has no duplicates."""
    starts: np.ndarray | None = None
    """For each event, when it starts: a row of from and until, NaN if unknown. Only a link of their own, never a
    chain, joins two starts that do not overlap."""

    def clean_publishers(self) -> np.ndarray:
        """For each node, a number for its tag that clashes with itself, or -1."""
        clean = self.clashing_tags.filter(pl.col("tag") == pl.col("other")).sort("tag").with_row_index("number")
        tagged, numbers = self.tags.join(clean, "tag"), np.full(self.size, -1)
        np.maximum.at(numbers, tagged["row"].to_numpy(), tagged["number"].to_numpy())
        return numbers

    def troubled(self, component: np.ndarray) -> np.ndarray:
        """The components that hold two things known to differ, or two starts."""
        left, right = component[self.different.left], component[self.different.right]
        tagged = self.tags.with_columns(component=component[self.tags["row"].to_numpy()])
        present = tagged.group_by("component", "tag").len()
        clashes = present.join(self.clashing_tags, "tag").join(
            present, left_on=["component", "other"], right_on=["component", "tag"]
        )
        clashes = clashes.filter((pl.col("tag") != pl.col("other")) | (pl.col("len") > 1))
        return np.concatenate([left[left == right], clashes["component"].to_numpy(), self._straddling(component)])

    def _straddling(self, component: np.ndarray) -> np.ndarray:
        if self.starts is None:
            return np.zeros(0, np.int64)
        timed = np.flatnonzero(~np.isnan(self.starts[:, 0]))
        last_from = group_max(component[timed], self.starts[timed, 0], self.size, -np.inf)
        return component[timed][self.starts[timed, 1] <= last_from[component[timed]]]

    def forbid(self, pairs: Pairs) -> np.ndarray:
        """Which pairs are known to differ, without following any chain."""
        forbidden = self.different.find(pairs.left, pairs.right) >= 0
        if len(self.clashing_tags):
            clashes = (
                pl.DataFrame({"row": pairs.left, "right": pairs.right})
                .with_row_index("pair")
                .join(self.tags, "row")
                .join(self.clashing_tags, "tag")
                .join(self.tags, left_on=["right", "other"], right_on=["row", "tag"])
            )
            forbidden[clashes["pair"].to_numpy()] = True
        return forbidden
