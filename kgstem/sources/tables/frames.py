"""DataFrames of polars, pandas and geopandas."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.parsing.geometry import shapes_as_text
from kgstem.sources.tables.table import Table, flattened

NAME = "the DataFrame"


def is_frame(source: object) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(source, pl.DataFrame | pl.LazyFrame) or bool(pandas and isinstance(source, pandas.DataFrame))


def load(frame: Any, options: ReadOptions) -> Table:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return Table(NAME, flattened(frame.lazy().collect()))
    if not (geometry := getattr(frame, "active_geometry_name", None)):
        return Table(NAME, _from_pandas(frame))
    shapes = shapes_as_text(np.asarray(frame.geometry), frame.crs and frame.crs.to_wkt()).alias(geometry)
    columns = [*_from_pandas(frame.drop(columns=geometry)), shapes]
    return Table(NAME, pl.DataFrame(columns), geometry=geometry, declares_crs=bool(frame.crs))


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
