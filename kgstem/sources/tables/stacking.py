"""Several tables as one. Columns that hold the same field are one column, under the first table's name for it."""

import polars as pl

from kgstem.sources.tables.columns import publisher_columns
from kgstem.sources.tables.ids import find_id_column, row_ids, told_apart
from kgstem.sources.tables.roles import column_key
from kgstem.sources.tables.table import Table, text_frame


def stacked(name: str, tables: dict[str, Table]) -> Table:
    """`tables` are by label. The ids are those that reading the tables together gives."""
    if len(tables) == 1:
        return next(iter(tables.values()))
    id_columns = [find_id_column(table) for table in tables.values()]
    own_ids = [row_ids(table, column, True).ids for table, column in zip(tables.values(), id_columns, strict=True)]
    names: dict[str, str] = {"id": "id", "publisher": "publisher"}
    frames = []
    for (label, table), column, ids in zip(tables.items(), id_columns, told_apart(own_ids, list(tables)), strict=True):
        roles = {own[0]: f"role {role}" for role, own in reversed(table.roles.items())}
        cells: dict[str, pl.Series | str] = {"id": ids}
        for own in text_frame(table.frame).with_columns(pl.col(pl.List(pl.String)).list.join(" | ")):
            keys = [column_key(own.name), *([roles[own.name]] if own.name in roles else [])]
            shared = next((names[key] for key in keys if key in names and names[key] not in cells), own.name)
            if own.name != column:
                shared = f"{shared} ({label})" if shared in cells else shared
                names = dict.fromkeys(keys, shared) | names
                cells[shared] = own
        if not publisher_columns(table):
            cells["publisher"] = label
        frames.append(pl.DataFrame(cells).drop_nulls("id"))
    return Table(name, pl.concat(frames, how="diagonal"), id_column="id")
