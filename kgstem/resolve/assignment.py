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


def assign_by_publisher(pairs: Pairs, gains: np.ndarray, publisher: np.ndarray) -> np.ndarray:
    """Which pairs to prefer, so that each two publishers are matched one to one. -1 stands for any publisher."""
    preferred = np.ones(len(pairs), bool)
    at = np.flatnonzero((publisher[pairs.left] >= 0) & (publisher[pairs.right] >= 0))
    ends = np.stack([pairs.left[at], pairs.right[at]])
    own, other = publisher[ends], publisher[ends[::-1]]
    # An entity is one node for each other publisher, and the nodes of the lesser publisher come first.
    nodes = np.unique((own > other).astype(np.int64) << 62 | ends << 31 | other, return_inverse=True)[1]
    between = Pairs.of(*nodes.reshape(2, -1))
    order = at[np.argsort(between.find(*nodes.reshape(2, -1)))]
    preferred[order] = assign(between, gains[order], "1:1")
    return preferred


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
