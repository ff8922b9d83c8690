"""Entities side by side: the words in which they differ, and where they lie."""

import re
from typing import Any

import numpy as np
import polars as pl
from anyascii import anyascii

from kgstem.explanation.display import clip
from kgstem.explanation.distances import Gap
from kgstem.explanation.profiles import Profiles, columns_of

MAX_VALUES, MAX_LETTERS = 40, 600
NEIGHBOURS = 40
_WORD = re.compile(r"(\w+)")


def side_by_side(profiles: Profiles, rows: list[int]) -> dict[str, Any]:
    """`members`, `others` nearby, and `fields`: each member's values, as pieces of text and whether they differ."""
    members, fields = profiles.of(np.array(rows)), []
    for name, column in profiles.job.entities.columns.items():
        sides = [_bounded(member.readable(name)) for member in members]
        words = [{_folded(word) for value in side for word in _WORD.findall(value)} for side in sides if side]
        if words:
            gap = profiles.gap(name, *rows) if len(rows) == 2 else Gap()
            # Coordinates nearly always differ, and one time has many spellings. The gap says more.
            shared = None if column.kind.field.kind == "geo" or gap.seconds == 0 else set.intersection(*words)
            pieces = [[_pieces(value, shared) for value in side] for side in sides]
            fields.append({"name": name, "apart": gap.apart, "sides": pieces})
    named = listed(profiles, rows)
    return {"members": named, "fields": fields, "others": _surroundings(profiles, rows)}


def listed(profiles: Profiles, rows: list[int]) -> list[dict[str, Any]]:
    members = profiles.listing(np.array(rows, int)).with_columns(row=pl.Series(rows, dtype=pl.Int64)).to_dicts()
    return [member | {"name": clip(member["name"]), "detail": clip(member["detail"])} for member in members]


def _bounded(values: list[str]) -> list[str]:
    return [clip(value, MAX_LETTERS) for value in values[:MAX_VALUES]] + ["…"] * (len(values) > MAX_VALUES)


def _folded(word: str) -> str:
    return anyascii(word).lower()


def _pieces(value: str, shared: set[str] | None) -> list[tuple[str, bool]]:
    pieces = enumerate(_WORD.split(value))
    return [(text, shared is not None and at % 2 == 1 and _folded(text) not in shared) for at, text in pieces if text]


def _surroundings(profiles: Profiles, rows: list[int]) -> list[dict[str, Any]]:
    """The nearest other entities."""
    geo = next(iter(columns_of(profiles.job.entities, "geo")), None)
    if geo is None or not len(placed := geo.first[rows][geo.first[rows] >= 0]):
        return []
    own = geo.lines[placed]
    offsets = geo.lines.select(pl.sum_horizontal((pl.col(axis) - own[axis].mean()) ** 2 for axis in "xyz")).to_series()
    nearest = np.argpartition(offsets.to_numpy(), min(NEIGHBOURS, len(offsets) - 1))[:NEIGHBOURS]
    others = geo.lines["row"].gather(nearest[np.argsort(offsets.to_numpy()[nearest])])
    return listed(profiles, [row for row in dict.fromkeys(others) if row not in rows])
