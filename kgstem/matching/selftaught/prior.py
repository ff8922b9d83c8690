"""How matches look in any schema: networks that `training/general` fits on many tasks."""

import gzip
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from kgstem.arrays import sigmoid
from kgstem.fields.kind import Evidence
from kgstem.matching.learners import Classifier
from kgstem.matching.selftaught.clusters import cluster_scores
from kgstem.matching.selftaught.rivals import Graph, rivalry

BUILT_IN = Path(__file__).with_name("prior.json.gz")


@dataclass(frozen=True)
class Scorer:
    pair: Classifier
    """Of a pair alone."""
    between: Classifier
    within: Classifier
    """Of a pair among its rivals: between two sources, and within one."""

    def log_odds(self, features: Evidence) -> np.ndarray:
        return self.pair.log_odds(features)

    def scores(self, graph: Graph, log_odds: np.ndarray) -> np.ndarray:
        """Each pair's probability, from the log-odds of all."""
        if not len(log_odds):
            return np.zeros(0)
        features = rivalry(graph, log_odds)
        if graph.linking:
            return sigmoid(self.between.log_odds(features))
        return cluster_scores(graph, sigmoid(self.within.log_odds(features)))


@dataclass(frozen=True)
class Prior:
    first: Scorer
    """For a job that only its most similar pairs have taught. Its scores teach the job again."""
    final: Scorer

    def write(self, path: Path) -> None:
        data = {stage: {role: n.to_json() for role, n in vars(own).items()} for stage, own in vars(self).items()}
        path.write_bytes(gzip.compress(json.dumps(data).encode(), mtime=0))

    @classmethod
    def read(cls, path: Path) -> "Prior":
        data = json.loads(gzip.decompress(path.read_bytes()))
        scorers = {stage: {role: Classifier.from_json(n) for role, n in own.items()} for stage, own in data.items()}
        return cls(**{stage: Scorer(**networks) for stage, networks in scorers.items()})


@cache
def built_in() -> Prior:
    return Prior.read(BUILT_IN)
