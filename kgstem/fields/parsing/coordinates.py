"""Points from pairs of numbers, WKT and typed text."""

import re
from collections.abc import Callable

import polars as pl

from kgstem import progress
from kgstem.fields.parsing.wkt import UnknownCrs, is_geometry, representative_point

_PLAIN_POINT = r"^(?:<[^>]*CRS84>\s*)?(?i:point) ?\((?<lon>\S+) (?<lat>[^\s)]+)\)$"
_PLAIN_PAIR = r"^(?<lat>-?\d+\.\d+)(?:, ?| )(?<lon>-?\d+\.\d+)$"
_DECIMAL = r"[+-]?\d+(?:[.,]\d+)?"
_TWO_DECIMALS = re.compile(rf"({_DECIMAL})°?(?:\s*[;/|]\s*|\s*,?\s+)({_DECIMAL})°?|([+-]?\d+,\d+),([+-]?\d+,\d+)")
_MARKS = str.maketrans({"º": "°", "˚": "°", "’": "'", "′": "'", "”": '"', "″": '"', "−": "-"})
_LONGITUDE_FIRST = re.compile(r"([EW][^NSEW]+?)[\s,;]*([NS][^NSEW]+)|([^NSEW]+[EW])[\s,;]*([^NSEW]+[NS])")


def parse_points(values: pl.DataFrame) -> pl.DataFrame:
    """`lat` and `lon` for each line of a GEO_VALUES table; null where unreadable, impossible or a placeholder."""
    points = pl.DataFrame({"lat": _angles(values["lat"], "{}, 0", 0), "lon": _angles(values["lon"], "0, {}", 1)})
    if values["value"].null_count() < len(values):
        written = _written_points(values["value"])
        points = points.select(pl.coalesce(axis, written[axis]) for axis in ("lat", "lon"))
    lat, lon = pl.col("lat"), pl.col("lon")
    placeholder = (lat == lon) & lat.is_in([0.0, -1.0])
    return points.select(pl.when((lat.abs() <= 90) & (lon.abs() <= 180) & ~placeholder).then(pl.all()))


def _angles(texts: pl.Series, as_pair: str, axis: int) -> pl.Series:
    angles = texts.cast(pl.Float64, strict=False)
    if angles.null_count() == texts.null_count():
        return angles
    angles = texts.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)

    def read(text: str) -> float | None:
        point = _geopy_point(as_pair.format(_tidy(text)))
        return point[axis] if point else None

    return _fill(angles, texts, read)


def _written_points(texts: pl.Series) -> pl.DataFrame:
    points = texts.str.extract_groups(_PLAIN_POINT).struct.unnest().cast(pl.Float64, strict=False)
    if points["lat"].null_count() > texts.null_count():
        pairs = texts.str.extract_groups(_PLAIN_PAIR).struct.unnest().cast(pl.Float64, strict=False)
        points = points.select(pl.coalesce(axis, pairs[axis]) for axis in ("lat", "lon"))
    odd = texts.filter(points["lat"].is_null() | points["lon"].is_null()).drop_nulls().unique()
    found: dict[str, tuple[float, float]] = {}
    unknown = set()
    for text in odd:
        try:
            if point := representative_point(text) if is_geometry(text) else _typed_point(text):
                found[text] = point
        except UnknownCrs as error:
            unknown.add(str(error))
    for crs in sorted(unknown):
        progress.note(f"Geometries in the coordinate system {crs} count as missing. Convert them to WGS 84.")
    return pl.DataFrame(
        {
            name: _fill(points[name], texts, {text: point[axis] for text, point in found.items()}.get)
            for axis, name in enumerate(("lat", "lon"))
        }
    )


def _fill(numbers: pl.Series, texts: pl.Series, read: Callable[[str], float | None]) -> pl.Series:
    """Read each distinct text that has no number yet."""
    odd = texts.filter(numbers.is_null()).drop_nulls().unique()
    if odd.is_empty():
        return numbers
    readings = pl.Series([read(text) for text in odd], dtype=pl.Float64)
    return numbers.fill_null(texts.replace_strict(odd, readings, default=None, return_dtype=pl.Float64))


def _typed_point(text: str) -> tuple[float, float] | None:
    text = re.sub(r"(?i)^geo:|;(u|crs)=.*|[()\[\]]", "", text).strip()
    if numbers := _TWO_DECIMALS.fullmatch(text):
        lat, lon = (float(number.replace(",", ".")) for number in numbers.groups() if number)
        # "43,6961 7" is a pair with a decimal comma; geopy would take it for a point and an altitude.
        return lat, lon
    text = _tidy(text)
    if swapped := _LONGITUDE_FIRST.fullmatch(text):
        text = ", ".join(part for part in reversed(swapped.groups()) if part)
    return _geopy_point(text)


def _tidy(text: str) -> str:
    text = text.strip().upper().translate(_MARKS).replace("''", '"')
    text = re.sub(r"(\d+):(\d+):([\d.]+)", r"""\1°\2'\3" """, text).strip()
    if "." not in text and re.search("[°NSEW]", text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    return re.sub(r"(?<=[\d°'\"])\s*([NS])(?=\d)", r"\1 ", text)


def _geopy_point(text: str) -> tuple[float, float] | None:
    if len(text) > 100 or len(re.findall(r"\d+(?:\.\d+)?", text)) < 2:
        return None
    from geopy.point import POINT_PATTERN, Point

    parts = POINT_PATTERN.match(text)
    # geopy warns about a latitude out of range, and wraps a longitude round.
    if not parts or abs(float(parts["latitude_degrees"])) > 90 or abs(float(parts["longitude_degrees"])) > 180:
        return None
    try:
        point = Point.from_string(text)
    except ValueError:
        return None
    return point.latitude, point.longitude
