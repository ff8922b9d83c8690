"""The made city in one process and on a Dask cluster of two workers with a core each, and what each role costs.

usage: python -m benchmarks.cluster [SIZE]      (Linux)
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from distributed import Client

from benchmarks.common import made_city, print_table
from tests.support.dask import DaskCluster
from tests.support.relay import Relay


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    peak_bytes: float

    @classmethod
    def of(cls, *processes: subprocess.Popen) -> "Cost":
        """Waits for them to end."""
        usages = [os.wait4(process.pid, 0)[2] for process in processes]
        return cls(sum(use.ru_utime + use.ru_stime for use in usages), sum(use.ru_maxrss for use in usages) * 1024)


def dedupe(source: Path, folder: Path, *options: str) -> tuple[float, Cost, pl.DataFrame]:
    output, started = folder / "links.csv", time.perf_counter()
    output.unlink(missing_ok=True)
    command = [sys.executable, "-m", "kgstem", "dedupe", source, "-m", "place", "-o", output, *options]
    cost = Cost.of(subprocess.Popen(command, stderr=subprocess.DEVNULL))
    return time.perf_counter() - started, cost, pl.read_csv(output)


def start(cluster: DaskCluster) -> None:
    cores = sorted(os.sched_getaffinity(0))
    cluster.start(workers=0).add_workers(2, cores=[cores[0], cores[-1]])


def stop(*processes: subprocess.Popen) -> Cost:
    for process in processes:
        os.kill(process.pid, signal.SIGKILL)
    return Cost.of(*processes)


def kill_during_blocking(cluster: DaskCluster) -> None:
    with Client(cluster.address, set_as_default=False) as client:
        while "'block-" not in str(client.processing()):
            time.sleep(0.05)
    cluster.workers[0].kill()


def main(size: int = 336_900) -> None:
    source = made_city(size) / "places.nt"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        seconds, alone, reference = dedupe(source, folder)
        runs = [("One process", seconds, reference)]
        with DaskCluster(folder) as cluster, Relay(cluster.port) as relay:
            start(cluster)
            seconds, client_cost, links = dedupe(source, folder, "--scheduler", relay.address)
            runs.append(("Two workers", seconds, links))
            with Client(cluster.address, set_as_default=False) as client:
                exchanged = sum(client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values())
            costs = [
                ("One process", alone, 0),
                ("Client", client_cost, len(relay.sent)),
                ("Scheduler", stop(cluster.scheduler), len(relay.received)),
                ("Both workers", stop(*cluster.workers), exchanged),
            ]
        with DaskCluster(folder) as cluster:
            start(cluster)
            threading.Thread(target=kill_during_blocking, args=(cluster,), daemon=True).start()
            seconds, _, links = dedupe(source, folder, "--scheduler", cluster.address)
            assert cluster.workers[0].poll() is not None, "the run ended before the worker was killed"
            runs.append(("Two workers, one killed while blocking", seconds, links))
    print_table(
        f"{size:,} places from N-Triples, on one machine",
        ["Run", "Seconds", "Links", "Links that differ from one process"],
        ([name, seconds, len(links), _differing(links, reference)] for name, seconds, links in runs),
    )
    print_table(
        "Costs per million places, start-up included",
        ["Role", "CPU seconds", "Peak GB", "GB sent (scheduler: to the client)"],
        (
            [name, own.cpu_seconds * 1e6 / size, own.peak_bytes / 1e3 / size, sent / 1e3 / size]
            for name, own, sent in costs
        ),
    )


def _differing(links: pl.DataFrame, reference: pl.DataFrame) -> int:
    return len(links) + len(reference) - 2 * len(links.join(reference, ["source", "target"]))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
