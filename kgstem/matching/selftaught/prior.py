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
from kgstem.matching.selftaught.bags import UNSEEN_ENTITIES
from kgstem.matching.selftaught.clusters import cluster_scores
from kgstem.matching.selftaught.rivals import Graph, rivalry

BUILT_IN = Path(__file__).with_name("prior.json.gz")
EQUAL, UNDISPUTED, NAMESAKES = np.array([5, -2, -3], np.float32)
"""Bounds on the log-odds in three cases that must hold in any job."""
WARINESS = 4
DUPLICATE = {"n:m": 1.0, "1:n": 0.0, "n:1": 0.0, "1:1": np.inf}
"""The most log-odds that an entity's best pair loses because its counterpart has a better one."""


@dataclass(frozen=True)
class Scorer:
    pair: Classifier
    """Of a pair alone."""
    between: Classifier
    within: Classifier
    """Of a pair among its rivals: between two sources, and within one."""

    def log_odds(self, features: Evidence) -> np.ndarray:
        """Entities that agree on everything, and on more than it takes to single one out, match in any job."""
        equal = (features["information covered, less"] > 0.995) & (features["information shared"] > np.log1p(2 * 1.5))
        # A handful of entities cannot show that their numbers tell them apart, so that is assumed.
        wariness = WARINESS * _few(np.exp(features["job.size"]) - UNSEEN_ENTITIES)
        log_odds = self.pair.log_odds(features) - (wariness * features["another number on a path"]).astype(np.float32)
        # Between sources, entities that say little and agree on it are left for their relations to decide.
        undisputed = (features["agreement of the paths"] > 0.7) & (features["a reliable path that disagrees"] < 0.3)
        log_odds = np.where(undisputed & (features["job.linking"] > 0), np.maximum(log_odds, UNDISPUTED), log_odds)
        log_odds = np.where(_only_namesakes(features), np.minimum(log_odds, NAMESAKES), log_odds)
        return np.where(equal, np.maximum(log_odds, EQUAL), log_odds)

    def scores(self, graph: Graph, log_odds: np.ndarray) -> np.ndarray:
        """Each pair's probability, from the log-odds of all."""
        if not len(log_odds):
            return np.zeros(0)
        among = (self.between if graph.linking else self.within).log_odds(rivalry(graph, log_odds))
        if graph.linking:
            is_best = log_odds >= graph.best(log_odds).min(axis=0)
            among = np.where(is_best, np.maximum(among, log_odds - DUPLICATE[graph.cardinality]), among)
        # Few entities may beat a pair, but say too little to lift it.
        chances = sigmoid(among - _few(graph.size) * np.maximum(among - log_odds, 0))
        return chances if graph.linking else cluster_scores(graph, chances)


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


def _only_namesakes(features: Evidence) -> np.ndarray | bool:
    """Short names that each have a rare word of their own, or dates decades apart, and little else in common."""
    if "name.cosine" not in features:
        return False
    besides = np.expm1(features["information shared"]) - np.expm1(features["name.information shared"])
    other_word = (features["name.rarest unexplained word, less"] > 0.7) & (
        features["name.unexplained share, less"] > 0.4
    )
    is_short = features["name.words, more"] < np.log1p(3.5)
    return is_short & (besides < 2) & (other_word | (features["years apart"] > 3.5))


def _few(entities: np.ndarray | int) -> np.ndarray | float:
    """Near 1 for so few entities that their statistics say nothing, and near 0 from a few dozen on."""
    return 1 / (1 + (entities / 10) ** 2)


@cache
def built_in() -> Prior:
    return Prior.read(BUILT_IN)
