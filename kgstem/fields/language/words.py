"""The words of paired texts: what each weighs, and how well the other text accounts for it."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
import polars as pl
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from kgstem.arrays import crossed, find, group_max
from kgstem.fields.language.lexicon import GENERIC, SIBLING_MARKS, SORTS, STREETS
from kgstem.fields.language.normalise import spelled
from kgstem.fields.statistics import Tallies

MAX_WORDS = 32
SORT_BITS = {sort: 1 << bit for bit, sort in enumerate(SORTS)}
ANY_SORT = (1 << len(SORTS)) - 1
IS_GENERIC, IS_MARK, IS_STREET = 1 << 30, 1 << 29, 1 << 28
PRIOR_VALUES = 3000
"""Small data says little about which words are common, so it is read as if mixed with this many typical values."""
GENERIC_SHARE = 0.01


@cache
def _lexicon() -> tuple[np.ndarray, np.ndarray]:
    flags: dict[str, int] = {}
    lists = [(words.split(), SORT_BITS[sort] | IS_GENERIC) for sort, words in SORTS.items()]
    for words, flag in [*lists, (GENERIC, IS_GENERIC), (SIBLING_MARKS, IS_MARK), (STREETS, IS_STREET)]:
        for word in map(spelled, words):
            flags[word] = flags.get(word, 0) | flag
    table = pl.DataFrame({"hash": pl.Series(list(flags)).hash(), "flags": list(flags.values())}).sort("hash")
    return table["hash"].to_numpy(), np.append(table["flags"].to_numpy(), 0)


class Words:
    """The words of many normalised texts, end to end."""

    def __init__(self, norm: pl.Series, limit: int = MAX_WORDS) -> None:
        lists = norm.str.split(" ")
        if (lists.list.len() > limit).any():
            lists = lists.list.head(limit)
        self.norm = norm
        self.size = len(norm)
        self.lengths = lists.list.len().to_numpy().astype(np.int64)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.owner = np.repeat(np.arange(self.size), self.lengths)
        self.text = lists.explode()
        self.hash = self.text.hash().to_numpy()

    @cached_property
    def flags(self) -> np.ndarray:
        hashes, flags = _lexicon()
        found = flags[find(hashes, self.hash)]
        # "Market Street" is no market.
        found[:-1][(found[1:] & IS_STREET > 0) & (self.owner[1:] == self.owner[:-1])] &= ~ANY_SORT
        return found

    @cached_property
    def is_number(self) -> np.ndarray:
        return self.text.str.contains("[0-9]").to_numpy()

    @cached_property
    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """Each word's first and last byte."""
        lengths = self.text.str.len_bytes().to_numpy().astype(np.int64)
        letters, stops = np.frombuffer(f"{self.text.str.join().item()} ".encode(), np.uint8), np.cumsum(lengths)
        return letters[stops - lengths], letters[stops - 1]

    def weights(self, tallies: Tallies) -> np.ndarray:
        """From near 0 for a word that is everywhere to 1 for a rare one, on one scale for data of any size."""
        imagined = np.where(self.flags & IS_GENERIC, np.float32(GENERIC_SHARE * PRIOR_VALUES), np.float32(0))
        share = (tallies.of("word", self.hash) + imagined) / (tallies.values + PRIOR_VALUES)
        return np.clip(np.log(share) / np.float32(np.log(2 / PRIOR_VALUES)), 0.05, 1)

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.owner, values, self.size).astype(np.float32)

    def most(self, values: np.ndarray) -> np.ndarray:
        return group_max(self.owner, values.astype(np.float32), self.size)

    def sorts(self, among: np.ndarray | bool = True) -> np.ndarray:
        """For each text, the lexicon flags of its words together."""
        return np.bitwise_or.reduceat(self.flags * among, self.starts) if self.size else self.flags


def pairwise(left: pl.Series | list[str], right: pl.Series | list[str], scorer: Callable[..., Any]) -> np.ndarray:
    a, b = (texts.to_list() if isinstance(texts, pl.Series) else texts for texts in (left, right))
    return cpdist(a, b, scorer=scorer, dtype=np.float32) if a else np.zeros(0, np.float32)


def align(left: Words, right: Words) -> tuple[np.ndarray, np.ndarray]:
    """For each word of each side, its match in the paired text: 1 if equal, less if misspelt or abbreviated."""
    _, i, j = crossed(left.starts, left.lengths, right.starts, right.lengths)
    found_left, found_right = np.zeros(len(left.hash), np.float32), np.zeros(len(right.hash), np.float32)
    equal = left.hash[i] == right.hash[j]
    found_left[i[equal]] = found_right[j[equal]] = 1
    open_pairs = ((found_left == 0) & ~left.is_number)[i] & ((found_right == 0) & ~right.is_number)[j]
    i, j = i[open_pairs], j[open_pairs]
    # A misspelt or shortened word keeps its first letter or its last.
    akin = (left.ends[0][i] == right.ends[0][j]) | (left.ends[1][i] == right.ends[1][j])
    i, j = i[akin], j[akin]
    likeness = _likeness(left.text.gather(i), right.text.gather(j))
    np.maximum.at(found_left, i, likeness)
    np.maximum.at(found_right, j, likeness)
    return found_left, found_right


def _likeness(a: pl.Series, b: pl.Series) -> np.ndarray:
    common = pairwise(a, b, LCSseq.similarity)
    length_a, length_b = a.str.len_bytes().to_numpy(), b.str.len_bytes().to_numpy()
    shorter = np.minimum(length_a, length_b)
    ratio = 2 * common / (length_a + length_b)
    abbreviated = (common == shorter) & (a.str.head(1) == b.str.head(1)).to_numpy()
    likeness = np.maximum(np.where(ratio >= 0.74, ratio, 0), abbreviated * np.where(shorter > 1, 0.7, 0.4))
    # Two Chinese syllables that sound alike are different characters, not a slip of the finger.
    syllables = (a.str.ends_with("q") & b.str.ends_with("q")).to_numpy()
    return np.where(syllables, 0, likeness).astype(np.float32)


def agreement(left: np.ndarray, right: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """1 where both sides have something and it agrees, -1 where it does not, 0 where a side has nothing."""
    return np.where(left & right, np.where(shared, 1, -1), 0)


def both_ways(name: str, left: np.ndarray, right: np.ndarray) -> dict[str, np.ndarray]:
    """A measure of each side in a form that does not depend on which is which."""
    return {f"{name}_min": np.minimum(left, right), f"{name}_max": np.maximum(left, right)}
