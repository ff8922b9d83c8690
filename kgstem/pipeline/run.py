"""A run: a job with its scores, clusters and links."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from kgstem import progress, sources
from kgstem.links import Links
from kgstem.matching.matcher import Revision
from kgstem.pipeline.job import Job, read_job
from kgstem.pipeline.knowledge import gather_constraints
from kgstem.pipeline.revising import revise
from kgstem.pipeline.scoring import Scored, block, capped_rows, score
from kgstem.pipeline.settings import Settings
from kgstem.resolve import Constraints, Resolution, resolve


@dataclass(frozen=True)
class Run:
    job: Job
    scored: Scored
    scores: np.ndarray
    """The probability of each of `scored.pairs`."""
    constraints: Constraints
    node_ids: pl.Series
    """The id behind each number in the constraints."""
    resolution: Resolution
    revision: Revision
    cluster_numbers: np.ndarray | None = None
    """With --state: for each entity, the lasting number of its cluster; 0 if it is in none."""

    @cached_property
    def links(self) -> Links:
        settings, ids, pairs = self.job.settings, self.job.entities.ids, self.resolution.links
        labelled = self.constraints.confirmed.find(pairs.left, pairs.right) >= 0
        reason = pl.Series(["matched", "chained", "labelled"]).gather(np.where(labelled, 2, self.resolution.chained))
        columns = {"source": ids.gather(pairs.left), "target": ids.gather(pairs.right)}
        frame = pl.DataFrame(columns | {"score": self.resolution.scores.astype(float).round(4), "reason": reason})
        if self.cluster_numbers is not None:
            frame = frame.with_columns(cluster=self.cluster_numbers[pairs.left])
        provenance = dict(zip(("source", "target"), map(sources.describe, settings.sources), strict=False))
        provenance |= {
            "mapping": settings.mapping.text or settings.mapping.name,
            "matcher": self.scored.matcher.title,
            "threshold": f"{settings.policy.threshold:g}",
            "model": self._model_name(),
        }
        return Links(frame, settings.predicate or self.job.recognised.domain.predicate, provenance)

    def _model_name(self) -> str:
        options = self.job.settings.options
        if "model" in options:
            return Path(options["model"]).name
        return f"trained on {len(self.job.labels)} labels" if len(self.job.labels) else "built in"


def conclude(job: Job, scored: Scored) -> Run:
    entities = job.entities
    decided = scored.matcher.decide(entities, scored.pairs, scored.assessed)
    scored, revision = revise(job, scored, decided)
    with progress.stage("Resolving"):
        # Rounded, so that the last bits of arithmetic, which vary with chunks and processors, decide no tie.
        scores = revision.scores.astype(np.float64).round(5)
        constraints, node_ids = gather_constraints(job)
        capped = np.zeros(len(entities), bool)
        capped[capped_rows(scored.blocked.candidates)] = True
        sides = entities.is_target if entities.linking else None
        policy, sampled = job.settings.policy, scored.blocked.candidates.sampled
        resolution = resolve(scored.pairs, scores, constraints, policy, len(entities), sides, capped, sampled)
    return Run(job, scored, scores, constraints, node_ids, resolution, revision)


def run_job(job: Job) -> Run:
    return conclude(job, score(job, block(job)))


def execute(settings: Settings, need_iris: bool = False) -> Run:
    job = read_job(settings)
    if need_iris:
        job.require_iris()
    return run_job(job)
