"""Comparators: the distances that a field's `comparator` may name, for the naive Bayes and linear matchers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from rapidfuzz import distance, fuzz

from kgstem.fields.geo import metres
from kgstem.fields.language.words import pairwise
from kgstem.fields.spans import gap

Measure = Callable[[pl.DataFrame, pl.DataFrame], np.ndarray]


@dataclass(frozen=True)
class Comparator:
    measure: Measure
    needs: str = "norm"
    """The parsed column that it reads."""
    bounded: bool = True
    """Whether the distance is 1 minus a similarity. If not, it is in edits, metres, seconds or plain units."""


def _edits(scorer: Callable[..., Any]) -> Measure:
    return lambda left, right: pairwise(left["norm"], right["norm"], scorer)


def _edits_per_shorter(left: pl.DataFrame, right: pl.DataFrame) -> np.ndarray:
    shorter = np.minimum(*(side["norm"].str.len_chars().to_numpy() for side in (left, right)))
    return np.minimum(pairwise(left["norm"], right["norm"], distance.Levenshtein.distance) / np.maximum(shorter, 1), 1)


def _percent(scorer: Callable[..., Any]) -> Measure:
    return lambda left, right: 1 - pairwise(left["norm"], right["norm"], scorer) / 100


def _sets(split: Callable[[pl.Series], pl.Series], size: Callable[..., np.ndarray]) -> Measure:
    def measure(left: pl.DataFrame, right: pl.DataFrame) -> np.ndarray:
        a, b = split(left["norm"]).list.unique(), split(right["norm"]).list.unique()
        shared, size_a, size_b = (sets.list.len().to_numpy() for sets in (a.list.set_intersection(b), a, b))
        return 1 - shared / np.maximum(size(size_a, size_b, shared), 1)

    return measure


def _words(norm: pl.Series) -> pl.Series:
    return norm.str.split(" ")


def _bigrams(norm: pl.Series) -> pl.Series:
    padded = " " + norm + " "
    return padded.str.extract_all("..").list.concat(padded.str.slice(1).str.extract_all(".."))


COMPARATORS = {
    "exact": Comparator(lambda left, right: (left["norm"] != right["norm"]).to_numpy().astype(np.float32)),
    "levenshtein": Comparator(_edits(distance.Levenshtein.normalized_distance)),
    "levenshtein_shorter": Comparator(_edits_per_shorter),
    "edits": Comparator(_edits(distance.Levenshtein.distance), bounded=False),
    "jaro": Comparator(_edits(distance.Jaro.normalized_distance)),
    "jaro_winkler": Comparator(_edits(distance.JaroWinkler.normalized_distance)),
    "substring": Comparator(_percent(fuzz.partial_ratio)),
    "token_sort": Comparator(_percent(fuzz.token_sort_ratio)),
    "token_set": Comparator(_percent(fuzz.token_set_ratio)),
    "jaccard": Comparator(_sets(_words, lambda a, b, shared: a + b - shared)),
    "dice": Comparator(_sets(_words, lambda a, b, shared: (a + b) / 2)),
    "qgram": Comparator(_sets(_bigrams, lambda a, b, shared: (a + b) / 2)),
    "metres": Comparator(metres, "lat", bounded=False),
    "seconds": Comparator(gap, "start", bounded=False),
    "difference": Comparator(gap, "start", bounded=False),
}
