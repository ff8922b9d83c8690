"""The values of a job that the workers read. The client reads them itself if anything, such as a report, asks."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from kgstem.errors import KgstemError
from kgstem.fields.entities import Column
from kgstem.pipeline.job import read_job
from kgstem.pipeline.settings import Settings
from kgstem.sources.rdf_files import rdf_files


def file_stamps(source: Path) -> list[tuple[int, int]]:
    """The size of each file, and when it was written."""
    found = rdf_files(source) if source.is_dir() else [source] * source.exists()
    return [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, found)]


class DeferredColumns(Mapping[str, Column]):
    def __init__(self, settings: Settings, stamps: list[list[tuple[int, int]]], having: dict[str, int]) -> None:
        self.settings, self.stamps = settings, stamps
        self.having = having
        """For each field, how many entities have a value."""

    @cached_property
    def _columns(self) -> dict[str, Column]:
        for source, stamps in zip(self.settings.sources, self.stamps, strict=True):
            if file_stamps(source) != stamps:
                raise KgstemError(f"{source} has changed since the cluster read it. Match it again.")
        return read_job(self.settings).entities.columns

    def __getitem__(self, name: str) -> Column:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.having)

    def __len__(self) -> int:
        return len(self.having)

    def __or__(self, other: dict[str, Column]) -> dict[str, Column]:
        return self._columns | other
