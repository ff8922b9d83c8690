"""Points from pairs of numbers, WKT and typed text."""

import re
from collections.abc import Callable

import polars as pl

from kgstem.parsing.geometry import GEOMETRY, LOCATIONS, METRES_PER_DEGREE, locate

_CRS84 = "<http://www.opengis.net/def/crs/OGC/1.3/CRS84> "
_EPSG_4326 = "<http://www.opengis.net/def/crs/EPSG/0/4326> "
# What comes before, between and after two plain numbers, and their order.
_PLAIN_FORMS = (
    *((start, " ", ")", ("lon", "lat")) for start in ("POINT(", "POINT (", "Point(", _CRS84 + "POINT(")),
    (_EPSG_4326 + "POINT(", " ", ")", ("lat", "lon")),
    *(("", between, "", ("lat", "lon")) for between in (", ", " ")),
)
_DECIMAL = r"[+-]?\d+(?:[.,]\d+)?"
_TWO_DECIMALS = re.compile(rf"({_DECIMAL})°?(?:\s*[;/|]\s*|\s*,?\s+)({_DECIMAL})°?|([+-]?\d+[.,]\d+),([+-]?\d+[.,]\d+)")
_MARKS = str.maketrans({"º": "°", "˚": "°", "’": "'", "′": "'", "”": '"', "″": '"', "−": "-"})
_LONGITUDE_FIRST = re.compile(r"([EW][^NSEW]+?)[\s,;]*([NS][^NSEW]+)|([^NSEW]+[EW])[\s,;]*([^NSEW]+[NS])")


def parse_points(values: pl.DataFrame) -> pl.DataFrame:
    """LOCATIONS for each line of a GEO_VALUES table; null where unreadable, impossible or a placeholder."""
    points = pl.DataFrame({"lat": _angles(values["lat"], "{}, 0", 0), "lon": _angles(values["lon"], "0, {}", 1)})
    points = points.match_to_schema(LOCATIONS, missing_columns="insert")
    lat, lon = pl.col("lat"), pl.col("lon")
    if values["value"].count():
        written = _written_points(values["value"])
        # Beside explicit coordinates, a shape counts if it lies there. Some publishers' WKT has the latitude first.
        agrees = ((lat - written["lat"]).abs() * METRES_PER_DEGREE <= written["radius"]).fill_null(True)
        points = points.select(
            *(pl.coalesce(axis, written[axis]) for axis in ("lat", "lon")),
            *(pl.when(agrees).then(written[name]) for name in ("shape", "radius")),
        )
    placeholder = (lat == lon) & lat.is_in([0.0, -1.0])
    return points.select(pl.when((lat.abs() <= 90) & (lon.abs() <= 180) & ~placeholder).then(pl.all()))


def as_floats(texts: pl.Series) -> pl.Series:
    """A coordinate may have a decimal comma, and spaces between its thousands."""
    numbers = texts.cast(pl.Float64, strict=False)
    if numbers.null_count() == texts.null_count():
        return numbers
    plain = texts.str.normalize("NFKC").str.strip_chars().str.replace_all(r"\s(\d{3})", "$1").str.replace(",", ".")
    return plain.cast(pl.Float64, strict=False)


def _angles(texts: pl.Series, as_pair: str, axis: int) -> pl.Series:
    angles = as_floats(texts)
    if angles.null_count() == texts.null_count():
        return angles

    def read(text: str) -> float | None:
        point = _geopy_point(as_pair.format(_tidy(text)))
        return point[axis] if point else None

    return _fill(angles, texts, read)


def _written_points(texts: pl.Series) -> pl.DataFrame:
    points = _plain_points(texts).match_to_schema(LOCATIONS, missing_columns="insert")
    odd = texts.filter(points["lat"].is_null()).drop_nulls().unique()
    if odd.is_empty():
        return points
    shapes, typed = (odd.filter(odd.str.contains(GEOMETRY) == wanted) for wanted in (True, False))
    found = pl.DataFrame(
        [(*(_typed_point(text) or (None, None)), None, None) for text in typed], LOCATIONS, orient="row"
    )
    found = pl.concat([found, locate(shapes)]) if len(shapes) else found
    found = texts.to_frame().join(
        found.with_columns(pl.concat([typed, shapes])), texts.name, "left", maintain_order="left"
    )
    return points.select(pl.coalesce(name, found[name]) for name in LOCATIONS)


def _plain_points(texts: pl.Series) -> pl.DataFrame:
    points = pl.DataFrame(schema={"lat": pl.Float64, "lon": pl.Float64}).clear(len(texts))
    for before, between, after, axes in _PLAIN_FORMS:
        at = (points["lat"].is_null() & texts.str.starts_with(before)).arg_true()
        inside = texts.gather(at).str.strip_prefix(before).str.strip_suffix(after)
        pairs = inside.str.splitn(between, 2).struct.rename_fields(axes).struct.unnest().cast(pl.Float64, strict=False)
        read = pairs.with_columns(at=at).drop_nulls()
        points = pl.DataFrame([axis.scatter(read["at"], read[axis.name]) for axis in points])
    return points


def _fill(numbers: pl.Series, texts: pl.Series, read: Callable[[str], float | None]) -> pl.Series:
    """Read each distinct text that has no number yet."""
    odd = texts.filter(numbers.is_null()).drop_nulls().unique()
    if odd.is_empty():
        return numbers
    readings = pl.Series([read(text) for text in odd], dtype=pl.Float64)
    return numbers.fill_null(texts.replace_strict(odd, readings, default=None, return_dtype=pl.Float64))


def _typed_point(text: str) -> tuple[float, float] | None:
    text = re.sub(r"(?i)^geo:|;(u|crs)=.*|[()\[\]]", "", text).strip()
    # geopy would take a pair with decimal commas for a point and an altitude.
    if numbers := _TWO_DECIMALS.fullmatch(text):
        lat, lon = (float(number.replace(",", ".")) for number in numbers.groups() if number)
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
