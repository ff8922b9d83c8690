"""What one run leaves for the next, as a ZIP file of JSON, NumPy arrays and Arrow tables."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from kgstem import files
from kgstem.blocking import Pairs
from kgstem.fields.entities import Column, Entities
from kgstem.fields.statistics import Statistics, Tallies, TermCounts
from kgstem.matching.matcher import Matcher
from kgstem.matching.registry import matcher_from_json

VERSION = 1


@dataclass(frozen=True)
class Snapshot:
    conditions: dict[str, str]
    drift: float
    """The share of the entities that has changed since the last full run, summed over runs."""
    matcher: Matcher
    entities: Entities
    fingerprints: np.ndarray
    counts: Statistics
    """With the terms seen once, which tomorrow may see again."""
    keys: pl.DataFrame
    candidates: Pairs
    capped: np.ndarray
    pairs: Pairs
    assessed: np.ndarray
    scores: np.ndarray

    def write(self, path: Path) -> None:
        entities = self.entities
        head = {
            "version": VERSION,
            "conditions": self.conditions,
            "drift": self.drift,
            "matcher": [self.matcher.name, self.matcher.to_json()],
            "counts": {name: [tallies.values, list(tallies.counts)] for name, tallies in self.counts.items()},
        }
        people = {"id": entities.ids, "is_target": entities.is_target, "publisher": entities.publishers}
        tables = {"entities": pl.DataFrame(people | {"fingerprint": self.fingerprints}), "keys": self.keys}
        arrays = {
            "candidates": self.candidates.codes,
            "capped": self.capped,
            "pairs": self.pairs.codes,
            "assessed": self.assessed,
            "scores": self.scores,
        }
        for number, (name, column) in enumerate(entities.columns.items()):
            tables[f"field{number}"] = column.lines
            for term, counts in self.counts[name].counts.items():
                arrays |= {f"field{number}.{term}.terms": counts.terms, f"field{number}.{term}.counts": counts.counts}
        with files.writing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
            archive.writestr("head.json", json.dumps(head))
            for name, table in tables.items():
                archive.writestr(f"{name}.arrow", table.write_ipc(None).getbuffer())
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)


class SavedSnapshot:
    """The head is read first, since the rest means something only under the same conditions."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.head: dict[str, Any] = json.loads(archive.read("head.json"))

    def differences(self, conditions: dict[str, str]) -> list[str]:
        if self.head["version"] != VERSION:
            return ["the format of the state"]
        return [name for name, value in conditions.items() if self.head["conditions"].get(name) != value]

    def load(self, today: Entities) -> Snapshot:
        """Today's entities lend their kinds."""
        people, columns, counts = self._table("entities"), {}, {}
        for number, (name, column) in enumerate(today.columns.items()):
            columns[name] = Column(column.kind, self._table(f"field{number}"), len(people))
            values, terms = self.head["counts"][name]
            counts[name] = Tallies(values, {term: self._counts(f"field{number}.{term}") for term in terms})
        sides, publishers = people["is_target"].to_numpy(), people["publisher"].to_numpy()
        return Snapshot(
            self.head["conditions"],
            self.head["drift"],
            matcher_from_json(*self.head["matcher"]),
            Entities(people["id"], columns, sides, publishers, today.linking),
            people["fingerprint"].to_numpy(),
            counts,
            self._table("keys"),
            Pairs(self._array("candidates")),
            self._array("capped"),
            Pairs(self._array("pairs")),
            self._array("assessed"),
            self._array("scores"),
        )

    def _table(self, name: str) -> pl.DataFrame:
        return pl.read_ipc(self.archive.read(f"{name}.arrow"))

    def _array(self, name: str) -> np.ndarray:
        return np.load(io.BytesIO(self.archive.read(f"{name}.npy")), allow_pickle=False)

    def _counts(self, name: str) -> TermCounts:
        return TermCounts(self._array(f"{name}.terms"), self._array(f"{name}.counts"))
