"""Weights for the evidence, learned from the links that they themselves give."""

import numpy as np
from threadpoolctl import threadpool_limits

from kgstem.arrays import logit, sigmoid
from kgstem.matching.learners import fit_logistic
from kgstem.matching.selftaught.bags import few
from kgstem.matching.selftaught.competition import Contest
from kgstem.matching.selftaught.evidence import OVERALL

ROUNDS = 12
MAX_EXAMPLES = 30_000
STIFFNESS = 0.3
TRUSTED_EXAMPLES = 4000
"""How hard each weight is pulled back to where it began. Self-made labels add no more authority past this many."""
SHARPNESS = 1.5
"""Labels are made this much surer than the scores behind them, or the weights would hardly move."""


def learn_weights(evidence: np.ndarray, contest: Contest) -> tuple[np.ndarray, float]:
    """The weights and the contest's lift. Winners of the contest are examples of matches, losers of non-matches."""
    within_one = len(contest.counts) == 1
    prior = np.zeros(evidence.shape[1])
    # With few rivals to learn from, the weights begin as wary as those for one source.
    wary = 1 if within_one else few(max(contest.counts))
    prior[: len(OVERALL)] = np.array(list(OVERALL.values())) @ [1 - wary, wary]
    weights = prior
    # Within one source, siblings are each other's best match as often as duplicates are: winning teaches nothing.
    if within_one or not len(evidence):
        return weights, 0.0
    # By rank of similarity, so that the sample does not depend on the entities' ids.
    sample = np.argsort(evidence[:, 1], kind="stable")[:: len(evidence) // MAX_EXAMPLES + 1]
    examples = evidence[sample].astype(float)
    least = lift = contest.least_lift(evidence @ weights.astype(np.float32))
    # Thousands of small products: threads would spend longer waiting for one another than working.
    with threadpool_limits(1):
        for _ in range(ROUNDS):
            log_odds = evidence @ weights.astype(np.float32)
            probabilities, lift = contest.probabilities(log_odds, lift)
            lift = max(lift, least)
            decided = contest.decided(log_odds)[sample]
            labels = sigmoid(SHARPNESS * logit(probabilities[sample]))
            weights = _regress(examples[decided], labels[decided], prior, weights)
    return weights.round(3), round(lift, 3)


def _regress(evidence: np.ndarray, labels: np.ndarray, prior: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Logistic regression in which no evidence changes its sign, or loses more than half of its first weight."""
    stiffness = STIFFNESS * max(1, len(labels) / TRUSTED_EXAMPLES)
    lower = np.append(-np.inf, prior[1:] / 2)
    return fit_logistic(evidence, labels, penalty=stiffness, prior=prior, start=start, lower=lower, steps=30)
