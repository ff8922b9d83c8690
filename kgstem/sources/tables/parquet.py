"""Parquet and GeoParquet."""

import json
from collections.abc import Callable
from typing import Any

import polars as pl

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.parsing.geometry import points_as_text, wkb_as_text
from kgstem.sources.source import File
from kgstem.sources.tables.table import Table, flattened


def load(file: File, options: ReadOptions) -> Table:
    frame = from_parquet(pl.read_parquet, file).select(pl.all().ext.storage())
    if not (described := from_parquet(pl.read_parquet_metadata, file).get("geo")):
        return Table(file.name, flattened(frame))
    try:
        geo = json.loads(described)
        name = geo["primary_column"]
        # No `crs` means WGS 84, and a null one means unknown.
        column, crs = frame[name], geo["columns"][name].get("crs", "OGC:CRS84")
    except (ValueError, LookupError, TypeError, AttributeError, pl.exceptions.PolarsError) as error:
        raise KgstemError(f"{file} has GeoParquet metadata that does not describe its columns.") from error
    system = json.dumps(crs) if isinstance(crs, dict) else crs
    if column.dtype == pl.Binary:
        shapes = wkb_as_text(column, system)
    elif column.dtype == pl.Struct:
        shapes = points_as_text(column.struct[0], column.struct[1], system)
    else:
        raise KgstemError(f"{file} has shapes in GeoArrow's encoding. Save it with WKB, which is the default.")
    return Table(file.name, flattened(frame.with_columns(shapes.alias(name))), geometry=name, declares_crs=bool(crs))


def from_parquet(read: Callable[[Any], Any], path: File) -> Any:
    """Opened here, since polars would take a name with `*` as a pattern, and one with `://` as a server's."""
    with files.reading(path) as stream:
        try:
            return read(stream)
        except pl.exceptions.PolarsError as error:
            raise KgstemError(f"Cannot read {path} as Parquet: {str(error).splitlines()[0]}") from error
