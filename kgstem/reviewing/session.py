"""A review in progress: what to ask next, and the answers so far."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np
import polars as pl

from kgstem import sparql
from kgstem.blocking.pairs import encode
from kgstem.errors import KgstemError
from kgstem.explanation.profiles import Profiles
from kgstem.files import FilePath, check_not_input
from kgstem.links import DecisionFile
from kgstem.mapping import MappingLike
from kgstem.options import MatchOptions
from kgstem.pipeline.job import Job, read_job
from kgstem.pipeline.run import conclude
from kgstem.pipeline.scoring import block, score
from kgstem.pipeline.settings import settle
from kgstem.reviewing.learning import Learner, Opinion
from kgstem.reviewing.sample import Estimate, Sample, Verdicts

SAMPLE_EVERY = 4


@dataclass(frozen=True)
class Question:
    left: int
    right: int
    score: float | None
    """None for a pair of the random sample, whose answer the model should not sway."""


@dataclass(frozen=True)
class Step:
    """One action, which undo takes back whole."""

    rows: list[int]
    """The pair, or the cluster's members."""
    is_cluster: bool
    is_answer: bool
    """Whether it said same or different of one pair."""
    before: Verdicts


class Session:
    """Safe to call from several threads. A method that decides returns once the gold file holds the decision."""

    def __init__(self, job: Job, gold: FilePath) -> None:
        self.entities, self.profiles = job.entities, Profiles(job)
        shares_ids = job.entities.linking and job.entities.ids.is_duplicated().any()
        self.file = DecisionFile(gold, two_sided=shares_ids)
        self.verdicts = _read_verdicts(job, self.file)
        """Replaced and never changed, so that readers need no lock."""
        self.steps: list[Step] = []
        self.changed = threading.Event()
        self.problem: str | None = None
        """Why the last retraining failed."""
        self._lock = threading.Lock()

        unlabelled = replace(job, labels=job.labels.clear())
        blocked = block(unlabelled)
        first = conclude(unlabelled, score(unlabelled, blocked))
        self.sample = Sample.draw(job.entities.ids, first.scored.pairs, first.scores)
        self.learner = Learner(unlabelled, blocked, self.sample)
        self.opinion = self.learner.opinion(first, first, self.verdicts)
        self._learned: Verdicts = {}

    def next(self, only_sample: bool = False) -> Question | None:
        """The pair to ask about, or None when all have an answer."""
        verdicts, opinion = self.verdicts, self.opinion
        drawn = next((_question(code, None) for code in self.sample.codes if code not in verdicts), None)
        if only_sample or (drawn and (sum(step.is_answer for step in self.steps) + 1) % SAMPLE_EVERY == 0):
            return drawn
        queue = zip(opinion.queue, opinion.scores, strict=True)
        return next((_question(code, float(score)) for code, score in queue if code not in verdicts), drawn)

    def decide(self, left: int, right: int, same: bool | None) -> None:
        self._record([(left, right)], same, [left, right], is_cluster=False)

    def split(self, leaving: Sequence[int], staying: Sequence[int]) -> None:
        """Each that leaves differs from each that stays. Nothing is said of the pairs within either part."""
        self._record(product(leaving, staying), False, sorted([*leaving, *staying]), is_cluster=True)

    def confirm(self, members: Sequence[int]) -> None:
        self._record(combinations(members, 2), True, sorted(members), is_cluster=True)

    def undo(self) -> Step:
        with self._lock:
            if not self.steps:
                raise KgstemError("Nothing to undo. Undo reaches back to when this review was started.")
            self.file.undo()
            step = self.steps.pop()
            self.verdicts = step.before
        self.changed.set()
        return step

    def estimate(self) -> Estimate:
        return self.sample.estimate(self.verdicts, self.opinion.sample_linked)

    @property
    def is_learning(self) -> bool:
        """Whether there are verdicts that the model has yet to hear of."""
        return self._learned != self.verdicts

    def retrain(self, learn: Callable[[Verdicts], Opinion] | None = None) -> None:
        """If the verdicts cannot be learned from, the last model stays and `problem` says why."""
        verdicts = self.verdicts
        try:
            self.opinion, self.problem = (learn or self.learner.learn)(verdicts), None
        except KgstemError as error:
            self.problem = str(error)
        self._learned = verdicts

    def pairs_of(self, rows: Iterable[tuple[int, int]]) -> np.ndarray:
        """The codes of those pairs that the job could link."""
        a, b = np.array(list(rows), np.int64).reshape(-1, 2).T
        linkable = self.entities.is_target[a] != self.entities.is_target[b] if self.entities.linking else a != b
        return np.unique(encode(a, b)[linkable])

    def _record(self, pairs: Iterable[tuple[int, int]], same: bool | None, rows: list[int], is_cluster: bool) -> None:
        codes, ids = self.pairs_of(pairs).tolist(), self.entities.ids
        if not codes:
            raise KgstemError("A decision needs two different entities, one from each source if there are two.")
        with self._lock:
            self.file.record((ids[pair.left], ids[pair.right], same) for pair in map(_question, codes))
            self.steps.append(Step(rows, is_cluster, same is not None and not is_cluster, self.verdicts))
            self.verdicts = {**self.verdicts, **dict.fromkeys(codes, same)}
        self.changed.set()


def open_session(
    given: list[Any], mapping: MappingLike | None, gold: FilePath, cardinality: str, options: MatchOptions
) -> Session:
    """Read and score the sources. The gold file need not exist yet."""
    check_not_input(gold, [*given, mapping, options.get("model")])
    if DecisionFile(gold).path.exists():
        options = options | {"gold": gold}
    with sparql.job(*given):
        job = read_job(settle(given, mapping, cardinality, options))
    return Session(job, gold)


def _question(code: int, score: float | None = None) -> Question:
    return Question(*divmod(int(code), 2**32), score)


def _read_verdicts(job: Job, file: DecisionFile) -> Verdicts:
    unsure = file.read().filter(pl.col("match").is_null())
    left, right = job.entities.rows_of(unsure["source"]), job.entities.rows_of(unsure["target"], job.entities.linking)
    labelled = encode(job.labels["left"].to_numpy(), job.labels["right"].to_numpy())
    verdicts = dict.fromkeys(encode(left, right)[(left >= 0) & (right >= 0)].tolist())
    return verdicts | dict(zip(labelled.tolist(), job.labels["match"], strict=True))
