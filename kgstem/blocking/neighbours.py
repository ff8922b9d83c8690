"""Candidates by what two entities share, such as linked neighbours, at a cost that follows the number of entries."""

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sparse_dot_topn import sp_matmul_topn

from kgstem.blocking.pairs import Pairs

HUB = 25
"""What more entities than this have, on both sides, proposes nothing."""


def top_products(left: csr_array, right: csr_array, kept: int, least: float = 0.0) -> csr_array:
    """`left @ right`, with only the largest few of each row."""
    return csr_array(
        sp_matmul_topn(csr_matrix(left, dtype=np.float32), csr_matrix(right, dtype=np.float32), kept, least)
    )


def best_sharing(source: csr_array, target: csr_array, kept: int) -> Pairs:
    """For each row of either matrix, the rows of the other with which its product is largest."""
    users = (np.bincount(side.indices, minlength=side.shape[1]) for side in (source, target))
    source = source.copy()
    source.data *= (np.minimum(*users) <= HUB)[source.indices]
    source.eliminate_zeros()
    found = (top_products(own, other.T, kept).tocoo() for own, other in ((source, target), (target, source)))
    return Pairs.union(Pairs.of(hits.row, hits.col) for hits in found)
