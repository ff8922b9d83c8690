"""Tasks on a Dask cluster, with its failures as errors that a user can act on."""

import itertools
import operator
import pkgutil
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.pipeline.environment import environment

PATIENCE = 10
"""Seconds to wait for the scheduler to answer."""
WORKER_PATIENCE = 60
"""Seconds to wait while the cluster has no worker at all."""
_NO_NAGGING = {"distributed.admin.large-graph-warning-threshold": "1TB"}

Future = Any


class DaskCluster:
    def __init__(self, client: Any, address: str) -> None:
        self.client, self.address = client, address
        self._environment = environment()
        self._home: str | None = None
        """The worker for tasks that are not shared out, so that their data need not move."""

    def workers(self) -> int:
        """How many there are, as soon as there is one."""
        deadline = time.monotonic() + WORKER_PATIENCE
        while not (count := len(self.client.nthreads())):
            if time.monotonic() > deadline:
                raise KgstemError(f"The cluster has no workers. Start some with: dask worker {self.address}")
            time.sleep(0.2)
        return count

    def require_kgstem(self) -> None:
        """Asked through the standard library, since a task that a worker cannot import kills that worker."""
        self.workers()
        self._home = random.choice([*self.client.nthreads()] or [None])
        try:
            self.client.run_on_scheduler(pkgutil.resolve_name, f"{__name__}:__name__")
            self.client.run(pkgutil.resolve_name, f"{__name__}:__name__")
        except ImportError as error:
            raise KgstemError(
                f"The cluster cannot import kgstem ({error}). Install this version of it for the scheduler and every "
                "worker: pip install 'kgstem[cluster]'"
            ) from error

    def submit(self, function: Callable[..., Any], *arguments: Any, near: str | None = None) -> Future:
        """The scheduler keeps the arguments, unlike scattered data, so it can repeat the task if a worker is lost."""
        key = f"{function.__name__.strip('_')}-{uuid4().hex}"
        worker = near or self._home
        placing = {"workers": [worker], "allow_other_workers": True} if worker else {}
        return self.client.submit(_checked, self._environment, function, *arguments, key=key, **placing)

    def submit_telling(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """Waits for the task, and passes on its notes."""
        told = self.submit(_with_notes, function, *arguments)
        [notes] = self.gather([self.submit(operator.getitem, told, 1)])
        for note in notes:
            progress.note(note)
        return self.submit(operator.getitem, told, 0)

    def spread(self, function: Callable[..., Any], shares: Sequence[tuple[Any, ...]]) -> list[Future]:
        """A task for each share of arguments, each on a worker of its own."""
        self.workers()
        workers = itertools.cycle(sorted(self.client.nthreads()) or [None])
        return [self.submit(function, *arguments, near=next(workers)) for arguments in shares]

    def send(self, value: Any) -> Future:
        """For what several tasks need."""
        return self.submit(_received, value)

    def gather(self, futures: Sequence[Future], advance: Callable[[float], None] = lambda share: None) -> list[Any]:
        """The results. Dask alone would wait for ever once the last worker is gone."""
        results = []
        for future in futures:
            while True:
                try:
                    results.append(future.result(timeout=2))
                    break
                except TimeoutError:
                    if future.status == "error":
                        raise
                    self.workers()
            advance(len(results) / len(futures))
        return results


def _received(value: Any) -> Any:
    return value


def _with_notes(function: Callable[..., Any], *arguments: Any) -> tuple[Any, list[str]]:
    events: list[progress.Event] = []
    with progress.listening(events.append):
        return function(*arguments), [event.text for event in events if event.kind == "note"]


def _checked(expected: dict[str, str], function: Callable[..., Any], *arguments: Any) -> Any:
    """In every task, since a worker may join at any time."""
    for name, own in environment().items():
        if own != expected[name]:
            raise KgstemError(
                f"A worker differs from this machine in {name}: {own}, not {expected[name]}. "
                "Install the same kgstem and polars everywhere, on processors of one kind."
            )
    return function(*arguments)


@contextmanager
def connect(address: str) -> Iterator[DaskCluster]:
    try:
        import dask
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise KgstemError("--scheduler needs Dask. Install it with: pip install 'kgstem[cluster]'") from error
    if not isinstance(address, str) or not re.fullmatch(r"((tcp|tls)://)?[^\s/@]+:\d{1,5}", address):
        raise KgstemError("--scheduler is the address of a Dask scheduler, such as tcp://10.0.0.5:8786, with no login.")
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise KgstemError(
            f"Cannot reach a Dask scheduler at {address}: {str(error).splitlines()[0]}\n"
            "Start one with `dask scheduler`, or leave out --scheduler to run on this machine."
        ) from error
    try:
        with client, dask.config.set(_NO_NAGGING):
            yield DaskCluster(client, address)
    except KilledWorker as error:
        raise KgstemError(
            "Several workers died at the same task, most often for lack of memory. "
            "Give them more, or add workers; their logs tell the cause."
        ) from error
    except (CancelledError, CommClosedError) as error:
        raise KgstemError(f"Lost the Dask scheduler at {address}. Start it again, and repeat the run.") from error
