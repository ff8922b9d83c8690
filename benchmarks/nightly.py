"""Nightly updates of the made city: each night 1% of the places are new, changed or gone, a third each.

usage: python -m benchmarks.nightly [SIZE [NIGHTS]]
"""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import kgstem
from benchmarks.common import made_city, print_table
from kgstem import progress

CHANGE = 0.01
MATCHING = ("Counting", "Blocking", "Scoring")
STAGES = ("Reading", "Normalising", "Loading the state", "Comparing", *MATCHING, "Resolving", "Saving the state")


def nights(city: pl.DataFrame, count: int) -> Iterator[pl.DataFrame]:
    """The city on the first day, and after each night. New places were held back, so some have duplicates."""
    random, third = np.random.default_rng(0), round(len(city) * CHANGE / 3)
    waiting, today = city.head(count * third), city.slice(count * third)
    yield today
    for night in range(count):
        today = today[random.permutation(len(today))].slice(third)
        today = pl.concat([today.slice(third), _edited(today.head(third)), waiting.slice(night * third, third)])
        yield today


def _edited(places: pl.DataFrame) -> pl.DataFrame:
    """A name gains a word, or is another place's; a point moves about 100 m; or the address is lost."""
    edit, label = pl.int_range(pl.len()) % 4, pl.col("label")
    return places.with_columns(
        label=pl.when(edit == 0).then(label + " Annex").when(edit == 1).then(label.shift(1)).otherwise(label),
        lat=pl.col("lat") + (edit == 2) * 0.001,
        address=pl.when(edit != 3).then("address"),
    )


def timed(path: Path, clock: Any, **options: Any) -> tuple[pl.DataFrame, Counter[str]]:
    seconds: Any = Counter()

    def listen(event: progress.Event) -> None:
        seconds[event.text] += {"start": -1, "finish": 1}.get(event.kind, 0) * clock()

    with progress.listening(listen), progress.stage("Whole run"):
        return kgstem.dedupe(path, "place", **options).to_frame(), seconds


def agreement(links: pl.DataFrame, reference: pl.DataFrame) -> float:
    return 2 * len(links.join(reference, ["source", "target"])) / (len(links) + len(reference))


def main(size: int = 336_900, count: int = 9, clock: Any = time.perf_counter) -> None:
    rows, stages = [], []
    with tempfile.TemporaryDirectory() as scratch:
        path, state = Path(scratch, "places.parquet"), Path(scratch, "state")
        for night, city in enumerate(nights(pl.read_parquet(made_city(size) / "places.parquet"), count)):
            city.write_parquet(path)
            links, nightly = timed(path, clock, state=state)
            if night not in (1, count):
                continue
            reference, full = timed(path, clock)
            groups = MATCHING, ("Comparing", *MATCHING, "Resolving"), ("Whole run",)
            shares = [sum(nightly[name] for name in names) / sum(full[name] for name in names) for names in groups]
            rows.append([night, *shares, f"{agreement(links, reference):.5f}"])
            stages = stages or [[name, float(full[name]), float(nightly[name])] for name in (*STAGES, "Whole run")]
        megabytes = sum(file.stat().st_size for file in state.iterdir()) / 1e6
    header = ["Night", "Counting to scoring", "With comparing and resolving", "Whole run", "F1 against the full run"]
    print_table(f"Nightly updates of {size:,} places, as shares of a full run's time", header, rows)
    print_table(f"Seconds on night 1, with a state of {megabytes:.0f} MB", ["Stage", "Full run", "Update"], stages)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
