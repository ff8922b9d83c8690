"""What every table format is loaded as, and its cells as text."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import polars as pl

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.sources.tables.roles import guess_roles

SAMPLE = 1_000
_MISSING = ["", "NULL", "null", "N/A", "n/a", "#N/A", "NA", "NaN", "nan", "\\N"]


@dataclass(frozen=True)
class Table:
    name: str
    frame: pl.DataFrame
    """As stored: see `as_text`."""
    lines: pl.Series | None = None
    """The line or spreadsheet row that each row starts on. Otherwise they count from 1."""
    geometry: str | None = None
    """The column that the format declares to hold the positions, as WKT."""
    declares_crs: bool = False
    """If so, that column is in degrees."""
    skipped: dict[str, int] = field(default_factory=dict)
    id_column: str | None = None
    """The one that the user names, or that the format has."""

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    @cached_property
    def roles(self) -> dict[str, list[str]]:
        """The columns that seem to hold each field of the built-in mappings."""
        rows = self.frame
        if len(rows) > SAMPLE:  # The same rows in any order.
            rows = rows.filter((hashes := rows[:, :2].hash_rows()) <= hashes.bottom_k(SAMPLE).max())
        return guess_roles(text_frame(rows).with_columns(pl.col(pl.List(pl.String)).list.first()))


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """A structure's parts are columns such as `address.city`, and those of a list of structures are lists."""

    def parts(column: pl.Series) -> list[pl.Series]:
        dtype = column.dtype
        if isinstance(dtype, pl.Struct):
            inner = list(column.struct.unnest())
        elif isinstance(dtype, pl.List) and isinstance(dtype.inner, pl.Struct):
            inner = [column.list.eval(pl.element().struct.field(f.name)).alias(f.name) for f in dtype.inner.fields]
        else:
            return [column]
        return [leaf for part in inner for leaf in parts(part.alias(f"{column.name}.{part.name}"))]

    return pl.DataFrame({leaf.name: leaf for column in frame for leaf in parts(column)})


def as_text(column: pl.Series) -> pl.Series:
    return text_frame(column.to_frame()).to_series()


def text_frame(frame: pl.DataFrame) -> pl.DataFrame:
    """Strings, or lists of them. Types that have no plain spelling, such as binary, are null."""
    return frame.select(_column_text(pl.nth(place), dtype) for place, dtype in enumerate(frame.dtypes))


def _column_text(column: pl.Expr, dtype: Any) -> pl.Expr:
    if isinstance(dtype, pl.List | pl.Array):
        return column.cast(pl.List(dtype.inner)).list.eval(_text(pl.element(), dtype.inner).drop_nulls())
    return _text(column, dtype)


def _text(cell: pl.Expr, dtype: Any) -> pl.Expr:
    if dtype.is_nested() or dtype in (pl.Binary, pl.Object, pl.Duration):
        return cell.is_null().replace_strict({}, default=None, return_dtype=pl.String)
    if dtype.is_float():
        # A column of whole numbers turns into floats as soon as one is missing.
        return cell.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if dtype == pl.Datetime:
        return cell.dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if dtype.time_zone else ""))
    text = cell.cast(pl.String).str.strip_chars()
    return pl.when(~text.is_in(_MISSING)).then(text)


def chosen_sheet(file: object, names: list[str], wanted: str | int) -> str:
    """By name, or by number from 1."""
    known = {str(number): name for number, name in enumerate(names, 1)} | {name.casefold(): name for name in names}
    if str(wanted).casefold() not in known:
        raise KgstemError(f"--sheet {wanted} is not in {file}. It has: {', '.join(names)}.")
    return known[str(wanted).casefold()]


def with_others_counted(table: Table, read: str, names: list[str]) -> Table:
    if not (others := [name for name in names if name != read]):
        return table
    progress.note(f"{table.name}: reading `{read}`. --sheet picks another: {', '.join(others[:20])}.")
    return replace(table, skipped=table.skipped | {"other sheets or layers": len(others)})
