"""The `area` kind: a town or a country. Very many entities share one, so it splits blocks and makes none."""

import numpy as np
import polars as pl

from kgstem.fields.kind import KEYS, Dimension, Estimator, Evidence, Rule
from kgstem.fields.language.signatures import Overlap
from kgstem.fields.language.words import MAX_WORDS, Words, align
from kgstem.fields.statistics import Tallies
from kgstem.fields.text import Text

_CODE_LETTERS = 3


class Area(Text):
    rule = Rule("token_set", tolerance=0.5, low=0.4, high=0.52, weight=0.25)
    best_estimate = 0.7
    split_order = 10
    has_words = True
    max_words = MAX_WORDS

    def terms(self, lines: pl.DataFrame) -> dict[str, np.ndarray]:
        return super().terms(lines) | {"area": lines["norm"].hash().to_numpy()}

    def keys(self, lines: pl.DataFrame, tallies: Tallies) -> pl.DataFrame:
        return KEYS.to_frame()

    def dimension(self, lines: pl.DataFrame, siblings: dict[str, pl.DataFrame]) -> Dimension | None:
        """By the first letters, which "Paris" and "Paris 15e" share. A country may be a code or a name."""
        if self.field.name == "country":
            return None
        scattered = (lines["norm"].str.head(5).hash().to_numpy() >> np.uint64(16)).astype(np.float64)
        return Dimension(lines["row"].to_numpy(), scattered[:, None], widths=(1,))

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        # Sharing the town that everything is in says nothing.
        overlap, rare = Overlap(lines), 1 - tallies.of("area", lines["norm"].hash()) / max(tallies.values, 1)
        return lambda left, right: (
            self.best_estimate * (overlap(left, right)[0] > 0.8) * np.minimum(rare[left], rare[right])
        )

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        sides = Words(left["norm"]), Words(right["norm"])
        covered = [
            words.total(found * words.letters) / words.total(words.letters)
            for words, found in zip(sides, align(*sides), strict=True)
        ]
        shorter, longer = np.sort([side["norm"].str.len_bytes().to_numpy() for side in (left, right)], axis=0)
        equal, is_code = (left["norm"] == right["norm"]).to_numpy(), shorter <= _CODE_LETTERS
        # "DE" may or may not be "Germany".
        unknown = is_code & (shorter != longer)
        return {
            "similarity": np.where(unknown, 0.5, np.where(is_code, equal, np.maximum(*covered))),
            "equal": equal,
            "log_entities": equal * np.log(np.clip(tallies.of("area", left["norm"].hash()), 2, 200)),
        }
