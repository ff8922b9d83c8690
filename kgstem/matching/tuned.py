"""The default matcher with labels: a stacker over the matcher that needs none, the evidence, words and trees."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from kgstem.arrays import in_threads, logit, sigmoid
from kgstem.blocking import Candidates, Index, Pairs
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.fields.statistics import Statistics
from kgstem.matching.across import across_fields
from kgstem.matching.bases import FOLDS
from kgstem.matching.comparison import Comparison, as_matrix
from kgstem.matching.competition import competition
from kgstem.matching.correction import fit_correction
from kgstem.matching.generic import Generic
from kgstem.matching.learners import Trees, to_lists
from kgstem.matching.matcher import Examples, Matcher, in_chunks
from kgstem.matching.stack import HOPELESS, Stack
from kgstem.matching.wording import term_matrix, terms_of, weigh_terms

FEWEST_LABELS = 30
"""With fewer, labels are obeyed but nothing is learned from them."""
FEWEST_FOR_TREES = 200
"""Of matches, and of non-matches."""
MAX_LABELS = 20_000
ONE_SIDED, ANCHORS, ANCHOR_WORTH = 5, 5000, 5
"""Gold with hardly any matches, or non-matches, would pull every score its way. Unlabelled pairs, taken at the
prior's word, then hold the scores in place: this many, together worth this many times the labels."""
MAX_SHIFT = 1.0
"""Gold is seldom a random sample, so its share of matches moves the log-odds of all pairs by no more than this."""
SUREST = 8


@dataclass(frozen=True)
class Tuned(Matcher):
    prior: Matcher
    floor: float
    """The prior's log-odds below which a pair is not looked at again."""
    features: list[str]
    trees: Trees | None
    centre: np.ndarray
    weights: np.ndarray
    """These two cover the features, the trees, and then what only `decide` knows: the prior's score and the rivals."""
    words: dict[str, float]
    intercept: float
    name = "tuned"

    @classmethod
    def fit(cls, prior: Matcher, examples: Examples) -> Matcher:
        entities, statistics, pairs = examples.entities, examples.statistics, examples.pairs
        if (~np.isnan(examples.labels)).sum() < FEWEST_LABELS:
            return prior
        assessed = in_chunks(prior.assess, entities, statistics, pairs)
        context = _context(prior, entities, pairs, assessed)
        believed = context[:, 0]
        is_lost = (examples.labels == 1) & (assessed[:, 0] <= HOPELESS)
        floor = HOPELESS if is_lost.sum() <= 0.03 * (examples.labels == 1).sum() else -1e9
        rows, labels, weights = _training_rows(examples.labels, believed, assessed[:, 0] > floor)
        if not len(rows):
            return prior

        comparison = Comparison(entities, statistics, pairs[rows])
        evidence = _evidence(comparison, assessed[rows])
        features = sorted(evidence)
        matrix = as_matrix(evidence, features, len(rows))
        trees, held_out = _grow_trees(matrix, labels)
        terms, present = term_matrix(terms_of(comparison), len(rows))
        dense = np.column_stack([matrix, held_out, context[rows]])
        centre, slopes, worth, intercept = fit_correction(believed[rows], dense, present, labels, weights)
        words = {term: round(float(w), 3) for term, w in zip(terms, worth, strict=True) if abs(w) > 0.02}

        if isinstance(prior, Stack):  # only the built-in models are calibrated
            intercept = float(np.clip(intercept, -MAX_SHIFT, MAX_SHIFT))
        return cls(prior, floor, features, trees, centre, slopes, words, intercept)

    def adapt(self, entities: Entities, cardinality: str) -> Self:
        return replace(self, prior=self.prior.adapt(entities, cardinality))

    def index(self, entities: Entities, statistics: Statistics, wanted: np.ndarray | None = None) -> Index:
        return self.prior.index(entities, statistics, wanted)

    def candidates(self, entities: Entities, statistics: Statistics, wanted: np.ndarray | None = None) -> Candidates:
        return self.prior.candidates(entities, statistics, wanted)

    def assess(self, comparison: Comparison) -> np.ndarray:
        assessed = self.prior.assess(comparison)
        kept = assessed[:, 0] > self.floor
        closer, size = Comparison(comparison.entities, comparison.statistics, comparison.pairs[kept]), int(kept.sum())
        matrix = as_matrix(_evidence(closer, assessed[kept]), self.features, size)
        dense = np.column_stack([matrix, self.trees.log_odds(matrix) if self.trees else np.zeros(size)])
        own = slice(dense.shape[1])
        added = np.zeros(len(kept), np.float32)
        added[kept] = self._weigh(dense, own) + weigh_terms(terms_of(closer), self.words, size)
        return np.column_stack([assessed[:, 0] + added, added, assessed])

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        context = _context(self.prior, entities, pairs, assessed[:, 2:])
        added = assessed[:, 1] + self._weigh(context, slice(-context.shape[1], None)) + self.intercept
        return sigmoid(context[:, 0] + added * (assessed[:, 2] > self.floor))

    def _weigh(self, columns: np.ndarray, which: slice) -> np.ndarray:
        return np.einsum("ij,j->i", np.nan_to_num(columns - self.centre[which]), self.weights[which])

    def to_json(self) -> dict[str, Any]:
        return {
            "prior": self.prior.name,
            "prior_data": self.prior.to_json(),
            "trees": self.trees and self.trees.to_json(),
            **{name: to_lists(getattr(self, name)) for name in ("centre", "weights")},
            **{name: getattr(self, name) for name in ("floor", "features", "words", "intercept")},
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        prior = (Stack if data["prior"] == Stack.name else Generic).from_json(data["prior_data"])
        learned = data["trees"] and Trees.from_json(data["trees"]), np.array(data["centre"]), np.array(data["weights"])
        return cls(prior, data["floor"], data["features"], *learned, data["words"], data["intercept"])


def _training_rows(
    labels: np.ndarray, believed: np.ndarray, eligible: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Positions in order, with their labels and weights."""
    random, known = np.random.default_rng(0), ~np.isnan(labels)
    weights = np.zeros(len(labels))
    weights[random.permutation(np.flatnonzero(known & eligible))[:MAX_LABELS]] = 1
    if min((labels == 0).sum(), (labels == 1).sum()) < ONE_SIDED:
        anchors = random.permutation(np.flatnonzero(~known & eligible))[:ANCHORS]
        if not len(anchors):
            return anchors, labels[anchors], weights[anchors]
        weights[anchors] = ANCHOR_WORTH * weights.sum() / len(anchors)
    rows = np.flatnonzero(weights)
    return rows, np.where(known, labels, sigmoid(believed))[rows], weights[rows]


def _grow_trees(matrix: np.ndarray, labels: np.ndarray) -> tuple[Trees | None, np.ndarray]:
    """Trees fitted on all rows, and every row's log-odds from trees that never saw its fold."""
    held_out = np.zeros(len(labels))
    if min((labels == 0).sum(), (labels == 1).sum()) < FEWEST_FOR_TREES:
        return None, held_out
    folds = np.arange(len(labels)) % FOLDS
    samples = [folds != fold for fold in range(-1, FOLDS)]
    whole, *partial = in_threads(lambda rows: Trees.fit(matrix[rows], labels[rows], None, 60, 4, 0.12), samples)
    for fold, trees in enumerate(partial):
        held_out[folds == fold] = trees.log_odds(matrix[folds == fold])
    return whole, held_out


def _evidence(comparison: Comparison, prior: np.ndarray) -> Evidence:
    evidence = across_fields(comparison, {}) | {"prior": prior[:, 0].clip(-10, 10)}
    for name, column in comparison.entities.columns.items():
        # The prior has already weighed a description's many values, path by path.
        if column.kind.field.kind != "description":
            evidence |= {f"{name}.{feature}": values for feature, values in comparison.field(name).items()}
    return evidence


def _context(prior: Matcher, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
    """The prior's log-odds, then each pair's competition."""
    believed = logit(prior.decide(entities, pairs, assessed)).clip(-SUREST, SUREST)
    return np.column_stack([believed, competition(entities, pairs, assessed[:, 0])])
