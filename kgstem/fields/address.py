"""The `address` kind: a street address, in any order of its parts."""

import numpy as np
import polars as pl

from kgstem.fields.kind import Estimator, Evidence, Rule
from kgstem.fields.language.generic import MIX
from kgstem.fields.language.signatures import Overlap
from kgstem.fields.language.words import MAX_WORDS, Words, agreement, align, both_ways
from kgstem.fields.statistics import Tallies
from kgstem.fields.text import Text

_STREET_WORDS = 5
"""What follows so many words is rather the town or a note."""


def _first(words: Words, wanted: np.ndarray) -> np.ndarray:
    """For each text, the position among all words of its first wanted word, or -1."""
    first = np.full(words.size, -1)
    at = np.flatnonzero(wanted)[::-1]
    first[words.owner[at]] = at
    return first


def _house(words: Words) -> np.ndarray:
    return _first(words, words.is_number & (words.letters < 6))


def _street(words: Words, weights: np.ndarray) -> np.ndarray:
    """The first word that is about as rare as any, since "rua" or "улица" is common in any language."""
    early = np.arange(len(weights)) - words.starts[words.owner] < _STREET_WORDS
    worth = weights * (early & ~words.is_number & (words.letters > 1))
    return _first(words, worth > 0.8 * words.most(worth)[words.owner])


class Address(Text):
    rule = Rule("token_set", tolerance=0.3, low=0.35, high=0.7, weight=0.5)
    best_estimate = 1.0
    has_words = True
    max_words = MAX_WORDS

    def keys(self, lines: pl.DataFrame, tallies: Tallies) -> pl.DataFrame:
        words = Words(lines["norm"])
        house, street = _house(words), _street(words, 1 / np.log1p(tallies.of("word", words.hash)))
        keys = pl.DataFrame({"row": lines["row"], "key": words.hash[house] * MIX + words.hash[street]})
        return keys.filter((house >= 0) & (street >= 0))

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        overlap = Overlap(lines)
        return lambda left, right: np.clip(2.5 * overlap(left, right)[0] - 1.5, -0.5, self.best_estimate)

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        a, b = Words(left["norm"]), Words(right["norm"])
        found_a, found_b = align(a, b)
        house_a, house_b = _house(a), _house(b)
        covered, numbers_left, streets = [], [], []
        for words, found in ((a, found_a), (b, found_b)):
            weights = words.weights(tallies)
            streets.append(_street(words, weights))
            covered.append(words.total(weights * found) / words.total(weights))
            numbers_left.append(np.minimum(words.total(words.is_number & (found == 0)), 3))
        street_a, street_b = streets
        return {
            "similarity": (covered[0] + covered[1]) / 2,
            "same_house": agreement(house_a >= 0, house_b >= 0, found_a[house_a] + found_b[house_b] > 0),
            "same_street": agreement(street_a >= 0, street_b >= 0, found_a[street_a] + found_b[street_b] > 0.5),
            "equal": (a.norm == b.norm).to_numpy(),
            **both_ways("covered", *covered),
            **both_ways("numbers_left", *numbers_left),
        }
