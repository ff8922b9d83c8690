"""Cheap evidence first: drop the pairs that a glance at each field rules out."""

import numpy as np

from kgstem.arrays import batches, group_max, slices
from kgstem.blocking.pairs import Pairs
from kgstem.fields.entities import Column, Entities
from kgstem.fields.kind import Glance
from kgstem.fields.statistics import Statistics

LEAST_PROMISE = -0.5
_CHUNK = 32_768


def glance_at(column: Column, glance: Glance, pairs: Pairs) -> np.ndarray:
    """One field's rough log-odds for each pair, from its best two values; 0 where one is missing."""
    result = np.zeros(len(pairs), np.float32)
    if column.is_single:
        owner, i, j = column.line_pairs(pairs.left, pairs.right)
        result[owner] = glance(i, j)
        return result
    for batch in batches(column.costs(pairs.left, pairs.right), 8 * _CHUNK):
        owner, i, j = column.line_pairs(pairs.left[batch], pairs.right[batch])
        best = group_max(owner, glance(i, j).astype(np.float32), batch.stop - batch.start, -np.inf)
        result[batch] = np.nan_to_num(best, neginf=0)
    return result


class Pruner:
    def __init__(self, entities: Entities, statistics: Statistics) -> None:
        self.glances = [
            (column, column.glance(statistics[name])) for name, column in entities.columns.items() if len(column.lines)
        ]

    def promise(self, pairs: Pairs) -> np.ndarray:
        return sum((glance_at(column, glance, pairs) for column, glance in self.glances), np.zeros(len(pairs)))

    def __call__(self, pairs: Pairs) -> Pairs:
        return Pairs(np.concatenate([self._promising(pairs[part]).codes for part in slices(len(pairs), _CHUNK)]))

    def _promising(self, pairs: Pairs) -> Pairs:
        promise = np.zeros(len(pairs), np.float32)
        for number, (column, glance) in enumerate(self.glances):
            promise += glance_at(column, glance, pairs)
            to_come = sum(later.kind.best_glance for later, _ in self.glances[number + 1 :])
            if to_come < np.inf:
                hopeful = promise + to_come >= LEAST_PROMISE
                pairs, promise = pairs[hopeful], promise[hopeful]
        return pairs
