"""How far apart two entities are, in space and in time."""

import numpy as np

from kgstem.fields.clocks import Clocks, apart
from kgstem.fields.entities import Entities
from kgstem.fields.statistics import Statistics

_UNITS = (("d", 86_400), ("h", 3600), ("min", 60), ("s", 1))


def metres_apart(entities: Entities, name: str, a: int, b: int) -> float | None:
    """The geodesic between the closest two points of a `geo` field."""
    from geopy.distance import geodesic

    column = entities.columns[name]
    _, i, j = column.line_pairs(np.array([a]), np.array([b]))
    if column.kind.field.kind != "geo" or not len(i):
        return None
    left, right = column.lines[i], column.lines[j]
    closest = int(np.argmin(np.asarray(column.kind.distance(left, right))))
    return float(geodesic(*(lines.select("lat", "lon").row(closest) for lines in (left, right))).meters)


def seconds_apart(entities: Entities, statistics: Statistics, name: str, a: int, b: int) -> float | None:
    """Between the closest two values of a `time` field; 0 if one lies within the other."""
    column = entities.columns[name]
    _, i, j = column.line_pairs(np.array([a]), np.array([b]))
    if column.kind.field.kind != "time" or not len(i):
        return None
    return float(apart(*(Clocks.read(column.lines[at], statistics[name]) for at in (i, j))).min())


def in_words(seconds: float) -> str:
    """The two largest units, such as `2 h 30 min`."""
    parts, left = [], round(seconds)
    for unit, size in _UNITS:
        count, left = divmod(left, size)
        if count:
            parts.append(f"{count:,} {unit}")
    return " ".join(parts[:2]) or "0 s"
