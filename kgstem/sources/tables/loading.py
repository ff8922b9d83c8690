"""CSV, Parquet and DataFrames as tables of text."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.links import delimited

_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_TOTALS = ("total", "totals", "grand total")
_MISSING = ["", "NULL", "null", "N/A", "n/a", "#N/A", "NA", "NaN", "nan", "\\N"]


@dataclass(frozen=True)
class Table:
    name: str
    frame: pl.DataFrame
    """As stored: see `as_text`."""
    lines: pl.Series | None = None

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


def is_frame(source: object) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(source, pl.DataFrame | pl.LazyFrame) or bool(pandas and isinstance(source, pandas.DataFrame))


def is_table_file(path: Path) -> bool:
    return is_parquet(path) or files.plain_name(path).endswith(_DELIMITED)


def read_table(source: Any) -> pl.DataFrame:
    """Every column as text, null where a cell is empty. A list's values are joined by `|`."""
    return text_frame(load_table(source).frame).with_columns(pl.col(pl.List(pl.String)).list.join("|"))


def load_table(source: Any) -> Table:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return Table("the DataFrame", source.lazy().collect())
    if is_frame(source):
        return Table("the DataFrame", _from_pandas(source))
    if is_parquet(Path(source)):
        return Table(str(source), from_parquet(pl.read_parquet, Path(source)))
    table = delimited.read_table(source)
    ends_in_total = len(table.frame) > 1 and str(table.frame[-1, 0]).casefold() in _TOTALS
    return Table(str(source), table.frame[:-1] if ends_in_total else table.frame, table.lines)


def from_parquet(read: Callable[[Any], Any], path: Path) -> Any:
    """Opened here, since polars would take a name with `*` as a pattern, and one with `://` as a server's."""
    with files.reading(path) as stream:
        try:
            return read(stream)
        except pl.exceptions.PolarsError as error:
            raise KgstemError(f"Cannot read {path} as Parquet: {str(error).splitlines()[0]}") from error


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


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Through Python values, since polars' own conversion needs pyarrow. A named index is a column."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    if not frame.columns.is_unique:
        raise KgstemError(f"The DataFrame has two columns called {frame.columns[frame.columns.duplicated()][0]}.")
    return pl.DataFrame([_from_values(str(name), frame[name]) for name in frame.columns])


def _from_values(name: str, column: Any) -> pl.Series:
    cells: Sequence[Any] = column.astype(object).where(column.notna(), None).tolist()
    if column.dtype.kind in "iufb":
        return pl.Series(name, cells, strict=False)

    def text(cell: Any) -> str | None:
        return None if cell is None else cell.isoformat() if hasattr(cell, "isoformat") else str(cell)

    def several(cell: Any) -> bool:
        return isinstance(cell, list | tuple | set) or getattr(cell, "ndim", 0) == 1

    if column.dtype == object and any(map(several, cells)):
        return pl.Series(name, [list(map(text, c if several(c) else [c])) for c in cells], pl.List(pl.String))
    return pl.Series(name, list(map(text, cells)), pl.String)
