"""Whole graphs: `python -m benchmarks.graphs [SIZE ...]`. Made ones show how time grows, and what stays unlinked."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import kgstem
from benchmarks.abox import TASKS, files_of, reference_of
from benchmarks.common import print_table
from benchmarks.speed import process
from benchmarks.suite import read_tasks
from kgstem.links import read_links
from tests.support.graphs import make_graphs


def processes(folder: Path, sizes: Sequence[int]) -> Iterator[Sequence[object]]:
    output = folder / "links.csv"
    for task in read_tasks(["dbp15k-fr-en", "dbp15k-zh-en"]):
        seconds, megabytes = process(sys.executable, "-m", "kgstem", "link", *task.files, "-o", output)
        counts = task.score(read_links(output).frame)
        yield f"`{task.name}`", counts.precision, counts.recall, f"{seconds:.1f}", megabytes
    for size in sizes:
        made = make_graphs(folder, size)
        seconds, megabytes = process(sys.executable, "-m", "kgstem", "link", *made.files, "-o", output)
        yield f"Made, {size:,} a side", *made.score(read_links(output).frame), f"{seconds:.1f}", megabytes


def doremus() -> Iterator[Sequence[object]]:
    for task in (task for task in TASKS if task.startswith("doremus")):
        files, reference, work = files_of(task), reference_of(task), TASKS[task][0]
        narrow, whole = kgstem.link(*files, classes=work), kgstem.link(*files)
        works, pairs = set(narrow.run.job.entities.ids), [{link[:2] for link in links} for links in (narrow, whole)]
        of_works = {pair for pair in pairs[1] if not works.isdisjoint(pair)}
        f1 = [2 * len(found & reference) / (len(found) + len(reference)) for found in (pairs[0], of_works)]
        yield task, *f1, len(pairs[0] ^ of_works), len(pairs[1] - of_works)


if __name__ == "__main__":
    header = "Task", "F1 with --class", "F1 of works without", "Links of works that differ", "Links of people"
    print_table("DOREMUS with no class", header, doremus())
    with tempfile.TemporaryDirectory() as scratch:
        rows = processes(Path(scratch), list(map(int, sys.argv[1:])) or [10_000, 100_000])
        print_table("Graphs, as whole processes", ("Graphs", "Precision", "Recall", "Seconds", "MB"), rows)
