"""From a table to Records: columns meet the mapping's fields by name."""

import polars as pl

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.mapping import Field, Side
from kgstem.mapping.names import local_name
from kgstem.mapping.paths import PropertyPath, to_sparql
from kgstem.parsing.times import DAY
from kgstem.sources.limits import MAX_LITERAL_BYTES, too_long
from kgstem.sources.records import DESCRIPTION_VALUES, VALUES, Records
from kgstem.sources.source import NoEntities
from kgstem.sources.tables.columns import axes_of, columns_of, find_columns, is_named, publisher_columns
from kgstem.sources.tables.ids import find_id_column, row_ids, under_base
from kgstem.sources.tables.roles import CLOCK
from kgstem.sources.tables.table import Table, text_frame
from kgstem.sources.tables.venues import venues_of
from kgstem.sources.traversal import last_steps
from kgstem.sources.values import NODE, distinct, geo_values, sorted_order, with_house_numbers

_DAYS_TO_1970 = 25_569


def records_from_table(table: Table, side: Side, skip_invalid: bool) -> Records:
    if table.frame.is_empty():
        raise KgstemError(f"{table.name} has no rows.")
    id_column = find_id_column(table, side.id_column)
    used = _used_columns(table, side, id_column)
    found = row_ids(table, id_column, skip_invalid)
    ids = under_base(found.ids, side.base)
    rows = ids.to_frame().with_row_index("place").drop_nulls()
    for path, accepted in side.where:
        rows = rows.filter(pl.col("id").is_in(ids.gather(_places_with(table, path, accepted)).implode()))
    rows = rows[sorted_order(rows["id"])]
    numbers = rows["id"].rle_id() if found.repeated else pl.int_range(len(rows), dtype=pl.UInt32, eager=True)
    entities = rows["id"].unique(maintain_order=True) if found.repeated else rows["id"]

    owners = pl.repeat(None, len(ids), dtype=pl.UInt32, eager=True).scatter(rows["place"], numbers)
    publisher = find_columns(table, ("publisher", *_column_names(side.publisher)))[:1]
    cells = _Cells(table, [*used, *publisher], id_column, owners)
    values = {name: distinct(cells.values(field, side), field, entities) for name, field in side.fields.items()}
    publishers = cells.stacked(publisher)
    publishers = publishers.group_by("row").min() if publishers["row"].is_duplicated().any() else publishers
    lines = found.lines.select(row=owners.gather(found.lines["row"]), value="value").drop_nulls()
    skipped = table.skipped | found.skipped
    return Records(entities, values, publishers, lines=lines, skipped=skipped, made_ids=found.made)


def _used_columns(table: Table, side: Side, id_column: str | None) -> list[str]:
    read = {name: columns_of(table, field, id_column) + axes_of(table, field) for name, field in side.fields.items()}
    used = list(dict.fromkeys(column for columns in read.values() for column in columns))
    if not used:
        raise NoEntities(
            f"No column of {table.name} matches a field of the mapping ({', '.join(side.fields)}). "
            f"Rename its columns ({', '.join(table.frame.columns[:30])}), or list them under a field's `columns`."
        )
    guessed = [
        f"{' and '.join(f'`{column}`' for column in columns)} as {name}"
        for name, columns in read.items()
        if not all(is_named(table, side.fields[name], column) for column in columns)
    ]
    if guessed:
        progress.note(f"{table.name}: reading {', '.join(guessed)}.")
    unused = [c for c in table.frame.columns if c not in (*used, id_column, *publisher_columns(table))]
    if unused and not all(read.values()):
        progress.note(f"{table.name}: no field reads {', '.join(unused[:20])}.")
    return used


def _column_names(path: PropertyPath | None) -> tuple[str, ...]:
    """In a table, a path means the column that is named like its last property."""
    return tuple(sorted(local_name(iri) for iri, _ in last_steps(path) if iri)) if path else ()


def _places_with(table: Table, path: PropertyPath, accepted: tuple[str, ...]) -> pl.Series:
    columns = find_columns(table, _column_names(path))
    if not columns:
        names = ", ".join(table.frame.columns[:30])
        raise KgstemError(f"{table.name} has no column for `where: {to_sparql(path, local_name)}`. It has: {names}.")
    places = pl.int_range(len(table.frame), dtype=pl.UInt32, eager=True)
    return _Cells(table, columns, "", places).stacked(columns).filter(pl.col("value").is_in(accepted))["row"]


def _from_serials(column: pl.Series) -> pl.Series:
    """A spreadsheet's date that has lost its format is a count of days, such as 46163.85."""
    if column.dtype != pl.String or not column.str.contains(r"^[2-7]\d{4}([.,]\d+)?$").all():
        return column
    days = column.str.replace(",", ".").cast(pl.Float64, strict=False) - _DAYS_TO_1970
    return pl.from_epoch((days * DAY).round().cast(pl.Int64)).dt.strftime("%F %T").str.strip_suffix(" 00:00:00")


def _split_names(column: pl.Series) -> pl.Series:
    """GeoNames lists other names with commas, and OpenStreetMap with semicolons."""
    if column.dtype != pl.String or not column.name.lower().startswith("alt"):
        return column
    return column.str.replace_all(r"\s*[;|]\s*|,(\S)", "\n$1").str.extract_all(r".+")


class _Cells:
    def __init__(self, table: Table, columns: list[str], id_column: str | None, rows: pl.Series) -> None:
        self.table, self.id_column, self.rows = table, id_column, rows
        self.text = text_frame(table.frame[list(dict.fromkeys(columns))]).get_column

    def values(self, field: Field, side: Side) -> pl.DataFrame:
        columns = columns_of(self.table, field, self.id_column)
        if field.kind == "description":
            tables = [self.stacked([c]).select("row", path=pl.lit(c), value="value") for c in columns]
            return pl.concat([DESCRIPTION_VALUES.to_frame(), *tables])
        if field.kind == "geo":
            return geo_values(self.points(field), self.stacked(columns))
        if field.kind == "time":
            return self.times(columns, side)
        if field.kind == NODE:
            venues = venues_of(self.table)
            return self._stacked([*map(self.text, columns), *([] if venues is None else [venues["id"]])])
        values = self._stacked([_split_names(self.text(c)) if field.kind == "name" else self.text(c) for c in columns])
        if field.kind == "address" and len(columns) > 1:
            return with_house_numbers(values)
        if field.kind == "identifier" and values["value"].str.ends_with(".0").any():
            return values.with_columns(pl.col("value").str.replace(r"^(\d+)\.0$", "$1"))  # A spreadsheet's 15219.0.
        return values

    def stacked(self, columns: list[str]) -> pl.DataFrame:
        return self._stacked(list(map(self.text, columns)))

    def _stacked(self, columns: list[pl.Series]) -> pl.DataFrame:
        tables = [VALUES.to_frame()]
        for column in columns:
            values = pl.DataFrame({"row": self.rows, "value": column})
            tables.append((values.explode("value") if column.dtype == pl.List else values).drop_nulls())
            if (tables[-1]["value"].str.len_bytes() > MAX_LITERAL_BYTES).any():
                raise too_long(f"The column `{column.name}` of {self.table.name}")
        return pl.concat(tables)

    def points(self, field: Field) -> pl.DataFrame:
        if not (axes := axes_of(self.table, field)):
            return VALUES.to_frame()
        points = pl.DataFrame({"row": self.rows, "lat": self.text(axes[0]), "lon": self.text(axes[1])})
        if pl.List in points.dtypes:
            try:
                points = points.drop_nulls().explode("lat", "lon")
            except pl.exceptions.PolarsError as error:
                raise KgstemError(f"{self.table.name}: `{axes[0]}` and `{axes[1]}` differ in length.") from error
        return points.drop_nulls()

    def times(self, columns: list[str], side: Side) -> pl.DataFrame:
        """A column of clock times belongs to the field's date, or else to that of the first time field."""
        dates, clocks = self._dates_and_clocks(columns)
        if not clocks:
            return self._stacked(dates)
        first = next(field for field in side.fields.values() if field.kind == "time")
        days = dates or self._dates_and_clocks(columns_of(self.table, first, self.id_column))[0]
        if not days:
            return self._stacked(clocks)
        joined = days[0].str.replace(r"[T ]\d{1,2}:\d\d.*$", "") + " " + clocks[0]
        return self._stacked([joined.fill_null(dates[0]) if dates else joined])

    def _dates_and_clocks(self, columns: list[str]) -> tuple[list[pl.Series], list[pl.Series]]:
        dates: list[pl.Series] = []
        clocks: list[pl.Series] = []
        for text in map(_from_serials, map(self.text, columns)):
            is_clock = text.dtype == pl.String and 2 * text.str.contains(CLOCK).sum() > text.count()
            (clocks if is_clock else dates).append(text)
        return dates, clocks
