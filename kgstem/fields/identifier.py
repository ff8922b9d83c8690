"""The `identifier` kind: codes that are equal or not, and say more the fewer entities share them."""

import numpy as np
import polars as pl
from rapidfuzz.distance import Prefix

from kgstem.fields.cleaners import clean
from kgstem.fields.kind import KEYS, Dimension, Estimator, Evidence, Kind, Rule
from kgstem.fields.language.words import pairwise
from kgstem.fields.statistics import Tallies
from kgstem.mapping.model import Field
from kgstem.options import ReadOptions

PLACEHOLDER = r"^(0*|na|null|none|nan|unknown)$"


class Identifier(Kind):
    rule = Rule("exact", tolerance=0.5, low=0.4, high=0.7, weight=0.5)
    not_compared = ("value",)

    def __init__(self, field: Field) -> None:
        super().__init__(field)
        self.names_an_area = "postcode" in field.cleaners
        self.best_estimate = 0.0 if self.names_an_area else 3.5

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        cleaned = clean(raw["value"], (*self.field.cleaners, "code"))
        return raw.with_columns(norm=cleaned).filter(~pl.col("norm").str.contains(PLACEHOLDER))

    def terms(self, lines: pl.DataFrame) -> dict[str, np.ndarray]:
        return {"code": lines["norm"].hash().to_numpy()}

    def keys(self, lines: pl.DataFrame, tallies: Tallies) -> pl.DataFrame:
        return KEYS.to_frame() if self.names_an_area else lines.select("row", key=pl.col("norm").hash())

    def dimension(self, lines: pl.DataFrame, siblings: dict[str, pl.DataFrame]) -> Dimension | None:
        if not self.names_an_area:
            return None
        scattered = (lines["norm"].hash().to_numpy() >> np.uint64(16)).astype(np.float64)
        return Dimension(lines["row"].to_numpy(), scattered[:, None], widths=(1,))

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        codes = lines["norm"].hash().to_numpy()
        if self.names_an_area:
            return lambda left, right: np.where(codes[left] == codes[right], np.float32(0), np.float32(-0.7))
        # A chain's website or switchboard is shared by all its branches, and proves little.
        worth = 2 * self.best_estimate / np.maximum(tallies.of("code", codes), 2)
        return lambda left, right: np.where(codes[left] == codes[right], worth[left], np.float32(-0.7))

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        equal = (left["norm"] == right["norm"]).to_numpy()
        # Codes that start alike are of one district, switchboard or website.
        a, b = left["norm"].filter(~equal), right["norm"].filter(~equal)
        start = np.ones(len(equal), np.float32)
        start[~equal] = pairwise(a, b, Prefix.similarity) / np.clip(
            np.minimum(*(codes.str.len_chars().to_numpy() for codes in (a, b))), 1, 14
        )
        rarity = equal * 2 / np.maximum(tallies.of("code", left["norm"].hash()), 2)
        return {"similarity": equal, "rarity": rarity, "same_start": start.clip(max=1)}
