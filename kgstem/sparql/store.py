"""What endpoints and the embedded store have in common."""

from abc import ABC, abstractmethod
from typing import Self

import polars as pl

from kgstem.errors import KgstemError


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

    @abstractmethod
    def select(self, query: str, bulk: bool = False) -> pl.DataFrame:
        """One reply, which may be capped: see `paging`. A String column per variable; null if unbound or empty.

        `bulk` allows CSV, which is several times faster, but in which the caller must detect a cut.
        """

    @abstractmethod
    def update(self, request: str) -> None:
        """The request may be sent more than once."""

    @abstractmethod
    def check_writable(self) -> None:
        """Fail now if updates would be refused. Changes nothing."""

    def close(self) -> None:  # noqa: B027
        """Let other processes open the store."""

    def exists(self, pattern: str) -> bool:
        return not self.select(f"SELECT (1 AS ?found) {{ {pattern} }} LIMIT 1").is_empty()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
