"""The `category` kind: what sort of thing an entity is, as words or as a concept's IRI."""

import numpy as np
import polars as pl

from kgstem.fields.cleaners import CLEANERS
from kgstem.fields.kind import KEYS, Estimator, Evidence, Rule
from kgstem.fields.language.words import ANY_SORT, MAX_WORDS, SORT_BITS, Words, agreement, align, both_ways
from kgstem.fields.statistics import Tallies
from kgstem.fields.text import Text


class Category(Text):
    rule = Rule("token_set", tolerance=0.5, low=0.45, high=0.6, weight=0.25)
    best_estimate = 0.3
    has_words = True
    max_words = MAX_WORDS

    def prepared(self, values: pl.Series) -> pl.Series:
        return CLEANERS["local_name"](values).str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2")

    def terms(self, lines: pl.DataFrame) -> dict[str, np.ndarray]:
        return {}

    def keys(self, lines: pl.DataFrame, tallies: Tallies) -> pl.DataFrame:
        return KEYS.to_frame()

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        norm = lines["norm"].hash().to_numpy()
        return lambda left, right: np.where(norm[left] == norm[right], self.best_estimate, 0)

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        a, b = Words(left["norm"]), Words(right["norm"])
        shared = np.minimum(*(words.most(found) for words, found in zip((a, b), align(a, b), strict=True)))
        sorts_a, sorts_b = a.sorts() & ANY_SORT, b.sorts() & ANY_SORT
        same_sort = agreement(sorts_a > 0, sorts_b > 0, sorts_a & sorts_b > 0)
        evidence = {"similarity": (2 * shared + same_sort + 1) / 4, "shared": shared, "same_sort": same_sort}
        evidence["equal"] = (a.norm == b.norm).to_numpy()
        # A stop or a car park takes the name of what it serves.
        serving = SORT_BITS["transit"] | SORT_BITS["part"]
        evidence["one_serves"] = (sorts_a & serving > 0) != (sorts_b & serving > 0)
        for sort in ("transit", "part", "complex", "food"):
            evidence |= both_ways(sort, sorts_a & SORT_BITS[sort] > 0, sorts_b & SORT_BITS[sort] > 0)
        return evidence
