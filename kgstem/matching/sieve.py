"""The first step of the cascade: from glances alone, which pairs deserve the costly evidence."""

from collections.abc import Sequence

import numpy as np

from kgstem.blocking.pruning import glance_at
from kgstem.matching.comparison import Comparison
from kgstem.matching.learners import Network

WORTH_A_LOOK = -2.5
"""The sieve learns to tell whether the base matchers would give a pair more than these log-odds."""
CUT = -4.0
"""A pair for which the sieve's log-odds of that are lower is not compared further."""
_MOST_EXAMPLES = 150_000


def glances(comparison: Comparison, names: Sequence[str | None]) -> np.ndarray:
    """For each named field two columns: its rough log-odds, and whether both entities have it."""
    pairs = comparison.pairs
    matrix = np.zeros((len(pairs), 2 * len(names)), np.float32, order="F")
    for number, name in enumerate(names):
        if name is not None and len((column := comparison.entities.columns[name]).lines):
            matrix[:, 2 * number] = glance_at(column, column.glance(comparison.statistics[name]), pairs)
            matrix[:, 2 * number + 1] = (column.first[pairs.left] | column.first[pairs.right]) >= 0
    return matrix


def fit_sieve(glanced: np.ndarray, log_odds: np.ndarray, labels: np.ndarray) -> Network:
    rows = np.random.default_rng(0).permutation(len(glanced))[:_MOST_EXAMPLES]
    worthy = (log_odds > WORTH_A_LOOK) | (labels == 1)
    return Network.fit(glanced[rows], worthy[rows], hidden=(16,), members=1, epochs=10, penalty=0.01)
