"""Time and memory when a tenth of the events last up to a year: `python -m benchmarks.long_events [SIZE ...]`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

import polars as pl

import kgstem
from benchmarks.common import print_table
from training.events import duplicates
from training.events.words import ENGLISH, phrases

EVENTS_PER_VENUE = 100


def listings(count: int, long_share: float = 0.1) -> pl.DataFrame:
    """One year of a region's events. One in ten is listed twice, and listings of one event have the same `event`."""
    random, rows = Random(0), []

    def word() -> str:
        return "".join(random.choice("bdfgklmnprstv") + random.choice("aeiou") for _ in range(3)).title()

    venues = [
        (f"{word()} {random.choice(['Hall', 'Museum', 'Gallery'])}", random.uniform(44, 48), random.uniform(0, 6))
        for _ in range(count // EVENTS_PER_VENUE + 1)
    ]
    for event in range(count):
        start = datetime(2025, 1, 1, random.randint(9, 21)) + timedelta(days=random.randrange(365))
        lasts = timedelta(days=random.randint(30, 365)) if random.random() < long_share else timedelta(hours=2)
        title = f"{word()}: {phrases(ENGLISH, 'shows', random)[0]}"
        row = event, title, start.isoformat(), (start + lasts).isoformat(), *random.choice(venues)
        rows += [row] * (1 + (random.random() < 0.1))
    table = pl.DataFrame(rows, ["event", "label", "start", "end", "venue", "lat", "lon"], orient="row")
    return table.with_columns(id=pl.format("http://example.org/listing/{}", pl.int_range(pl.len())))


def measure(sizes: list[int]) -> Iterator[tuple]:
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            table, source, links = listings(size), Path(folder, "events.csv"), Path(folder, "links.csv")
            table.drop("event").write_csv(source)
            started = time.perf_counter()
            command = [sys.executable, "-m", "kgstem", "dedupe", source, "-m", "event", "-o", links]
            usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)[2]
            seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
            duplicates(table).write_csv(gold := Path(folder, "gold.csv"))
            f1 = kgstem.evaluate(links, gold).f1
            yield f"{size:,}", f"{seconds:.1f}", f"{cpu:.1f}", f"{usage.ru_maxrss / 1024:,.0f}", f1


if __name__ == "__main__":
    rows = measure([int(size) for size in sys.argv[1:]] or [30_000, 300_000])
    print_table("Events of which a tenth last up to a year", ("Events", "Seconds", "CPU seconds", "MB", "F1"), rows)
