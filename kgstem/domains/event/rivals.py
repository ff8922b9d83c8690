"""What the other pairs say about a pair.

If a listing also matches a third, the pair holds only as far as its partner matches that third too. So copies of one
event support each other, and a listing that fits two different occurrences equally well is linked to neither.
"""

import numpy as np
import polars as pl

from kgstem.arrays import group_max, logit, runs, sigmoid, spans
from kgstem.blocking import Pairs

PLAUSIBLE = -3.0
"""Log-odds below which a pair is no rival, and no rival can help it."""
MOST_RIVALS = 12
MARGIN = 0.5
"""A pair must lead an alternative by these log-odds to be linked."""
MOST_SUPPORT = 2.0
UNSCORED = -2.0
"""The log-odds of two listings with one start and other words that were not compared, as on one side of a link."""
NEVER = -30.0
IMAGINED_LISTINGS = 10
MOST_AFFINITY, ROUNDS = 2.2, 4
_CLOCK = 2**24
"""Starts are kept in minutes on a clock that goes round in this many, which single precision holds exactly."""


def sketch(start: np.ndarray, length: np.ndarray, wording: np.ndarray) -> list[np.ndarray]:
    """Three numbers for a listing, from which rivals can be told apart without their values. Times are in seconds."""
    minutes = np.where(np.isnan(start), _CLOCK, np.maximum(length // 60, 1))
    return [np.nan_to_num(start) // 60 % _CLOCK, minutes, wording % _CLOCK]


def affinity(pairs: Pairs, publishers: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """Where one publisher lists most of what another does, a listing's best candidate there is likelier to be it.

    This is never negative: a duplicate is no less one for being rare.
    """
    a, b = publishers[pairs.left], publishers[pairs.right]
    chosen = np.flatnonzero((log_odds > PLAUSIBLE - 1) & (a != b) & (a > 0) & (b > 0))
    ends = {"end": np.r_[pairs.left[chosen], pairs.right[chosen]], "pair": np.tile(chosen, 2)}
    table = pl.DataFrame(ends | {"both": (a + b)[ends["pair"]], "log_odds": log_odds[ends["pair"]]})
    best = table.filter(pl.col("log_odds") == pl.col("log_odds").max().over("end", "both"))
    pair, group = best["pair"].to_numpy(), np.unique(best["both"].to_numpy(), return_inverse=True)[1]
    added = np.zeros(len(pairs))
    for _ in range(ROUNDS):
        matched = np.bincount(group, sigmoid(log_odds[pair] + added[pair])) + IMAGINED_LISTINGS / 2
        added[pair] = logit(matched / (np.bincount(group) + IMAGINED_LISTINGS)).clip(0, MOST_AFFINITY)[group]
    return added


def rivals_effect(pairs: Pairs, log_odds: np.ndarray, shifted: np.ndarray, sketches: np.ndarray) -> np.ndarray:
    """What to add to each pair's log-odds. `sketches` has those of its left end, then those of its right."""
    chosen = np.flatnonzero(log_odds > PLAUSIBLE)
    left, right = pairs.left[chosen], pairs.right[chosen]
    pair, end, partner = np.tile(chosen, 2), np.concatenate([left, right]), np.concatenate([right, left])
    sketched = np.concatenate([sketches[chosen, 3:], sketches[chosen, :3]])
    order = np.lexsort((-log_odds[pair], end))
    pair, end, partner, sketched = pair[order], end[order], partner[order], sketched[order]
    starts, lengths = runs(end)
    own, rival = spans(np.repeat(starts, lengths), np.repeat(np.minimum(lengths, MOST_RIVALS), lengths))
    own, rival = own[own != rival], rival[own != rival]

    (start, length, wording), (other_start, other_length, other_wording) = sketched[own].T, sketched[rival].T
    overlap = ((other_start - start) % _CLOCK < length) | ((start - other_start) % _CLOCK < other_length)
    unscored = np.select([~overlap, wording == other_wording], [NEVER, 0], UNSCORED)
    third = pairs.find(partner[own], partner[rival])
    agreement = np.where(third >= 0, log_odds[third], unscored)
    # Two that clearly differ are not made one by a vaguer third that fits both.
    agreement += np.where(overlap, 2, 10) * np.minimum(agreement - UNSCORED, 0)
    # Doors may open before the show starts, but three different times are a timetable.
    agreement[~overlap & shifted[pair[own]] & shifted[pair[rival]]] = NEVER

    strength = log_odds[pair[rival]] + MARGIN
    effect = np.logaddexp(0, strength + np.minimum(agreement, MOST_SUPPORT)) - np.logaddexp(0, strength)
    support, opposition = (group_max(pair[own], sign * effect, len(pairs)) for sign in (1, -1))
    return support * np.exp(-opposition) - opposition
