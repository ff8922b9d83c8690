"""Grids over a dimension, in which a cell's neighbours lie a constant away from its code."""

from functools import cache
from itertools import product

import numpy as np

from kgstem.arrays import spans
from kgstem.fields.kind import Dimension

_STRIDES = np.array([0xD6E8FEB86659FD93, 0xA0761D6478BD642F, 1], np.uint64)
"""Large and unrelated, so that sums of them do not collide, but 1 along the last axis."""


@cache
def _steps(axes: int) -> np.ndarray:
    """To each neighbouring cell and the cell itself. The second half mirrors the first."""
    return np.array(list(product((-1, 0, 1), repeat=axes))).astype(np.uint64) @ _STRIDES[-axes:]


class Grid:
    def __init__(self, dimension: Dimension, size: int, vague: np.ndarray | None = None) -> None:
        """`vague` marks the points that may lie far from their partners."""
        self.dimension = dimension
        self.vague = np.zeros(size, bool)
        if vague is not None:
            self.vague[dimension.rows[vague]] = True
        self.lengths = np.bincount(dimension.rows, minlength=size).astype(np.int32)
        self.starts = np.cumsum(self.lengths, dtype=np.int32) - self.lengths
        self.placed = self.lengths > 0
        self.axes = dimension.points.shape[1]
        self._is_single = self.lengths.max(initial=0) <= 1
        self._cells: dict[float, np.ndarray] = {}

    def points_of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each point of these entities: the entity's position among them, and the point's number."""
        if self._is_single:
            owner = np.flatnonzero(self.placed[rows])
            return owner, self.starts[rows[owner]]
        return spans(self.starts[rows], self.lengths[rows])

    def cells(self, width: float) -> np.ndarray:
        """A code for each point. Added to a block's key, it names that block's part of the cell."""
        if width not in self._cells:
            along = np.floor(self.dimension.points / width).astype(np.int64).view(np.uint64)
            self._cells[width] = along @ _STRIDES[-self.axes :]
        return self._cells[width]

    def around(self, codes: np.ndarray) -> np.ndarray:
        return (codes[:, None] + _steps(self.axes)).ravel()

    def neighbours(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair of neighbouring cells once, as positions in `codes`, which is sorted and distinct."""
        first = [np.flatnonzero(np.diff(codes) == 1)]
        second = [first[0] + 1]
        padded = np.append(codes, np.zeros(3, np.uint64))
        # Three neighbours in a line along the last axis have consecutive codes, so one search finds all three.
        for step in _steps(self.axes)[: 3**self.axes // 2 - 1 : 3]:
            lowest = codes + step
            cell, at = np.arange(len(codes)), np.searchsorted(codes, lowest)
            while len(hits := np.flatnonzero(padded[at] - lowest <= 2)):
                first.append(cell := cell[hits])
                second.append(at[hits])
                at, lowest = at[hits] + 1, lowest[hits]
        return np.concatenate(first), np.concatenate(second)
