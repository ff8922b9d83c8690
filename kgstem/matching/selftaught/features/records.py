"""Comparing two entities as wholes, whatever the paths of their values."""

import numpy as np
from scipy.sparse import csr_array

from kgstem.blocking.nearest import cosines
from kgstem.fields.kind import Evidence
from kgstem.matching.selftaught.bags import Bags, incidence, ones, unit_rows
from kgstem.matching.selftaught.terms import TermKind


def both_ends(name: str, first: np.ndarray, second: np.ndarray) -> Evidence:
    return {f"{name}, less": np.minimum(first, second), f"{name}, more": np.maximum(first, second)}


class RecordComparer:
    def __init__(self, bags: Bags, reliability: np.ndarray) -> None:
        """`reliability` is, for each term, the chance that a match has it too."""
        self.bags, self.numbering = bags, _Numbering(bags)
        self.present = csr_array(
            (np.ones_like(bags.vectors.data), bags.vectors.indices, bags.vectors.indptr), bags.vectors.shape
        )
        self.trigrams = unit_rows(ones(bags.values() @ bags.items.trigrams), bags.vocabulary.trigram_weights)
        self.reliable = unit_rows(bags.vectors, reliability.astype(np.float32))
        kinds, rarity = bags.kinds, bags.weights / bags.vocabulary.rarest
        plain = np.isin(kinds, (TermKind.WORD, TermKind.NUMBER, TermKind.IRI))
        shared = bags.terms["shared"].to_numpy()
        sums = {
            "information": rarity * plain,
            "rare terms": rarity**4 * plain,
            "matchable terms": rarity * shared,
            "reliable terms": -np.log1p(-reliability) * rarity * plain,
            "numbers": rarity * (kinds == TermKind.NUMBER),
            "codes": rarity**2 * (kinds == TermKind.CODE),
            "whole values": rarity**2 * (kinds == TermKind.WHOLE),
        }
        self.names, self.columns = list(sums), np.stack(list(sums.values()), axis=1, dtype=np.float32)
        self.totals = self.present @ self.columns

    def compare(self, a: np.ndarray, b: np.ndarray) -> Evidence:
        common = self.bags.vectors[a] * self.bags.vectors[b]
        found = {
            "cosine": common.sum(axis=1),
            "reliable cosine": cosines(self.reliable, a, b),
            "trigram cosine": cosines(self.trigrams, a, b),
            "another number after a word": np.sqrt(self.numbering.conflicts(a, b)),
        }
        common.data[:] = 1
        for name, shared, left, right in zip(
            self.names, (common @ self.columns).T, self.totals[a].T, self.totals[b].T, strict=True
        ):
            found[f"{name} shared"] = np.log1p(2 * shared)
            found |= both_ends(
                f"{name} unshared", *(np.log1p(2 * np.maximum(own - shared, 0)) for own in (left, right))
            )
            if name in ("information", "matchable terms"):
                found |= both_ends(f"{name} covered", shared / (left + 1e-3), shared / (right + 1e-3))
        return found


class _Numbering:
    """Finds the same word before different numbers, as in `no 1` and `no 2`, wherever each side writes it."""

    def __init__(self, bags: Bags) -> None:
        columns = np.flatnonzero(bags.kinds == TermKind.NUMBERED)
        word = bags.terms["term"].gather(columns).str.extract(r"^([a-z]+) (?:\d{1,3}|1[0-4]\d\d|\d{5,})$")  # not a year
        codes = word.drop_nulls().rank("dense")
        self.words = incidence(np.arange(len(codes)), codes, (len(codes), len(codes) + 1))
        in_items = csr_array(bags.items.terms[:, columns[word.is_not_null()]] * bags.items.is_short[:, None])
        in_items.eliminate_zeros()
        self.terms = ones(bags.values() @ in_items)
        self.used = ones(self.terms @ self.words)

    def conflicts(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        agreeing = (self.terms[a] * self.terms[b]) @ self.words
        return np.diff((self.used[a] * self.used[b]).indptr) - np.diff(agreeing.indptr)
