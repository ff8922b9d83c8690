"""A cascade: a sieve on cheap estimates, base matchers on the full evidence, and a stacker that sees the rivals."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from kgstem.arrays import sigmoid
from kgstem.blocking import Index, Pairs
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.fields.statistics import Statistics
from kgstem.matching.comparison import Comparison, as_matrix, grouped
from kgstem.matching.competition import competition
from kgstem.matching.learners import Classifier, Network
from kgstem.matching.matcher import Examples, Matcher
from kgstem.matching.roles import Roles, fields_of, find_roles
from kgstem.matching.stack.bases import Bases, Effort
from kgstem.matching.stack.sieve import CUT, estimates, fit_sieve, strictness

HOPELESS = -7.0
"""Base log-odds below which no rival's absence can help a pair."""
SUREST = 9.0
"""The stacker sees base log-odds up to this. What lies beyond is added to its own."""
PROOF = 40.0
"""The log-odds that a field's `verdict` adds, or takes away."""


@dataclass(frozen=True)
class Observed:
    """A training job with its evidence worked out, so that several models can learn from it."""

    job: Examples
    estimates: Evidence
    evidence: Evidence


@dataclass(frozen=True)
class Stack(Matcher):
    """A domain subclasses it with a `name`, a `model_file` and, if it has any, evidence of its own."""

    roles: Roles
    sieve: Classifier
    bases: Bases
    stacker: Classifier
    model_file: ClassVar[Path]
    carried: ClassVar[tuple[str, ...]] = ()
    """The evidence that an assessment holds after its log-odds, for `job_evidence`."""
    calibrated = True

    @classmethod
    def ruled(cls, comparison: Comparison, evidence: Evidence) -> np.ndarray:
        """Log-odds to add to the bases', for what is known and too rare in the examples to be learned."""
        return np.zeros(len(comparison), np.float32)

    @classmethod
    def evidence(cls, comparison: Comparison, roles: Roles, fields: dict[str, str]) -> Evidence:
        """By default, that of each role's field. `fields` gives the mapping's field for each role that it has."""
        return {k: v for role in roles for k, v in grouped(role, comparison.field(fields.get(role))).items()}

    @classmethod
    def job_evidence(cls, entities: Entities, pairs: Pairs, log_odds: np.ndarray, carried: Evidence) -> Evidence:
        """What the job's other pairs say of each, besides its rivals."""
        return {}

    @classmethod
    def ruled_by_job(cls, entities: Entities, pairs: Pairs, log_odds: np.ndarray, carried: Evidence) -> np.ndarray:
        """Log-odds to add to the stacker's, for traits of a job that no training job has."""
        return np.zeros(len(pairs), np.float32)

    @classmethod
    def create(cls, entities: Entities) -> Self:
        return cls.built_in()

    @classmethod
    @cache
    def built_in(cls) -> Self:
        return cls.from_json(json.loads(gzip.decompress(cls.model_file.read_bytes())))

    def save_as_built_in(self) -> None:
        self.model_file.write_bytes(gzip.compress(json.dumps(self.to_json(), separators=(",", ":")).encode(), mtime=0))

    @classmethod
    def observe(cls, roles: Roles, job: Examples) -> Observed:
        comparison = Comparison(job.entities, job.statistics, job.pairs)
        fields = find_roles(roles, fields_of(job.entities))
        return Observed(
            job,
            estimates(comparison, {role: fields.get(role) for role in roles}),
            cls.evidence(comparison, roles, fields),
        )

    @classmethod
    def fit(cls, roles: Roles, observed: Sequence[Observed], effort: Effort) -> Self:
        """From whole jobs, since the rivals include unlabelled candidates."""
        features = sorted({name for seen in observed for name in seen.evidence})
        matrices = [as_matrix(seen.evidence, features, len(seen.job.pairs)) for seen in observed]
        labels = np.concatenate([seen.job.labels for seen in observed])
        weights = np.concatenate([_weights(seen.job) for seen in observed])
        known = ~np.isnan(labels)
        matrix = np.concatenate([m[~np.isnan(seen.job.labels)] for m, seen in zip(matrices, observed, strict=True)])
        bases = Bases.fit(features, matrix, labels[known], weights[known], effort)

        # The bases are small, so their scores on their own examples serve the stacker.
        scores = [bases.log_odds(matrix) for matrix in matrices]
        sieve = fit_sieve(_joined([seen.estimates for seen in observed]), np.concatenate(scores), labels)
        parts = []
        for seen, log_odds in zip(observed, scores, strict=True):
            assessed = np.column_stack([log_odds, as_matrix(seen.evidence, cls.carried, len(log_odds))])
            hopeful = log_odds > HOPELESS
            parts.append(cls._stacker_inputs(seen.job.entities, seen.job.pairs[hopeful], assessed[hopeful]))
        hopeful = np.concatenate(scores) > HOPELESS
        inputs, rows = {name: values[known[hopeful]] for name, values in _joined(parts).items()}, known & hopeful
        how = {"hidden": (12,), "members": 4, "epochs": 8, "penalty": effort.penalty}
        return cls(roles, sieve, bases, Classifier.fit(Network, inputs, labels[rows], weights=weights[rows], **how))

    def index(self, entities: Entities, statistics: Statistics) -> Index:
        index = super().index(entities, statistics)
        return replace(index, least_promise=index.least_promise + 1.5 * strictness(len(entities)))

    def assess(self, comparison: Comparison) -> np.ndarray:
        fields = find_roles(self.roles, fields_of(comparison.entities))
        extra = unlearned(comparison, fields)
        promise = (
            self.sieve.log_odds(estimates(comparison, {role: fields.get(role) for role in self.roles})) + extra - CUT
        )
        promise -= 2.5 * strictness(len(comparison.entities))
        assessed = np.zeros((len(promise), 1 + len(self.carried)), np.float32)
        assessed[:, 0] = HOPELESS + promise

        kept = promise > 0
        closer = comparison[kept]
        evidence = self.evidence(closer, self.roles, fields)
        assessed[kept, 0] = self.bases.log_odds(as_matrix(evidence, self.bases.features, len(closer))) + extra[kept]
        assessed[kept, 0] += self.ruled(closer, evidence)
        assessed[kept, 1:] = as_matrix(evidence, self.carried, len(closer))
        return assessed

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        log_odds = assessed[:, 0].copy()
        hopeful = log_odds > HOPELESS
        pairs, assessed = pairs[hopeful], assessed[hopeful]
        added = np.maximum(assessed[:, 0] - SUREST, 0)
        added += self.ruled_by_job(entities, pairs, assessed[:, 0], self._carried(assessed))
        log_odds[hopeful] = added + self.stacker.log_odds(self._stacker_inputs(entities, pairs, assessed))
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
    def _stacker_inputs(cls, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> Evidence:
        log_odds = assessed[:, 0]
        own = {"bases.log_odds": log_odds.clip(max=SUREST), "job.linking": np.full(len(pairs), entities.linking)}
        of_job = cls.job_evidence(entities, pairs, log_odds, cls._carried(assessed))
        return own | competition(entities, pairs, log_odds) | of_job

    @classmethod
    def _carried(cls, assessed: np.ndarray) -> Evidence:
        return dict(zip(cls.carried, assessed[:, 1:].T, strict=True))


def unlearned(comparison: Comparison, fields: dict[str, str]) -> np.ndarray:
    """The log-odds of fields that the model has no role for: their verdicts, or else their estimates."""
    total = np.zeros(len(comparison), np.float32)
    for name in [name for name in comparison.entities.columns if name not in fields.values()]:
        if comparison.entities.columns[name].kind.gives_verdicts:
            total += PROOF * np.nan_to_num(comparison.field(name).get("verdict", 0))
        else:
            total += estimates(comparison, {"other": name})["other.estimate"]
    return total


def _weights(job: Examples) -> np.ndarray:
    return np.ones(len(job.pairs)) if job.weights is None else job.weights


def _joined(parts: list[Evidence]) -> Evidence:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
