"""One point that stands for a GeoSPARQL WKT literal."""

import math
import re

import numpy as np

_GEOMETRY = re.compile(
    r"\s*(?:<(?P<iri>[^>]*)>|(?P<srid>SRID=\d+);)?\s*"
    r"(?P<shape>(?:MULTI)?(?:POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)\s*(?:Z?M?)\s*(?P<body>\(.*|EMPTY\s*)",
    re.IGNORECASE | re.DOTALL,
)
_LONGITUDE_FIRST = re.compile(r"CRS84h?$|SRID=(4326|4258|4269)$|/entity/Q2$", re.IGNORECASE)
_LATITUDE_FIRST = re.compile(r"EPSG\b.*\b(4326|4979|4258|4269)$", re.IGNORECASE)
_WEB_MERCATOR = re.compile(r"(EPSG\b.*\b|SRID=)3857$", re.IGNORECASE)
_MERCATOR_RADIUS = 6_378_137.0


class UnknownCrs(Exception):
    """Its message is the name of the coordinate system."""


def is_geometry(text: str) -> bool:
    return _GEOMETRY.fullmatch(text) is not None


def representative_point(text: str) -> tuple[float, float] | None:
    """Latitude and longitude: the centroid of the largest ring, or else the mean of the vertices."""
    geometry = _GEOMETRY.fullmatch(text)
    if not geometry:
        return None
    try:
        parts = [
            np.array([vertex.split()[:2] for vertex in part.split(",")], dtype=float)
            for part in re.findall(r"\(([^()]+)\)", geometry["body"])
        ]
    except ValueError:
        return None
    if not parts or any(part.shape[1] != 2 or not np.isfinite(part).all() for part in parts):
        return None
    parts = [_in_degrees(part, geometry["iri"] or geometry["srid"] or "CRS84") for part in parts]
    if any((np.abs(part) > (90, 180)).any() for part in parts):
        return None
    origin = parts[0][0]
    # Longitudes are taken from the first vertex the short way round, so that a shape may cross longitude 180.
    parts = [_wrapped(part - origin) for part in parts]
    centre = np.concatenate(parts).mean(axis=0)
    if geometry["shape"].upper().endswith("POLYGON"):
        area, centroid = max(map(_area_and_centroid, parts), key=lambda ring: ring[0])
        centre = centroid if area else centre
    lat, lon = _wrapped((origin + centre)[None])[0]
    return float(lat), float(lon)


def _in_degrees(vertices: np.ndarray, crs: str) -> np.ndarray:
    if _LONGITUDE_FIRST.search(crs):
        return vertices[:, ::-1]
    if _LATITUDE_FIRST.search(crs):
        return vertices
    if _WEB_MERCATOR.search(crs):
        x, y = np.clip(vertices / _MERCATOR_RADIUS, -2 * math.pi, 2 * math.pi).T
        return np.degrees(np.column_stack([np.arctan(np.sinh(y)), x]))
    raise UnknownCrs(crs)


def _wrapped(vertices: np.ndarray) -> np.ndarray:
    lat, lon = vertices.T
    return np.column_stack([lat, np.where(np.abs(lon) > 180, lon - np.copysign(360, lon), lon)])


def _area_and_centroid(ring: np.ndarray) -> tuple[float, np.ndarray]:
    following = np.roll(ring, -1, axis=0)
    cross = ring[:, 0] * following[:, 1] - following[:, 0] * ring[:, 1]
    if abs(cross.sum()) < 1e-14:
        return 0.0, ring[0]
    return abs(cross.sum()) / 2, ((ring + following) * cross[:, None]).sum(axis=0) / (3 * cross.sum())
