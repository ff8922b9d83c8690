"""When to stop: the errors that are likely left, and how fast answers find them."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

import numpy as np

from kgstem.pipeline.run import Run
from kgstem.resolve import Outcome
from kgstem.reviewing.sample import Estimate, Share, Verdicts

RECENT = 20
FEWEST_ANSWERS = 10
PLATEAU = 50
"""So many answers that bring the errors down by less than a tenth show that the model learns no more."""
WORTHWHILE = 0.1
"""Corrections for each answer."""
TRUST = 3
"""The model's own expectation counts as this many corrections seen."""


@dataclass(frozen=True)
class Risks:
    """For each compared pair: whether it is linked, and the model's chance that this is wrong."""

    codes: np.ndarray
    linked: np.ndarray
    wrong: np.ndarray

    @classmethod
    def of(cls, run: Run, implied: np.ndarray) -> Self:
        pairs, scores, resolution = run.scored.pairs, run.scores, run.resolution
        link = resolution.links.find(pairs.left, pairs.right)
        missed = np.where(resolution.outcomes == Outcome.BELOW_THRESHOLD, scores, np.minimum(scores, 1 - scores))
        wrong = np.where(link >= 0, 1 - np.append(resolution.scores, 0)[link], missed)
        return cls(pairs.codes, link >= 0, np.where(implied, 0, wrong).astype(np.float32))

    def places(self, codes: list[int]) -> np.ndarray:
        """Of those that were compared."""
        at = np.searchsorted(self.codes, codes)
        return at[np.append(self.codes, -1)[at] == codes]

    def surprise(self, code: int, same: bool) -> dict[str, Any]:
        """What an answer shows of the model."""
        at = self.places([code])
        return {"expected": float(self.wrong[at].sum()), "corrected": bool(self.linked[at].any()) != same}

    def open(self, verdicts: Verdicts) -> np.ndarray:
        """Which pairs have no answer, or only "unsure"."""
        is_open = np.ones(len(self.codes), bool)
        is_open[self.places([code for code, same in verdicts.items() if same is not None])] = False
        return is_open


@dataclass(frozen=True)
class Outlook:
    left: int
    """Pairs that have not been asked about."""
    false_links: float
    missed_links: float
    trend: list[float]
    """The errors that were expected at each of the last answers."""
    recent: str
    advice: str


def look_ahead(risks: Risks, queue: np.ndarray, verdicts: Verdicts, answers: list[dict[str, Any]]) -> Outlook:
    """`answers` have the `surprise` of each, and the `errors` that were then expected."""
    is_open, left = risks.open(verdicts), len(risks.codes) - len(risks.places(list(verdicts)))
    # The model may be more or less sure than it should be on this data.
    scale = (TRUST + sum(one["corrected"] for one in answers)) / (TRUST + sum(one["expected"] for one in answers))
    false, missed = (scale * float(risks.wrong[is_open & sort].sum()) for sort in (risks.linked, ~risks.linked))
    coming = risks.places(list(islice((int(code) for code in queue if code not in verdicts), RECENT)))
    rate = scale * float(risks.wrong[coming].sum()) / max(len(coming), 1)
    if not left:
        advice = "You can stop: every compared pair has an answer."
    elif false + missed < 0.5:
        advice = "You can stop: the remaining pairs are unlikely to hold an error."
    elif len(answers) >= PLATEAU and 2 * PLATEAU < false + missed > 0.9 * answers[-PLATEAU]["errors"]:
        advice = "You can stop: the model has learned what it can. Further answers mend errors only one at a time."
    elif rate >= WORTHWHILE:
        advice = f"Keep going: about 1 in {max(round(1 / rate), 1)} of the next answers should correct an error."
    elif len(answers) < FEWEST_ANSWERS:
        advice = "Keep going for a few more answers, to see whether the model is as right as it thinks."
    else:
        advice = f"You can stop: fewer than 1 in {round(1 / WORTHWHILE)} further answers would correct an error."
    last = answers[-RECENT:]
    recent = f"{sum(one['corrected'] for one in last)} of the last {len(last)} answers corrected an error." * bool(last)
    return Outlook(left, false, missed, [*(one["errors"] for one in answers), false + missed], recent, advice)


def narrowed(estimate: Estimate, risks: Risks, verdicts: Verdicts) -> Estimate:
    """Links obey answers, so only open pairs can be wrong. As those run out, that says more than the sample."""
    is_open, confirmed = risks.open(verdicts), sum(same is True for same in verdicts.values())

    def narrow(share: Share | None, doubtful: np.ndarray) -> Share | None:
        least = confirmed / max(confirmed + int((is_open & doubtful).sum()), 1)
        if share is None:
            return Share(1, 1, 1) if least == 1 else None
        return Share(max(share.value, least), max(share.low, least), share.high if share.value >= least else 1)

    precision, recall = narrow(estimate.precision, risks.linked), narrow(estimate.recall, ~risks.linked)
    return replace(estimate, precision=precision, recall=recall)
