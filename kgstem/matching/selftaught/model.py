"""What the matcher learned, as plain data with which any pair can be scored."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from kgstem.matching.selftaught.bags import TERMS, Vocabulary, build_bags
from kgstem.matching.selftaught.channels import Channel
from kgstem.matching.selftaught.evidence import OVERALL, PER_CHANNEL, collect_evidence
from kgstem.matching.selftaught.neighbours import ANCHORS, name_neighbours
from kgstem.matching.selftaught.terms import SPELLINGS
from kgstem.matching.selftaught.values import Described


@dataclass(frozen=True)
class Model:
    vocabulary: Vocabulary
    channels: list[Channel]
    weights: np.ndarray
    anchors: pl.DataFrame

    def evidence(self, sides: list[Described], a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """For rows `a` of the first side and `b` of the last. Only those entities' values are read."""
        wanted = [a, b] if len(sides) == 2 else [np.concatenate([a, b])]
        needed = [
            Described(side.ids, side.values.filter(pl.col("row").is_in(pl.Series(rows, dtype=pl.UInt32).implode())))
            for side, rows in zip(sides, wanted, strict=True)
        ]
        return collect_evidence(build_bags(name_neighbours(needed, self.anchors), self.vocabulary), self.channels, a, b)

    def log_odds(self, sides: list[Described], a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Of each pair alone, without its rivals."""
        return self.evidence(sides, a, b) @ self.weights

    def reasons(self, sides: list[Described], a: int, b: int) -> dict[str, float]:
        """The parts of one pair's log-odds, but for those that are 0."""
        parts = self.evidence(sides, np.array([a]), np.array([b]))[0] * self.weights
        names = [*OVERALL, *(c.source if c.source == c.target else f"{c.source} ~ {c.target}" for c in self.channels)]
        sums = [*parts[: len(OVERALL)], *parts[len(OVERALL) :].reshape(-1, PER_CHANNEL).sum(axis=1)]
        return {name: float(part) for name, part in zip(names, sums, strict=True) if part}

    def to_json(self) -> dict[str, Any]:
        return {
            "terms": self.vocabulary.terms.to_dict(as_series=False),
            "spellings": self.vocabulary.spellings.to_dict(as_series=False),
            "channels": [asdict(channel) for channel in self.channels],
            "weights": self.weights.tolist(),
            "anchors": self.anchors.to_dict(as_series=False),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Model":
        return cls(
            Vocabulary(pl.DataFrame(data["terms"], TERMS), pl.DataFrame(data["spellings"], SPELLINGS)),
            [Channel(**channel) for channel in data["channels"]],
            np.array(data["weights"]),
            pl.DataFrame(data["anchors"], schema=ANCHORS),
        )
