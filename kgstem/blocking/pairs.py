"""Pairs of entities, as two integer arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgstem.arrays import distinct, find


def encode(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """One integer per pair, the same in either order."""
    return np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)


@dataclass(frozen=True)
class Pairs:
    """Distinct and sorted, with `left` < `right`. In a link job the source is therefore on the left."""

    codes: np.ndarray

    @classmethod
    def of(cls, a: np.ndarray, b: np.ndarray) -> "Pairs":
        return cls(distinct(encode(a, b)[a != b]))

    @classmethod
    def union(cls, parts: Iterable["Pairs"]) -> "Pairs":
        return cls(distinct(np.concatenate([np.zeros(0, np.int64), *(part.codes for part in parts)])))

    @cached_property
    def left(self) -> np.ndarray:
        return self.codes >> 32

    @cached_property
    def right(self) -> np.ndarray:
        return self.codes & 0xFFFFFFFF

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, which: np.ndarray | slice) -> "Pairs":
        return Pairs(self.codes[which])

    def find(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The position of each pair here, or -1."""
        return find(self.codes, encode(a, b))
