"""Which entities are new, changed or gone."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.arrays import in_threads
from kgstem.blocking import Pairs
from kgstem.blocking.pairs import encode
from kgstem.fields.entities import Entities


def _identities(entities: Entities, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    return entities.ids[rows].hash().to_numpy() + entities.is_target[rows]


def fingerprints(entities: Entities) -> np.ndarray:
    """For each entity, a hash of all that matching sees of it."""

    def of_field(name: str) -> np.ndarray:
        lines, total = entities.columns[name].lines, np.zeros(len(entities), np.uint64)
        np.add.at(total, lines["row"].to_numpy(), lines.drop("row").hash_rows().to_numpy())
        return total

    parts = [_identities(entities), entities.publishers, *in_threads(of_field, entities.columns)]
    return pl.DataFrame({str(number): part for number, part in enumerate(parts)}).hash_rows().to_numpy()


@dataclass(frozen=True)
class Changes:
    moved: np.ndarray
    """For each earlier row, its row now; -1 if it changed or is gone. Ids are sorted, so the order is kept."""
    fresh: np.ndarray
    """For each row now, whether it is new or changed."""

    @classmethod
    def between(cls, before: np.ndarray, now: np.ndarray) -> "Changes":
        """From fingerprints."""
        rows = pl.DataFrame({"print": now}).with_row_index("row")
        found = pl.DataFrame({"print": before}).join(rows, "print", "left", maintain_order="left")
        moved = found["row"].cast(pl.Int64).fill_null(-1).to_numpy()
        fresh = np.ones(len(now), bool)
        fresh[moved[moved >= 0]] = False
        return cls(moved, fresh)

    def count(self, before: Entities, now: Entities) -> tuple[int, int, int]:
        """How many are new, changed and gone."""
        came, went = _identities(now, np.flatnonzero(self.fresh)), _identities(before, np.flatnonzero(self.moved < 0))
        changed = int(np.isin(came, went).sum())
        return len(came) - changed, changed, len(went) - changed

    def carry(self, pairs: Pairs) -> tuple[Pairs, np.ndarray]:
        """The earlier pairs of unchanged entities, in today's rows, and their earlier positions."""
        left, right = self.moved[pairs.left], self.moved[pairs.right]
        kept = np.flatnonzero((left >= 0) & (right >= 0))
        return Pairs(encode(left[kept], right[kept])), kept
