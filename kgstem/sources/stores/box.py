"""A box as SPARQL filters. Whatever is not a plain number or a plain point passes, for the client to parse."""

from kgstem.vocabulary import PREFIXES

Box = tuple[float, float, float, float]
MARGIN = 0.001
"""In degrees: stores keep an xsd:float in 32 bits."""
_NUMBER = "-?[0-9]+[.]?[0-9]*"
_POINT = f"^(POINT ?[(])?({_NUMBER})[ ,]+({_NUMBER})[)]?$"


def coordinates_filter(lat: str, lon: str, box: Box) -> str:
    odd = " || ".join(f'!REGEX(STR({axis}), "^{_NUMBER}$")' for axis in (lat, lon))
    return f"FILTER({odd} || {_inside(f'STR({lat})', f'STR({lon})', box)})"


def point_filter(point: str, box: Box) -> str:
    """Either number may be the latitude."""
    first, second = (f'REPLACE(STR({point}), "{_POINT}", "${group}", "i")' for group in (2, 3))
    inside = f"{_inside(first, second, box)} || {_inside(second, first, box)}"
    return f'FILTER(!REGEX(STR({point}), "{_POINT}", "i") || {inside})'


def _inside(lat: str, lon: str, box: Box) -> str:
    west, south, east, north = box
    return f"({_between(lat, south, north)} && {_between(lon, west, east)})"


def _between(text: str, low: float, high: float) -> str:
    number, both = f"<{PREFIXES['xsd']}double>({text})", "&&" if low <= high else "||"
    return f"({number} >= {low - MARGIN:f} {both} {number} <= {high + MARGIN:f})"
