"""Each entity's most similar few, found through its rarest terms."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kgstem.arrays import batches, in_threads
from kgstem.matching.selftaught.bags import Bags, ones

KEPT = 8
"""Candidates for each entity."""
MIN_VISITS = 400
TOTAL_VISITS = 10_000_000
"""An entity may look at its share of this many index entries, or at `MIN_VISITS` if that is more."""
MAX_VISITS = 5000
"""An entity with only common terms may still look up its rarest, unless more entities than this have it."""
CHUNK_VISITS = 2_000_000
CHUNK_PAIRS = 50_000


def find_candidates(bags: Bags) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sorted pairs of rows, the smaller first within one source; and the entities that were too common to look up."""
    source, target = bags.source.profile, bags.target.profile
    found, capped = _nearest(source, target)
    if bags.source is bags.target:
        pairs = found.select(a=pl.min_horizontal("own", "other"), b=pl.max_horizontal("own", "other"))
    else:
        reverse, also_capped = _nearest(target, source)
        pairs = pl.concat([found.select(a="own", b="other"), reverse.select(a="other", b="own")])
        capped = np.concatenate([capped, also_capped])
    pairs = pairs.unique().sort("a", "b")
    return pairs["a"].to_numpy(), pairs["b"].to_numpy(), capped


def cosines(source: csr_array, target: csr_array, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    result = np.zeros(len(a), np.float32)
    for start in range(0, len(a), CHUNK_PAIRS):
        part = slice(start, start + CHUNK_PAIRS)
        result[part] = (source[a[part]] * target[b[part]]).sum(axis=1)
    return result


def _nearest(own: csr_array, other: csr_array) -> tuple[pl.DataFrame, np.ndarray]:
    index = other.T.tocsr()
    users = np.diff(index.indptr) - (own is other)
    queries = _rarest_terms(own, users, max(MIN_VISITS, TOTAL_VISITS // max(own.shape[0], 1)))
    costs = ones(queries) @ users
    score = pl.col("score")
    place = score.rank("ordinal", descending=True).over("own")
    share = score / score.max().over("own")

    def look_up(rows: slice) -> pl.DataFrame:
        scores = (queries[rows] @ index).tocoo()
        hits = pl.DataFrame({"own": scores.row + rows.start, "other": scores.col, "score": scores.data})
        hits = hits.filter(pl.col("own") != pl.col("other")) if own is other else hits
        # The terms left out of the query may yet decide among hits that are level.
        shortlist = hits.filter(share >= 0.15).filter((place <= 3 * KEPT) | (share >= 0.8))
        exact = cosines(own, other, shortlist["own"].to_numpy(), shortlist["other"].to_numpy())
        return shortlist.with_columns(score=exact).filter(place <= KEPT, share >= 0.15).drop("score").cast(pl.UInt32)

    capped = (costs == 0) & (own @ users > 0)
    return pl.concat(in_threads(look_up, batches(costs.astype(np.int64), CHUNK_VISITS))), capped


def _rarest_terms(rows: csr_array, users: np.ndarray, visits: int) -> csr_array:
    """Each row's terms, from the rarest, for as long as their users number at most `visits` in all."""
    cells = rows.tocoo()
    cost = users[cells.col]
    order = np.argsort(cells.row.astype(np.int64) * (users.max(initial=0) + 1) + cost, kind="stable")
    cost = cost[order]
    running = np.concatenate([[0], np.cumsum(cost)])
    spent = running[1:] - running[rows.indptr[cells.row]]
    kept = order[(cost > 0) & ((spent <= visits) | ((spent == cost) & (cost <= MAX_VISITS)))]
    return csr_array((cells.data[kept], (cells.row[kept], cells.col[kept])), shape=rows.shape)
