"""Any matcher with labels: a correction to its scores, from the fields' evidence, single words and trees."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from kgstem.arrays import in_threads, logit, sigmoid
from kgstem.blocking import Candidates, Index, Pairs
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.fields.statistics import Statistics
from kgstem.matching.comparison import Comparison, as_matrix, grouped
from kgstem.matching.competition import competition
from kgstem.matching.learners import Classifier, Trees, to_lists
from kgstem.matching.matcher import Examples, Matcher, Revision, in_chunks
from kgstem.matching.registry import matcher_from_json, matcher_to_json
from kgstem.matching.tuning.correction import fit_correction
from kgstem.matching.tuning.labels import label_worth, training_rows
from kgstem.matching.tuning.words import term_matrix, terms_of, weigh_terms

FEWEST_LABELS = 20
"""With labels worth less, they are obeyed but nothing is learned from them."""
FEWEST_FOR_TREES = 200
"""Of matches, and of non-matches."""
MAX_SHIFT = 1.0
"""Gold is seldom a random sample, so its share of matches moves the log-odds of all pairs by no more than this."""
SUREST = 8
HOPELESS = -6.0
FOLDS = 4

Slopes = dict[str, list[float]]
"""For each piece of evidence, its centre and its weight."""


@dataclass(frozen=True)
class Tuned(Matcher):
    prior: Matcher
    floor: float
    """The prior's log-odds below which a pair is not looked at again."""
    fields: list[str]
    trees: Classifier | None
    slopes: Slopes
    context_slopes: Slopes
    """For what only `decide` knows: the prior's score and the rivals."""
    words: dict[str, float]
    intercept: float
    name = "tuned"

    def __post_init__(self) -> None:
        object.__setattr__(self, "splittable", self.prior.splittable)

    @property
    def title(self) -> str:
        return f"tuned {self.prior.title}"

    @classmethod
    def fit(cls, prior: Matcher, examples: Examples) -> Matcher:
        entities, statistics, pairs = examples.entities, examples.statistics, examples.pairs
        if (~np.isnan(examples.labels)).sum() < FEWEST_LABELS:
            return prior
        assessed = in_chunks(prior.assess, entities, statistics, pairs)
        context = _context(prior, entities, pairs, assessed)
        believed = context["prior.decided"]
        is_lost = (examples.labels == 1) & (assessed[:, 0] <= HOPELESS)
        floor = HOPELESS if is_lost.sum() <= 0.03 * (examples.labels == 1).sum() else -1e9
        worth = label_worth(examples, believed)
        rows, labels, weights = training_rows(examples.labels, worth, believed, assessed[:, 0] > floor)
        if worth.sum() < FEWEST_LABELS or not len(rows):
            return prior

        # The prior has already weighed a description's many values, path by path.
        fields = [name for name, column in entities.columns.items() if not column.kind.gathers]
        comparison = Comparison(entities, statistics, pairs[rows])
        evidence = dict(sorted(_evidence(comparison, fields, assessed[rows]).items()))
        trees, held_out = _grow_trees(evidence, labels, weights)
        evidence |= {"trees.log_odds": held_out} if trees else {}
        terms, present = term_matrix(terms_of(comparison), len(rows))
        inputs = evidence | {name: values[rows] for name, values in context.items()}
        dense = as_matrix(inputs, list(inputs), len(rows))
        centre, weight, of_terms, intercept = fit_correction(believed[rows], dense, present, labels, weights)
        found = dict(zip(inputs, to_lists(np.column_stack([centre, weight])), strict=True))
        slopes, context_slopes = ({name: found[name] for name in part} for part in (evidence, context))
        words = {term: round(float(w), 3) for term, w in zip(terms, of_terms, strict=True) if abs(w) > 0.02}
        if prior.calibrated:
            intercept = float(np.clip(intercept, -MAX_SHIFT, MAX_SHIFT))
        return cls(prior, floor, fields, trees, slopes, context_slopes, words, intercept)

    def adapt(self, entities: Entities, cardinality: str) -> Self:
        return replace(self, prior=self.prior.adapt(entities, cardinality))

    def index(self, entities: Entities, statistics: Statistics) -> Index:
        return self.prior.index(entities, statistics)

    def candidates(self, entities: Entities, statistics: Statistics) -> Candidates:
        return self.prior.candidates(entities, statistics)

    def assess(self, comparison: Comparison) -> np.ndarray:
        assessed = self.prior.assess(comparison)
        kept = assessed[:, 0] > self.floor
        closer = comparison[kept]
        evidence = _evidence(closer, self.fields, assessed[kept])
        evidence |= {"trees.log_odds": self.trees.log_odds(evidence)} if self.trees else {}
        added = np.zeros(len(kept), np.float32)
        added[kept] = _weigh(evidence, self.slopes, len(closer)) + weigh_terms(
            terms_of(closer), self.words, len(closer)
        )
        return np.column_stack([assessed[:, 0] + added, added, assessed])

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        context = _context(self.prior, entities, pairs, assessed[:, 2:])
        added = assessed[:, 1] + _weigh(context, self.context_slopes, len(pairs)) + self.intercept
        return sigmoid(context["prior.decided"] + added * (assessed[:, 2] > self.floor))

    def revise(
        self, entities: Entities, decided: Revision, log_odds: np.ndarray, seeds: Callable[[], Pairs]
    ) -> Revision:
        return self.prior.revise(entities, decided, log_odds, seeds)

    def parts(self, comparison: Comparison) -> dict[str, float]:
        return self.prior.parts(comparison)

    def to_json(self) -> dict[str, Any]:
        learned = {name: getattr(self, name) for name in _PLAIN}
        return {"prior": matcher_to_json(self.prior), "trees": self.trees and self.trees.to_json(), **learned}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        trees = data["trees"] and Classifier.from_json(data["trees"])
        return cls(matcher_from_json(data["prior"]), trees=trees, **{name: data[name] for name in _PLAIN})


_PLAIN = ("floor", "fields", "slopes", "context_slopes", "words", "intercept")


def _weigh(evidence: Evidence, slopes: Slopes, size: int) -> np.ndarray:
    centre, weight = np.array(list(slopes.values())).T
    return np.einsum("ij,j->i", np.nan_to_num(as_matrix(evidence, list(slopes), size) - centre), weight)


def _grow_trees(evidence: Evidence, labels: np.ndarray, weights: np.ndarray) -> tuple[Classifier | None, np.ndarray]:
    """Trees fitted on all rows, and every row's log-odds from trees that never saw its fold."""
    held_out = np.zeros(len(labels))
    if min(weights[labels == 0].sum(), weights[labels == 1].sum()) < FEWEST_FOR_TREES:
        return None, held_out
    matrix, folds = as_matrix(evidence, list(evidence), len(labels)), np.arange(len(labels)) % FOLDS
    samples = [folds != fold for fold in range(-1, FOLDS)]
    whole, *partial = in_threads(
        lambda rows: Trees.fit(matrix[rows], labels[rows], weights[rows], 60, 4, 0.12), samples
    )
    for fold, trees in enumerate(partial):
        held_out[folds == fold] = trees.log_odds(matrix[folds == fold])
    return Classifier(list(evidence), whole), held_out


def _evidence(comparison: Comparison, fields: list[str], prior: np.ndarray) -> Evidence:
    evidence = {"pair.same_publisher": comparison.same_publisher(), "prior.alone": prior[:, 0].clip(-10, 10)}
    for name in fields:
        evidence |= grouped(name, comparison.field(name))
    return evidence


def _context(prior: Matcher, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> Evidence:
    believed = logit(prior.decide(entities, pairs, assessed)).clip(-SUREST, SUREST)
    return {"prior.decided": believed} | competition(entities, pairs, assessed[:, 0])
