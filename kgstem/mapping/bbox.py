"""Bounding boxes as users give them."""

from collections.abc import Sequence

from kgstem.errors import KgstemError


def parse_bbox(box: str | Sequence[str | float]) -> tuple[float, float, float, float]:
    """West, south, east, north. A west greater than the east crosses longitude 180."""
    text = box if isinstance(box, str) else ",".join(map(str, box))
    try:
        west, south, east, north = map(float, text.replace(",", " ").split())
    except ValueError:
        raise KgstemError(f"A bbox is four numbers, W,S,E,N, such as 7.18,43.64,7.33,43.76, not `{text}`.") from None
    if not (-90 <= south <= north <= 90 and abs(west) <= 180 and abs(east) <= 180):
        raise KgstemError(f"The bbox `{text}` is not W,S,E,N: longitudes lie within ±180, and -90 ≤ S ≤ N ≤ 90.")
    return west, south, east, north
