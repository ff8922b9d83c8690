"""Shapefiles and GeoPackages, through GDAL."""

import warnings

import polars as pl

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.parsing.geometry import wkb_as_text
from kgstem.sources.source import OTHER_ENCODING, File
from kgstem.sources.tables.table import Table, chosen_sheet, with_others_counted

_STARTS = (b"\x00\x00\x27\x0a", b"SQLite format 3\x00")


def load(file: File, options: ReadOptions) -> Table:
    """Without --sheet, the first layer that has geometries."""
    try:
        import pyogrio
    except ImportError as error:
        raise KgstemError(f"Reading {file} needs an extra: pip install 'kgstem[gis]'") from error
    with files.reading(file) as stream:
        # GDAL goes by content, and some of its formats make requests.
        if not (start := stream.read(16)).startswith(_STARTS) or file.path.suffix.lower() in files.COMPRESSIONS:
            raise KgstemError(f"{file} is not a shapefile or a GeoPackage, or needs decompressing.")
    path, is_shapefile = file.path.resolve(), start.startswith(_STARTS[0])
    if is_shapefile and not any(path.with_suffix(ending).exists() for ending in (".dbf", ".DBF")):
        raise KgstemError(f"{file} lacks the .dbf file that holds its columns. Put it beside the .shp.")
    try:
        with warnings.catch_warnings(action="ignore"):
            layers = [name for name, shape in sorted(pyogrio.list_layers(path), key=lambda layer: layer[1] is None)]
            if "sheet" in options and not is_shapefile:
                layers = [chosen_sheet(file, layers, options["sheet"])]
            encoding = options.get("encoding") if is_shapefile else None
            about, _, wkb, columns = pyogrio.raw.read(
                path, layer=layers[0], encoding=encoding, force_2d=True, datetime_as_string=True
            )
    except UnicodeError as error:
        raise KgstemError(f"{file} is not in the encoding that it declares. {OTHER_ENCODING}") from error
    except (RuntimeError, ValueError, LookupError) as error:
        raise KgstemError(f"Cannot read {file}: {error}") from error
    cells = [
        pl.Series(name, column.tolist() if column.dtype == object else column, strict=False)
        for name, column in zip(about["fields"], columns, strict=True)
    ]
    frame, crs = pl.DataFrame(cells), None if "Undefined" in str(about["crs"]) else about["crs"]
    if wkb is not None:
        frame = frame.with_columns(geometry=wkb_as_text(pl.Series(wkb.tolist(), dtype=pl.Binary), crs))
    table = Table(file.name, frame, geometry=None if wkb is None else "geometry", declares_crs=bool(crs))
    return with_others_counted(table, layers[0], layers)
