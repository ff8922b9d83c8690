"""The stack's base matchers: a network, boosted trees, naive Bayes and a weighted sum, on the same evidence."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kgstem.arrays import in_threads
from kgstem.fields.kind import Evidence, Rule
from kgstem.matching.comparison import as_matrix
from kgstem.matching.learners import Network, Trees
from kgstem.matching.rules import bayes_term, linear_term

FOLDS = 4
SURE = 5.0
"""Where the network's log-odds are further than this from 0, the costlier trees are not asked."""


@dataclass(frozen=True)
class Effort:
    hidden: tuple[int, ...]
    members: int
    epochs: int
    penalty: float
    trees: int


@dataclass(frozen=True)
class Bases:
    features: list[str]
    network: Network
    trees: Trees

    @classmethod
    def fit(
        cls, features: list[str], matrix: np.ndarray, labels: np.ndarray, weights: np.ndarray, effort: Effort
    ) -> "Bases":
        network = Network.fit(matrix, labels, weights, effort.hidden, effort.members, effort.epochs, effort.penalty)
        return cls(features, network, Trees.fit(matrix, labels, weights, effort.trees))

    def matrix(self, evidence: Evidence, size: int) -> np.ndarray:
        return as_matrix(evidence, self.features, size)

    def log_odds(self, matrix: np.ndarray) -> np.ndarray:
        """Two columns: the mean of the network and the trees, and half their difference."""
        network = self.network.log_odds(matrix)
        trees = network.copy()
        doubtful = np.abs(network) < SURE
        trees[doubtful] = self.trees.log_odds(matrix[doubtful])
        return np.stack([network + trees, network - trees], axis=1) / 2

    def to_json(self) -> dict[str, Any]:
        return {"inputs": self.features, "network": self.network.to_json(), "trees": self.trees.to_json()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Bases":
        return cls(data["inputs"], Network.from_json(data["network"]), Trees.from_json(data["trees"]))


def fit_out_of_fold(
    features: list[str], matrix: np.ndarray, labels: np.ndarray, weights: np.ndarray, folds: np.ndarray, effort: Effort
) -> tuple[Bases, np.ndarray]:
    """Bases fitted on all labelled rows, and every row's log-odds from bases that never saw its fold."""
    known = ~np.isnan(labels)
    held_out = np.zeros((len(labels), 2), np.float32)
    quick = replace(effort, members=1)

    def fit(fold: int) -> Bases:
        rows = known & (folds != fold)
        return Bases.fit(features, matrix[rows], labels[rows], weights[rows], quick if fold >= 0 else effort)

    with warnings.catch_warnings():  # the learners' own filters are not thread-safe without this one around them
        warnings.simplefilter("ignore")
        whole, *partial = in_threads(fit, range(-1, FOLDS))
    for fold, bases in enumerate(partial):
        held_out[folds == fold] = bases.log_odds(matrix[folds == fold])
    return whole, held_out


def rule_scores(evidence: Evidence, rules: dict[str, Rule], size: int) -> np.ndarray:
    """Two columns: naive Bayes and the weighted sum, over each field's similarity."""
    scores = np.zeros((size, 2), np.float32)
    for name, rule in rules.items():
        if (similarity := evidence.get(f"{name}.similarity")) is not None:
            scores[:, 0] += bayes_term(similarity, rule)
            scores[:, 1] += rule.weight * linear_term(1 - similarity, 0.5)
    return scores
