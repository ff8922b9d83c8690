"""Explicit distance thresholds, for which the index loses no pair."""

import numpy as np

from kgstem.arrays import group_max
from kgstem.blocking.pairs import Pairs
from kgstem.errors import KgstemError
from kgstem.fields.entities import Column, Entities

MAX_PAIRS = 50_000_000


def pairs_within(column: Column, distance: float) -> Pairs | None:
    found = column.kind.within(column.lines, distance, MAX_PAIRS)
    rows = column.lines["row"].to_numpy()
    return None if found is None else Pairs.of(rows[found[0]], rows[found[1]])


def too_far(entities: Entities, pairs: Pairs) -> np.ndarray:
    """Which pairs have a field whose closest two values are beyond its `max_distance`."""
    beyond = np.zeros(len(pairs), bool)
    for name, column in entities.columns.items():
        if (limit := column.kind.field.max_distance) is None:
            continue
        owner, i, j = column.line_pairs(pairs.left, pairs.right)
        apart = column.kind.distance(column.lines[i], column.lines[j])
        if apart is None:
            raise KgstemError(f"The field {name} has a max_distance, which is for the kinds geo, time and number.")
        closest = -group_max(owner, -apart, len(pairs), -np.inf)
        beyond |= np.isfinite(closest) & (closest > limit)
    return beyond
