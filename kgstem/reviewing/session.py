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
from kgstem.explanation.display import clip
from kgstem.explanation.profiles import Profiles
from kgstem.files import FilePath
from kgstem.links import DecisionFile
from kgstem.links.decisions import Decision, Step
from kgstem.links.gold import settle as settle_labels
from kgstem.mapping import MappingLike
from kgstem.options import MatchOptions
from kgstem.pipeline.job import Job, read_job
from kgstem.pipeline.run import conclude
from kgstem.pipeline.scoring import block, score
from kgstem.pipeline.settings import settle
from kgstem.reviewing import conflicts
from kgstem.reviewing.learning import Learner, Opinion
from kgstem.reviewing.outlook import Outlook, look_ahead, narrowed
from kgstem.reviewing.sample import Estimate, Sample, Verdicts

SAMPLE_EVERY = 4
_WORDS = {True: "the same", False: "different", None: "unsure"}


@dataclass(frozen=True)
class Question:
    left: int
    right: int
    score: float | None
    """None for a pair of the random sample, whose answer the model should not sway."""


@dataclass(frozen=True)
class Attempt:
    """With it, an answer that conflicts with earlier ones raises `Conflict`. Without, it replaces them."""

    id: str
    """For the step."""
    author: str
    withdrawn: Sequence[tuple[int, int]] = ()
    """The pairs whose earlier answers give way."""


class Session:
    """Safe to call from several threads. A method that decides returns once the gold file holds the decision."""

    def __init__(self, job: Job, gold: FilePath) -> None:
        self.entities, self.profiles = job.entities, Profiles(job)
        shares_ids = job.entities.linking and job.entities.ids.is_duplicated().any()
        self.file = DecisionFile(gold, two_sided=shares_ids)
        self.verdicts: Verdicts = {}
        """Replaced and never changed, so that readers need no lock."""
        self.changed = threading.Event()
        self.problem: str | None = None
        """Why the last retraining failed."""
        self._job = job
        self._stamp: tuple[int, ...] = ()
        self.refresh()

        unlabelled = replace(job, labels=job.labels.clear())
        blocked = block(unlabelled)
        first = conclude(unlabelled, score(unlabelled, blocked))
        self.sample = Sample.draw(job.entities.ids, first.scored.pairs, first.scores)
        self.learner = Learner(unlabelled, blocked, self.sample)
        self.opinion = self.learner.opinion(first, first, self.verdicts)
        self._learned: Verdicts = {}

    def next(self, only_sample: bool = False) -> Question | None:
        """The pair to ask about, or None when all have an answer."""
        verdicts, opinion = self.refresh(), self.opinion
        drawn = next((_question(code, None) for code in self.sample.codes if code not in verdicts), None)
        if only_sample or (drawn and (sum(same is not None for same in verdicts.values()) + 1) % SAMPLE_EVERY == 0):
            return drawn
        queue = zip(opinion.queue, opinion.scores, strict=True)
        return next((_question(code, float(score)) for code, score in queue if code not in verdicts), drawn)

    def refresh(self) -> Verdicts:
        """Take in what others have written to the file."""
        if self.file.stamp != self._stamp:
            with self.file.lock:
                stamp = self.file.stamp
                self.verdicts, self._stamp = _read_verdicts(self._job, self.file), stamp
            self.changed.set()
        return self.verdicts

    def decide(self, left: int, right: int, same: bool | None, attempt: Attempt | None = None) -> None:
        self._record([(left, right)], same, [left, right], attempt, is_cluster=False)

    def split(self, leaving: Sequence[int], staying: Sequence[int], attempt: Attempt | None = None) -> None:
        """Each that leaves differs from each that stays. Nothing is said of the pairs within either part."""
        self._record(product(leaving, staying), False, sorted([*leaving, *staying]), attempt, is_cluster=True)

    def confirm(self, members: Sequence[int], attempt: Attempt | None = None) -> None:
        self._record(combinations(members, 2), True, sorted(members), attempt, is_cluster=True)

    def last_step(self, author: str = "") -> Step | None:
        """The author's own, or else anyone's."""
        steps = self.file.steps()
        return next(reversed([step for step in steps if step.author == author] or steps), None)

    def undo(self, step: Step | None = None) -> list[int]:
        """Gives the rows that the step was about, as far as the sources still have them."""
        if (step := step or self.last_step()) is None:
            raise KgstemError("Nothing to undo.")
        self.file.undo(step)
        self.refresh()
        members = pl.DataFrame(step.about["members"], ["id", "is_target"], orient="row")
        sides = (self.entities.rows_of(members["id"], side) for side in (True, False))
        return [row for row in np.where(members["is_target"], *sides).tolist() if row >= 0]

    def estimate(self) -> Estimate:
        verdicts, opinion = self.verdicts, self.opinion
        return narrowed(self.sample.estimate(verdicts, opinion.sample_linked), opinion.risks, verdicts)

    def outlook(self) -> Outlook:
        answers = [step.about for step in self.file.steps() if "corrected" in step.about]
        return look_ahead(self.opinion.risks, self.opinion.queue, self.verdicts, answers)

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

    def _record(
        self,
        pairs: Iterable[tuple[int, int]],
        same: bool | None,
        rows: list[int],
        attempt: Attempt | None,
        is_cluster: bool,
    ) -> None:
        new, ids = dict.fromkeys(self.pairs_of(pairs).tolist(), same), self.entities.ids
        if not new:
            raise KgstemError("A decision needs two different entities, one from each source if there are two.")
        about: dict[str, Any] = {
            "members": [(ids[row], bool(self.entities.is_target[row])) for row in rows],
            "is_cluster": is_cluster,
            "words": f"{' · '.join(map(clip, self.profiles.listing(np.array(rows[:2]))['name']))}"
            + f" and {len(rows) - 2} more" * (len(rows) > 2)
            + f": {_WORDS[same]}",
        }

        def decisions(codes: Iterable[int]) -> list[Decision]:
            return [(ids[pair.left], ids[pair.right], same) for pair in map(_question, codes)]

        with self.file.lock:
            withdrawn = set(self.pairs_of(attempt.withdrawn).tolist() if attempt else ())
            kept = {code: verdict for code, verdict in self.refresh().items() if code not in withdrawn}
            if attempt:
                conflicts.check(kept, new, len(self.entities))
            if not is_cluster and same is not None:
                about |= self.opinion.risks.surprise(min(new), same) | {"errors": self.outlook().trend[-1]}
            step = Step(id=attempt.id, author=attempt.author, about=about) if attempt else Step(about=about)
            self.file.record(decisions(new), step, decisions(withdrawn))
            self.verdicts, self._stamp = kept | new, self.file.stamp
        self.changed.set()


def open_session(
    given: list[Any], mapping: MappingLike | None, gold: FilePath, cardinality: str, options: MatchOptions
) -> Session:
    """Read and score the sources. The gold file need not exist yet."""
    if DecisionFile(gold).path.exists():
        options = options | {"gold": gold}
    with sparql.job(*given):
        job = read_job(settle(given, mapping, cardinality, options))
    return Session(job, gold)


def _question(code: int, score: float | None = None) -> Question:
    return Question(*divmod(int(code), 2**32), score)


def _read_verdicts(job: Job, file: DecisionFile) -> Verdicts:
    rows = file.read()
    unsure, job = rows.filter(pl.col("match").is_null()), job.with_gold(settle_labels(rows.drop_nulls("match")))
    left, right = job.entities.rows_of(unsure["source"]), job.entities.rows_of(unsure["target"], job.entities.linking)
    labelled = encode(job.labels["left"].to_numpy(), job.labels["right"].to_numpy())
    verdicts = dict.fromkeys(encode(left, right)[(left >= 0) & (right >= 0)].tolist())
    return verdicts | dict(zip(labelled.tolist(), job.labels["match"], strict=True))
