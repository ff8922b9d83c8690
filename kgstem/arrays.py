"""NumPy idioms for ragged data, and for working on it in threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spans(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lay the ranges `start..start+length` end to end: for each element, its range's number and its value."""
    owner = np.repeat(np.arange(len(lengths)), lengths)
    return owner, np.arange(len(owner)) + (starts - (np.cumsum(lengths) - lengths))[owner]


def crossed(
    left_starts: np.ndarray, left_lengths: np.ndarray, right_starts: np.ndarray, right_lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every combination from each left range and its right range: the ranges' number and the two values."""
    owner, left = spans(left_starts, left_lengths)
    which, right = spans(right_starts[owner], right_lengths[owner])
    return owner[which], left[which], right


def runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The start and length of each run of equal values."""
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]])) if len(ordered) else np.arange(0)
    return starts, np.diff(starts, append=len(ordered))


def distinct(values: np.ndarray) -> np.ndarray:
    """As `np.unique`, which hashes and is several times slower on large integer arrays."""
    ordered = np.sort(values)
    return ordered[runs(ordered)[0]]


def find(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The position of each value in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(values), -1)
    at = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    return np.where(ordered[at] == values, at, -1)


class HashIndex:
    """`find` for sorted hashes. They are spread evenly, so their top bits all but give their place."""

    def __init__(self, hashes: np.ndarray) -> None:
        bits = len(hashes).bit_length() + 1
        self.hashes, self.shift = hashes, np.uint64(64 - bits)
        sizes = np.bincount((hashes >> self.shift).view(np.int64), minlength=1 << bits)
        self.firsts = np.minimum(np.cumsum(sizes) - sizes, len(hashes) - 1).astype(np.int32)

    def find(self, values: np.ndarray) -> np.ndarray:
        if not len(self.hashes):
            return np.full(len(values), -1)
        at = self.firsts.take((values >> self.shift).view(np.int64))
        behind = np.flatnonzero(self.hashes.take(at) < values)
        while len(behind := behind[at[behind] < len(self.hashes) - 1]):
            at[behind] += 1
            behind = behind[self.hashes.take(at[behind]) < values[behind]]
        return np.where(self.hashes.take(at) == values, at, -1)


def group_max(groups: np.ndarray, values: np.ndarray, size: int, empty: float = 0.0) -> np.ndarray:
    largest = np.full(size, empty, values.dtype)
    np.maximum.at(largest, groups, values)
    return largest


def batches(costs: np.ndarray, budget: int) -> list[slice]:
    """Consecutive slices that each cost about the budget. There is always at least one."""
    starts = runs(np.cumsum(costs) // budget)[0].tolist() or [0]
    return [slice(start, end) for start, end in zip(starts, [*starts[1:], len(costs)], strict=True)]


def slices(size: int, length: int = 65_536) -> list[slice]:
    """At least one. Working a slice at a time stays in the cache, and reuses memory instead of mapping more."""
    return [slice(start, start + length) for start in range(0, max(size, 1), length)]


@cache
def _native_pools() -> ThreadpoolController:
    """BLAS has threads of its own, which only get in the way of ours."""
    return ThreadpoolController()


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on all cores, in order. NumPy, polars and rapidfuzz release the interpreter's lock."""
    items = list(items)
    if len(items) < 2:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(CORES)
    try:
        with _native_pools().limit(limits=1, user_api="blas"):
            yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


def logit(probability: np.ndarray) -> np.ndarray:
    bounded = np.clip(probability, 1e-6, 1 - 1e-6)
    return np.log(bounded / (1 - bounded))
