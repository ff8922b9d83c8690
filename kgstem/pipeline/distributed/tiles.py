"""Sharing out the search for entities that lie very close, by tiles of space or time."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import polars as pl

from kgstem.blocking import Index
from kgstem.blocking.cells import Grid
from kgstem.fields.kind import Dimension

CELLS_PER_TILE = 64


def first_grid(index: Index) -> Grid | None:
    """The grid in which `by_closeness` starts."""
    return next((grid for grid in index._grids if grid.dimension.alone), None)


def shares_of(dimension: Dimension, shares: int) -> np.ndarray:
    """For each point, the shares that own its cell or a neighbouring one. A cell thus goes whole or not at all."""
    cells = np.floor(dimension.points / dimension.alone[0]).astype(np.int64)
    corners = ((cells + step) // CELLS_PER_TILE for step in product((-1, 1), repeat=cells.shape[1]))
    return np.stack([pl.DataFrame(tiles, orient="row").hash_rows().to_numpy() % shares for tiles in corners], axis=1)


@dataclass(frozen=True)
class TileIndex(Index):
    """Leaves out an entity's points in the tiles of other shares, whose cells would seem less crowded than they are."""

    share: int = 0
    shares: int = 1

    @cached_property
    def _grids(self) -> list[Grid]:
        whole = Index(self.entities, self.statistics)
        if (first := first_grid(whole)) is None:
            return []
        dimension = first.dimension
        ours = (shares_of(dimension, self.shares) == self.share).any(axis=1)
        tiled = Grid(replace(dimension, rows=dimension.rows[ours], points=dimension.points[ours]), len(self.entities))
        return [tiled if grid is first else grid for grid in whole._grids]
