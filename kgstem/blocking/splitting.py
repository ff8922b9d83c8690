"""Blocks to pairs. A block too large to pair in full is split by time, space or postcode, ever more finely."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from kgstem.arrays import crossed, runs, spans
from kgstem.blocking.cells import Grid

SMALL_BLOCK = 6
"""Paired in full at once."""
NEAR_BLOCK = 40
"""Paired in full once its members are known to lie near each other."""
LARGE_BLOCK = 60
"""Paired in full when it can be split no further."""
CROWDED_CELL = 12
"""The same, where closeness is all that the entities share."""
VAGUE_BLOCK, VAGUE_CELL = 200, 4
"""Vague values look for partners in wide cells, unless a block or a cell holds more than this: that is a chain."""
WINDOW = 3
"""In a larger block, each entity meets only this many others of the same name."""
_LOW_BITS = 2**20 - 1

RowPairs = Iterator[tuple[np.ndarray, np.ndarray]]


def _among(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The positions of the wanted hashes. Their low bits rule out most others, far faster than a hash table."""
    seen = np.zeros(_LOW_BITS + 1, bool)
    seen[wanted.view(np.int64) & _LOW_BITS] = True
    at = np.flatnonzero(seen.take(values.view(np.int64) & _LOW_BITS))
    return at[pl.Series(values[at]).is_in(pl.Series(wanted).implode()).to_numpy()]


@dataclass
class Splitter:
    names: np.ndarray
    """For each entity, a hash of its name."""
    capped: list[np.ndarray] = field(default_factory=list)
    """For each block that was not paired in full, the members that may have missed a partner."""

    def blocks(
        self, keys: np.ndarray, rows: np.ndarray, grids: Sequence[Grid], strays: np.ndarray | None = None
    ) -> RowPairs:
        """Pairs that share a key. `strays` lack a dimension that the others were split by; only they need pairs."""
        if (keys[1:] < keys[:-1]).any():  # only at the first call
            order = np.argsort(keys)
            keys, rows = keys[order], rows[order]
        starts, lengths = runs(keys)
        relevant = lengths > 1
        if strays is not None:
            relevant &= np.logical_or.reduceat(strays[rows], starts)
        large = relevant & (lengths > (SMALL_BLOCK if grids and strays is None else LARGE_BLOCK))
        small = relevant & ~large
        yield _inside(rows, starts[small], lengths[small], strays)
        if not large.any():
            return
        remaining = np.repeat(large, lengths)
        keys, rows = keys[remaining], rows[remaining]
        if not grids:
            yield from self._windows(keys, rows, strays)
            return
        grid, *others = grids
        unplaced = ~grid.placed if strays is None else ~grid.placed & strays
        if unplaced[rows].any():
            yield from self.blocks(keys, rows, others, unplaced)
        vague = grid.vague if strays is None else grid.vague & strays
        if vague[rows].any():
            few = np.repeat(lengths[large] <= VAGUE_BLOCK, lengths[large])
            yield from self.cells(keys[few], rows[few], grid, (grid.dimension.widest,), VAGUE_CELL, vague)
        keys, rows = yield from self.cells(keys, rows, grid, grid.dimension.widths, LARGE_BLOCK, strays)
        yield from self.blocks(keys, rows, others, strays)

    def cells(
        self,
        keys: np.ndarray,
        rows: np.ndarray,
        grid: Grid,
        widths: Sequence[float],
        last_limit: int,
        strays: np.ndarray | None = None,
    ) -> Generator[tuple[np.ndarray, np.ndarray], None, tuple[np.ndarray, np.ndarray]]:
        """Pairs that share a key and lie in the same or neighbouring cells. Returns the blocks still too large."""
        owner, points = grid.points_of(rows)
        keys, rows = keys[owner], rows[owner]
        codes = keys
        for width in widths:
            codes = keys + grid.cells(width)[points]
            if strays is not None:
                near = _among(codes, grid.around(codes[strays[rows]]))
                codes, keys, rows, points = codes[near], keys[near], rows[near], points[near]
            order = np.argsort(codes)
            codes, members = codes[order], rows[order]
            starts, lengths = runs(codes)
            large = lengths > (last_limit if width == widths[-1] else SMALL_BLOCK if width == widths[0] else NEAR_BLOCK)
            yield _inside(members, starts[~large], lengths[~large], strays)
            a, b = grid.neighbours(codes[starts])
            a, b = (cell[~(large[a] & large[b])] for cell in (a, b))
            _, i, j = crossed(starts[a], lengths[a], starts[b], lengths[b])
            yield members[i], members[j]
            remaining = np.repeat(large, lengths)
            codes, order = codes[remaining], order[remaining]
            keys, rows, points = keys[order], rows[order], points[order]
        return codes, rows

    def _windows(self, keys: np.ndarray, rows: np.ndarray, strays: np.ndarray | None) -> RowPairs:
        """`keys` are in order."""
        needy = slice(None) if strays is None else strays[rows]
        self.capped += np.split(rows[needy], runs(keys[needy])[0][1:])
        namesakes = keys + self.names[rows]
        if strays is not None:
            relevant = _among(namesakes, namesakes[strays[rows]])
            namesakes, rows = namesakes[relevant], rows[relevant]
        order = np.lexsort((rows, namesakes))
        namesakes, rows = namesakes[order], rows[order]
        for step in range(1, WINDOW + 1):
            together = namesakes[step:] == namesakes[:-step]
            if strays is not None:
                together &= strays[rows[step:]] | strays[rows[:-step]]
            yield rows[step:][together], rows[:-step][together]


def _inside(
    rows: np.ndarray, starts: np.ndarray, lengths: np.ndarray, wanted: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """All pairs within each block; with `wanted`, those that have a wanted entity."""
    starts, lengths = starts[lengths > 1], lengths[lengths > 1]
    block, at = spans(starts, lengths)
    if wanted is None:
        owner, partner = spans(at + 1, (starts + lengths)[block] - at - 1)
    else:
        block, at = block[wanted[rows[at]]], at[wanted[rows[at]]]
        owner, partner = spans(starts[block], lengths[block])
    return rows[at][owner], rows[partner]
