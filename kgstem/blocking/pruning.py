"""Cheap evidence first: drop the pairs that the estimates of each field rule out."""

import numpy as np

from kgstem.arrays import batches, group_max, slices
from kgstem.blocking.pairs import Pairs
from kgstem.fields.entities import Column, Entities
from kgstem.fields.kind import Estimator
from kgstem.fields.statistics import Statistics

LEAST_PROMISE = -0.5
_CHUNK = 32_768


def estimate_at(column: Column, estimator: Estimator, pairs: Pairs) -> np.ndarray:
    """One field's rough log-odds for each pair, from its best two values; 0 where one is missing."""
    result = np.zeros(len(pairs), np.float32)
    if column.is_single:
        owner, i, j = column.line_pairs(pairs.left, pairs.right)
        result[owner] = estimator(i, j)
        return result
    for batch in batches(column.costs(pairs.left, pairs.right), 8 * _CHUNK):
        owner, i, j = column.line_pairs(pairs.left[batch], pairs.right[batch])
        best = group_max(owner, estimator(i, j).astype(np.float32), batch.stop - batch.start, -np.inf)
        result[batch] = np.nan_to_num(best, neginf=0)
    return result


class Pruner:
    def __init__(self, entities: Entities, statistics: Statistics, least: float = LEAST_PROMISE) -> None:
        self.least = least
        self.estimators = [
            (column, column.estimator(statistics[name]))
            for name, column in entities.columns.items()
            if len(column.lines)
        ]

    def promise(self, pairs: Pairs) -> np.ndarray:
        return sum(
            (estimate_at(column, estimator, pairs) for column, estimator in self.estimators), np.zeros(len(pairs))
        )

    def __call__(self, pairs: Pairs) -> Pairs:
        return Pairs(np.concatenate([self._promising(pairs[part]).codes for part in slices(len(pairs), _CHUNK)]))

    def _promising(self, pairs: Pairs) -> Pairs:
        promise = np.zeros(len(pairs), np.float32)
        for number, (column, estimator) in enumerate(self.estimators):
            promise += estimate_at(column, estimator, pairs)
            to_come = sum(later.kind.best_estimate for later, _ in self.estimators[number + 1 :])
            if to_come < np.inf:
                hopeful = promise + to_come >= self.least
                pairs, promise = pairs[hopeful], promise[hopeful]
        return pairs
