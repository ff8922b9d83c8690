"""Which columns of a gold or link table hold the ids, the verdict and the score."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.progress import note

_WORDS = {
    True: "+ 1 true t yes y same match duplicate positive correct vrai wahr oui ja = sameas owl:sameas",
    False: "- 0 -1 false f no n different nomatch nonmatch notmatch distinct negative wrong faux falsch non nein "
    "% differentfrom owl:differentfrom",
    None: "? unsure maybe unknown skip na n/a ambiguous",
}
VERDICTS = {word: verdict for verdict, words in _WORDS.items() for word in words.split()}
_ID = "(?:id|iri|uri|url|entity|record|key|uniqueid)"
_HEADINGS = {
    "source": rf"(?:source|src|left|subject|from|first|ltable){_ID}?|{_ID}(?:1|a|l|left|source)|l{_ID}",
    "target": rf"(?:target|tgt|right|object|to|second|rtable){_ID}?|{_ID}(?:2|b|r|right|target)|r{_ID}",
    "match": r"(?:is)?(?:match|same|duplicate)|label|verdict|decision|gold|sign|truth|judge?ment|clericalmatchscore",
    "score": r"score|confidence|measure|(?:match)?probability|similarity|weight",
    "reason": "reason",
    "predicate": "predicate|relation(?:ship)?|property|linktype",
}
_ATTRIBUTE = r"(?i)web ?(site|page)|home ?page|image|photo|picture|logo|thumbnail|e-?mail|licen[cs]e"
_OURS = r"(source|target)_|cluster$"
"""What kgstem writes beside its links for people to read."""
_SAMPLE_ROWS = 500
_TITLE_ROWS = 10
_Row = Sequence[str | None]


@dataclass(frozen=True)
class Layout:
    columns: dict[str, str]
    """The grid's column for `source`, `target`, and any of `match`, `score`, `reason`, `predicate`."""
    first_row: int
    header: dict[str, str]
    doubt: str
    """Why this may be a table of something other than links."""


def plain(word: str) -> str:
    """A verdict without what spreadsheets and typists add to it."""
    word = word.lower().lstrip("'").replace("−", "-").replace("–", "-")
    return re.sub(r"[.,]0+$|(?<=[a-z])[ _-]|^\+(?=1)", "", word)


def find_layout(cells: pl.DataFrame, path: FilePath) -> Layout:
    rows = cells.head(_SAMPLE_ROWS).rows()
    start, header = _find_start(rows, path)
    names = header or [None] * cells.width
    values = {place: [cell for row in rows[start:] if (cell := row[place])] for place in range(cells.width)}
    roles = _named_roles(names)
    if not {"source", "target"} <= roles.keys():
        roles = {role: place for role, place in roles.items() if role not in ("source", "target")}
    free = {place: found for place, found in values.items() if found and place not in roles.values()}
    if "predicate" in roles and not values[roles["predicate"]]:
        del roles["predicate"]
    if "predicate" in roles and all(plain(cell) in VERDICTS for cell in values[roles["predicate"]]):
        roles.setdefault("match", roles.pop("predicate"))
    if "match" not in roles and (place := _verdict_column(free, 0 if "source" in roles else 2)) is not None:
        roles["match"] = place
        if names[place] and not _has_sign(free[place]):
            note(f"{path}: the column {names[place]} is read as whether a pair matches.")
        del free[place]
    doubt = ""
    if "source" not in roles:
        roles["source"], roles["target"] = _id_columns(free, header is not None, roles.get("match") == 0, path)
        if "match" not in roles:
            doubt = _doubt(roles["source"], roles["target"], free, names, path)
        free = {place: found for place, found in free.items() if place > roles["target"]}
    scores = [place for place, found in free.items() if all(re.fullmatch(r"[01]([.,]\d+)?", cell) for cell in found)]
    if scores and header is None:
        roles["score"] = scores[0]
    if (
        "score" in roles
        and not {"match", "reason"} & roles.keys()
        and set(map(plain, values[roles["score"]])) == {"0", "1"}
    ):
        roles["match"] = roles.pop("score")
    unread = [place for place in free if place not in roles.values() and not re.match(_OURS, names[place] or "")]
    if "match" not in roles and unread:
        listing = ", ".join(names[place] or f"column {place + 1}" for place in unread)
        note(f"{path}: every row counts as a match. Not read: {listing}. Head a column of verdicts `match`.")
    headings = {role: header[place] or "" for role, place in roles.items()} if header else {}
    return Layout({role: str(place) for role, place in roles.items()}, start, headings, doubt)


def _doubt(source: int, target: int, free: dict[int, list[str]], names: _Row, path: FilePath) -> str:
    """Ids that no heading or verdict vouches for may be a table's key and one of its values."""
    advice = "if it holds links, head their ids source and target"
    headings = [names[place] or "" for place in (source, target)]
    if len(attributes := [name for name in headings if re.search(_ATTRIBUTE, name)]) == 1:
        raise KgstemError(f"{path} looks like records with their {attributes[0]}: {advice}.")
    has_text = any(_shape(cells[0]) != "value" for place, cells in free.items() if place not in (source, target))
    is_keyed = sum(re.fullmatch(f"(?i){_ID}", name) is not None and name.lower() != "url" for name in headings) == 1
    has_address = any(re.fullmatch("(?i)url|link|web|www|site|type|class|category", name) for name in headings)
    return f"looks like a table of records: {advice}" if has_text or (is_keyed and has_address) else ""


def _find_start(rows: Sequence[_Row], path: FilePath) -> tuple[int, _Row | None]:
    """The first row of pairs, and the header above it. Rows of one cell, and rows of words above that, are a title."""
    wide = [place for place, row in enumerate(rows) if sum(cell is not None for cell in row) > 1]
    if not wide:
        raise KgstemError(f"{path} holds no pairs: expected two ids on a line, such as +,id1,id2,1.0")
    header = None
    for place in wide[:_TITLE_ROWS]:
        if {"source", "target"} <= _named_roles(rows[place]).keys() and not _has_sign(rows[place]):
            return place + 1, rows[place]
    for place in wide[:_TITLE_ROWS]:
        if not _is_header(rows[place], rows[place + 1 :]):
            break
        header = place
    return (wide[0], None) if header is None else (header + 1, rows[header])


def _has_sign(row: _Row) -> bool:
    return any(cell and plain(cell) in ("+", "-", "?") for cell in row)


def _named_roles(row: _Row) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", cell or "").lower() for cell in row]
    roles: dict[str, int] = {}
    for role, pattern in _HEADINGS.items():
        if places := [place for place, name in enumerate(names) if re.fullmatch(pattern, name)]:
            roles[role] = places[0]
    return roles


def _shape(cell: str) -> str:
    if re.match(r"<?(?!owl:)[A-Za-z][\w+.-]*:\S", cell):
        return "iri"
    if plain(cell) in VERDICTS or re.fullmatch(r"[-+]?[\d.,]+(?:e-?\d+)? ?%?", cell):
        return "value"
    return "code" if re.search(r"\d", cell) else "word"


def _is_header(row: _Row, below: Sequence[_Row]) -> bool:
    """Whether the row is words where the rows below have IRIs, numbers or codes."""
    shapes = {place: _shape(cell) for place, cell in enumerate(row) if cell}
    if "iri" in shapes.values() or _has_sign(row) or not below:
        return False
    differing = 0
    for place, shape in shapes.items():
        others = [_shape(cell) for other in below if (cell := other[place])]
        differing += shape != "value" and others.count(shape) * 10 < max(len(others), 1)
    return differing >= 2


def _verdict_column(free: dict[int, list[str]], spare: int) -> int | None:
    """A few slips do not hide a column of verdicts, so that they are reported. Other numbers make it a score."""
    found = []
    for place, cells in free.items():
        others = [cell for cell in cells if plain(cell) not in VERDICTS]
        if len(others) * 2 <= len(cells) and all(_shape(cell) != "value" for cell in others):
            found.append(place)
    signs = [place for place in found if _has_sign(free[place])]
    return (signs or found[-1:])[0] if found and len(free) > spare else None


def _id_columns(free: dict[int, list[str]], has_header: bool, is_stem: bool, path: FilePath) -> list[int]:
    """The two columns of IRIs, else the only two, else the first two where the rest can be scores or remarks."""
    shapes = {place: mode(map(_shape, cells)) for place, cells in free.items()}
    if len(iris := [place for place in free if shapes[place] == "iri"]) == 2:
        return iris
    rest = list(free)[2:]
    # A row number before the ids would look like an id, so under a header only a STEM line may have more columns.
    is_clear = is_stem or (not has_header and all(shapes[place] == "value" for place in rest))
    if len(free) < 2 or (rest and not is_clear):
        raise KgstemError(f"{path}: cannot tell which two columns hold the ids. Head them source and target.")
    return list(free)[:2]
