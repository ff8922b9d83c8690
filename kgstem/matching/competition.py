"""Each pair's competition: what else its two entities could be matched with."""

import numpy as np

from kgstem.arrays import group_max, sigmoid
from kgstem.blocking import Pairs
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence

NO_RIVAL = np.float32(-7)
_FEATURES = ("strength", "lead", "agrees", "elsewhere", "has_better", "others")


def competition(entities: Entities, pairs: Pairs, log_odds: np.ndarray) -> Evidence:
    """For each pair, features of the end with the `stronger` rival, and of the end with the `weaker`."""
    count, size = len(pairs), int(pairs.right.max(initial=0)) + 1
    strength = np.tile(np.clip(log_odds, NO_RIVAL, 9).astype(np.float32), 2)
    end, partner = np.concatenate([pairs.left, pairs.right]), np.concatenate([pairs.right, pairs.left])

    # A strength and its partner in one integer, so that a maximum finds both.
    nobody = np.int64(0)
    packed = ((strength - NO_RIVAL) * 4096).astype(np.int64) << 32 | partner
    best = group_max(end, packed, size)
    is_best = packed == best[end]
    rival = np.where(is_best, group_max(end, np.where(is_best, nobody, packed), size)[end], best[end])
    rival_strength, rival_row = _strength(rival), rival & 0xFFFFFFFF
    contested = np.flatnonzero(rival >> 32 > 0)

    # A rival that also matches the partner is a third copy, not an alternative.
    agrees, elsewhere = np.full(2 * count, NO_RIVAL), np.zeros(2 * count, bool)
    if not entities.linking:
        # So, more likely, is one from another publisher than the partner's.
        elsewhere[contested] = entities.publishers[rival_row[contested]] != entities.publishers[partner[contested]]
        third = pairs.find(rival_row[contested], partner[contested])
        agrees[contested] = np.where(third >= 0, strength[third], NO_RIVAL)
    rival_has_better = np.zeros(2 * count, np.float32)
    rival_has_better[contested] = _strength(best[rival_row[contested]]) - rival_strength[contested]
    chance = sigmoid(strength)
    others = np.log1p(np.maximum(np.bincount(end, chance, size)[end] - chance, 0)).clip(max=3)
    lead = np.clip(strength - rival_strength, -5, 5)

    features = np.stack([rival_strength, lead, agrees, elsewhere, rival_has_better, others], axis=1, dtype=np.float32)
    one, two = features[:count], features[count:]
    swap = two[:, :1] > one[:, :1]
    ends = {"stronger": np.where(swap, two, one), "weaker": np.where(swap, one, two)}
    return {f"rival.{name}_{end}": ends[end][:, at] for end in ends for at, name in enumerate(_FEATURES)}


def _strength(packed: np.ndarray) -> np.ndarray:
    return (packed >> 32).astype(np.float32) / 4096 + NO_RIVAL
