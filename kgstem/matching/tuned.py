"""The default matcher with labels: a stack on top of the one that needs none, trusted as far as the labels warrant."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from kgstem.arrays import logit, sigmoid
from kgstem.blocking import Candidates, Index, Pairs
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.fields.statistics import Statistics
from kgstem.matching.across import across_fields
from kgstem.matching.bases import FOLDS, Bases, Effort, fit_out_of_fold, rule_scores
from kgstem.matching.comparison import Comparison, as_matrix
from kgstem.matching.competition import competition
from kgstem.matching.generic import Generic
from kgstem.matching.learners import Network
from kgstem.matching.matcher import Examples, Matcher, in_chunks
from kgstem.matching.stack import Stack
from kgstem.matching.wording import Wording, fit_wording, terms_of

FEWEST_LABELS = 30
"""With fewer, labels are obeyed but nothing is learned from them."""
HALF_TRUST = 100
"""With this many labels, the new stack and the prior count equally."""
MAX_LABELS = 20_000
ANCHORS, ANCHOR_WORTH = 3000, 300
"""Unlabelled pairs of which the prior is sure hold the stack in place where no label speaks: how many, and how many
labels they are worth together."""
MAX_SHIFT = 1.0
"""Gold is seldom a random sample, so its share of matches moves the log-odds of all pairs by no more than this."""
EFFORT = Effort(hidden=(16,), members=2, epochs=20, penalty=0.3, trees=80)
_OWN = 5
"""How many columns of an assessment come before the prior's."""


@dataclass(frozen=True)
class Tuned(Matcher):
    prior: Matcher
    bases: Bases
    wording: Wording
    stacker: Network
    trust: float
    shift: float
    name = "tuned"

    @classmethod
    def fit(cls, prior: Matcher, examples: Examples) -> Matcher:
        entities, statistics, pairs = examples.entities, examples.statistics, examples.pairs
        labelled = np.flatnonzero(~np.isnan(examples.labels))
        if len(labelled) < FEWEST_LABELS:
            return prior
        assessed = in_chunks(prior.assess, entities, statistics, pairs)
        believed = logit(prior.decide(entities, pairs, assessed))
        random = np.random.default_rng(0)
        labelled = random.permutation(labelled)[:MAX_LABELS]
        anchors = random.permutation(np.flatnonzero(np.isnan(examples.labels) & (np.abs(believed) > 2)))[:ANCHORS]
        labels, weights = (believed > 0).astype(np.float32), np.zeros(len(pairs))
        labels[labelled], weights[labelled] = examples.labels[labelled], 1
        weights[anchors] = min(1, ANCHOR_WORTH / max(len(anchors), 1))
        rows = np.flatnonzero(weights)
        if min(labels[rows].sum(), (1 - labels[rows]).sum()) < 2 * FOLDS:
            return prior

        comparison = Comparison(entities, statistics, pairs[rows])
        evidence = _evidence(comparison, assessed[rows])
        features = sorted(evidence)
        folds = np.empty(len(rows), int)
        folds[np.argsort(labels[rows], kind="stable")] = np.arange(len(rows)) % FOLDS
        matrix = as_matrix(evidence, features, len(rows))
        bases, held_out = fit_out_of_fold(features, matrix, labels[rows], weights[rows], folds, EFFORT)
        wording, worded = fit_wording(comparison, believed[rows], labels[rows], weights[rows], folds)
        own = np.column_stack([held_out, worded, _rule_scores(comparison, evidence)])
        inputs = _stacker_inputs(own, believed[rows], competition(pairs, assessed[:, 0], entities.linking)[rows])
        stacker = Network.fit_linear(inputs, labels[rows], weights[rows])

        bias = _offset(believed[labelled], labels[labelled]) if isinstance(prior, Stack) else 0
        excess = bias - np.clip(bias, -MAX_SHIFT, MAX_SHIFT)
        return cls(prior, bases, wording, stacker, len(labelled) / (len(labelled) + HALF_TRUST), -float(excess))

    def adapt(self, entities: Entities, cardinality: str) -> Self:
        return replace(self, prior=self.prior.adapt(entities, cardinality))

    def index(self, entities: Entities, statistics: Statistics, wanted: np.ndarray | None = None) -> Index:
        return self.prior.index(entities, statistics, wanted)

    def candidates(self, entities: Entities, statistics: Statistics, wanted: np.ndarray | None = None) -> Candidates:
        return self.prior.candidates(entities, statistics, wanted)

    def assess(self, comparison: Comparison) -> np.ndarray:
        assessed = self.prior.assess(comparison)
        evidence = _evidence(comparison, assessed)
        learned = self.bases.log_odds(self.bases.matrix(evidence, len(assessed)))
        worded = self.wording.log_odds(terms_of(comparison), len(assessed))
        return np.column_stack([learned, worded, _rule_scores(comparison, evidence), assessed])

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        believed = logit(self.prior.decide(entities, pairs, assessed[:, _OWN:]))
        rivals = competition(pairs, assessed[:, _OWN], entities.linking)
        learned = self.stacker.log_odds(_stacker_inputs(assessed[:, :_OWN], believed, rivals)) + self.shift
        return sigmoid(self.trust * learned + (1 - self.trust) * believed)

    def to_json(self) -> dict[str, Any]:
        prior = {"prior": self.prior.name, "prior_data": self.prior.to_json()}
        learned = {"bases": self.bases.to_json(), "wording": self.wording.weights, "stacker": self.stacker.to_json()}
        return {**prior, **learned, "trust": self.trust, "shift": self.shift}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        prior = (Stack if data["prior"] == Stack.name else Generic).from_json(data["prior_data"])
        learned = Bases.from_json(data["bases"]), Wording(data["wording"]), Network.from_json(data["stacker"])
        return cls(prior, *learned, data["trust"], data["shift"])


def _evidence(comparison: Comparison, prior: np.ndarray) -> Evidence:
    evidence = across_fields(comparison, {}) | {"prior": prior[:, 0].clip(-10, 10)}
    for name, column in comparison.entities.columns.items():
        # The prior has already weighed a description's many values, path by path.
        if column.kind.field.kind != "description":
            evidence |= {f"{name}.{feature}": values for feature, values in comparison.field(name).items()}
    return evidence


def _rule_scores(comparison: Comparison, evidence: Evidence) -> np.ndarray:
    rules = {name: column.kind.rule for name, column in comparison.entities.columns.items()}
    return rule_scores(evidence, rules, len(comparison.pairs))


def _stacker_inputs(own: np.ndarray, believed: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    return np.hstack([own.clip(-8, 8), believed.clip(-8, 8)[:, None], rivals], dtype=np.float32)


def _offset(log_odds: np.ndarray, labels: np.ndarray) -> float:
    """What to add to all log-odds for them to expect as many matches as there are, with a pull towards 0."""
    offsets = np.linspace(-6, 6, 121)
    return float(min(offsets, key=lambda offset: abs(sigmoid(log_odds + offset).sum() - labels.sum() + offset)))
