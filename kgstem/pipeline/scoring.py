"""From a job to scored pairs."""

from dataclasses import dataclass

import numpy as np

from kgstem import progress
from kgstem.arrays import distinct
from kgstem.blocking import Candidates, Pairs
from kgstem.fields.statistics import Statistics
from kgstem.matching.choice import MATCHERS, built_in_for
from kgstem.matching.generic import Generic
from kgstem.matching.matcher import Examples, Matcher, in_chunks
from kgstem.matching.tuned import Tuned
from kgstem.pipeline.job import Job
from kgstem.pipeline.settings import Settings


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


def first_matcher(job: Job) -> Matcher:
    """The saved model's matcher, or the named one as it is without labels."""
    settings = job.settings
    matcher = settings.model.matcher if settings.model else MATCHERS[settings.matcher][0](job.entities)
    return matcher.adapt(job.entities, settings.policy.cardinality)


def is_self_taught(settings: Settings) -> bool:
    """Such a matcher learns from all entities at once, so its work cannot be split among nights or machines."""
    if settings.model:
        matcher = settings.model.matcher
        return isinstance(matcher.prior if isinstance(matcher, Tuned) else matcher, Generic)
    return settings.matcher == "stack" and built_in_for(settings.mapping.source.fields) is None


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
        return MATCHERS[job.settings.matcher][1](blocked.matcher, examples, job.settings.options)


def score(job: Job, blocked: Blocked) -> Scored:
    """Learn, and assess every pair."""
    examples = examples_of(job, blocked)
    matcher = learn(job, blocked, examples)
    with progress.stage("Scoring") as advance:
        assessed = in_chunks(matcher.assess, job.entities, blocked.statistics, examples.pairs, advance)
    return Scored(blocked, matcher, examples.pairs, assessed)
