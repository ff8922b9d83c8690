"""What is learned from the whole data: how often each term occurs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from kgstem.arrays import HashIndex, runs


@dataclass(frozen=True)
class TermCounts:
    """Occurrences of hashed terms. A term seen once is like one never seen, so `of` gives at least 1."""

    terms: np.ndarray
    counts: np.ndarray

    @classmethod
    def tally(cls, terms: np.ndarray) -> "TermCounts":
        ordered = np.sort(terms)
        starts, lengths = runs(ordered)
        return cls(ordered[starts], lengths.astype(np.float32))

    @classmethod
    def merge(cls, parts: Sequence["TermCounts"]) -> "TermCounts":
        terms, which = np.unique(np.concatenate([part.terms for part in parts]), return_inverse=True)
        return cls(terms, np.bincount(which, np.concatenate([part.counts for part in parts])).astype(np.float32))

    def repeated(self) -> "TermCounts":
        return TermCounts(self.terms[self.counts > 1], self.counts[self.counts > 1])

    def of(self, terms: np.ndarray) -> np.ndarray:
        index, counts = self._lookup
        return counts.take(index.find(terms))

    @cached_property
    def _lookup(self) -> tuple[HashIndex, np.ndarray]:
        return HashIndex(self.terms), np.append(self.counts, np.float32(1))


@dataclass(frozen=True)
class Tallies:
    """One field's counts, by what was counted."""

    values: int
    counts: dict[str, TermCounts]

    def of(self, name: str, terms: pl.Series | np.ndarray) -> np.ndarray:
        return self.counts[name].of(np.asarray(terms))


Statistics = dict[str, Tallies]
"""By field. Given these, any chunk of entities or pairs can be processed alone."""


def merge_statistics(parts: Sequence[Statistics]) -> Statistics:
    """The statistics of the whole from those of its parts."""

    def merged(counts: list[TermCounts]) -> TermCounts:
        return (counts[0] if len(counts) == 1 else TermCounts.merge(counts)).repeated()

    return {
        field: Tallies(
            sum(part[field].values for part in parts),
            {name: merged([part[field].counts[name] for part in parts]) for name in tallies.counts},
        )
        for field, tallies in parts[0].items()
    }
