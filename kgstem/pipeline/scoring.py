"""From a job to scored pairs."""

from dataclasses import dataclass

import numpy as np

from kgstem import progress
from kgstem.blocking import Candidates, Pairs
from kgstem.fields.statistics import Statistics
from kgstem.matching.choice import MATCHERS
from kgstem.matching.matcher import Examples, Matcher, in_chunks
from kgstem.pipeline.job import Job


@dataclass(frozen=True)
class Blocked:
    """A job's candidates, which do not depend on its labels."""

    statistics: Statistics
    matcher: Matcher
    candidates: Candidates


@dataclass(frozen=True)
class Scored:
    blocked: Blocked
    matcher: Matcher
    pairs: Pairs
    """The candidates and the labelled pairs."""
    assessed: np.ndarray


def first_matcher(job: Job) -> Matcher:
    """The saved model's matcher, or the named one as it is without labels."""
    settings = job.settings
    matcher = settings.model.matcher if settings.model else MATCHERS[settings.matcher][0](job.entities)
    return matcher.adapt(job.entities, settings.policy.cardinality)


def block(job: Job) -> Blocked:
    with progress.stage("Counting"):
        statistics = job.entities.statistics()
    matcher = first_matcher(job)
    with progress.stage("Blocking"):
        return Blocked(statistics, matcher, matcher.candidates(job.entities, statistics))


def examples_of(job: Job, blocked: Blocked) -> Examples:
    left, right = job.labels["left"].to_numpy(), job.labels["right"].to_numpy()
    pairs = Pairs.union([blocked.candidates.pairs, Pairs.of(left, right)]) if len(left) else blocked.candidates.pairs
    labels = np.full(len(pairs), np.nan, np.float32)
    labels[pairs.find(left, right)] = job.labels["match"].to_numpy()
    return Examples(job.entities, blocked.statistics, pairs, labels)


def score(job: Job, blocked: Blocked) -> Scored:
    """Learn from the job's labels, unless it has a saved model, and assess every pair."""
    examples, matcher = examples_of(job, blocked), blocked.matcher
    if len(job.labels) and not job.settings.model:
        with progress.stage("Learning"):
            matcher = MATCHERS[job.settings.matcher][1](matcher, examples, job.settings.options)
    with progress.stage("Scoring") as advance:
        assessed = in_chunks(matcher.assess, job.entities, blocked.statistics, examples.pairs, advance)
    return Scored(blocked, matcher, examples.pairs, assessed)
