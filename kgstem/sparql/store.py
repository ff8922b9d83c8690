"""What endpoints and the embedded store have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import polars as pl

from kgstem.errors import KgstemError

VIRTUOSO_SCHEMA = "http://www.openlinksw.com/schemas/virtrdf#"


class TooMuch(KgstemError):
    """A request failed, or its reply was cut, in a way that a smaller request may escape."""


class Store(ABC):
    name: str
    """Safe to print."""
    remote: bool
    """Whether a reply may be incomplete without saying so."""
    update_triples: int
    """How many triples to put in one update."""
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

    @cached_property
    def is_virtuoso(self) -> bool:
        return self.remote and self.exists(f"GRAPH <{VIRTUOSO_SCHEMA}> {{ ?s ?p ?o }}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
