"""What endpoints and the embedded store have in common."""

import contextvars
import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Self, TypeVar

import polars as pl

from kgstem.errors import KgstemError

VIRTUOSO_SCHEMA = "http://www.openlinksw.com/schemas/virtrdf#"
LOCAL_CONNECTIONS = min(4, (os.cpu_count() or 1) + 1)
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class TooMuch(KgstemError):
    """A request failed, or its reply was cut, in a way that a smaller request may escape."""


class Store(ABC):
    name: str
    """Safe to print."""
    remote: bool
    """Whether a reply may be incomplete without saying so."""
    update_triples: int
    """How many triples to put in one update."""
    is_local = True
    """On this machine or its network. Any other store gets one request at a time, and smaller ones."""
    row_cap: int | None = None
    """The most rows in a reply, once a reply has shown it."""
    hidden: Sequence[str] = ()
    """Graphs that are not read as a source."""

    @abstractmethod
    def select(self, query: str, bulk: bool = False, divisible: bool = False) -> pl.DataFrame:
        """One reply, which may be capped: see `paging`. A String column per variable; null if unbound or empty.

        `bulk` allows CSV, which is several times faster, but in which the caller must detect a cut.
        `divisible` says that the caller answers TooMuch by asking for less.
        """

    @abstractmethod
    def update(self, request: str) -> None:
        """The request may be sent more than once."""

    @abstractmethod
    def check_writable(self) -> None:
        """Fail now if updates would be refused. Changes no triple."""

    def close(self) -> None:  # noqa: B027
        """Let other processes open the store."""

    def exists(self, pattern: str) -> bool:
        return not self.select(f"SELECT (1 AS ?found) {{ {pattern} }} LIMIT 1").is_empty()

    def each(self, read: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
        """The results in order. Later items are read while the caller works on earlier ones."""
        ahead = LOCAL_CONNECTIONS if self.is_local else 2
        pool, running = ThreadPoolExecutor(ahead), deque[Future[_Result]]()
        try:
            for item in items:
                running.append(pool.submit(contextvars.copy_context().run, read, item))
                if len(running) > ahead:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(wait=not self.remote, cancel_futures=True)

    @cached_property
    def is_virtuoso(self) -> bool:
        return self.remote and self.exists(f"GRAPH <{VIRTUOSO_SCHEMA}> {{ ?s ?p ?o }}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
