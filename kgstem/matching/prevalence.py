"""Adapting to how common duplicates are. Where few entities have one, a likeness is more often a coincidence."""

import numpy as np

from kgstem.blocking import Pairs
from kgstem.fields.entities import Entities

TRAINED_SHARE = 0.45
"""The share of entities with a likely match at which the event model's odds need no change."""
LIKELY = 1.5
_PRIOR_ENTITIES = 20
"""So that a small file keeps the model's own odds."""
_MOST_DOUBT = -2.5


def prevalence_shift(entities: Entities, pairs: Pairs, log_odds: np.ndarray) -> float:
    """What to add to every pair's log-odds, by Bayes' rule. In a link job the smaller side counts."""
    likely = pairs[log_odds > LIKELY]
    matched = np.zeros(len(entities), bool)
    matched[likely.left] = matched[likely.right] = True
    if entities.linking:
        matched = min(matched[~entities.is_target], matched[entities.is_target], key=len)
    share = (matched.sum() + _PRIOR_ENTITIES * TRAINED_SHARE) / (len(matched) + _PRIOR_ENTITIES)
    return max(float(np.log(share / TRAINED_SHARE)), _MOST_DOUBT)
