"""The stack's base matchers: a network and boosted trees, on the same evidence."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kgstem.matching.learners import Network, Trees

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
        return cls(features, network, Trees.fit(matrix, labels, weights, effort.trees, rate=15 / effort.trees))

    def log_odds(self, matrix: np.ndarray) -> np.ndarray:
        log_odds = self.network.log_odds(matrix)
        doubtful = np.abs(log_odds) < SURE
        # On data unlike that of training, the trees go less far astray.
        log_odds[doubtful] = (log_odds[doubtful] + 2 * self.trees.log_odds(matrix[doubtful])) / 3
        return log_odds

    def to_json(self) -> dict[str, Any]:
        return {"inputs": self.features, "network": self.network.to_json(), "trees": self.trees.to_json()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Bases":
        return cls(data["inputs"], Network.from_json(data["network"]), Trees.from_json(data["trees"]))
