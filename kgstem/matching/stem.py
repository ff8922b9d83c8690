"""STEM (Palumbo, Rizzo and Troncy): a classifier over the votes of one matcher at several thresholds."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from kgstem.arrays import logit
from kgstem.blocking import Index, Pairs
from kgstem.errors import KgstemError
from kgstem.fields.entities import Entities
from kgstem.fields.statistics import Statistics
from kgstem.matching.comparison import Comparison
from kgstem.matching.matcher import Examples, Matcher, in_chunks
from kgstem.matching.rules import Linear, NaiveBayes, RuleMatcher
from kgstem.options import MatchOptions

FOLDS = 4
MAX_VOTES = 100
_COPIES = 40


def voting_thresholds(options: MatchOptions) -> np.ndarray:
    threshold, votes = options.get("threshold", 0.5), options.get("votes", 5)
    widest = 2 * min(threshold, 1 - threshold)
    amplitude = options.get("amplitude", min(0.25, 0.95 * widest))
    if not 1 <= votes <= MAX_VOTES:
        raise KgstemError(f"--votes is from 1 to {MAX_VOTES}, not {votes}.")
    if not 0 < amplitude < widest:
        raise KgstemError(f"--amplitude is above 0 and, with the threshold {threshold:g}, below {widest:g}.")
    return threshold + (np.linspace(-amplitude / 2, amplitude / 2, votes) if votes > 1 else np.zeros(1))


@dataclass(frozen=True)
class Stem(Matcher):
    base: RuleMatcher
    thresholds: np.ndarray
    by_votes: np.ndarray
    """The probability for each number of votes. A vote implies all those below it, so this is the whole stacker."""
    voter: ClassVar[type[RuleMatcher]]
    own_options = ("votes", "amplitude", "stacker")
    fixed_threshold = 0.5  # --threshold is the base matcher's

    @classmethod
    def check(cls, options: MatchOptions) -> None:
        voting_thresholds(options)
        if "gold" not in options:
            raise KgstemError(f"The matcher {cls.name} learns from labels. Give --gold, or a --model trained with it.")

    @classmethod
    def create(cls, entities: Entities) -> Self:
        return cls(cls.voter.create(entities), np.array([0.5]), np.array([0.01, 0.99]))

    def learn(self, examples: Examples, options: MatchOptions) -> Self:
        base, examples = self.base.learn(examples, options), examples.with_rivals_as_negatives()
        return self.fit(base, examples, voting_thresholds(options), options.get("stacker", "svm"))

    @classmethod
    def fit(cls, base: RuleMatcher, examples: Examples, thresholds: np.ndarray, stacker: str) -> Self:
        known = ~np.isnan(examples.labels)
        pairs, labels = examples.pairs[known], examples.labels[known].astype(int)
        if np.bincount(labels, minlength=2).min() < FOLDS:
            raise KgstemError(f"STEM needs at least {FOLDS} matches and {FOLDS} non-matches in --gold.")
        assessed = in_chunks(base.assess, examples.entities, examples.statistics, pairs)
        votes = _count_votes(base.decide(examples.entities, pairs, assessed), thresholds)
        patterns = np.tri(len(thresholds) + 1, len(thresholds), -1)
        # Many pairs share a pattern, so a few of each, weighted, stand for all.
        kinds, counts = np.unique(2 * votes + labels, return_counts=True)
        copies = np.minimum(counts, _COPIES)
        rows = np.repeat(kinds, copies)
        matches, totals = np.bincount(votes, labels, len(patterns)), np.bincount(votes, None, len(patterns))
        search = _search(stacker, _match_weight(matches, totals))
        search.fit(patterns[rows // 2], rows % 2, sample_weight=np.repeat(counts / copies, copies))
        accepted, share = search.predict(patterns), (matches + 0.5) / (totals + 1)
        return cls(base, thresholds, np.where(accepted == 1, np.maximum(share, 0.501), np.minimum(share, 0.499)))

    def index(self, entities: Entities, statistics: Statistics) -> Index:
        return self.base.index(entities, statistics)

    def assess(self, comparison: Comparison) -> np.ndarray:
        scores = self.base.decide(comparison.entities, comparison.pairs, self.base.assess(comparison))
        chance = self.by_votes[_count_votes(scores, self.thresholds)]
        return np.stack([logit(chance), chance, scores], axis=1, dtype=np.float32)

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        # The base score breaks ties between rivals that have the same votes.
        return assessed[:, 1] * (1 + (assessed[:, 2] - 1) * 1e-3)

    def to_json(self) -> dict[str, Any]:
        arrays = {"thresholds": self.thresholds.tolist(), "by_votes": self.by_votes.tolist()}
        return {"rules": self.base.to_json(), **arrays}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        base = cls.voter.from_json(data["rules"])
        if len(data["by_votes"]) != len(data["thresholds"]) + 1:
            raise ValueError("a probability is missing")
        return cls(base, np.array(data["thresholds"]), np.array(data["by_votes"]))


class BayesStem(Stem):
    name, voter = "stem-nb", NaiveBayes


class LinearStem(Stem):
    name, voter = "stem-lin", Linear


def _count_votes(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return np.searchsorted(thresholds, scores + 1e-6, side="right")  # a score at a threshold passes, however rounded


def _match_weight(matches: np.ndarray, totals: np.ndarray) -> float:
    """A classifier seeks accuracy, and among many non-matches would accept nothing.

    F1 gains from any group of pairs whose share of matches is over half the best F1, so that is made the balance.
    """
    best = np.max(2 * matches[::-1].cumsum() / (totals[::-1].cumsum() + matches.sum()))
    return float(2 / best - 1)


def _search(stacker: str, match_weight: float) -> Any:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, StratifiedKFold
    from sklearn.svm import SVC

    estimator, grid = {
        "svm": (SVC(kernel="rbf"), {"C": [0.1, 1, 10, 100], "gamma": [0.01, 0.1, 1]}),
        "forest": (RandomForestClassifier(30, bootstrap=False, random_state=0), {"max_depth": [1, 2, None]}),
        "logistic": (LogisticRegression(max_iter=1000), {"C": [0.1, 1, 10, 100]}),
    }[stacker]
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    return GridSearchCV(estimator.set_params(class_weight={0: 1, 1: match_weight}), grid, scoring="f1", cv=folds)
