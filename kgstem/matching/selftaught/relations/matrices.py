"""Sparse matrices with a row for each entity of both sides."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kgstem.arrays import slices
from kgstem.blocking import Pairs


def matrix(rows: np.ndarray, columns: np.ndarray, values: np.ndarray | float, shape: tuple[int, int]) -> csr_array:
    data = np.broadcast_to(np.asarray(values, np.float32), len(rows))
    return csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def incidence(items: pl.DataFrame, size: int) -> csr_array:
    """Entities by items, from `row` and `item`."""
    items = items.with_columns(pl.col("item").hash()).unique()
    known, columns = np.unique(items["item"].to_numpy(), return_inverse=True)
    return matrix(items["row"].to_numpy(), columns, 1, (size, len(known)))


def scaled(rows: csr_array, factors: np.ndarray) -> csr_array:
    """A row whose factor is 0 is left empty."""
    result = rows.copy()
    result.data *= np.repeat(factors.astype(np.float32), np.diff(rows.indptr))
    result.eliminate_zeros()
    return result


def unit(rows: csr_array) -> csr_array:
    return scaled(rows, 1 / np.maximum(np.sqrt(rows.power(2).sum(axis=1)), 1e-9))


def products(source: csr_array, target: csr_array, pairs: Pairs) -> np.ndarray:
    parts = (pairs[part] for part in slices(len(pairs)))
    return np.concatenate([(source[part.left] * target[part.right]).sum(axis=1) for part in parts])
