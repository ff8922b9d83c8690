"""The built-in stack for places or events: base matchers, then a stacker that also sees each pair's competition."""

import gzip
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from kgstem.arrays import sigmoid
from kgstem.blocking import Pairs
from kgstem.fields import KINDS
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.mapping.model import Field
from kgstem.matching.across import across_fields
from kgstem.matching.bases import FOLDS, Bases, Effort, fit_out_of_fold, rule_scores
from kgstem.matching.comparison import Comparison, as_matrix
from kgstem.matching.competition import competition
from kgstem.matching.habits import against_habits
from kgstem.matching.learners import Network
from kgstem.matching.matcher import Examples, Matcher
from kgstem.matching.sieve import CUT, fit_sieve, glances

MODELS = Path(__file__).parent / "models"
ROLES = {
    "place": {"label": "name", "geo": "geo", "address": "address", "postcode": "identifier", "category": "category"},
    "event": {"label": "name", "start": "time", "end": "time", "venue": "name", "geo": "geo", "address": "address"},
}
"""The fields that each built-in model knows, and their kinds."""
HOPELESS = -6.0
"""Base log-odds below which no competition can help a pair."""
_SIMILARITIES = 4
"""The column of an assessment at which the similarities start, after two of the bases and two of the rules."""


def find_roles(model: str, fields: dict[str, Field]) -> dict[str, str]:
    """The mapping's field for each role: the one of that name, else the first free one of that kind."""
    wanted = ROLES[model]
    roles = {role: role for role, kind in wanted.items() if role in fields and fields[role].kind == kind}
    for role, kind in wanted.items():
        for name, field in fields.items():
            fits = field.kind == kind and (role != "postcode" or "postcode" in field.cleaners)
            if fits and role not in roles and name not in roles.values():
                roles[role] = name
    return roles


@dataclass(frozen=True)
class Stack(Matcher):
    model: str
    sieve: Network
    bases: Bases
    stacker: Network
    name = "stack"

    @classmethod
    def built_in(cls, model: str) -> Self:
        return cls.from_json(json.loads(gzip.decompress((MODELS / f"{model}.json.gz").read_bytes())))

    def save_as_built_in(self) -> None:
        text = json.dumps(self.to_json(), separators=(",", ":"))
        (MODELS / f"{self.model}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))

    @classmethod
    def fit(cls, model: str, jobs: Iterable[Examples], effort: Effort, across: bool = False) -> Self:
        """From whole jobs, since competition needs the unlabelled candidates too."""
        seen, glanced = [], []
        for job in jobs:
            comparison = Comparison(job.entities, job.statistics, job.pairs)
            evidence = _evidence(model, comparison, across)
            glanced.append(_glances(model, comparison))
            seen.append((replace(job, statistics={}), evidence, _summary(model, evidence, len(job.pairs))))
        features = sorted({name for _, evidence, _ in seen for name in evidence})
        matrix = np.concatenate([as_matrix(evidence, features, len(job.pairs)) for job, evidence, _ in seen])
        labels = np.concatenate([job.labels for job, _, _ in seen])
        weights = np.concatenate([np.ones(len(j.pairs)) if j.weights is None else j.weights for j, _, _ in seen])
        folds = np.concatenate([job.pairs.left % FOLDS for job, _, _ in seen])
        bases, held_out = fit_out_of_fold(features, matrix, labels, weights, folds, effort)
        sieve = fit_sieve(np.concatenate(glanced), held_out[:, 0], labels)

        parts = np.split(held_out, np.cumsum([len(job.pairs) for job, _, _ in seen])[:-1])
        inputs = np.concatenate(
            [
                _stacker_inputs(job.entities, job.pairs[hopeful], np.hstack([part, summary])[hopeful])
                for (job, _, summary), part in zip(seen, parts, strict=True)
                for hopeful in [part[:, 0] > HOPELESS]
            ]
        )
        labels, weights = labels[held_out[:, 0] > HOPELESS], weights[held_out[:, 0] > HOPELESS]
        rows = ~np.isnan(labels)
        stacker = Network.fit(inputs[rows], labels[rows], weights[rows], (16,), 5, 15, effort.penalty)
        return cls(model, sieve, bases, stacker)

    def assess(self, comparison: Comparison) -> np.ndarray:
        # Fields that the model never saw, such as a phone number, add their own log-odds.
        known = _roles(self.model, comparison.entities).values()
        others = glances(comparison, [name for name in comparison.entities.columns if name not in known])
        extra = others[:, ::2].sum(axis=1)
        promise = self.sieve.log_odds(_glances(self.model, comparison)) + extra - CUT
        assessed = np.zeros((len(promise), _SIMILARITIES + len(ROLES[self.model])), np.float32)
        assessed[:, 0] = HOPELESS + promise

        kept = promise > 0
        closer = Comparison(comparison.entities, comparison.statistics, comparison.pairs[kept])
        size = len(closer.pairs)
        evidence = _evidence(self.model, closer, any(name.startswith("across.") for name in self.bases.features))
        log_odds = self.bases.log_odds(self.bases.matrix(evidence, size))
        log_odds[:, 0] += extra[kept]
        assessed[kept] = np.hstack([log_odds, _summary(self.model, evidence, size)])
        return assessed

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        log_odds = assessed[:, 0].copy()
        hopeful = log_odds > HOPELESS
        log_odds[hopeful] = self.stacker.log_odds(_stacker_inputs(entities, pairs[hopeful], assessed[hopeful]))
        return sigmoid(log_odds)

    def to_json(self) -> dict[str, Any]:
        parts = {"sieve": self.sieve.to_json(), "bases": self.bases.to_json(), "stacker": self.stacker.to_json()}
        return {"model": self.model, **parts}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        sieve, stacker = Network.from_json(data["sieve"]), Network.from_json(data["stacker"])
        return cls(data["model"], sieve, Bases.from_json(data["bases"]), stacker)


def _roles(model: str, entities: Entities) -> dict[str, str]:
    return find_roles(model, {name: column.kind.field for name, column in entities.columns.items()})


def _glances(model: str, comparison: Comparison) -> np.ndarray:
    roles = _roles(model, comparison.entities)
    return glances(comparison, [roles.get(role) for role in ROLES[model]])


def _evidence(model: str, comparison: Comparison, across: bool) -> Evidence:
    roles = _roles(model, comparison.entities)
    evidence = across_fields(comparison, roles) if across else {}
    for role, name in roles.items():
        evidence |= {f"{role}.{feature}": values for feature, values in comparison.field(name).items()}
    return evidence


def _summary(model: str, evidence: Evidence, size: int) -> np.ndarray:
    """What the stacker sees of a pair besides the learned bases: the rules' scores and the similarities."""
    rules = {role: KINDS[kind].rule for role, kind in ROLES[model].items()}
    similarities = as_matrix(evidence, [f"{role}.similarity" for role in rules], size)
    return np.hstack([rule_scores(evidence, rules, size), np.nan_to_num(similarities, nan=-0.25)])


def _stacker_inputs(entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
    rivals = competition(entities, pairs, assessed[:, 0])
    habits = against_habits(pairs, assessed[:, 0], assessed[:, _SIMILARITIES:])
    return np.hstack([assessed.clip(-10, 10), rivals, habits, np.full((len(pairs), 1), entities.linking, np.float32)])
