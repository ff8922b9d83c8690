"""Comparing two entities' values on one channel."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy.sparse import csr_array

from kgstem.arrays import crossed, group_max
from kgstem.matching.selftaught.bags import Bags, ones
from kgstem.matching.selftaught.channels import Channel, Traits

SPELLED_VALUES = 4
"""How many of an entity's values on a path are compared letter by letter."""
LEVELS = (0.1, 0.35, 0.6, 0.8, 0.97)
"""The borders between degrees of similarity."""


@dataclass(frozen=True)
class PathComparison:
    places: np.ndarray
    """The pairs that have values on both paths. The other arrays are of these pairs."""
    alike: np.ndarray
    contained: np.ndarray
    """As `alike`, but 1 if one side merely says more."""
    rarity: np.ndarray
    """Of the rarest term, on the side where that is less: 1 if one entity alone has it."""
    other_number: np.ndarray
    """The share of small numbers that differ."""
    years_apart: np.ndarray
    """0 unless both have years or dates."""
    brief: np.ndarray
    """Whether both have a short value. Two long texts on one thing may well differ."""

    @property
    def similarity(self) -> np.ndarray:
        return (self.alike + self.contained) / 2

    @property
    def level(self) -> np.ndarray:
        return np.searchsorted(LEVELS, self.similarity)


class _PathValues:
    def __init__(self, bags: Bags, values: csr_array, columns: np.ndarray) -> None:
        self.terms = ones(values @ bags.items.terms)
        self.mass, self.numbers = (self.terms @ columns).T
        self.rarity = group_max(self.terms.tocoo().row, bags.weights[self.terms.indices], bags.size)
        self.short = csr_array(values * bags.items.is_short)
        self.short.eliminate_zeros()
        dated = ~np.isnan(bags.items.years)
        count = values @ dated.astype(np.float32)
        self.year = values @ np.nan_to_num(bags.items.years) / np.where(count == 1, 1, np.nan)


class PathComparer:
    def __init__(self, bags: Bags, channel: Channel, traits: Traits) -> None:
        self.bags, self.traits = bags, traits
        self.columns = np.column_stack([bags.weights, bags.is_small_number])
        source, target = channel.values(bags)
        self.source = _PathValues(bags, source, self.columns)
        self.target = self.source if source is target else _PathValues(bags, target, self.columns)

    def compare(self, a: np.ndarray, b: np.ndarray) -> PathComparison:
        source, target = self.source, self.target
        places = np.flatnonzero((source.mass[a] > 0) & (target.mass[b] > 0))
        a, b = a[places], b[places]
        shared, same_numbers = ((source.terms[a] * target.terms[b]) @ self.columns).T
        spelling, brief = self._spelling(a, b)
        alike = np.maximum(shared / np.sqrt(source.mass[a] * target.mass[b]), spelling)
        contained = np.maximum(shared / np.minimum(source.mass[a], target.mass[b]), spelling)
        fewer = np.minimum(source.numbers[a], target.numbers[b])
        other_number = (fewer - same_numbers) / np.maximum(fewer, 1) * (not self.traits.measured)
        rarity = np.minimum(source.rarity[a], target.rarity[b]) / self.bags.vocabulary.rarest
        return PathComparison(
            places, alike, contained, rarity, other_number, np.nan_to_num(abs(source.year[a] - target.year[b])), brief
        )

    def _spelling(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """1 if two short values are the same, down to 0 if at best half of their letters are; and who has such."""
        source, target, items = self.source.short, self.target.short, self.bags.items
        left = np.minimum(source.indptr[a + 1] - source.indptr[a], SPELLED_VALUES)
        right = np.minimum(target.indptr[b + 1] - target.indptr[b], SPELLED_VALUES)
        pair, i, j = crossed(source.indptr[a], left, target.indptr[b], right)
        i, j = source.indices[i], target.indices[j]
        similarity, differ = np.ones(len(pair), np.float32), np.flatnonzero(i != j)
        i, j = i[differ], j[differ]
        x, y = items.numbers[i], items.numbers[j]
        if self.traits.measured:
            similarity[differ] = np.nan_to_num(np.minimum(x, y) / np.maximum(np.maximum(x, y), 1e-9)) ** 2
        else:
            spelled = process.cpdist(items.texts[i], items.texts[j], scorer=OSA.normalized_similarity, dtype=np.float32)
            years = np.nan_to_num(0.75 / np.abs(x - y).clip(1) ** 0.4) * ((x > 1000) & (x < 2100) & (abs(x - y) <= 10))
            similarity[differ] = np.maximum(2 * spelled - 1, years)
        return group_max(pair, similarity, len(a)), (left > 0) & (right > 0)
