"""The `historical` people beside Splink, neither with labels: `python -m benchmarks.people`."""

import tempfile
from pathlib import Path

import polars as pl

from benchmarks.common import print_table
from benchmarks.speed import KGSTEM, SPLINK, process
from benchmarks.suite import Task, read_tasks
from benchmarks.tasks import measure


def splink_f1(task: Task, clusters: Path) -> float:
    members = pl.read_csv(clusters, infer_schema=False)
    pairs = members.rename({"id": "source"}).join(members.rename({"id": "target"}), "cluster_id")
    return task.score(pairs.filter(pl.col("source") < pl.col("target"))).f1


def main() -> None:
    """kgstem's time is that of the command, and its F1 that of a prior trained without the task."""
    (task,) = read_tasks(["historical"])
    with tempfile.TemporaryDirectory() as folder:
        links, clusters = Path(folder, "links.csv"), Path(folder, "clusters.csv")
        ours = process(KGSTEM, "dedupe", *task.files, "-o", links)
        theirs = process(SPLINK[0], "-P", Path(__file__).with_name("splink_people.py"), *task.files, clusters)
        results = ("kgstem", ours, measure(task)[3]), ("Splink", theirs, splink_f1(task, clusters))
    rows = ((tool, f"{seconds:.1f}", f"{megabytes:,}", f1) for tool, (seconds, megabytes), f1 in results)
    print_table("50,578 people, beside Splink", ("Tool", "Seconds", "Peak MB", "F1"), rows)


if __name__ == "__main__":
    main()
