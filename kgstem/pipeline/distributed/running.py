"""The client's side of a run on a cluster, and the tasks that it sends."""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import polars as pl

from kgstem import progress
from kgstem.arrays import CORES, in_threads
from kgstem.blocking import Candidates, Pairs, index_keys
from kgstem.blocking.index import ALL_PAIRS_UP_TO
from kgstem.blocking.thresholds import too_far
from kgstem.fields.statistics import Statistics
from kgstem.matching.matcher import Matcher, in_chunks
from kgstem.pipeline.distributed.connection import DaskCluster, Future, connect
from kgstem.pipeline.distributed.reading import read_on_worker, without_addresses, workers_can_read
from kgstem.pipeline.job import Job, read_job
from kgstem.pipeline.run import Run, conclude
from kgstem.pipeline.scoring import Blocked, Scored, examples_of, first_matcher, learn
from kgstem.pipeline.settings import Settings


@contextmanager
def on_cluster(address: str) -> Iterator["ClusterRunner"]:
    with connect(address) as cluster:
        cluster.require_kgstem()
        yield ClusterRunner(cluster)


class ClusterRunner:
    """`read_job` and `run_job` for one job, whose values stay on the workers in between."""

    def __init__(self, cluster: DaskCluster) -> None:
        self.cluster = cluster
        self.job: Future = None

    def read_job(self, settings: Settings) -> Job:
        if "state" in settings.options:
            progress.note("Reading on this machine, which keeps the state.")
        elif not workers_can_read(settings):
            progress.note("Reading on this machine: workers read only files, and with no --geocoder.")
        else:
            job, self.job = read_on_worker(self.cluster, settings)
            return job
        return read_job(settings)

    def run_job(self, job: Job) -> Run:
        cluster = self.cluster
        whole = self.job or cluster.send(replace(job, settings=without_addresses(job.settings)))
        with progress.stage("Counting"):
            counted, first = cluster.submit(_count, whole), cluster.submit_telling(first_matcher, whole)
            statistics, matcher = cluster.gather([counted, first])
        with progress.stage("Blocking") as advance:
            if matcher.splittable and len(job.entities) > ALL_PAIRS_UP_TO:
                keys = cluster.submit(_keys, whole, counted, first, shares := cluster.workers())
                cut = [cluster.submit(operator.getitem, keys, share) for share in range(shares)]
                found = cluster.spread(_search, [(whole, counted, first, own, k, shares) for k, own in enumerate(cut)])
                candidates = Candidates.union(cluster.gather(found, advance))
            else:
                [candidates] = cluster.gather([cluster.submit(_candidates, whole, counted, first)])
            blocked = Blocked(statistics, matcher, candidates)
        learned = first
        if len(job.labels) and not job.settings.model:
            with progress.stage("Learning"):
                learned = cluster.submit_telling(_learn, whole, counted, first, candidates)
                [matcher] = cluster.gather([learned])
        with progress.stage("Scoring") as advance:
            pairs = examples_of(job, blocked).pairs
            runs = [codes for codes in np.array_split(pairs.codes, cluster.workers()) if len(codes)] or [pairs.codes]
            assessed = cluster.spread(_assess, [(whole, counted, learned, codes) for codes in runs])
            scored = Scored(blocked, matcher, pairs, np.concatenate(cluster.gather(assessed, advance)))
        return conclude(job, scored)


def _count(job: Job) -> Statistics:
    return job.entities.statistics()


def _candidates(job: Job, statistics: Statistics, matcher: Matcher) -> Candidates:
    return matcher.candidates(job.entities, statistics)


def _keys(job: Job, statistics: Statistics, matcher: Matcher, shares: int) -> list[pl.DataFrame]:
    keys = index_keys(matcher.index(job.entities, statistics).entities, statistics)
    return [keys.filter(pl.col("key") % shares == share) for share in range(shares)]


def _search(
    job: Job, statistics: Statistics, matcher: Matcher, keys: pl.DataFrame, share: int, shares: int
) -> Candidates:
    """The pairs in a share of the blocks. The last share also makes the searches that need no keys."""
    index = matcher.index(job.entities, statistics)
    found = [index.by_closeness(), index.by_thresholds()] if share == shares - 1 else []
    pieces = keys.with_columns(piece=pl.col("key") // shares % CORES).partition_by("piece")
    merged = Candidates.union([*found, *in_threads(index.by_keys, pieces)])
    return replace(merged, pairs=merged.pairs[~too_far(index.entities, merged.pairs)])


def _learn(job: Job, statistics: Statistics, matcher: Matcher, candidates: Candidates) -> Matcher:
    blocked = Blocked(statistics, matcher, candidates)
    return learn(job, blocked, examples_of(job, blocked))


def _assess(job: Job, statistics: Statistics, matcher: Matcher, codes: np.ndarray) -> np.ndarray:
    return in_chunks(matcher.assess, job.entities, statistics, Pairs(codes))
