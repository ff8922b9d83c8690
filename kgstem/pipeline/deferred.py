"""The values of a job that the workers read. The client reads them itself if anything, such as a report, asks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from kgstem import sources
from kgstem.errors import KgstemError
from kgstem.fields.entities import Column
from kgstem.pipeline.job import read_job
from kgstem.pipeline.settings import Settings

Stamps = list[tuple[int, int]]
"""The size of each file of a source, and when it was written."""


def file_stamps(source: list[Path]) -> Stamps:
    found = [path for given in source for path in (given, *sorted(given.rglob("*"))) if path.is_file()]
    return [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, found)]


@dataclass(frozen=True, eq=False)
class DeferredColumns(Mapping[str, Column]):
    settings: Settings
    stamps: list[Stamps]
    having: dict[str, int]
    """For each field, how many entities have a value."""
    gathered: dict[str, Column]

    @cached_property
    def _columns(self) -> dict[str, Column]:
        for source, stamps in zip(self.settings.sources, self.stamps, strict=True):
            if file_stamps(source) != stamps:
                raise KgstemError(f"{sources.describe(source)} has changed since the cluster read it. Match it again.")
        opened = sources.open_sides(self.settings.sources, self.settings.options)
        return read_job(replace(self.settings, sources=opened)).entities.columns

    def __getitem__(self, name: str) -> Column:
        return self.gathered[name] if name in self.gathered else self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.having)

    def __len__(self) -> int:
        return len(self.having)

    def __or__(self, other: dict[str, Column]) -> dict[str, Column]:
        return self._columns | other
