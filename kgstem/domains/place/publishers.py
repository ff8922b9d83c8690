"""What it says that one publisher lists two places under different names."""

import numpy as np

from kgstem.blocking import Pairs
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence

USUALLY_REPEATED = 0.15
"""The share of entities with a plain duplicate, in lists like those that the model learned from."""
PRIOR_ENTITIES = 4
SAME_NAME, BEYOND_DOUBT = 0.97, 4.0


def listed_apart(entities: Entities, pairs: Pairs, log_odds: np.ndarray, own: Evidence) -> np.ndarray:
    """Log-odds against two names of one publisher: the fewer plain duplicates it has, the more it meant two places."""
    if entities.linking or not entities.publishers.any():
        return np.zeros(len(pairs), np.float32)
    publisher = np.unique(entities.publishers, return_inverse=True)[1]
    within = (publisher[pairs.left] == publisher[pairs.right]) & (entities.publishers[pairs.left] > 0)
    same_name = own["label.similarity"] >= SAME_NAME
    plain = within & (log_odds > np.where(same_name, 0, BEYOND_DOUBT))
    repeated = np.zeros(len(entities), bool)
    repeated[pairs.left[plain]] = repeated[pairs.right[plain]] = True
    share = (np.bincount(publisher, repeated) + USUALLY_REPEATED * PRIOR_ENTITIES) / (
        np.bincount(publisher) + PRIOR_ENTITIES
    )
    against = np.log(share / USUALLY_REPEATED).clip(-BEYOND_DOUBT - 1, 0)
    # Names with no position are free text, such as the venues of events, rather than entries of a register.
    placed = ~np.isnan(own["geo.log_metres"])
    return np.where(within & placed & ~same_name & ~plain, against[publisher[pairs.left]], 0)
