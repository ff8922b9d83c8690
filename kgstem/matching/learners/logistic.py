"""Logistic regression that starts from a prior. scikit-learn's takes no offset, no bounds and no soft labels."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from kgstem.arrays import sigmoid


def fit_logistic(
    inputs: Any,
    labels: np.ndarray,
    weights: np.ndarray | float = 1.0,
    offset: np.ndarray | float = 0.0,
    penalty: np.ndarray | float = 1.0,
    prior: np.ndarray | float = 0.0,
    start: np.ndarray | None = None,
    lower: np.ndarray | float = -np.inf,
    steps: int = 300,
) -> np.ndarray:
    """A coefficient for each column of a dense or sparse matrix, which is pulled towards `prior` by `penalty`.

    The log-odds are `offset + inputs @ coefficients`. A label may lie between 0 and 1.
    """
    from scipy.optimize import Bounds, minimize

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, shift = offset + inputs @ coefficients, coefficients - prior
        value = np.sum(weights * (np.logaddexp(0, log_odds) - labels * log_odds)) + np.sum(penalty * shift**2) / 2
        return value, inputs.T @ (weights * (sigmoid(log_odds) - labels)) + penalty * shift

    start = np.zeros(inputs.shape[1]) + prior if start is None else start
    with threadpool_limits(1):  # many small products: threads would mostly wait for one another
        return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=Bounds(lower), options={"maxiter": steps}).x
