"""From a job to scored pairs."""

from dataclasses import dataclass

import numpy as np

from kgstem import progress
from kgstem.arrays import distinct
from kgstem.blocking import Candidates, Pairs
from kgstem.fields.statistics import Statistics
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


def capped_rows(candidates: Candidates) -> np.ndarray:
    """The entities that may have missed a partner."""
    return distinct(np.concatenate([np.zeros(0, np.int64), *candidates.capped]))


def chosen_matcher(job: Job) -> Matcher:
    """The saved model's matcher, the one that was asked for, or else the domain's."""
    settings = job.settings
    chosen = settings.model.matcher if settings.model else settings.matcher or job.recognised.domain.matcher
    return chosen if isinstance(chosen, Matcher) else chosen.create(job.entities)


def first_matcher(job: Job) -> Matcher:
    """The chosen matcher as it is without labels."""
    return chosen_matcher(job).adapt(job.entities, job.settings.policy.cardinality)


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


def learn(job: Job, blocked: Blocked, examples: Examples) -> Matcher:
    """From the job's labels, unless it has a saved model."""
    if not len(job.labels) or job.settings.model:
        return blocked.matcher
    with progress.stage("Learning"):
        return blocked.matcher.learn(examples, job.settings.options)


def score(job: Job, blocked: Blocked) -> Scored:
    """Learn, and assess every pair."""
    examples = examples_of(job, blocked)
    matcher = learn(job, blocked, examples)
    with progress.stage("Scoring") as advance:
        assessed = in_chunks(matcher.assess, job.entities, blocked.statistics, examples.pairs, advance)
    return Scored(blocked, matcher, examples.pairs, assessed)
