"""Comparing two entities' values on one pair of paths, and their numbering on any path."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy.sparse import csr_array

from kgstem.arrays import crossed, group_max
from kgstem.matching.selftaught.bags import Bag, Bags, PathValues, incidence, ones

SPELLED_VALUES = 4
"""How many of an entity's values on a path are compared letter by letter."""


@dataclass(frozen=True)
class PathComparison:
    places: np.ndarray
    """The pairs that have values on both paths. The other arrays are of these pairs."""
    alike: np.ndarray
    contained: np.ndarray
    """As `alike`, but 1 if one side merely says more."""
    shared: np.ndarray
    """The weight of the terms in common."""
    other_number: np.ndarray
    """The share of small numbers that differ."""
    rarity: np.ndarray
    """The weight of each side's rarest term, in two rows."""
    brief: np.ndarray
    """Whether both have a short value. Two long texts on one thing may well differ."""


class PathComparer:
    def __init__(self, bags: Bags, source: PathValues, target: PathValues, numbers: np.ndarray) -> None:
        self.bags, self.source, self.target, self.numbers = bags, source, target, numbers
        self.source_totals, self.target_totals = self._totals(source.terms), self._totals(target.terms)

    def _totals(self, terms: csr_array) -> np.ndarray:
        weights = self.bags.weights
        rarest = group_max(terms.tocoo().row, weights[terms.indices], terms.shape[0])
        return np.stack([terms @ weights, terms @ self.numbers, rarest])

    def compare(self, a: np.ndarray, b: np.ndarray) -> PathComparison:
        places = np.flatnonzero((self.source_totals[0, a] > 0) & (self.target_totals[0, b] > 0))
        a, b = a[places], b[places]
        mass, numbers, rarity = np.stack([self.source_totals[:, a], self.target_totals[:, b]], axis=1)
        common = self.source.terms[a] * self.target.terms[b]
        shared, fewer = common @ self.bags.weights, numbers.min(axis=0)
        spelling = self._spelling(a, b)
        alike = np.maximum(shared / np.sqrt(mass.prod(axis=0)), spelling)
        contained = np.maximum(shared / mass.min(axis=0), spelling)
        brief = (np.diff(self.source.short.indptr)[a] > 0) & (np.diff(self.target.short.indptr)[b] > 0)
        other_number = (fewer - common @ self.numbers) / np.maximum(fewer, 1)
        return PathComparison(places, alike, contained, shared, other_number, rarity, brief)

    def _spelling(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """1 if two of the values are the same, down to 0 if at best half of their letters are."""
        source, target = self.source.short, self.target.short
        left = np.minimum(source.indptr[a + 1] - source.indptr[a], SPELLED_VALUES)
        right = np.minimum(target.indptr[b + 1] - target.indptr[b], SPELLED_VALUES)
        pair, i, j = crossed(source.indptr[a], left, target.indptr[b], right)
        texts = self.bags.texts[source.indices[i]], self.bags.texts[target.indices[j]]
        similarity = process.cpdist(*texts, scorer=OSA.normalized_similarity, dtype=np.float32)
        return group_max(pair, 2 * similarity - 1, len(a))


class Numbering:
    """Finds the same word before different numbers, as in `no 1` and `no 2`, wherever each side writes it."""

    def __init__(self, bags: Bags) -> None:
        word = bags.vocabulary.terms["term"].str.extract(r"^([a-z]+) (?:\d{1,3}|1[0-4]\d\d|\d{5,})$")  # not a year
        self.numbered = word.is_not_null().to_numpy()
        codes = word.drop_nulls().rank("dense")
        self.words = incidence(np.flatnonzero(self.numbered), codes, (len(word), len(codes) + 1))
        self.source, self.target = self._in_short_values(bags.source), self._in_short_values(bags.target)

    def _in_short_values(self, bag: Bag) -> csr_array:
        rows, columns = [np.zeros(0, int)], [np.zeros(0, int)]
        for values in bag.paths.values():
            cells = values.terms.tocoo()
            kept = self.numbered[cells.col] & (np.diff(values.short.indptr) > 0)[cells.row]
            rows.append(cells.row[kept])
            columns.append(cells.col[kept])
        return incidence(np.concatenate(rows), np.concatenate(columns), bag.profile.shape)

    def conflicts(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        source, target = self.source[a], self.target[b]
        used = ones(source @ self.words) * ones(target @ self.words)
        return used.sum(axis=1) - ones((source * target) @ self.words).sum(axis=1)
