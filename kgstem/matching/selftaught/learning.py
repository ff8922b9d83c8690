"""Weights for the evidence, learned from the links that they themselves give."""

import numpy as np

from kgstem.arrays import logit, sigmoid
from kgstem.matching.selftaught.competition import Contest
from kgstem.matching.selftaught.evidence import OVERALL

ROUNDS = 12
MAX_EXAMPLES = 40_000
STIFFNESS = 0.3
"""How hard each weight is pulled back to where it began."""
SHARPNESS = 1.5
"""Labels are made this much surer than the scores behind them, or the weights would hardly move."""


def learn_weights(evidence: np.ndarray, contest: Contest) -> tuple[np.ndarray, float]:
    """The weights and the contest's lift. Winners of the contest are examples of matches, losers of non-matches."""
    within_one = len(contest.counts) == 1
    prior = np.zeros(evidence.shape[1])
    prior[: len(OVERALL)] = [weights[within_one] for weights in OVERALL.values()]
    weights, lift = prior, 0.0
    # Within one source, siblings are each other's best match as often as duplicates are: winning teaches nothing.
    if within_one or not len(evidence):
        return weights, lift
    # By rank of similarity, so that the sample does not depend on the entities' ids.
    sample = np.argsort(evidence[:, 1], kind="stable")[:: len(evidence) // MAX_EXAMPLES + 1]
    examples = evidence[sample].astype(float)
    for _ in range(ROUNDS):
        probabilities, lift = contest.probabilities(evidence @ weights.astype(np.float32), lift)
        weights = _regress(examples, sigmoid(SHARPNESS * logit(probabilities[sample])), prior, weights)
    return weights.round(3), round(lift, 3)


def _regress(evidence: np.ndarray, labels: np.ndarray, prior: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Logistic regression in which no agreement can count against a match, and no disagreement for it."""
    from scipy.optimize import minimize

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, shift = evidence @ weights, weights - prior
        value = np.logaddexp(0, log_odds).sum() - labels @ log_odds + STIFFNESS * shift @ shift / 2
        return value, (sigmoid(log_odds) - labels) @ evidence + STIFFNESS * shift

    bounds = [(None, None)] + [(0, None)] * (len(prior) - 1)
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 100}).x
