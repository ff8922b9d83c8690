"""Clusters: the connected components of links."""

import numpy as np


def components(size: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For each of `size` nodes, the least node of its component. SciPy's takes longer to import than this to run."""
    roots = np.arange(size)
    while len(left):
        np.minimum.at(roots, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        apart = roots[left] != roots[right]
        left, right = roots[left[apart]], roots[right[apart]]
    return roots
