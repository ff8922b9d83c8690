"""The first step of the cascade: from estimates alone, which pairs deserve the costly evidence."""

import numpy as np

from kgstem.blocking.pruning import estimate_at
from kgstem.fields.kind import Evidence
from kgstem.matching.comparison import Comparison
from kgstem.matching.learners import Classifier, Network

WORTH_A_LOOK = -3.0
"""The sieve learns to tell whether the base matchers would give a pair more than these log-odds."""
CUT = -4.0
"""A pair for which the sieve's log-odds of that are lower is not compared further."""
_MOST_EXAMPLES = 80_000


def strictness(entities: int) -> float:
    """From 0 to 1. Long shots are worth their cost in a small job, and are most of the work in a large one."""
    return float(np.interp(entities, (30_000, 150_000), (0, 1)))


def estimates(comparison: Comparison, fields: dict[str, str | None]) -> Evidence:
    """For each role, its field's `estimate`, and whether it is `present` in both entities."""
    pairs, nothing = comparison.pairs, np.zeros(len(comparison), np.float32)
    evidence: Evidence = {}
    for role, name in fields.items():
        rough = present = nothing
        if name is not None and len((column := comparison.entities.columns[name]).lines):
            rough = estimate_at(column, column.estimator(comparison.statistics[name]), pairs)
            present = (column.first[pairs.left] | column.first[pairs.right]) >= 0
        evidence |= {f"{role}.estimate": rough, f"{role}.present": present}
    return evidence


def fit_sieve(estimated: Evidence, log_odds: np.ndarray, labels: np.ndarray) -> Classifier:
    rows = np.random.default_rng(0).permutation(len(labels))[:_MOST_EXAMPLES]
    worthy = (log_odds > WORTH_A_LOOK) | (labels == 1)
    sample = {name: values[rows] for name, values in estimated.items()}
    return Classifier.fit(Network, sample, worthy[rows], hidden=(16,), members=1, epochs=10, penalty=0.01)
