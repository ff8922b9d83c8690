"""Columns beside the links that let people read them: the values that --show names, and where rows are."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from kgstem import sources
from kgstem.errors import KgstemError
from kgstem.mapping import Field, Side
from kgstem.mapping.names import suggest
from kgstem.mapping.paths import parse_path
from kgstem.pipeline.run import Run
from kgstem.pipeline.settings import Settings
from kgstem.sources.records import VALUES
from kgstem.sources.source import NoEntities
from kgstem.sources.tables.columns import find_columns
from kgstem.sources.tables.roles import column_key

JOINT = " | "


def check_shown(settings: Settings, names: Sequence[str]) -> None:
    """Each is a field, `publisher`, a table's column or a property path."""
    for name in names:
        if name != "publisher" and not _field(settings, name) and not _is_column(settings, name):
            fields = settings.mapping.source.fields
            if ":" not in name:
                raise KgstemError(
                    f"--show {name} is no field or column.{suggest(name, fields)} The fields are {', '.join(fields)}."
                )
            parse_path(name, settings.mapping.source.prefixes)


def with_shown(run: Run, names: Sequence[str]) -> pl.DataFrame:
    """The links, with `source_NAME` and `target_NAME` for each name. Rows whose ids were made get their `row`."""
    job, pairs, frame = run.job, run.resolution.links, run.links.frame
    check_shown(job.settings, names)
    firsts = zip(job.records, job.first_rows, strict=True)
    lines = pl.concat(records.lines.with_columns(pl.col("row") + first) for records, first in firsts)
    shown = ({"row": lines} if len(lines) else {}) | {name: _values(run, name) for name in names}
    for name, values in shown.items():
        cells = values.drop_nulls().group_by("row").agg(pl.col("value").unique().sort())
        for end, rows in (("source", pairs.left), ("target", pairs.right)):
            found = pl.Series("row", rows, pl.UInt32).to_frame().join(cells, "row", "left", maintain_order="left")
            frame = frame.with_columns(found["value"].list.join(JOINT).alias(f"{end}_{name}"))
    return frame


def _field(settings: Settings, name: str) -> str | None:
    """By its own name, or by one of its columns'."""
    fields, key = settings.mapping.source.fields.values(), column_key(name)
    named = next((field.name for field in fields if column_key(field.name) == key), None)
    listed = next((field.name for field in fields if key in map(column_key, field.columns)), None)
    return named or listed


def _is_column(settings: Settings, name: str) -> bool:
    members = [member for source in settings.sources for member in sources.open_source(source).members]
    return any(find_columns(member.table(), (name,)) for member in members if member.is_table and not member.mapping)


def _values(run: Run, name: str) -> pl.DataFrame:
    job, settings = run.job, run.job.settings
    if name == "publisher":
        return job.publishers().to_frame("value").with_row_index("row")
    if field := _field(settings, name):
        column = job.entities.columns[field]
        return column.lines.select("row", value=column.kind.shown(column.lines))
    tables = [VALUES.to_frame()]
    for number, (source, side) in enumerate(zip(settings.sources, settings.sides, strict=True)):
        with suppress(NoEntities):
            records = sources.read(source, _reading(side, name, settings), settings.options | {"geocoder": ""})
            rows = pl.Series(job.entities.rows_of(records.ids, number == 1)).cast(pl.UInt32, strict=False)
            tables.append(records.values[name].with_columns(row=rows.gather(records.values[name]["row"])))
    return pl.concat(tables)


def _reading(side: Side, name: str, settings: Settings) -> Side:
    path = None if _is_column(settings, name) else parse_path(name, side.prefixes)
    return replace(side, fields=side.fields | {name: Field(name, "category", path)})
