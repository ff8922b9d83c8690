"""The two classic matchers: naive Bayes as in Duke, and a weighted sum as in Silk."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from kgstem.arrays import group_max, logit, sigmoid
from kgstem.blocking import Index, Pairs
from kgstem.errors import KgstemError
from kgstem.fields import COMPARATORS
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Rule
from kgstem.fields.statistics import Statistics
from kgstem.matching.comparison import Comparison
from kgstem.matching.matcher import Examples, Matcher, in_chunks
from kgstem.options import MatchOptions

_SHARPNESS = (3, 6, 12, 24)
"""Of the soft F1, in each pass of the search: it ends close to the plain one."""


def bayes_term(similarity: np.ndarray, rule: Rule) -> np.ndarray:
    """One field's log-odds; 0 where the similarity is missing."""
    return np.nan_to_num(logit(np.where(similarity < 0.5, rule.low, (rule.high - 0.5) * similarity**2 + 0.5)))


def linear_term(distance: np.ndarray, tolerance: float) -> np.ndarray:
    """From 1 for equal values to -1 at twice the tolerance; 0 where the distance is missing."""
    return np.nan_to_num(np.maximum(1 - distance / max(tolerance, 1e-9), -1))


@dataclass(frozen=True)
class RuleMatcher(Matcher):
    rules: dict[str, Rule]
    learnable: ClassVar[tuple[str, ...]]
    reach: ClassVar[int]
    """Beyond this many tolerances a field speaks wholly against a pair."""

    @classmethod
    def create(cls, entities: Entities) -> Self:
        rules = {}
        for name, column in entities.columns.items():
            field, default = column.kind.field, column.kind.rule
            if column.kind.gathers:  # the closest two of its many values are nearly always equal
                continue
            given = {key: value for key in asdict(default) if (value := getattr(field, key)) is not None}
            rules[name] = replace(default, **given)
            if COMPARATORS[rules[name].comparator].needs not in column.lines:
                fitting = ", ".join(key for key, known in COMPARATORS.items() if known.needs in column.lines)
                raise KgstemError(f"The comparator {field.comparator} does not fit the field {name}. Use: {fitting}.")
        if not rules:
            raise KgstemError(
                f"The matcher {cls.name} needs a field that is not a description. Add one to the mapping."
            )
        return cls(rules)

    def log_odds(self, distances: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def index(self, entities: Entities, statistics: Statistics) -> Index:
        tolerances = {name: column.kind.field.tolerance for name, column in entities.columns.items()}
        reach = {name: self.reach * tolerance for name, tolerance in tolerances.items() if tolerance is not None}
        return Index(entities, statistics, prune=False, reach=reach)

    def distances(self, comparison: Comparison) -> np.ndarray:
        """A column for each field: the distance between the closest two values, or NaN."""
        pairs = comparison.pairs
        closest = np.full((len(pairs), len(self.rules)), np.inf)
        for place, (name, rule) in enumerate(self.rules.items()):
            # A saved model may have met inverse-functional keys, which are in no mapping and not in every job.
            if (column := comparison.entities.columns.get(name)) is None:
                continue
            owner, i, j = column.line_pairs(pairs.left, pairs.right)
            apart = COMPARATORS[rule.comparator].measure(column.lines[i], column.lines[j]) if len(i) else np.zeros(0)
            closest[:, place] = -group_max(owner, -apart.astype(np.float64), len(pairs), -np.inf)
        return np.where(np.isinf(closest), np.nan, closest)

    def assess(self, comparison: Comparison) -> np.ndarray:
        distances, columns = self.distances(comparison), comparison.entities.columns
        required = [name in columns and columns[name].kind.field.required for name in self.rules]
        lacking = np.isnan(distances[:, required]).any(axis=1)
        return np.where(lacking, logit(np.array(0.0)), self.log_odds(distances)).astype(np.float32)[:, None]

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        # A score of exactly one half is no evidence at all, and must not reach the usual threshold.
        return np.where(assessed[:, 0] == 0, 0.499, sigmoid(assessed[:, 0]))

    def learn(self, examples: Examples, options: MatchOptions) -> Self:
        """Search each parameter that the mapping leaves open, in turn, for the best F1 on the labels."""
        examples, threshold = examples.with_rivals_as_negatives(), options.get("threshold", 0.5)
        known = ~np.isnan(examples.labels)
        distances = in_chunks(self.distances, examples.entities, examples.statistics, examples.pairs[known])
        matches = examples.labels[known] == 1

        def soft_f1(matcher: "RuleMatcher", sharpness: float) -> float:
            # A soft F1 rewards margin too, which gives the search a slope where the plain one is flat.
            accepted = sigmoid(sharpness * (matcher.log_odds(distances) - logit(np.array(threshold))))
            return float(2 * accepted[matches].sum() / (accepted.sum() + matches.sum() + 1e-9))

        best = self
        for sharpness in _SHARPNESS:
            quality = partial(soft_f1, sharpness=sharpness)
            for name in self.rules:
                column = examples.entities.columns[name]
                for key in self.learnable if len(column.lines) else ():
                    if getattr(column.kind.field, key) is None:
                        rules = (replace(best.rules[name], **{key: v}) for v in _choices(key, self.rules[name]))
                        best = max([best, *(replace(best, rules=best.rules | {name: r}) for r in rules)], key=quality)
        return best

    def to_json(self) -> dict[str, Any]:
        return {name: asdict(rule) for name, rule in self.rules.items()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        rules = {name: Rule(**rule) for name, rule in data.items()}
        if any(rule.comparator not in COMPARATORS for rule in rules.values()):
            raise ValueError("unknown comparator")
        return cls(rules)


def _choices(key: str, rule: Rule) -> list[Any]:
    if key == "low":
        return [0.001, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5]
    if key == "high":
        return [0.5, 0.55, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99]
    return [getattr(rule, key) * factor for factor in (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 4)]


class NaiveBayes(RuleMatcher):
    name, learnable, reach = "nb", ("low", "high", "tolerance"), 1

    def log_odds(self, distances: np.ndarray) -> np.ndarray:
        total = np.zeros(len(distances))
        for distance, rule in zip(distances.T, self.rules.values(), strict=True):
            scale = 1 if COMPARATORS[rule.comparator].bounded else 2 * max(rule.tolerance, 1e-9)
            total += bayes_term(1 - distance / scale, rule)
        return total


class Linear(RuleMatcher):
    """The weighted mean runs from -1 to 1; the score is that moved to run from 0 to 1."""

    name, learnable, reach = "linear", ("weight", "tolerance"), 2

    def log_odds(self, distances: np.ndarray) -> np.ndarray:
        total, weights = np.zeros(len(distances)), np.full(len(distances), 1e-12)
        for distance, rule in zip(distances.T, self.rules.values(), strict=True):
            total += rule.weight * linear_term(distance, rule.tolerance)
            weights += rule.weight * ~np.isnan(distance)
        return logit((total / weights + 1) / 2)
