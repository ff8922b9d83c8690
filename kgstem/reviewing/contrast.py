"""Entities side by side: the words in which they differ, and where they lie."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from anyascii import anyascii

from kgstem.fields.entities import Column, Entities
from kgstem.fields.geo import metres

MAX_VALUES, MAX_CHARACTERS = 12, 600
MAX_NEIGHBOURS = 40
_WORD = re.compile(r"(\w+)")


@dataclass(frozen=True)
class Point:
    row: int
    lat: float
    lon: float
    name: str


def contrast(entities: Entities, rows: list[int]) -> list[dict[str, Any]]:
    """For each field that any of them has: each entity's values, as pieces of text and whether they differ."""
    shown = [entities.shown(row) for row in rows]
    fields = []
    for name, column in entities.columns.items():
        sides = [_bounded(values[name]) for values in shown]
        words = [{_folded(word) for value in side for word in _WORD.findall(value)} for side in sides if side]
        if words:
            # Coordinates nearly always differ, and the map says by how much.
            shared = None if column.kind.field.kind == "geo" else set.intersection(*words)
            fields.append({"name": name, "sides": [[_pieces(value, shared) for value in side] for side in sides]})
    return fields


def _bounded(values: list[str]) -> list[str]:
    cut = [value[:MAX_CHARACTERS] + "…" * (len(value) > MAX_CHARACTERS) for value in values[:MAX_VALUES]]
    return cut + ["…"] * (len(values) > MAX_VALUES)


def _folded(word: str) -> str:
    return anyascii(word).lower()


def _pieces(value: str, shared: set[str] | None) -> list[tuple[str, bool]]:
    pieces = enumerate(_WORD.split(value))
    return [(text, shared is not None and at % 2 == 1 and _folded(text) not in shared) for at, text in pieces if text]


def column_of(entities: Entities, kind: str) -> Column | None:
    return next((column for column in entities.columns.values() if column.kind.field.kind == kind), None)


def name_of(entities: Entities, row: int) -> str:
    """The entity's first name, or else its id."""
    names = column_of(entities, "name")
    named = names is not None and names.first[row] >= 0
    return (names.lines["value"][int(names.first[row])] if names and named else entities.ids[row])[:MAX_CHARACTERS]


def surroundings(entities: Entities, rows: list[int]) -> dict[str, Any] | None:
    """The entities' points, the metres between the furthest two, and the nearest other entities."""
    geo = column_of(entities, "geo")
    if geo is None or not len(placed := geo.first[rows][geo.first[rows] >= 0]):
        return None
    own = geo.lines[placed]
    a, b = np.triu_indices(len(own), 1)
    offset = sum((geo.lines[axis].to_numpy() - own[axis].to_numpy().mean()) ** 2 for axis in "xyz")
    nearest = np.argpartition(offset, min(MAX_NEIGHBOURS + len(rows), len(geo.lines) - 1))[: MAX_NEIGHBOURS + len(rows)]
    others = geo.lines[nearest[np.argsort(offset[nearest])]]  # type: ignore[index]

    def points(lines: pl.DataFrame) -> list[Point]:
        found = zip(lines["row"], lines["lat"], lines["lon"], strict=True)
        return [Point(row, lat, lon, name_of(entities, row)) for row, lat, lon in found]

    return {
        "points": points(own),
        "metres": float(metres(own[a], own[b]).max()) if len(a) else None,
        "others": [point for point in points(others) if point.row not in rows],
    }
