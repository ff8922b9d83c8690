"""Candidates by similarity: each entity's nearest few, found through its rarest terms within a budget."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sparse_dot_topn import sp_matmul_topn

from kgstem.arrays import batches, group_max, in_threads, slices
from kgstem.blocking.index import Candidates
from kgstem.blocking.pairs import Pairs

KEPT_ACROSS, KEPT_WITHIN, KEPT_IN_LAYER = 6, 10, 3
"""Candidates for each entity: in the other source, in its own, and in each thinned layer of its own."""
LEAST_SHARE = 0.35
"""Of an entity's best cosine, which its other candidates must reach."""
MIN_VISITS = 200
TOTAL_VISITS = 30_000_000
"""An entity may look at its share of this many index entries, or at `MIN_VISITS` if that is more."""
MAX_VISITS = 5000
"""An entity with only common terms may still look up its rarest, unless more entities than this have it."""
THINNING = 4
CROWDED = 0.3
"""If even its last candidate has this cosine, an entity may be in a cluster larger than its list."""
_CHUNK_VISITS = 4_000_000


@dataclass(frozen=True)
class _Hits:
    own: np.ndarray
    other: np.ndarray
    crowded: np.ndarray
    capped: np.ndarray


def nearest_pairs(vectors: csr_array, is_target: np.ndarray | None = None) -> Candidates:
    """From a row of length 1 for each entity. With `is_target`, the pairs go between the two sides.

    Within one source, crowded entities search again in a quarter of the entities, in a sixteenth, and so on. A cluster
    of any size is then connected, and its pairs with the clusters around it are sampled, at a linear cost.
    """
    order = np.argsort(fingerprints(vectors), kind="stable")
    visits = max(MIN_VISITS, TOTAL_VISITS // max(len(order), 1))
    if is_target is not None:
        sides = order[~is_target[order]], order[is_target[order]]
        found = [_search(vectors, own, other, KEPT_ACROSS, visits) for own, other in (sides, sides[::-1])]
        capped = np.concatenate([hits.capped for hits in found])
    else:
        found, layer = [_search(vectors, order, order, KEPT_WITHIN, visits)], order
        capped = found[0].capped
        while len(found[-1].crowded) and len(layer := layer[::THINNING]) > KEPT_IN_LAYER:
            found.append(_search(vectors, found[-1].crowded, layer, KEPT_IN_LAYER, visits // THINNING))
    pairs = Pairs.union(Pairs.of(hits.own, hits.other) for hits in found)
    return Candidates(pairs, [np.sort(capped)] if len(capped) else [], sampled=is_target is None)


def fingerprints(vectors: csr_array) -> np.ndarray:
    """A random number from each row's terms, which orders entities without looking at their ids."""
    pattern = csr_array((np.ones(vectors.nnz, np.uint32), vectors.indices, vectors.indptr), shape=vectors.shape)
    return pattern @ np.random.default_rng(0).integers(0, 2**32, vectors.shape[1], np.uint32)


def cosines(vectors: csr_array, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    ones = np.ones(vectors.shape[1], np.float32)
    return np.concatenate([(vectors[a[part]] * vectors[b[part]]) @ ones for part in slices(len(a), 16_384)])


def _search(vectors: csr_array, own: np.ndarray, other: np.ndarray, kept: int, visits: int) -> _Hits:
    index, is_indexed = csr_matrix(vectors[other].T), np.zeros(vectors.shape[0], bool)
    is_indexed[other] = True
    users = np.diff(index.indptr)

    def look_up(part: slice) -> tuple[np.ndarray, ...]:
        rows = own[part]
        queries, capped = _rarest_terms(vectors[rows], users, is_indexed[rows], visits)
        # The terms left out of a query may yet change the order of its hits, so twice as many are looked at.
        hits = sp_matmul_topn(csr_matrix(queries), index, 2 * kept + 1).tocoo()
        is_other = rows[hits.row] != other[hits.col]
        query, hit, rough = hits.row[is_other], hits.col[is_other], hits.data[is_other]
        close = rough >= LEAST_SHARE / 2 * group_max(query, rough, len(rows))[query]
        query, hit = query[close], hit[close]
        cosine = cosines(vectors, rows[query], other[hit])
        ranked = np.argsort(query - cosine.astype(float) / 2, kind="stable")
        query, hit, cosine = query[ranked], hit[ranked], cosine[ranked]
        first = np.searchsorted(query, np.arange(len(rows)))[query]
        place = np.arange(len(query)) - first
        chosen = (place < kept) & (cosine >= LEAST_SHARE * cosine[first])
        crowded = query[chosen & (place == kept - 1) & (cosine >= CROWDED)]
        return rows[query[chosen]], other[hit[chosen]], rows[crowded], rows[capped]

    chunks = batches(np.diff(vectors.indptr)[own] * 20 + min(visits, 2000), _CHUNK_VISITS)
    return _Hits(*map(np.concatenate, zip(*in_threads(look_up, chunks), strict=True)))


def _rarest_terms(
    rows: csr_array, users: np.ndarray, is_indexed: np.ndarray, visits: int
) -> tuple[csr_array, np.ndarray]:
    """Each row's terms from the rarest on, while their users number at most `visits`; and the rows left with none."""
    row = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    cost = users[rows.indices] - is_indexed[row]
    order = np.argsort(row << 32 | cost, kind="stable")
    cost = cost[order]
    running = np.concatenate([[0], np.cumsum(cost)])
    spent = running[1:] - running[rows.indptr[row]]
    kept = (cost > 0) & ((spent <= visits) | ((spent == cost) & (cost <= MAX_VISITS)))
    lengths = np.bincount(row[kept], minlength=rows.shape[0])
    starts = np.append(0, np.cumsum(lengths)).astype(rows.indptr.dtype)
    queries = csr_array((rows.data[order[kept]], rows.indices[order[kept]], starts), shape=rows.shape)
    return queries, (lengths == 0) & (np.diff(running[rows.indptr]) > 0)
