"""The suite of public tasks: their files, and how links are scored against their references."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.common import DATA
from kgstem.evaluation import Counts

FOLDER = DATA / "tasks"


@dataclass(frozen=True)
class Task:
    name: str
    family: str
    world: str
    """`closed`; `open` judges labelled pairs only; `touching` those with an end in the reference."""
    options: dict[str, Any]
    released: float
    """The F1 of kgstem 0.1.0."""

    @property
    def files(self) -> list[Path]:
        return [file for side in ("source", "target") for file in (FOLDER / self.name).glob(f"{side}.*")]

    def reference(self) -> pl.DataFrame:
        """`source`, `target` and `mark`: `+`, `-`, or `?` for a pair that counts for nothing."""
        rows = pl.read_csv(FOLDER / self.name / "reference.csv.gz", has_header=False, infer_schema=False)
        return self._oriented(rows.select(mark=pl.nth(0), source=pl.nth(1), target=pl.nth(2)))

    def judged(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Those that count, in order, with their `mark`."""
        reference = self.reference()
        matches = reference.filter(mark="+")
        touching = [pl.col(end).is_in(matches[end].implode()) for end in ("source", "target")]
        judged = {
            "closed": pl.col("mark").ne_missing("?"),
            "open": pl.col("mark").is_not_null(),
            "touching": pl.any_horizontal(touching),
        }[self.world]
        return self._oriented(pairs).join(reference, ["source", "target"], "left", maintain_order="left").filter(judged)

    def score(self, links: pl.DataFrame) -> Counts:
        found = self.judged(links.select("source", "target"))
        right = len(found.filter(mark="+"))
        return Counts(right, len(found) - right, len(self.reference().filter(mark="+")) - right)

    def _oriented(self, pairs: pl.DataFrame) -> pl.DataFrame:
        if len(self.files) == 1:
            ends = "source", "target"
            pairs = pairs.with_columns(source=pl.min_horizontal(ends), target=pl.max_horizontal(ends))
        return pairs.unique(["source", "target"], maintain_order=True)


def read_tasks(wanted: Sequence[str] = ()) -> list[Task]:
    """All tasks, or those of the names and families wanted."""
    with (FOLDER / "tasks.tsv").open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if unknown := set(wanted) - {row[key] for row in rows for key in ("task", "family")}:
        raise SystemExit(f"There is no task or family {unknown.pop()}.")
    return [
        Task(row["task"], row["family"], row["world"], _options(row["options"]), float(row["f1 of 0.1.0"]))
        for row in rows
        if not wanted or {row["task"], row["family"]} & set(wanted)
    ]


def _options(text: str) -> dict[str, Any]:
    words = text.split()
    return {
        {"--class": "classes"}.get(flag, flag[2:].replace("-", "_")): value
        for flag, value in zip(words[::2], words[1::2], strict=True)
    }
