"""Adaptation without labels: a job's surest matches show how closely its publishers usually agree."""

import numpy as np

from kgstem.arrays import group_max
from kgstem.blocking import Pairs

CONFIDENT = 1.5
PRIOR_PAIRS = 30
"""With this many confident pairs, a job's habits count half."""


def against_habits(pairs: Pairs, log_odds: np.ndarray, similarities: np.ndarray) -> np.ndarray:
    """For each pair: how much closer than usual each field is, and how often entities here have one match, or more.

    A missing similarity is negative. All is near 0 for a job too small to have habits.
    """
    present = similarities >= 0
    closeness = -np.log(1.03 - similarities.clip(0, 1))
    sample = present & (log_odds > CONFIDENT)[:, None]
    counts = sample.sum(axis=0)
    usual = (closeness * sample).sum(axis=0, dtype=np.float64) / np.maximum(counts, 1)
    excess = (closeness - usual) * present * (counts / (counts + PRIOR_PAIRS))

    ends = np.concatenate([pairs.left, pairs.right])
    best = group_max(ends, np.tile(log_odds, 2), int(ends.max(initial=0)) + 1, -np.inf)
    matched, involved = (best > CONFIDENT).sum(), np.isfinite(best).sum()
    rate = np.log(2 * (matched + PRIOR_PAIRS / 2) / (involved + PRIOR_PAIRS))
    several = (np.bincount(ends[np.tile(log_odds, 2) > CONFIDENT]) > 1).sum() / (matched + PRIOR_PAIRS)
    return np.hstack([excess, np.tile([max(rate, -2), several], (len(pairs), 1))], dtype=np.float32)
