"""Runs of words as numbers, so that a text and a list of labels are compared without building strings.

A phrase's `bag` is the sum of its words' hashes, whatever their order, and its `order` weighs each by its place.
Function words count only at either end.
"""

import numpy as np
import polars as pl

from kgstem.arrays import distinct, find

MAX_WORDS = 24


class BagSet:
    """A table of the hashes' low bits turns most runs of words away before the search."""

    def __init__(self, bags: np.ndarray) -> None:
        self._sorted = distinct(bags)
        self._mask = np.uint64(2 ** (len(bags).bit_length() + 3) - 1)
        self._present = np.zeros(int(self._mask) + 1, bool)
        self._present[bags & self._mask] = True

    def holds(self, bags: np.ndarray) -> np.ndarray:
        held = self._present[bags & self._mask]
        held[held] = find(self._sorted, bags[held]) >= 0
        return held


class LabelPhrases:
    """Over words that have a `key` and say whether they are `function` words."""

    def __init__(self, words: pl.DataFrame) -> None:
        self._words = words
        self._hashes = words["key"].hash().to_numpy()
        content = ~words["function"].to_numpy()
        self._ranks = np.cumsum(content, dtype=np.uint64)
        self._edges = self._hashes * ~content
        self._bags = _running(self._hashes * content)
        self._orders = _running(self._hashes * content * self._ranks)
        self._counts = _running(content)

    def bags(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        return self._bags[last + 1] - self._bags[first] + self._edges[first] + self._edges[last] * (last > first)

    def describe(self, first: np.ndarray, last: np.ndarray) -> pl.DataFrame:
        """`bag`, `order`, the number of content `words`, and whether function words stand `between` them."""
        first, last = first.astype(np.int64), last.astype(np.int64)
        inner = self._bags[last + 1] - self._bags[first]
        words = (self._counts[last + 1] - self._counts[first]).astype(np.int64)
        ends = (self._edges[first] > 0).astype(np.int64) + ((self._edges[last] > 0) & (last > first))
        return pl.DataFrame(
            {
                "bag": self.bags(first, last),
                "order": self._orders[last + 1] - self._orders[first] - inner * self._counts[first],
                "words": words,
                "between": last - first + 1 > words + ends,
            }
        )

    def find(self, bags: BagSet, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and last word of each run of `usable` words in one paragraph whose bag is among these."""
        follows = np.append(usable[1:] & (np.diff(self._words["apart"].to_numpy()) == 0), False)
        first, found = np.flatnonzero(usable), [np.empty((2, 0), np.int64)]
        for extra in range(MAX_WORDS):
            hits = first[bags.holds(self.bags(first, first + extra))]
            found.append(np.array([hits, hits + extra]))
            first = first[follows[first + extra]]
            if not len(first):
                break
        first, last = np.hstack(found)
        return first, last


def _running(values: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(1, np.uint64), np.cumsum(values, dtype=np.uint64)])
