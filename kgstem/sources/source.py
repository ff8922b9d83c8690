"""What every source can do. `formats.open_source` picks the sort."""

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import read_text
from kgstem.mapping import Side
from kgstem.options import ReadOptions
from kgstem.sources.records import Records

if TYPE_CHECKING:
    from kgstem.sources.tables.table import Table

OTHER_ENCODING = "Save the file as UTF-8, or name its encoding, as in --encoding cp1252."


class NoEntities(KgstemError):
    """A source holds nothing for the mapping. Among several sources, such a one is passed over and counted."""


@dataclass(frozen=True)
class File:
    """A path that messages call by another name, since a file from an archive lies in a temporary folder."""

    path: Path
    name: str
    label: str | None = None
    """Its name as a publisher, if it is one of several."""

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return self.name

    def text(self, options: ReadOptions) -> str:
        return read_text(self, options.get("encoding"), OTHER_ENCODING)


class Source(ABC):
    given: Any
    """The path, URL or object that it was opened from."""
    name: str
    """Safe to print."""
    options: ReadOptions
    label: str | None = None
    """Its name as a publisher, if it is one of several."""
    is_table = False
    mapping: str | None = None
    """For an extract, the YAML that it was made with."""

    def __init__(self, given: Any, name: str, options: ReadOptions) -> None:
        self.given, self.name, self.options = given, name, options

    @abstractmethod
    def records(self, side: Side) -> Records:
        """The side's entities, with their points in degrees."""

    def triples(self, predicates: Collection[str] | None) -> pl.DataFrame:
        """The TRIPLES in the selected graphs, without what kgstem published. Among several, each has its `file`."""
        raise KgstemError(f"{self.name} is a table, and this needs RDF.")

    def table(self) -> "Table":
        raise KgstemError(f"{self.name} is not a table.")

    @property
    def members(self) -> Sequence["Source"]:
        """Each is all RDF, one table or one extract."""
        return [self]

    def files(self) -> list[Path]:
        return []

    def passed_over(self) -> Counter[str]:
        """The files, rows and lines that `triples` or `table` left out, by cause."""
        return Counter()

    def prefixes(self) -> dict[str, str]:
        return {}

    def release(self) -> None:  # noqa: B027
        """Free what was kept for reading it again."""
