"""A table as a source, whatever its format."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from kgstem import progress
from kgstem.mapping import Side
from kgstem.options import ReadOptions
from kgstem.sources.implied import EVENT, PLACE
from kgstem.sources.readable import checked
from kgstem.sources.records import Records
from kgstem.sources.source import File, NoEntities, Source
from kgstem.sources.tables.columns import columns_of
from kgstem.sources.tables.records import records_from_table
from kgstem.sources.tables.table import Table
from kgstem.sources.tables.venues import venues_of


class TableSource(Source):
    is_table = True

    def __init__(self, given: Any, name: str, options: ReadOptions, load: Callable[[], Table]) -> None:
        super().__init__(given, name, options)
        self._load = load
        self._files = [given.path] if isinstance(given, File) else []
        self._table: Table | None = None

    def table(self) -> Table:
        if self._table is None:
            table = self._load()
            self._table = replace(table, id_column=self.options.get("id_column") or table.id_column)
        return self._table

    def records(self, side: Side) -> Records:
        table = self.table()
        if PLACE in side.classes and not _reads_own_columns(table, side) and (venues := venues_of(table)) is not None:
            progress.note(f"{self.name} lists events, so its places are their venues.")
            frame = venues.drop_nulls("id")
            table = replace(table, frame=frame, lines=None, id_column="id", geometry=table.geometry and "geometry")
        is_for_events = EVENT in side.classes and "start" in side.fields
        if self.label and is_for_events and not columns_of(table, side.fields["start"], None):
            raise NoEntities(f"{self.name} has no column for the events' `start`.")
        records = records_from_table(table, side, self.options.get("skip_invalid", False))
        return checked(records, side, self, table.declares_crs)

    def passed_over(self) -> Counter[str]:
        return Counter(self.table().skipped)

    def files(self) -> list[Path]:
        return self._files

    def release(self) -> None:
        self._table = None


def _reads_own_columns(table: Table, side: Side) -> bool:
    """Whether the user's mapping says how to read the table."""
    label = side.fields.get("label")
    if side.id_column or side.where or label is None or "name" not in label.columns:
        return True
    return any(field.kind in ("time", "description") for field in side.fields.values())
