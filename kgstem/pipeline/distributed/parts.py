"""Some of a job's entities, which know their rows in the whole."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kgstem.arrays import distinct, find
from kgstem.blocking import Candidates, Pairs
from kgstem.fields.entities import Entities


@dataclass(frozen=True)
class Part:
    entities: Entities
    rows: np.ndarray
    """In order, so that ties fall as they do in the whole."""

    @classmethod
    def join(cls, parts: Sequence["Part"]) -> "Part":
        rows = np.concatenate([part.rows for part in parts])
        order = np.argsort(rows, kind="stable")
        return cls(Entities.concat([part.entities for part in parts]).take(order), rows[order])

    def only(self, rows: np.ndarray) -> "Part":
        """Those that it has of these rows of the whole."""
        at = find(self.rows, distinct(rows))
        return Part(self.entities.take(at[at >= 0]), self.rows[at[at >= 0]])

    def own(self, rows: np.ndarray) -> np.ndarray:
        """Rows of the whole as rows of the part."""
        return np.searchsorted(self.rows, rows)

    def in_whole(self, found: Candidates) -> Candidates:
        pairs = Pairs.of(self.rows[found.pairs.left], self.rows[found.pairs.right])
        return Candidates(pairs, [self.rows[block] for block in found.capped])

    def __sizeof__(self) -> int:
        """Dask goes by this in placing tasks and in moving data to disk."""
        lines = sum(column.lines.estimated_size() for column in self.entities.columns.values())
        return int(lines + self.entities.ids.estimated_size()) + 17 * len(self.rows)
