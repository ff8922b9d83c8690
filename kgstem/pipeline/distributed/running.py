"""The client's side of a run on a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from kgstem import progress
from kgstem.blocking import Candidates
from kgstem.fields.entities import Entities
from kgstem.pipeline.distributed import blocking, counting, scoring
from kgstem.pipeline.distributed.connection import DaskCluster, Future, connect
from kgstem.pipeline.distributed.parts import Part
from kgstem.pipeline.distributed.reading import read_on_workers, workers_can_read
from kgstem.pipeline.job import Job, read_job
from kgstem.pipeline.run import Run, conclude, run_job
from kgstem.pipeline.scoring import Blocked, Scored, examples_of, first_matcher, learn
from kgstem.pipeline.settings import Settings

ENTITIES_PER_SHARE = 250_000


@contextmanager
def on_cluster(address: str) -> Iterator["ClusterRunner"]:
    with connect(address) as cluster:
        cluster.require_kgstem()
        yield ClusterRunner(cluster)


class ClusterRunner:
    """`read_job` and `run_job` for one job, whose values stay on the workers in between."""

    def __init__(self, cluster: DaskCluster) -> None:
        self.cluster = cluster
        self.parts: list[Future] = []

    def read_job(self, settings: Settings) -> Job:
        if "state" in settings.options:
            progress.note("Reading on this machine, which keeps the state.")
        elif len(settings.gold) and not settings.model:
            progress.note("Reading and learning on this machine. To spare it, use `kgstem train` and then --model.")
        elif not workers_can_read(settings):
            progress.note("Reading on this machine: workers read only files, with no --geocoder or --place-links.")
        else:
            job, self.parts = read_on_workers(self.cluster, settings)
            return job
        return read_job(settings)

    def run_job(self, job: Job) -> Run:
        if not (job.settings.matcher or job.settings.model or job.recognised.domain.matcher.splittable):
            return run_job(read_job(job.settings))  # the values showed another domain than the mapping suggested
        cluster, size, workers = self.cluster, len(job.entities), self.cluster.workers()
        shares = workers * -(-size // (workers * ENTITIES_PER_SHARE))
        with progress.stage("Counting"):
            rows = np.array_split(np.arange(size), workers)
            parts = self.parts or [cluster.send(Part(job.entities.take(own), own)) for own in rows]
            counted = counting.count(cluster, parts)
            statistics, nobody = cluster.gather([counted, cluster.submit(_nobody, parts[0])])
        matcher = first_matcher(replace(job, entities=nobody))
        with progress.stage("Blocking") as advance:
            found = blocking.find_candidates(cluster, parts, size, shares, cluster.send(matcher), counted)
            blocked = Blocked(statistics, matcher, Candidates.union(cluster.gather(found, advance)))
        examples = examples_of(job, blocked)
        matcher = learn(job, blocked, examples)
        with progress.stage("Scoring") as advance:
            assessed = scoring.assess(cluster, parts, examples.pairs, shares, cluster.send(matcher), counted)
            scored = Scored(blocked, matcher, examples.pairs, np.concatenate(cluster.gather(assessed, advance)))
        return conclude(job, scored)


def _nobody(part: Part) -> Entities:
    """The fields without any entity, which is enough to choose a matcher."""
    return part.entities.take(np.arange(0))
