"""Whole processes, timed: kgstem beside Splink on the made city, growth, and small jobs.

Splink runs in the Python that SPLINK_PYTHON names, which needs splink, pyoxigraph and pyarrow.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import polars as pl

import kgstem
from benchmarks.common import DATA, SCRIPTS, made_city, print_table
from kgstem import progress
from kgstem.evaluation import score_links
from kgstem.links import read_gold

KGSTEM = Path(sys.executable).with_name("kgstem")
SPLINK = os.environ.get("SPLINK_PYTHON", sys.executable), SCRIPTS / "splink_places.py"
ROUNDS = 3
SIZE = 336_900
INPUTS = {"N-Triples": "places.nt", "Parquet": "places.parquet"}


def process(*command: object) -> tuple[float, int]:
    """Seconds, and peak megabytes."""
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        if child.returncode:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode()}")
    return seconds, usage.ru_maxrss >> 10


def dedupe(source: Path, output: Path) -> tuple[float, int]:
    return process(KGSTEM, "dedupe", source, "-m", "place", "-o", output)


def best_f1(scored: Path, gold: Path) -> float:
    """At the threshold that suits Splink best."""
    pairs, labels = pl.read_csv(scored, has_header=False, new_columns=["source", "target", "p"]), read_gold(gold)
    return max(score_links(pairs.filter(pl.col("p") >= cut), labels).f1 for cut in (0.1, 0.3, 0.5, 0.7, 0.9, 0.97))


def medians(runs: list[tuple[float, int]]) -> tuple[float, int]:
    return median(seconds for seconds, _ in runs), max(memory for _, memory in runs)


def main() -> None:
    city, large = made_city(SIZE), made_city(10 * SIZE)
    with tempfile.TemporaryDirectory() as name:
        folder, measured = Path(name), {}
        # All are run before any is scored, since a child's peak memory starts from its parent's.
        for kind, file in INPUTS.items():
            links, scored = folder / f"{kind}.nt", folder / f"{kind}.csv"
            turns = [
                (dedupe(city / file, links), process(*SPLINK, scored, city / "gold.csv", city / file))
                for _ in range(ROUNDS)
            ]
            ours, theirs = (medians(list(runs)) for runs in zip(*turns, strict=True))
            measured[kind] = ours, theirs, dedupe(large / file, folder / f"{kind}-large.nt")
        print_table("Small jobs", ("Command", "Seconds"), small_jobs(folder))

        beside, growth = [], []
        for kind, (ours, theirs, tenfold) in measured.items():
            f1 = kgstem.evaluate(folder / f"{kind}.nt", city / "gold.csv").f1
            beside.append((kind, "kgstem", f"{ours[0]:.1f}", f"{theirs[0] / ours[0]:.1f}", f"{ours[1]:,}", f1))
            f1 = best_f1(folder / f"{kind}.csv", city / "gold.csv")
            beside.append((kind, "Splink", f"{theirs[0]:.1f}", 1, f"{theirs[1]:,}", f1))
            f1 = kgstem.evaluate(folder / f"{kind}-large.nt", large / "gold.csv").f1
            growth.append((kind, f"{tenfold[0]:.1f}", f"{tenfold[0] / ours[0]:.1f}", f"{tenfold[1]:,}", f1))
    print_table(f"{SIZE:,} places, beside Splink", ("From", "Tool", "Seconds", "Speed", "Peak MB", "F1"), beside)
    print_table(f"{10 * SIZE:,} places", ("From", "Seconds", f"Times {SIZE:,}", "Peak MB", "F1"), growth)
    stages = [stage_seconds(city / file) for file in INPUTS.values()]
    rows = ((stage, *(f"{seconds[stage]:.2f}" for seconds in stages)) for stage in stages[0])
    print_table(f"Seconds per stage, {SIZE:,} places", ("Stage", *INPUTS), rows)


def small_jobs(folder: Path) -> Iterator[tuple[str, str]]:
    pit, output = DATA / "places" / "pit-osm-fsq", ("-o", folder / "small.nt")
    link = "link", pit / "source.ttl.gz", pit / "target.ttl.gz", *output
    jobs = {
        "`--help`": ("--help",),
        "`link` on `pit-osm-fsq`, `-m place`": (*link, "-m", "place"),
        "the same with no mapping": link,
        "the same with `--gold train.csv`": (*link, "-m", "place", "--gold", pit / "train.csv"),
        "`dedupe` on Seattle's events": ("dedupe", DATA / "events" / "seattle" / "events.ttl", "-m", "event", *output),
        "`demo`": ("demo", "-o", folder / "demo"),
    }
    for name, arguments in jobs.items():
        yield name, f"{median(process(KGSTEM, *arguments)[0] for _ in range(ROUNDS)):.2f}"


def stage_seconds(source: object, **options: object) -> Counter[str]:
    seconds = Counter[str]()
    with progress.listening(lambda event: seconds.update({event.text: event.amount} if event.kind == "finish" else {})):
        kgstem.dedupe(source, mapping="place", **options)
    return seconds


if __name__ == "__main__":
    main()
