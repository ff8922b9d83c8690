"""The `category` kind: what sort of thing an entity is, as words or as a concept's IRI."""

import numpy as np
import polars as pl

from kgstem.fields.cleaners import CLEANERS
from kgstem.fields.kind import KEYS, Estimator, Evidence, Rule
from kgstem.fields.language.generic import generic_words
from kgstem.fields.language.sorts import ANY_SORT
from kgstem.fields.language.words import MAX_WORDS, Words, agreement, align
from kgstem.fields.statistics import Tallies
from kgstem.fields.text import Text
from kgstem.options import ReadOptions


class Category(Text):
    rule = Rule("token_set", tolerance=0.5, low=0.45, high=0.6, weight=0.25)
    best_estimate = 0.3
    has_words = True
    max_words = MAX_WORDS

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        """`stated` holds the sorts of place that the value names."""
        distinct = super().parse(raw.select("value").unique(), options)
        distinct = distinct.with_columns(stated=Words(distinct["norm"]).sorts() & ANY_SORT)
        return raw.join(distinct, "value", maintain_order="left")

    def normalised(self, values: pl.Series) -> pl.Series:
        return generic_words().split_compounds(super().normalised(values))

    def prepared(self, values: pl.Series) -> pl.Series:
        words = CLEANERS["local_name"](values).str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2")
        return generic_words().space_out(words)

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
        sorts_a, sorts_b = left["stated"].to_numpy(), right["stated"].to_numpy()
        same_sort = agreement(sorts_a > 0, sorts_b > 0, sorts_a & sorts_b > 0)
        equal = (a.norm == b.norm).to_numpy()
        return {
            "similarity": (2 * shared + same_sort + 1) / 4,
            "shared": shared,
            "same_sort": same_sort,
            "equal": equal,
        }
