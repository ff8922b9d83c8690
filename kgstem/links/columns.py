"""Which columns of a gold or link table hold the ids, the verdict and the score."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import FilePath

VERDICTS: dict[str, bool | None] = {
    **dict.fromkeys("+ 1 true t yes y same match duplicate positive correct vrai wahr oui ja tp".split(), True),
    **dict.fromkeys("- 0 -1 false f no n different distinct negative wrong incorrect".split(), False),
    **dict.fromkeys("nomatch nonmatch notmatch faux falsch non nein tn".split(), False),
    **dict.fromkeys("? unsure maybe unknown skip na n/a ambiguous".split(), None),
}
_ID = "(?:id|iri|uri|url|entity|record|key|uniqueid)"
_HEADINGS = {
    "source": rf"(?:source|src|left|subject|from|first|ltable){_ID}?|{_ID}(?:1|a|l|left|source)|l{_ID}",
    "target": rf"(?:target|tgt|right|object|to|second|rtable){_ID}?|{_ID}(?:2|b|r|right|target)|r{_ID}",
    "match": r"(?:is)?(?:match|same|duplicate)|label|verdict|decision|gold|sign|truth|judge?ment|clericalmatchscore",
    "score": r"score|confidence|measure|(?:match)?probability|similarity|weight",
    "reason": "reason",
    "predicate": "predicate",
}
_SAMPLE_ROWS = 500
_Row = Sequence[str | None]


@dataclass(frozen=True)
class Layout:
    columns: dict[str, str]
    """The grid's column for `source`, `target`, and any of `match`, `score`, `reason`, `predicate`."""
    first_row: int
    header: dict[str, str] = field(default_factory=dict)


def plain(word: str) -> str:
    """A verdict without what spreadsheets and typists add to it."""
    word = word.lower().lstrip("'").replace("−", "-").replace("–", "-")
    return re.sub(r"[.,]0+$|(?<=[a-z])[ _-]|^\+(?=1)", "", word)


def find_layout(cells: pl.DataFrame, path: FilePath) -> Layout:
    rows = cells.head(_SAMPLE_ROWS).rows()
    start = _first_wide_row(rows)
    if start is None:
        raise KgstemError(f"{path} holds no pairs: expected two ids on a line, such as +,id1,id2,1.0")
    for place in range(start, min(start + 10, len(rows))):
        named = _named_roles(rows[place])
        if {"source", "target"} <= named.keys() and not _has_sign(rows[place]):
            start = place
            break
    else:
        named = _named_roles(rows[start])
        if not _is_header(rows[start], rows[start + 1 :]):
            return Layout(_as_names(_guess_roles(rows[start:], {}, path, headed=False)), start)
    roles = _guess_roles(rows[start + 1 :], named, path, headed=True, width=len(rows[start]))
    return Layout(_as_names(roles), start + 1, {role: rows[start][place] or "" for role, place in roles.items()})


def _as_names(roles: dict[str, int]) -> dict[str, str]:
    return {role: str(place) for role, place in roles.items()}


def _first_wide_row(rows: list[_Row]) -> int | None:
    """Skip a title: a row of one cell, or prose above rows that hold none."""
    wide = [place for place, row in enumerate(rows) if sum(cell is not None for cell in row) > 1]
    spaced = {place for place in wide if any(" " in cell for cell in rows[place] if cell)}
    prose = spaced if len(spaced) * 2 <= len(wide) else set()
    return next(
        (
            place
            for place in wide
            if place not in prose
            or not _is_header(rows[place], rows[place + 1 :])
            or place + 1 not in wide
            or not _is_header(rows[place + 1], rows[place + 2 :])
        ),
        None,
    )


def _has_sign(row: _Row) -> bool:
    return any(cell in ("+", "-", "?") for cell in row)


def _named_roles(row: _Row) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", cell or "").lower() for cell in row]
    roles: dict[str, int] = {}
    for role, pattern in _HEADINGS.items():
        if places := [place for place, name in enumerate(names) if re.fullmatch(pattern, name)]:
            roles[role] = places[0]
    return roles


def _shape(cell: str) -> str:
    if re.match(r"<?[A-Za-z][\w+.-]*:\S", cell):
        return "iri"
    if plain(cell) in VERDICTS or re.fullmatch(r"[-+]?[\d.,]+(?:e-?\d+)? ?%?", cell):
        return "value"
    return "code" if re.search(r"\d", cell) else "word"


def _is_header(row: _Row, below: list[_Row]) -> bool:
    """Whether the row is words where the rows below have IRIs, numbers or codes."""
    shapes = {place: _shape(cell) for place, cell in enumerate(row) if cell}
    if "iri" in shapes.values() or _has_sign(row) or not below:
        return False
    differing = 0
    for place, shape in shapes.items():
        others = [_shape(cell) for other in below if (cell := other[place])]
        differing += shape != "value" and others.count(shape) * 10 < max(len(others), 1)
    return differing >= 2


def _guess_roles(
    rows: list[_Row], named: dict[str, int], path: FilePath, *, headed: bool, width: int = 0
) -> dict[str, int]:
    values = {place: [cell for row in rows if (cell := row[place])] for place in range(width or len(rows[0]))}
    roles = dict(named)
    if ("source" in roles) != ("target" in roles):
        roles = {role: place for role, place in roles.items() if role not in ("source", "target")}
    free = [place for place, cells in values.items() if cells and place not in roles.values()]
    ids_needed = 0 if "source" in roles else 2
    if "match" not in roles and len(free) > ids_needed:
        verdicts = [place for place in free if _mostly([plain(cell) in VERDICTS for cell in values[place]])]
        signs = [place for place in verdicts if _has_sign(values[place])]
        if verdicts:
            roles["match"] = (signs or verdicts[-1:])[0]
            free.remove(roles["match"])
    if ids_needed:
        iris = [place for place in free if _mostly([_shape(cell) == "iri" for cell in values[place]])]
        ids = iris if len(iris) == 2 else free[:2]
        extra = [
            place for place in free if place not in ids and not _mostly([_shape(c) == "value" for c in values[place]])
        ]
        if (
            len(ids) < 2
            or (ids != iris and extra and "match" not in roles)
            or (headed and ids != iris and len(free) > 2)
        ):
            raise KgstemError(f"{path}: cannot tell which two columns hold the ids. Head them source and target.")
        roles["source"], roles["target"] = ids
        free = [place for place in free if place > ids[1]]
    numbers = [place for place in free if all(re.fullmatch(r"[01]([.,]\d+)?", cell) for cell in values[place])]
    if numbers and not headed:
        roles["score"] = numbers[0]
    return roles


def _mostly(flags: list[bool]) -> bool:
    return sum(flags) * 2 >= len(flags)
