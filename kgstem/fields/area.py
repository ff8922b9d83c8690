"""The `area` kind: a town or a country. Very many entities share one, so it finds no candidates."""

import numpy as np
import polars as pl

from kgstem.fields.kind import KEYS, Estimator, Rule
from kgstem.fields.statistics import Tallies
from kgstem.fields.text import Text


class Area(Text):
    rule = Rule("token_set", tolerance=0.5, low=0.4, high=0.52, weight=0.25)
    best_estimate = 0.0

    def keys(self, lines: pl.DataFrame, tallies: Tallies) -> pl.DataFrame:
        return KEYS.to_frame()

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        return lambda left, right: np.zeros(len(left), np.float32)
