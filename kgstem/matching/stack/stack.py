"""Base matchers, then a stacker that also sees each pair's competition."""

import gzip
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from kgstem.arrays import sigmoid
from kgstem.blocking import Pairs
from kgstem.fields import KINDS
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.matching.comparison import Comparison, as_matrix, grouped
from kgstem.matching.competition import competition
from kgstem.matching.learners import Classifier, Network
from kgstem.matching.matcher import Examples, Matcher
from kgstem.matching.roles import Roles, fields_of, find_roles
from kgstem.matching.stack.bases import FOLDS, Bases, Effort, fit_out_of_fold, rule_scores
from kgstem.matching.stack.habits import against_habits
from kgstem.matching.stack.sieve import CUT, estimates, fit_sieve

HOPELESS = -6.0
"""Base log-odds below which no competition can help a pair."""
_SCORES = ("bases.mean", "bases.difference", "rules.bayes", "rules.linear")
"""The first columns of an assessment. Each role's similarity follows."""


@dataclass(frozen=True)
class Stack(Matcher):
    """A domain subclasses it with a `name`, a `model_file` and, if it has any, `joint_evidence`."""

    roles: Roles
    sieve: Classifier
    bases: Bases
    stacker: Classifier
    model_file: ClassVar[Path]
    calibrated = True

    @classmethod
    def joint_evidence(cls, comparison: Comparison, fields: dict[str, str]) -> Evidence:
        """What no single field says. `fields` gives the mapping's field for each role that it has."""
        return {}

    @classmethod
    def create(cls, entities: Entities) -> Self:
        return cls.built_in()

    @classmethod
    def built_in(cls) -> Self:
        return cls.from_json(json.loads(gzip.decompress(cls.model_file.read_bytes())))

    def save_as_built_in(self) -> None:
        self.model_file.write_bytes(gzip.compress(json.dumps(self.to_json(), separators=(",", ":")).encode(), mtime=0))

    @classmethod
    def fit(cls, roles: Roles, jobs: Iterable[Examples], effort: Effort) -> Self:
        """From whole jobs, since competition needs the unlabelled candidates too."""
        seen, estimated = [], []
        for job in jobs:
            comparison = Comparison(job.entities, job.statistics, job.pairs)
            fields = find_roles(roles, fields_of(job.entities))
            evidence = cls._evidence(comparison, roles, fields)
            estimated.append(estimates(comparison, {role: fields.get(role) for role in roles}))
            seen.append((replace(job, statistics={}), evidence, _summary(roles, evidence, len(job.pairs))))
        features = sorted({name for _, evidence, _ in seen for name in evidence})
        matrix = np.concatenate([as_matrix(evidence, features, len(job.pairs)) for job, evidence, _ in seen])
        labels = np.concatenate([job.labels for job, _, _ in seen])
        weights = np.concatenate([np.ones(len(j.pairs)) if j.weights is None else j.weights for j, _, _ in seen])
        folds = np.concatenate([job.pairs.left % FOLDS for job, _, _ in seen])
        bases, held_out = fit_out_of_fold(features, matrix, labels, weights, folds, effort)
        sieve = fit_sieve(_joined(estimated), held_out[:, 0], labels)

        parts = np.split(held_out, np.cumsum([len(job.pairs) for job, _, _ in seen])[:-1])
        inputs = _joined(
            [
                _stacker_inputs(roles, job.entities, job.pairs[hopeful], np.hstack([part, summary])[hopeful])
                for (job, _, summary), part in zip(seen, parts, strict=True)
                for hopeful in [part[:, 0] > HOPELESS]
            ]
        )
        labels, weights = labels[held_out[:, 0] > HOPELESS], weights[held_out[:, 0] > HOPELESS]
        rows = ~np.isnan(labels)
        inputs = {name: values[rows] for name, values in inputs.items()}
        how = {"hidden": (16,), "members": 5, "epochs": 15, "penalty": effort.penalty}
        return cls(roles, sieve, bases, Classifier.fit(Network, inputs, labels[rows], weights=weights[rows], **how))

    def assess(self, comparison: Comparison) -> np.ndarray:
        fields = find_roles(self.roles, fields_of(comparison.entities))
        # Fields that the model never saw, such as a phone number, add their own log-odds.
        others = [name for name in comparison.entities.columns if name not in fields.values()]
        extra = sum(
            (estimates(comparison, {"other": name})["other.rough"] for name in others), np.zeros(len(comparison))
        )
        promise = (
            self.sieve.log_odds(estimates(comparison, {role: fields.get(role) for role in self.roles})) + extra - CUT
        )
        assessed = np.zeros((len(promise), len(_SCORES) + len(self.roles)), np.float32)
        assessed[:, 0] = HOPELESS + promise

        kept = promise > 0
        closer = comparison[kept]
        evidence = self._evidence(closer, self.roles, fields)
        log_odds = self.bases.log_odds(self.bases.matrix(evidence, len(closer)))
        log_odds[:, 0] += extra[kept]
        assessed[kept] = np.hstack([log_odds, _summary(self.roles, evidence, len(closer))])
        return assessed

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        log_odds = assessed[:, 0].copy()
        hopeful = log_odds > HOPELESS
        log_odds[hopeful] = self.stacker.log_odds(
            _stacker_inputs(self.roles, entities, pairs[hopeful], assessed[hopeful])
        )
        return sigmoid(log_odds)

    def to_json(self) -> dict[str, Any]:
        return {"roles": self.roles} | {part: getattr(self, part).to_json() for part in ("sieve", "bases", "stacker")}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """Nothing stands for the built-in model."""
        if not data:
            return cls.built_in()
        sieve, stacker = Classifier.from_json(data["sieve"]), Classifier.from_json(data["stacker"])
        return cls(data["roles"], sieve, Bases.from_json(data["bases"]), stacker)

    @classmethod
    def _evidence(cls, comparison: Comparison, roles: Roles, fields: dict[str, str]) -> Evidence:
        evidence = cls.joint_evidence(comparison, fields)
        for role in roles:
            evidence |= grouped(role, comparison.field(fields.get(role)))
        return evidence


def _joined(parts: list[Evidence]) -> Evidence:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _summary(roles: Roles, evidence: Evidence, size: int) -> np.ndarray:
    """What the stacker sees of a pair besides the learned bases: the rules' scores and the similarities."""
    rules = {role: KINDS[kind].rule for role, kind in roles.items()}
    similarities = as_matrix(evidence, [f"{role}.similarity" for role in rules], size)
    return np.hstack([rule_scores(evidence, rules, size), np.nan_to_num(similarities, nan=-0.25)])


def _stacker_inputs(roles: Roles, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> Evidence:
    own = zip([*_SCORES, *(f"{role}.similarity" for role in roles)], assessed.clip(-10, 10).T, strict=True)
    habits = against_habits(pairs, assessed[:, 0], assessed[:, len(_SCORES) :])
    usual = zip([*(f"{role}.above_usual" for role in roles), "job.matched", "job.several"], habits.T, strict=True)
    linking = {"job.linking": np.full(len(pairs), entities.linking, np.float32)}
    return dict(own) | competition(entities, pairs, assessed[:, 0]) | dict(usual) | linking
