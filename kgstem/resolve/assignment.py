"""Cardinalities: the best set of links overall, with no match forced."""

import numpy as np

from kgstem.arrays import runs
from kgstem.blocking import Pairs

CARDINALITIES = ("1:1", "1:n", "n:1", "n:m")


def assign(pairs: Pairs, gains: np.ndarray, cardinality: str) -> np.ndarray:
    """Which pairs to keep so that their gains, all positive, add up to the most."""
    if cardinality == "n:m" or not len(pairs):
        return np.ones(len(pairs), bool)
    kept = np.zeros(len(pairs), bool)
    if cardinality == "1:1":
        kept[_one_to_one(pairs, gains)] = True
    else:
        limited = pairs.right if cardinality == "1:n" else pairs.left
        order = np.lexsort((-gains, limited))
        kept[order[runs(limited[order])[0]]] = True
    return kept


def _one_to_one(pairs: Pairs, gains: np.ndarray) -> np.ndarray:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    alone = (np.bincount(pairs.left)[pairs.left] == 1) & (np.bincount(pairs.right)[pairs.right] == 1)
    sources, row = np.unique(pairs.left[~alone], return_inverse=True)
    targets, column = np.unique(pairs.right[~alone], return_inverse=True)
    # Each source has a spare column that stands for staying unlinked. Whole numbers keep the solver from cycling.
    spare = np.arange(len(sources))
    costs = np.concatenate([-np.ceil(gains[~alone].astype(np.float64) * 1e6) - 1, -np.ones(len(spare))])
    places = np.concatenate([row, spare]).astype(np.int32), np.append(column, len(targets) + spare).astype(np.int32)
    row, column = min_weight_full_bipartite_matching(
        csr_array((costs, places), shape=(len(sources), len(targets) + len(sources)))
    )
    real = column < len(targets)
    return np.concatenate([np.flatnonzero(alone), pairs.find(sources[row[real]], targets[column[real]])])
