"""Entities side by side: the words in which they differ, and where they lie."""

import re
from typing import Any

import numpy as np
import polars as pl
from anyascii import anyascii

from kgstem.explanation.display import clip
from kgstem.explanation.profiles import Profiles
from kgstem.fields.entities import Column, Entities
from kgstem.fields.geo import metres

MAX_VALUES, MAX_LETTERS = 40, 600
NEIGHBOURS = 40
_WORD = re.compile(r"(\w+)")


def side_by_side(profiles: Profiles, rows: list[int]) -> dict[str, Any]:
    """`members`, `map`, and `fields`: each member's values, as pieces of text and whether they differ."""
    members, fields = profiles.of(np.array(rows)), []
    for name, column in profiles.job.entities.columns.items():
        sides = [_bounded(member.values[name]) for member in members]
        words = [{_folded(word) for value in side for word in _WORD.findall(value)} for side in sides if side]
        if words:
            # Coordinates nearly always differ, and the map says by how much.
            shared = None if column.kind.field.kind == "geo" else set.intersection(*words)
            fields.append({"name": name, "sides": [[_pieces(value, shared) for value in side] for side in sides]})
    named = [{"row": row, "id": one.id, "name": clip(one.name)} for row, one in zip(rows, members, strict=True)]
    return {"members": named, "fields": fields, "map": _surroundings(profiles, rows)}


def columns_of(entities: Entities, kind: str) -> list[Column]:
    return [column for column in entities.columns.values() if column.kind.field.kind == kind]


def _bounded(values: list[str]) -> list[str]:
    return [clip(value, MAX_LETTERS) for value in values[:MAX_VALUES]] + ["…"] * (len(values) > MAX_VALUES)


def _folded(word: str) -> str:
    return anyascii(word).lower()


def _pieces(value: str, shared: set[str] | None) -> list[tuple[str, bool]]:
    pieces = enumerate(_WORD.split(value))
    return [(text, shared is not None and at % 2 == 1 and _folded(text) not in shared) for at, text in pieces if text]


def _surroundings(profiles: Profiles, rows: list[int]) -> dict[str, Any] | None:
    """The entities' points, the metres between the furthest two, and the nearest other entities."""
    geo = next(iter(columns_of(profiles.job.entities, "geo")), None)
    if geo is None or not len(placed := geo.first[rows][geo.first[rows] >= 0]):
        return None
    own = geo.lines[placed]
    a, b = np.triu_indices(len(own), 1)
    offset = pl.sum_horizontal((pl.col(axis) - own[axis].mean()) ** 2 for axis in "xyz")
    offsets = geo.lines.select(offset).to_series().to_numpy()
    nearest = np.argpartition(offsets, min(NEIGHBOURS, len(offsets) - 1))[:NEIGHBOURS]
    others = geo.lines[nearest[np.argsort(offsets[nearest])]].filter(~pl.col("row").is_in(rows))
    names = pl.Series([clip(other.name) for other in profiles.of(others["row"].to_numpy())], dtype=pl.String)
    return {
        "points": own.select("row", "lat", "lon").to_dicts(),
        "metres": float(metres(own[a], own[b]).max()) if len(a) else None,
        "others": others.select("lat", "lon", name=names).to_dicts(),
    }
