"""The pairs that a curator should look at first."""

import numpy as np

from kgstem.arrays import logit
from kgstem.blocking import Pairs
from kgstem.pipeline.run import Run
from kgstem.resolve import Outcome

PAIRS = 25
MARGIN = 3
"""In log-odds: 0.05 to 0.95 around a threshold of 0.5."""
MARGIN_BELOW = 0.1


def doubtful(run: Run) -> np.ndarray:
    """The places of the unlabelled pairs that score near the threshold: the nearest below and above it in turn."""
    pairs, labels, threshold = run.scored.pairs, run.job.labels, run.job.settings.policy.threshold
    labelled = Pairs.of(labels["left"].to_numpy(), labels["right"].to_numpy()).find(pairs.left, pairs.right) >= 0
    margins, below = np.abs(logit(run.scores) - logit(np.array(threshold))), run.scores < threshold
    just_below = below & (run.scores >= threshold * (1 - MARGIN_BELOW))
    near = np.flatnonzero(((margins < MARGIN) | just_below) & ~labelled)
    near = near[np.argsort(margins[near], kind="stable")]
    turns = np.where(below[near], np.cumsum(below[near]), np.cumsum(~below[near]))
    return near[np.argsort(turns, kind="stable")]


def overruled(run: Run) -> np.ndarray:
    """The places of the pairs that reach the threshold and are still not linked, best first."""
    pairs, resolution = run.scored.pairs, run.resolution
    high = np.flatnonzero((run.scores >= run.job.settings.policy.threshold) & (resolution.outcomes != Outcome.LINKED))
    high = high[resolution.links.find(pairs.left[high], pairs.right[high]) < 0]
    return high[np.argsort(-run.scores[high], kind="stable")]
