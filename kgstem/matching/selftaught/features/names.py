"""Comparing names word by word: what the other entity does not explain, not even as a slip, initial or acronym."""

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import LCSseq
from scipy.sparse import csr_array

from kgstem.arrays import crossed, group_max
from kgstem.blocking.nearest import cosines
from kgstem.fields.kind import Evidence
from kgstem.matching.selftaught.bags import Bags, ones, unit_rows
from kgstem.matching.selftaught.channels import Channel
from kgstem.matching.selftaught.features.records import both_ends
from kgstem.matching.selftaught.terms import TermKind

MAX_ALIGNED = 6
"""Of each name's words that the other entity lacks, this many are compared letter by letter."""


class Lexemes:
    """The terms as strings, for telling how well one word stands for another."""

    def __init__(self, bags: Bags) -> None:
        terms = bags.terms["term"]
        self.texts, self.lengths = terms.to_numpy(), terms.str.len_bytes().to_numpy()
        self.initials = terms.str.head(1).hash().to_numpy()

    def credit(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        common = process.cpdist(self.texts[i], self.texts[j], scorer=LCSseq.similarity, dtype=np.int32)
        shorter = np.minimum(self.lengths[i], self.lengths[j])
        slip = np.clip((2 * common / (self.lengths[i] + self.lengths[j]) - 0.6) / 0.27, 0, 1)
        abbreviated = (common == shorter) & (self.initials[i] == self.initials[j])
        return np.maximum(slip, abbreviated * np.where(shorter > 2, 0.9, 0.75))


class NameComparer:
    def __init__(
        self, bags: Bags, channel: Channel, present: csr_array, lexemes: Lexemes, reliability: np.ndarray
    ) -> None:
        self.present, self.lexemes = present, lexemes
        values, target = channel.values(bags)
        if bags.is_target is not None and values is not target:
            values = ones(csr_array(values * ~bags.is_target[:, None] + target * bags.is_target[:, None]))
        self.words = ones(values @ bags.items.words)
        terms = ones(values @ bags.items.terms)
        self.vectors = unit_rows(terms, bags.weights)
        self.trigrams = unit_rows(ones(values @ bags.items.trigrams), bags.vocabulary.trigram_weights)
        self.is_word = bags.kinds == TermKind.WORD
        self.implied = csr_array((terms - self.words) * self.is_word)
        self.implied.eliminate_zeros()
        self.rarity, self.reliability = bags.weights / bags.vocabulary.rarest, reliability
        self.rarest, self.mass = bags.vocabulary.rarest, self.words @ self.rarity
        self.first = _first_words(bags, values)

    def compare(self, a: np.ndarray, b: np.ndarray) -> Evidence:
        own = self.words[a], self.words[b]
        lacked = own[0] - own[0] * self.present[b], own[1] - own[1] * self.present[a]
        ends = [self._unexplained(*end) for end in zip(lacked, self._credits(*lacked), self.mass[[a, b]], strict=True)]
        common = (self.vectors[a] * self.vectors[b]).tocoo()
        rarest_shared = group_max(common.row, self.rarity[common.col], len(a))
        found = {
            "cosine": np.bincount(common.row, common.data, len(a)),
            "holders of the rarest shared term": (self.rarest * (1 - rarest_shared)).clip(0, 5),
            "trigram cosine": cosines(self.trigrams, a, b),
            "information shared": np.log1p(2 * ((own[0] * own[1]) @ self.rarity)),
            "acronym or respelling": np.minimum((self.implied[a] * own[1] + self.implied[b] * own[0]) @ self.rarity, 1),
            "same first word": self.first[a] == self.first[b],
            **both_ends("words", *(np.log1p(np.diff(words.indptr)) for words in own)),
        }
        for name in ends[0]:
            found |= both_ends(name, ends[0][name], ends[1][name])
        named = (self.mass[a] > 0) & (self.mass[b] > 0)
        return {name: np.where(named, values, np.nan) for name, values in found.items()} | {"present": named}

    def _credits(self, left: csr_array, right: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """For each lacking word, how well the best of the other's stands for it. No number stands for another."""
        lettered = []
        for words in (left, right):
            at = np.flatnonzero(self.is_word[words.indices])
            starts = np.searchsorted(at, words.indptr)
            lettered.append((at, starts[:-1], np.minimum(np.diff(starts), MAX_ALIGNED)))
        _, i, j = crossed(*lettered[0][1:], *lettered[1][1:])
        i, j = lettered[0][0][i], lettered[1][0][j]
        credit = self.lexemes.credit(left.indices[i], right.indices[j])
        return group_max(i, credit, left.nnz), group_max(j, credit, right.nnz)

    def _unexplained(self, lacked: csr_array, credit: np.ndarray, mass: np.ndarray) -> Evidence:
        size, term = len(mass), lacked.indices
        pair, weight = np.repeat(np.arange(size), np.diff(lacked.indptr)), self.rarity[term] * (1 - credit)
        return {
            "unexplained share": np.bincount(pair, weight, size) / (mass + 1e-3),
            "rarest unexplained word": group_max(pair, weight * self.is_word[term], size),
            "rarest unexplained number": group_max(pair, weight * ~self.is_word[term], size),
            "unexplained words": np.log1p(np.bincount(pair, 1 - credit, size)),
            "reliable unexplained words": np.log1p(np.bincount(pair, (1 - credit) * self.reliability[term] ** 2, size)),
        }


def _first_words(bags: Bags, values: csr_array) -> np.ndarray:
    """For each entity, a number for how its first name begins."""
    named = np.diff(values.indptr) > 0
    first = np.zeros(bags.size, np.uint64)
    first[named] = bags.items.openings[values.indices[values.indptr[:-1][named]]]
    return first
