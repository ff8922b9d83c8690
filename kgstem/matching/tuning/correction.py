"""Logistic regression that starts from given log-odds, and leaves them only as far as the labels warrant."""

from typing import TYPE_CHECKING

import numpy as np

from kgstem.arrays import sigmoid
from kgstem.matching.learners import fit_logistic

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DENSE_PENALTY, TERM_PENALTY, INTERCEPT_PENALTY = 40.0, 2.0, 2.0


def fit_correction(
    believed: np.ndarray, dense: np.ndarray, terms: "csr_array", labels: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """What to add to `believed`: each dense column's centre and weight, each term's weight, and an intercept.

    A missing value stands at its column's centre. A label may lie between 0 and 1.
    """
    from scipy.sparse import csr_array, hstack

    # Columns are scaled by their spread among the doubtful pairs, where a correction matters.
    doubt = (weights * (sigmoid(believed) * sigmoid(-believed) + 1e-3))[:, None] * ~np.isnan(dense)
    doubt /= np.maximum(doubt.sum(axis=0), 1e-12)
    centre = (doubt * np.nan_to_num(dense)).sum(axis=0)
    centred = np.nan_to_num(dense - centre)
    spread = np.maximum(np.sqrt((doubt * centred**2).sum(axis=0)), 0.15)
    inputs = np.column_stack([centred / spread, np.ones(len(labels))])
    split = inputs.shape[1]
    penalty = np.repeat([DENSE_PENALTY, INTERCEPT_PENALTY, TERM_PENALTY], [split - 1, 1, terms.shape[1]])
    found = fit_logistic(hstack([csr_array(inputs), terms], "csr"), labels, weights, believed, penalty)
    return centre, found[: split - 1] / spread, found[split:], float(found[split - 1])
