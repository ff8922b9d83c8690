"""The words of paired texts: what each weighs, and how well the other text accounts for it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from kgstem.arrays import crossed, group_max
from kgstem.fields.language.generic import IS_COMMON, IS_GENERIC, IS_STREET, MIX, generic_words
from kgstem.fields.language.sorts import ANY_SORT
from kgstem.fields.statistics import Tallies

MAX_WORDS = 32
PRIOR_VALUES = 3000
"""Small data says little about which words are common, so it is read as if mixed with this many typical values."""
PRIOR_GENERIC, PRIOR_COMMON = np.float32(30), np.float32(4)
"""How many of those have a given generic word; and a given word that is common, or has under three letters."""
TRANSLATED, SOUNDS_ALIKE = 0.85, 0.75
_SOUNDS = {
    **dict.fromkeys(("shch", "sch", "sh", "zh", "ch", "ts", "tz", "cz", "sz", "ce", "ci", "z"), "s"),
    **{"ph": "f", "kh": "", "w": "v", "x": "ks", "c": "k", "q": "k", "g": "k", "d": "t", "b": "p"},
    **dict.fromkeys("aeiouyjh ", ""),
}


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
    def entries(self) -> np.ndarray:
        return generic_words().find(self.text, self.hash)

    @cached_property
    def flags(self) -> np.ndarray:
        table = generic_words()
        found = table.flags[self.entries]
        first = np.flatnonzero((self.owner[1:] == self.owner[:-1]) & (found[:-1] | found[1:] > 0))
        # A fire station is no station, and "Market Street" no market.
        phrases = table.flags[table.index.find(self.hash[first] + self.hash[first + 1] * MIX)]
        before_street, starts = first[found[first + 1] & IS_STREET > 0], first[phrases > 0]
        found[starts] = found[starts + 1] = phrases[phrases > 0]
        found[before_street] &= ~ANY_SORT
        return found

    @cached_property
    def letters(self) -> np.ndarray:
        return self.text.str.len_bytes().to_numpy().astype(np.int64)

    @cached_property
    def is_number(self) -> np.ndarray:
        return self.text.str.contains("[0-9]").to_numpy()

    @cached_property
    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """Each word's first and last byte."""
        letters, stops = np.frombuffer(f"{self.text.str.join().item()} ".encode(), np.uint8), np.cumsum(self.letters)
        return letters[stops - self.letters], letters[stops - 1]

    def weights(self, tallies: Tallies) -> np.ndarray:
        """From near 0 for a word that is everywhere to 1 for a rare one, on one scale for data of any size."""
        imagined = np.where(
            self.flags & IS_GENERIC, PRIOR_GENERIC, PRIOR_COMMON * ((self.flags & IS_COMMON > 0) | (self.letters < 3))
        )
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
    """For each word of each side, its match in the paired text: 1 if equal, less if misspelt, cut or translated."""
    _, i, j = crossed(left.starts, left.lengths, right.starts, right.lengths)
    found_left, found_right = np.zeros(len(left.hash), np.float32), np.zeros(len(right.hash), np.float32)
    equal = left.hash[i] == right.hash[j]
    found_left[i[equal]] = found_right[j[equal]] = 1
    open_pairs = ((found_left == 0) & ~left.is_number)[i] & ((found_right == 0) & ~right.is_number)[j]
    i, j = i[open_pairs], j[open_pairs]
    english = generic_words().english
    meaning = english[left.entries[i]]
    translated = (meaning > 0) & (meaning == english[right.entries[j]])
    found_left[i[translated]] = found_right[j[translated]] = TRANSLATED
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
    doubtful = np.flatnonzero((likeness == 0) & (ratio >= 0.5) & (shorter > 3))
    heard_a, heard_b = sounds(a.gather(doubtful)), sounds(b.gather(doubtful))
    likeness[doubtful] = SOUNDS_ALIKE * ((heard_a == heard_b) & (heard_a.str.len_bytes() > 2)).to_numpy()
    # Two Chinese syllables that sound alike are different characters, not a slip of the finger.
    syllables = (a.str.ends_with("q") & b.str.ends_with("q")).to_numpy()
    return np.where(syllables, 0, likeness).astype(np.float32)


def sounds(texts: pl.Series) -> pl.Series:
    """The consonants as they are heard, which is what two transliterations of a name agree on."""
    heard = texts.str.replace_many(_SOUNDS, leftmost=True)
    return heard.str.replace_many({letter * 2: letter for letter in "fklmnprstv"})


def agreement(left: np.ndarray, right: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """1 where both sides have something and it agrees, -1 where it does not, 0 where a side has nothing."""
    return np.where(left & right, np.where(shared, 1, -1), 0)


def both_ways(name: str, left: np.ndarray, right: np.ndarray) -> dict[str, np.ndarray]:
    """A measure of each side in a form that does not depend on which is which."""
    return {f"{name}_min": np.minimum(left, right), f"{name}_max": np.maximum(left, right)}
