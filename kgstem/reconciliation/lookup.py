"""A query's likely entities, from an index that is built once.

The pipeline's keys need a word or an end of the name to be right, and leave out words that occur once. So the
name's letter trigrams are keys here too, and the cells around a position or a time tell namesakes apart.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.arrays import distinct, find, runs, spans
from kgstem.blocking.cells import Grid
from kgstem.blocking.index import index_keys
from kgstem.fields.entities import Column, Entities
from kgstem.fields.statistics import Statistics
from kgstem.fields.text import MIX

SHORTLIST = 200
BUDGET = 40_000
"""How many entries a query may read for one sort of key. Its rarest keys come first."""
MAX_LETTERS = 100
KEYS_WEIGHT, CELL_WEIGHT = 0.5, 0.25
"""Against 1 for the whole name."""
Keys = tuple[np.ndarray, np.ndarray]
"""Rows and their keys."""


@dataclass(frozen=True)
class Postings:
    keys: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, keys: np.ndarray) -> "Postings":
        # Half a key and a row in one integer: one sort orders both, and a rare collision only adds a candidate.
        packed = distinct(_halved(keys) << np.uint64(32) | rows.astype(np.uint64))
        halves = packed >> np.uint64(32)
        starts, lengths = runs(halves)
        return cls(halves[starts], starts, lengths, packed.astype(np.uint32))

    def shares(self, keys: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows that have any of these keys, once for each key, and that key's weight; then all the weights."""
        at = find(self.keys, distinct(_halved(keys)))
        at = at[at >= 0]
        at = at[np.argsort(self.lengths[at], kind="stable")]
        at = at[np.cumsum(self.lengths[at]) - self.lengths[at] < BUDGET]
        owner, places = spans(self.starts[at], self.lengths[at].clip(max=BUDGET))
        weights = np.log1p(size / self.lengths[at])
        return self.rows[places], weights[owner], weights


def _halved(keys: np.ndarray) -> np.ndarray:
    return keys.astype(np.uint64) * MIX >> np.uint64(32)


class Lookup:
    def __init__(self, entities: Entities, statistics: Statistics, name_field: str) -> None:
        self.size, self.statistics = len(entities), statistics
        self.name_field = name_field
        self.trigrams = Postings.of(*_trigrams(entities.columns[name_field]))
        self.keys = Postings.of(*self._keys(entities))
        self.cells = {name: Postings.of(*cells) for name, cells in _cells(entities, around=False)}

    def shortlists(self, asked: Entities) -> list[np.ndarray]:
        """For each query, the rows that share the most with it."""
        shared = [
            (self.trigrams, _trigrams(asked.columns[self.name_field]), 1.0),
            (self.keys, self._keys(asked), KEYS_WEIGHT),
        ]
        close = [(self.cells[name], cells) for name, cells in _cells(asked, around=True) if name in self.cells]

        def shortlist(query: int) -> np.ndarray:
            votes = np.zeros(self.size, np.float32)
            for postings, (owners, keys), worth in shared:
                rows, weights, all_weights = postings.shares(keys[owners == query], self.size)
                np.add.at(votes, rows, (weights * worth / all_weights.sum()).astype(np.float32))
            for postings, (owners, keys) in close:
                votes[postings.shares(keys[owners == query], self.size)[0]] += CELL_WEIGHT
            rows = np.flatnonzero(votes > 0)
            return rows if len(rows) <= SHORTLIST else rows[np.argpartition(-votes[rows], SHORTLIST)[:SHORTLIST]]

        return list(map(shortlist, range(len(asked))))

    def _keys(self, entities: Entities) -> Keys:
        keys = index_keys(entities, self.statistics)
        return keys["row"].to_numpy(), keys["key"].to_numpy()


def _trigrams(column: Column) -> Keys:
    padded = " " + column.lines["norm"].str.head(MAX_LETTERS) + " "
    letters = np.frombuffer(padded.str.join("").item().encode(), np.uint8).astype(np.uint32)
    lengths = padded.str.len_bytes().cast(pl.Int64).to_numpy()
    line, at = spans(np.cumsum(lengths) - lengths, lengths - 2)
    return column.lines["row"].to_numpy()[line], letters[at] << 16 | letters[at + 1] << 8 | letters[at + 2]


def _cells(entities: Entities, around: bool) -> Iterator[tuple[tuple[str, float], Keys]]:
    """For each dimension and width, the entities' own cells, or those and their neighbours."""
    siblings = {name: column.lines for name, column in entities.columns.items()}
    for name, column in entities.columns.items():
        if len(column.lines) and (dimension := column.kind.dimension(column.lines, siblings)):
            grid = Grid(dimension, len(entities))
            for width in dimension.widths:
                cells = grid.around(grid.cells(width)) if around else grid.cells(width)
                yield (name, width), (np.repeat(dimension.rows, len(cells) // len(dimension.rows)), cells)
