"""A learner that takes its inputs by name, so that no change to the evidence can shift a column."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kgstem.fields.kind import Evidence
from kgstem.matching.comparison import as_matrix
from kgstem.matching.learners.network import Network
from kgstem.matching.learners.trees import Trees


@dataclass(frozen=True)
class Classifier:
    inputs: list[str]
    learner: Network | Trees

    @classmethod
    def fit(cls, learner: type[Network | Trees], evidence: Evidence, labels: np.ndarray, **how: Any) -> "Classifier":
        inputs = list(evidence)
        return cls(inputs, learner.fit(as_matrix(evidence, inputs, len(labels)), labels, **how))

    def log_odds(self, evidence: Evidence) -> np.ndarray:
        return self.learner.log_odds(as_matrix(evidence, self.inputs, len(next(iter(evidence.values())))))

    def to_json(self) -> dict[str, Any]:
        return {"inputs": self.inputs, type(self.learner).__name__.lower(): self.learner.to_json()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Classifier":
        learner = Trees.from_json(data["trees"]) if "trees" in data else Network.from_json(data["network"])
        return cls(list(data["inputs"]), learner)
