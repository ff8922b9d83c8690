"""From the chances of pairs to those of clusters, by average linkage over the pairs that were compared."""

import numpy as np

from kgstem.arrays import group_max, logit, sigmoid
from kgstem.blocking.pairs import encode
from kgstem.matching.selftaught.rivals import Graph

EXPECTED_PAIRS = 3
"""For each member of the smaller cluster. If fewer pairs were compared, the rest count as no match."""
FEW, CORROBORATION = 3, 0.3
"""Where few entities join a cluster, many doubtful pairs say more than one: log-odds for the log of their number."""


def cluster_scores(graph: Graph, chances: np.ndarray) -> np.ndarray:
    """In a cluster, a pair scores no less than the merge that joined it; between two, no more than their linkage."""
    cluster, sizes = np.arange(graph.size), np.ones(graph.size)
    scores, open_pairs = chances.astype(float), np.arange(len(chances))
    while len(open_pairs):
        codes, edge = np.unique(encode(*cluster[graph.ends[:, open_pairs]]), return_inverse=True)
        a, b = codes >> 32, codes & 0xFFFFFFFF
        compared = np.bincount(edge)
        expected = np.minimum(sizes[a] * sizes[b], EXPECTED_PAIRS * np.minimum(sizes[a], sizes[b]))
        linkage = np.bincount(edge, chances[open_pairs]) / np.maximum(compared, expected)
        is_few = np.minimum(sizes[a], sizes[b]) <= FEW
        linkage = sigmoid(logit(linkage) + is_few * CORROBORATION * np.log(np.minimum(compared, 10)))
        # Without the noise, all of a group of equal copies would be each other's best.
        noisy = linkage + np.random.default_rng(0).random(len(a)) * 1e-9
        best = group_max(np.concatenate([a, b]), np.tile(noisy, 2), graph.size)
        merged = (linkage >= 0.5) & (noisy >= best[a]) & (noisy >= best[b])
        if not merged.any():
            scores[open_pairs] = np.minimum(scores[open_pairs], linkage[edge])
            break
        into = np.arange(graph.size)
        into[b[merged]] = a[merged]
        sizes[a[merged]] += sizes[b[merged]]
        cluster, joined = into[cluster], merged[edge]
        scores[open_pairs[joined]] = np.maximum(scores[open_pairs[joined]], linkage[edge[joined]])
        open_pairs = open_pairs[~joined]
    return scores
