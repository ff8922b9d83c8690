"""The `number` kind: quantities."""

import numpy as np
import polars as pl

from kgstem.fields.cleaners import clean
from kgstem.fields.kind import Estimator, Evidence, Rule
from kgstem.fields.spans import Spans
from kgstem.fields.statistics import Tallies
from kgstem.options import ReadOptions
from kgstem.parsing.numbers import parse_numbers


def _closeness(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return 1 - np.abs(a - b) / np.maximum(np.abs(a) + np.abs(b), 1e-12)


class Number(Spans):
    rule = Rule("difference", tolerance=1, low=0.35, high=0.65, weight=0.5)

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        numbers = parse_numbers(clean(raw["value"], self.field.cleaners))
        return raw.with_columns(start=numbers, end=numbers).filter(pl.col("start").is_finite())

    def terms(self, lines: pl.DataFrame) -> dict[str, np.ndarray]:
        return {"number": lines["start"].hash().to_numpy()}

    def keys(self, lines: pl.DataFrame, tallies: Tallies) -> pl.DataFrame:
        return lines.select("row", key=pl.col("start").hash())

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        numbers = lines["start"].to_numpy()
        return lambda left, right: _closeness(numbers[left], numbers[right]) ** 8 * 1.5 - 0.75

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        a, b = left["start"].to_numpy(), right["start"].to_numpy()
        return {
            "similarity": _closeness(a, b),
            "equal": a == b,
            "rarity": (a == b) * 2 / np.maximum(tallies.of("number", left["start"].hash()), 2),
        }
