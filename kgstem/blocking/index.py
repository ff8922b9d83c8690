"""The multiblock index: candidates from text, space, time and identifiers at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from kgstem.arrays import CORES, in_threads
from kgstem.blocking.cells import Grid
from kgstem.blocking.pairs import Pairs
from kgstem.blocking.pruning import LEAST_PROMISE, Pruner
from kgstem.blocking.splitting import CROWDED_CELL, RowPairs, Splitter
from kgstem.blocking.thresholds import pairs_within, too_far
from kgstem.fields.entities import Entities
from kgstem.fields.kind import KEYS
from kgstem.fields.statistics import Statistics

ALL_PAIRS_UP_TO = 100
"""So few entities need no index."""
_KEYS_PER_SHARE = 250_000


@dataclass(frozen=True)
class Candidates:
    pairs: Pairs
    capped: list[np.ndarray] = field(default_factory=list)
    """For each block too large to pair in full, the entities that may have missed a partner."""
    sampled: bool = False
    """Whether only some of a large cluster's pairs are here, so that a pair's absence says nothing."""

    @classmethod
    def union(cls, parts: list["Candidates"]) -> "Candidates":
        return cls(Pairs.union(part.pairs for part in parts), [block for part in parts for block in part.capped])


def index_keys(entities: Entities, statistics: Statistics) -> pl.DataFrame:
    """`row` and `key`, for all fields. They depend on nothing but the entity and the statistics."""

    def keys(share: tuple[str, slice]) -> pl.DataFrame:
        name, part = share
        column, salt = entities.columns[name], pl.lit(pl.Series([name]).hash().item(), pl.UInt64)
        found = column.kind.keys(column.lines[part], statistics[name]).with_columns(pl.col("key") ^ salt)
        # An entity counts once in a block, however many of its values have the key.
        return found if column.is_single else found.unique()

    shares = [(name, part) for name, column in entities.columns.items() if len(column.lines) for part in column.parts()]
    return pl.concat([KEYS.to_frame(), *in_threads(keys, shares)])


@dataclass(frozen=True)
class Index:
    entities: Entities
    statistics: Statistics
    prune: bool = True
    reach: dict[str, float] = field(default_factory=dict)
    """By field, a distance within which every pair is a candidate, besides each field's `max_distance`."""
    least_promise: float = LEAST_PROMISE

    def candidates(self) -> Candidates:
        if len(self.entities) <= ALL_PAIRS_UP_TO:
            jobs: list[Callable[[], Candidates]] = [self._all]
        else:
            keys = index_keys(self.entities, self.statistics)
            shares = -(-len(keys) // (_KEYS_PER_SHARE * CORES)) * CORES if len(keys) > 20_000 else 1
            parts = keys.with_columns(share=pl.col("key") % shares).partition_by("share")
            jobs = [self.by_closeness, *(lambda part=part: self.by_keys(part) for part in parts)]
        _ = self._grids, self._pruner, self._names  # built once, before the threads need them
        found = Candidates.union([*in_threads(lambda job: job(), jobs), self.by_thresholds()])
        return Candidates(found.pairs[~too_far(self.entities, found.pairs)], found.capped)

    def by_keys(self, keys: pl.DataFrame) -> Candidates:
        """From any share of the keys that holds its blocks whole."""
        splitter = Splitter(self._names)
        found = splitter.blocks(keys["key"].to_numpy(), keys["row"].to_numpy().astype(np.int64), self._grids)
        return Candidates(self._kept(found), splitter.capped)

    def by_closeness(self) -> Candidates:
        """Entities that lie very close, whatever they are called. Crowds are left to the keys."""
        splitter, rows = Splitter(self._names), np.arange(len(self.entities))

        def close() -> RowPairs:
            keys, members = np.zeros(len(rows), np.uint64), rows
            for grid in (grid for grid in self._grids if grid.dimension.alone):
                keys, members = yield from splitter.cells(keys, members, grid, grid.dimension.alone, CROWDED_CELL)

        return Candidates(self._kept(close()))

    def by_thresholds(self) -> Candidates:
        found = []
        for name, column in self.entities.columns.items():
            distance = column.kind.field.max_distance
            distance = self.reach.get(name) if distance is None else distance
            if distance is not None and len(column.lines) and (pairs := pairs_within(column, distance)) is not None:
                found.append(pairs[self._allowed(pairs.left, pairs.right)])
        return Candidates(Pairs.union(found))

    def _all(self) -> Candidates:
        a, b = np.triu_indices(len(self.entities), 1)
        return Candidates(self._kept(iter([(a, b)])))

    def _kept(self, found: Iterator[tuple[np.ndarray, np.ndarray]]) -> Pairs:
        parts = [(a[allowed], b[allowed]) for a, b in found for allowed in [self._allowed(a, b)]]
        pairs = Pairs.of(*map(np.concatenate, zip(*parts, strict=True))) if parts else Pairs.union([])
        return self._pruner(pairs) if self.prune else pairs

    def _allowed(self, a: np.ndarray, b: np.ndarray) -> np.ndarray | slice:
        sides = self.entities.is_target
        return sides[a] != sides[b] if self.entities.linking else slice(None)

    @cached_property
    def _pruner(self) -> Pruner:
        return Pruner(self.entities, self.statistics, self.least_promise)

    @cached_property
    def _grids(self) -> list[Grid]:
        siblings = {name: column.lines for name, column in self.entities.columns.items()}
        size = len(self.entities)
        return [
            Grid(dimension, size, column.kind.vague(column.lines, self.statistics[name]) if self.prune else None)
            for name, column in sorted(self.entities.columns.items(), key=lambda item: item[1].kind.split_order)
            if len(column.lines) and (dimension := column.kind.dimension(column.lines, siblings)) is not None
        ]

    @cached_property
    def _names(self) -> np.ndarray:
        names = np.zeros(len(self.entities), np.uint64)
        for column in [column for column in self.entities.columns.values() if column.kind.has_words][:1]:
            names[column.lines["row"].to_numpy()] = column.lines["norm"].hash().to_numpy()
        return names
