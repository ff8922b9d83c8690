"""What each label is worth as evidence."""

import numpy as np

from kgstem.arrays import sigmoid
from kgstem.blocking.pairs import encode
from kgstem.links.components import components
from kgstem.matching.matcher import Examples

MAX_LABELS = 20_000
ONE_SIDED, ANCHORS, ANCHOR_WORTH = 5, 5000, 5
"""Gold with hardly any matches, or non-matches, would pull every score its way. Unlabelled pairs, taken at the
prior's word, then hold the scores in place: this many, together worth this many times the labels."""


def label_worth(examples: Examples, believed: np.ndarray) -> np.ndarray:
    """For each pair, 0 if it has no label. Labels that say the same of the same clusters repeat one fact, so n of
    them are worth 1 + log n together. `believed` is the prior's log-odds."""
    pairs, labels = examples.pairs, examples.labels
    joined = pairs[(believed > 0) | (labels == 1)]
    cluster, known = components(len(examples.entities), joined.left, joined.right), np.flatnonzero(~np.isnan(labels))
    facts = 2 * encode(cluster[pairs.left[known]], cluster[pairs.right[known]]) + (labels[known] == 1)
    _, fact, repeats = np.unique(facts, return_inverse=True, return_counts=True)
    worth = np.zeros(len(labels))
    ends = np.stack([pairs.left[known], pairs.right[known]])
    # Labels between two sets of entities say no more than there are entities, whatever the prior makes of the sets.
    worth[known] = np.minimum(((1 + np.log(repeats)) / repeats)[fact], 1 / np.bincount(ends.ravel())[ends].min(axis=0))
    return worth


def training_rows(
    labels: np.ndarray, worth: np.ndarray, believed: np.ndarray, eligible: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Positions in order, with their labels and weights."""
    random, known = np.random.default_rng(0), ~np.isnan(labels)
    weights, chosen = np.zeros(len(labels)), random.permutation(np.flatnonzero(known & eligible))[:MAX_LABELS]
    weights[chosen] = worth[chosen]
    if min(worth[labels == 0].sum(), worth[labels == 1].sum()) < ONE_SIDED:
        anchors = random.permutation(np.flatnonzero(~known & eligible))[:ANCHORS]
        if not len(anchors):
            return anchors, labels[anchors], weights[anchors]
        weights[anchors] = ANCHOR_WORTH * weights.sum() / len(anchors)
    rows = np.flatnonzero(weights)
    return rows, np.where(known, labels, sigmoid(believed))[rows], weights[rows]
