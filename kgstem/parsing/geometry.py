"""Geometries in any coordinate system, brought to degrees of WGS 84. shapely and pyproj do the work."""

import functools
import re
from typing import Any

import numpy as np
import polars as pl

from kgstem import progress
from kgstem.errors import KgstemError

LOCATIONS = pl.Schema({"lat": pl.Float64, "lon": pl.Float64, "shape": pl.Binary, "radius": pl.Float64})
"""`shape` is WKB, and `radius` the metres from the point to its furthest corner. Both are null for a plain point.

A shape that crosses longitude 180 goes on to 181 and beyond.
"""
GEOMETRY = r"(?i)^\s*(?:<[^>]*>|SRID=\d+;|[a-z][a-z\d ]{2,}\(|\w+ EMPTY|\{|0[01][0-9a-f]{40,}$)"
"""Matches WKT, a GeoJSON geometry or hexadecimal WKB."""
METRES_PER_DEGREE = 111_195.0
_DECLARED = r"(?is)^\s*(?<crs><[^>]*>|SRID=\d+;)?\s*(?<body>.*)$"
_WGS84 = re.compile(r"(?i)CRS84h?>?$|(SRID=|^EPSG:+|^urn:.*EPSG:+)4326;?$|/entity/Q2>$")
# What GEOS lacks, in the terms that it has.
_REWRITES = (
    (
        r"(?i)^BOX(?:2D)?\s*\(\s*(\S+) +([^\s,]+)\s*,\s*(\S+) +([^\s)]+)\s*\)",
        "POLYGON(($1 $2,$3 $2,$3 $4,$1 $4,$1 $2))",
    ),
    (r"(?i)^TRIANGLE", "POLYGON"),
    (r"(?i)^(TIN|POLYHEDRALSURFACE|MULTISURFACE)", "MULTIPOLYGON"),
    (r"(?i)^MULTICURVE", "MULTILINESTRING"),
)
_CURVED = r"(?i)CURVE|CIRCULAR|SURFACE"
_WKB_POINT = b"\x01\x01\x00\x00\x00"


def locate(texts: pl.Series) -> pl.DataFrame:
    """LOCATIONS for texts that match GEOMETRY. The point is the centroid of the largest part."""
    import shapely

    shapes = from_text(texts)
    west, south, east, north = shapely.bounds(shapes).T
    shapes[~((west >= -180) & (east <= 180) & (south >= -90) & (north <= 90))] = None
    crossing = east - west > 180
    shapes[crossing] = shapely.transform(shapes[crossing], lambda xy: xy + (xy[:, :1] < 0) * [360, 0])
    parts, owner = shapely.get_parts(shapes, return_index=True)
    by_size = np.argsort(area := shapely.area(parts))
    by_size, largest = by_size[area[by_size] > 0], shapes.copy()
    largest[owner[by_size]] = parts[by_size]
    centre = shapely.bounds(shapely.centroid(largest))[:, :2]
    corners, owner = shapely.get_coordinates(shapes, return_index=True)
    offsets, radius = (corners - centre[owner]) * METRES_PER_DEGREE, np.zeros(len(shapes))
    np.maximum.at(radius, owner, np.hypot(offsets[:, 0] * np.cos(np.radians(corners[:, 1])), offsets[:, 1]))
    columns = {
        "lat": centre[:, 1],
        "lon": np.where(centre[:, 0] > 180, centre[:, 0] - 360, centre[:, 0]),
        "shape": shapely.to_wkb(np.where(radius > 0, shapes, np.array(None)), output_dimension=2).tolist(),
        "radius": np.where(radius > 0, radius, np.nan),
    }
    return pl.DataFrame(columns, LOCATIONS).fill_nan(None)


def from_text(texts: pl.Series, crs: str | None = None) -> np.ndarray:
    """Shapes in degrees, or None where unreadable. `crs` is for the texts that declare no coordinate system."""
    import shapely

    declared, body = texts.str.extract_groups(_DECLARED).struct.unnest()
    for pattern, replacement in _REWRITES:
        body = body.str.replace(pattern, replacement)
    body = body.zip_with(~body.str.starts_with("MULTIPOLYGON"), body.str.replace_all(r"(?i)\bPOLYGON\s*Z?M?", ""))
    # shapely has no curves, and GEOS overflows its stack on deeply nested collections.
    unsafe = body.str.contains(_CURVED) | (body.str.count_matches("(?i)COLLECTION|0107000000|0000000007") > 100)
    body, shapes = body.set(unsafe, None), np.full(len(texts), None)
    for start, parse in (("^[A-Za-z]", shapely.from_wkt), (r"^\{", shapely.from_geojson), ("^0", shapely.from_wkb)):
        at = body.str.contains(start).arg_true().to_numpy()
        with np.errstate(all="ignore"):
            shapes[at] = parse(body.gather(at).to_numpy(), on_invalid="ignore" if "{" in start else "fix")
    for (system,), group in declared.to_frame().with_row_index().group_by("crs"):
        at = group["index"].to_numpy()
        try:
            shapes[at] = in_degrees(shapes[at], system or crs)
        except KgstemError:
            progress.note(f"Geometries in {system} count as unreadable: it is no known coordinate system on Earth.")
            shapes[at] = None
    return shapes


def wkb_as_text(wkb: pl.Series, crs: str | None) -> pl.Series:
    """WKT in degrees. Plain points, which most are, skip shapely."""
    is_point = (wkb.bin.starts_with(_WKB_POINT) & (wkb.bin.size() == 21)).fill_null(False)
    points = wkb if is_point.all() else wkb.set(~is_point, None)
    x, y = (points.bin.slice(at, 8).bin.reinterpret(dtype=pl.Float64) for at in (5, 13))
    text = points_as_text(x, y, crs)
    if len(others := (~is_point & wkb.is_not_null()).arg_true()):
        import shapely

        try:
            shapes = shapely.from_wkb(wkb.gather(others).to_numpy(), on_invalid="fix")
        except NotImplementedError as error:
            raise KgstemError("Curved geometries cannot be read. Export them with straight segments.") from error
        text = text.scatter(others, shapes_as_text(shapes, crs))
    return text


def points_as_text(x: pl.Series, y: pl.Series, crs: str | None) -> pl.Series:
    lon, lat = (axis.fill_nan(None) for axis in to_degrees(x, y, crs))
    return pl.select(pl.concat_str(pl.lit("POINT("), lon, pl.lit(" "), lat, pl.lit(")"))).to_series()


def shapes_as_text(shapes: np.ndarray, crs: str | None) -> pl.Series:
    import shapely

    return pl.Series(shapely.to_wkt(in_degrees(shapes, crs), 9, output_dimension=2).tolist(), dtype=pl.String)


def to_degrees(x: pl.Series, y: pl.Series, crs: str | None) -> tuple[pl.Series, pl.Series]:
    """Longitudes and latitudes, from eastings and northings."""
    if not (transformer := _transformer(crs)):
        return x, y
    lon, lat = transformer.transform(x.to_numpy(), y.to_numpy())
    return pl.Series(lon, nan_to_null=True).round(9), pl.Series(lat, nan_to_null=True).round(9)


def in_degrees(shapes: np.ndarray, crs: str | None) -> np.ndarray:
    import shapely

    transformer = _transformer(crs)
    return shapely.transform(shapes, transformer.transform, interleaved=False) if transformer else shapes


def is_projected(crs: str) -> bool:
    transformer = _transformer(crs)
    return bool(transformer and transformer.source_crs.is_projected)


@functools.lru_cache(64)
def _transformer(crs: str | None) -> Any:
    """None for WGS 84. GeoSPARQL's `<IRI>` has the axes in the registry's order, and every other form has x first."""
    if crs is None or _WGS84.search(crs):
        return None
    import pyproj

    pyproj.network.set_network_enabled(False)
    code = re.fullmatch(r"(?i)(?:<.*EPSG\b.*\b|SRID=|)(\d+)[>;]?", crs)
    try:
        system = pyproj.CRS.from_user_input(f"EPSG:{code[1]}" if code else crs.strip("<>"))
        return pyproj.Transformer.from_crs(system, "OGC:CRS84", always_xy=not crs.startswith("<"))
    except pyproj.exceptions.ProjError as error:
        raise KgstemError(f"`{crs[:80]}` is no known coordinate system. --crs takes one such as EPSG:2154.") from error
