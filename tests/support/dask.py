"""A real Dask scheduler and worker processes, on loopback."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack

from tests.support.stores import free_port

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class DaskCluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.port, self.workers = folder, free_port(), []
        self.address = f"tcp://127.0.0.1:{self.port}"
        self.scheduler = None

    def start(self, workers):
        self.scheduler = self._start("scheduler.log", ["scheduler", "--port", str(self.port)])
        self._await("scheduler.log", "Scheduler at")
        return self.add_workers(workers)

    def add_workers(self, count, cores=None):
        """With `cores`, each is held to one of them."""
        logs = [f"worker{len(self.workers) + number}.log" for number in range(count)]
        for number, log in enumerate(logs):
            words = ["worker", self.address, "--nthreads", "1", "--no-nanny", "--memory-limit", "0"]
            self.workers.append(self._start(log, words, cores and cores[number]))
        for log in logs:
            self._await(log, "Registered to")
        return self

    def _start(self, log, words, core=None):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("KGSTEM_")}
        pinned = [] if core is None else ["taskset", "--cpu-list", str(core)]
        with (self.folder / log).open("wb") as output:
            process = subprocess.Popen(
                [*pinned, sys.executable, "-m", "dask", *words, *_LOOPBACK],
                cwd=self.folder,
                env=environment | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)},
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def _await(self, log, words):
        deadline = time.monotonic() + 180
        while words not in (text := (self.folder / log).read_text()):
            assert time.monotonic() < deadline and "Traceback" not in text, text
            time.sleep(0.05)
