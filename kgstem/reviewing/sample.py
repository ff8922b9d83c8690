"""The random sample: pairs that are never learned from, so that their answers measure the links."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import polars as pl

from kgstem.blocking import Pairs
from kgstem.evaluation.measures import wilson_interval

MAX_SIZE, MAX_SHARE = 400, 0.25
LEAST_CHANCE = 0.03
"""Of being drawn, for a hopeless pair against a sure one."""
FEWEST_ANSWERS = 5

Verdicts = Mapping[int, bool | None]
"""By a pair's code: True for the same, False for different, None for unsure."""


@dataclass(frozen=True)
class Share:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    answers: int
    precision: Share | None
    recall: Share | None


@dataclass(frozen=True)
class Sample:
    """A priority sample: however many of its first pairs are answered, they are a random sample with known chances."""

    codes: np.ndarray
    """In the order of asking."""
    chances: np.ndarray
    cutoffs: np.ndarray
    """A pair is among the first n with probability `chance * cutoffs[n]`, or 1 if that is more."""

    @classmethod
    def draw(cls, ids: pl.Series, pairs: Pairs, scores: np.ndarray) -> "Sample":
        """The luck of a pair is a hash of its ids, so the same job draws the same sample when a review resumes."""
        luck = pl.DataFrame({"a": ids.gather(pairs.left), "b": ids.gather(pairs.right)}).hash_rows().to_numpy() / 2**64
        # Most candidates are plain non-matches, which say nothing of precision or recall.
        chances = np.sqrt(scores).clip(LEAST_CHANCE)
        order = np.argsort(luck / chances, kind="stable")
        size = min(MAX_SIZE, int(MAX_SHARE * len(pairs)))
        return cls(pairs.codes[order[:size]], chances[order[:size]], (luck / chances)[order[: size + 1]])

    def answered(self, verdicts: Verdicts) -> list[bool | None]:
        """Up to the first gap. A label further on was given for some other reason than chance."""
        return [verdicts[code] for code in takewhile(verdicts.__contains__, self.codes.tolist())]

    def estimate(self, verdicts: Verdicts, linked: np.ndarray) -> Estimate:
        """`linked` says of each pair in the sample whether a run that never saw its answer linked it."""
        answers = np.array(self.answered(verdicts), float)
        size, known, match = len(answers), ~np.isnan(answers), answers == 1
        if not known.any():
            return Estimate(0, None, None)
        weights, linked = 1 / (self.chances[:size] * self.cutoffs[size]).clip(max=1), linked[:size]
        precision = _share(match[linked & known], weights[linked & known])
        # A miss is seldom drawn and weighs much. Its likely weight must widen the interval before one has been seen.
        likely_misses = (weights * self.chances[:size] ** 2)[~linked]
        miss_weight = np.average(weights[~linked], weights=likely_misses) if len(likely_misses) else 0
        return Estimate(int(known.sum()), precision, _share(linked[match], weights[match], float(miss_weight)))


def _share(hits: np.ndarray, weights: np.ndarray, miss_weight: float = 0) -> Share | None:
    if len(hits) < FEWEST_ANSWERS:
        return None
    value = float(np.average(hits, weights=weights))
    effective_size = weights.sum() / max(np.average(weights, weights=weights), miss_weight)
    return Share(value, *wilson_interval(value * effective_size, effective_size))
