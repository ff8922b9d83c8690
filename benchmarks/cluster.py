"""The made city in one process and on a Dask cluster of four workers, and what each role costs.

usage: python -m benchmarks.cluster [SIZE]      (Linux)
"""

import sys
import tempfile
import time
from pathlib import Path

import polars as pl
import psutil

from benchmarks.common import made_city, print_table
from benchmarks.stores import KGSTEM, Timing, timed
from tests.support.dask import DaskCluster

WORKERS = 4
IDLE_SECONDS = 5


def dedupe(source: Path, folder: Path, *options: str) -> Timing:
    (output := folder / "links.csv").unlink(missing_ok=True)
    return timed([*KGSTEM, "dedupe", source, "-m", "place", "-o", output, *options], output)


def used(cluster: DaskCluster) -> tuple[float, float, int]:
    """So far: the CPU seconds of the scheduler and of the workers, and the bytes that these have read from files."""
    scheduler, *workers = (psutil.Process(process.pid) for process in (cluster.scheduler, *cluster.workers))
    cpu = [sum(process.cpu_times()[:2]) for process in (scheduler, *workers)]
    return cpu[0], sum(cpu[1:]), sum(process.io_counters().read_chars for process in workers)


def main(size: int = 336_900) -> None:
    source = made_city(size) / "places.nt"
    with tempfile.TemporaryDirectory() as scratch, DaskCluster(folder := Path(scratch)) as cluster:
        alone = dedupe(source, folder)
        rows = [["One process", alone.seconds, alone.cpu_seconds, "", "", 1.0, 1.0, 1.0, 0]]
        cluster.start(WORKERS)
        before = used(cluster)
        time.sleep(IDLE_SECONDS)
        idling = (sum(used(cluster)[:2]) - sum(before[:2])) / IDLE_SECONDS
        for name in ("The cluster's first job, in which it imports kgstem", "A later job"):
            before = used(cluster)
            client = dedupe(source, folder, "--scheduler", cluster.address)
            scheduler, workers, read = (now - then for now, then in zip(used(cluster), before, strict=True))
            costs = client.cpu_seconds, scheduler, workers
            totals = sum(costs), sum(costs) - idling * client.seconds
            shares = *(total / alone.cpu_seconds for total in totals), read / source.stat().st_size
            rows.append([name, client.seconds, *costs, *shares, _differing(client.links, alone.links)])
    header = ["Run", "Seconds", "Client CPU", "Scheduler CPU", "Workers' CPU", "All CPU against one process"]
    header += ["Less what the cluster uses when idle", "Readings of the file", "Links that differ"]
    print_table(f"{size:,} places, {WORKERS} workers", header, rows)


def _differing(links: pl.DataFrame, reference: pl.DataFrame) -> int:
    return len(links) + len(reference) - 2 * len(links.join(reference, ["source", "target"]))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
