"""Which entities are new, changed or gone."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from kgstem import files
from kgstem.arrays import in_threads
from kgstem.fields.entities import Entities
from kgstem.pipeline.environment import environment

_WHO = ["is_target", "id"]


@dataclass(frozen=True)
class Fingerprints:
    frame: pl.DataFrame
    """For each entity, a hash of all that matching sees of it, and an event's last day."""
    hashing: str
    """Hashes can be compared only if this is the same."""

    @classmethod
    def of(cls, entities: Entities, until: pl.Series | None) -> "Fingerprints":
        def of_field(name: str) -> np.ndarray:
            lines, total = entities.columns[name].lines, np.zeros(len(entities), np.uint64)
            np.add.at(total, lines["row"].to_numpy(), lines.drop("row").hash_rows().to_numpy())
            return total

        parts = [entities.publishers, *in_threads(of_field, entities.columns)]
        hashes = pl.DataFrame({str(number): part for number, part in enumerate(parts)}).hash_rows()
        frame = pl.DataFrame({"is_target": entities.is_target, "id": entities.ids, "hash": hashes})
        frame = frame.with_columns(until=pl.lit(None, pl.Date) if until is None else until)
        return cls(frame, json.dumps(environment()))

    @classmethod
    def read(cls, path: Path) -> "Fingerprints | None":
        """None if they are missing or damaged, which costs one run its count."""
        try:
            return cls(pl.read_parquet(path, glob=False), pl.read_parquet_metadata(path)["hashing"])
        except (OSError, pl.exceptions.PolarsError, KeyError):
            return None

    def write(self, path: Path) -> None:
        with files.writing(path) as stream:
            self.frame.write_parquet(stream, metadata={"hashing": self.hashing})

    def since(self, before: "Fingerprints") -> str:
        both = self.frame.join(before.frame, _WHO)
        changed = f"{(both['hash'] != both['hash_right']).sum():,} changed, " * (self.hashing == before.hashing)
        return f"{len(self.frame) - len(both):,} new, {changed}{len(before.frame) - len(both):,} gone"
