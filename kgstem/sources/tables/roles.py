"""What a table's columns seem to hold, by their headers in many languages and by their content."""

import functools
import re
import unicodedata
from pathlib import Path

import polars as pl

KINDS = {
    **dict.fromkeys(("label", "venue"), "name"),
    **dict.fromkeys(("postcode", "phone", "website", "url"), "identifier"),
    **dict.fromkeys(("town", "country"), "area"),
    **dict.fromkeys(("start", "end"), "time"),
    **dict.fromkeys(("performer", "description"), "text"),
    "address": "address",
    "category": "category",
}
"""A role is for the field that has its name and this kind. The others are `geo` and its axes."""
CLOCK = r"(?i)^\d{1,2}(?:[:h.]\d\d(?::\d\d)?\s*(?:[ap]\.?m\.?|uhr)?|\s*(?:[ap]\.?m\.?|uhr)|h)(?:Z|[+-]\d\d:?\d\d)?$"
CLOCK_WITHIN = r"\d[:h]\d\d"
_DATE = r"\d{4}[-/.]\d\d?[-/.]\d|\d[-/.]\d\d?[-/.]\d\d|\d\.? \pL+\.? (de )?\d{4}|\pL \d\d?,? \d{4}|^\d{8}(T|$)"
_WORDS, _URL = r"^[^@]*\pL[^@]*$", r"(?i)^(https?://|www\.)"
_POSITION = r"(?i)^(<.*>\s*|SRID=\d+;)?(multi)?(point|polygon|linestring)[ zm]*\("
_POSITION += r"|^\{.*coordinates|^\W?(-?\d+[.,]\d{3,}[,; ]*){2}\W?$"
_FITS = {
    **dict.fromkeys(("lat", "lon", "x", "y"), r"^[-+−]?[\d\s]+([.,]\d+)?$|°"),
    "geo": _POSITION + "|°.*°|^0[01]0[0-9A-Fa-f]{39,}$",
    "end": f"{_DATE}|{CLOCK}",
    "start": f"{_DATE}|{CLOCK}",
    "postcode": r"^\pL{0,2}[ -]?\d[\w -]{2,8}(\.0)?$",
    "phone": r"(\d\D{0,3}){6}",
    "website": r"\w\.\pL\pL",
    "number": r"^\d.{0,8}$",
    **dict.fromkeys(("town", "country", "address", "category", "performer", "description", "venue", "label"), _WORDS),
}
"""What most of a column's values must look like, whatever its header. A word within a header goes by this order."""
_TELLS = {
    "website": _URL,
    "phone": r"^(\+|\(?0)[\d ().-]{8,}$|^\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}$",
    "start": _DATE,
    "postcode": r"^(\d{5}|\d{2,4}-\d{3}|\d{4} ?[A-Z]{2}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d])$",
    "address": r"^\d+\w?,? \pL+\.? \pL|^\pL[\pL .'-]{5,},? \d{1,3}\w?$",
}
"""What gives a column away when the headers say nothing."""
_STROKES = str.maketrans("łøđı", "lodi")
_PERSONAL = {"surname", "firstname", "lastname", "vorname", "nachname", "username", "filename", "subtitle"}
_NOT_ITS_OWN = set("code id insee is has fax mail email image photo logo updated created maj".split())


def column_key(name: str) -> str:
    """Headers match whatever their case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def words_of(header: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", _folded(re.sub(r"([a-z])([A-Z])", r"\1 \2", header)))


def _folded(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold())).translate(_STROKES)


def role_named(header: str) -> str | None:
    """The role for which this is a usual header in some language."""
    key = "".join(words_of(header))
    return next((role for role in _FITS if key in headers_of(role)), None)


def headers_of(role: str) -> list[str]:
    """The best first."""
    return _headers()[role]


@functools.cache
def _headers() -> dict[str, list[str]]:
    text = re.sub(r"(?m)^#.*\n|\n(?= )", "", Path(__file__).with_name("headers.txt").read_text("utf-8"))
    lines = (line.partition(":") for line in _folded(text).replace("_", "").splitlines())
    return {role: headers.split() for role, _, headers in lines}


def guess_roles(sample: pl.DataFrame) -> dict[str, list[str]]:
    """The columns for each role: one, or a date and a time of day, or a street and a house number."""
    cells = {column.name: column.drop_nulls() for column in sample if column.count() or sample.is_empty()}
    words = {name: words_of(name) for name in cells}

    def fits(name: str, pattern: str, least: float = 0.6) -> bool:
        return cells[name].str.contains(pattern).sum() >= least * len(cells[name])

    def variety(name: str) -> int:
        return cells[name].n_unique()

    found: dict[str, list[str]] = {}
    for role in _FITS:
        ranks = {header: rank for rank, header in reversed(list(enumerate(headers_of(role))))}
        exact = sorted((ranks[key], name) for name in cells if (key := "".join(words[name])) in ranks)
        found[role] = [name for _, name in exact if fits(name, _FITS[role])]
    taken = {name for names in found.values() for name in names}
    for role in _FITS:
        if role in ("start", "end") or (not found[role] and role != "number" and (role != "venue" or found["start"])):
            hinted = [name for name in cells if name not in taken and _hints_at(words[name], role)]
            hinted = [
                name for name in hinted if fits(name, _FITS[role]) and (role == "website" or not fits(name, _URL))
            ]
            found[role] += sorted(hinted, key=variety, reverse=True) if role == "label" else hinted
            taken.update(hinted)

    # `Breite` may be the width of a box.
    found["lat"] = [name for name in found["lat"] if "lat" in name.lower() or fits(name, r"[.,]\d{3}|°")]
    if not sample.is_empty():
        free = [name for name in cells if name not in taken]
        found["geo"] += [name for name in free if fits(name, _POSITION, 0.8)]
        if not found["label"]:
            _by_content(found, {name: cells[name] for name in free if name not in found["geo"]}, len(sample))

    roles = {role: names[: 2 if role == "geo" else 1] for role, names in found.items() if names}
    for role in {"start", "end"} & roles.keys():
        clocks = [name for name in found[role] if len(cells[name]) and fits(name, CLOCK)]
        roles[role] = [name for name in found[role] if name not in clocks][:1] + clocks[:1]
    for pair in ({"lat", "lon"}, {"x", "y"}):
        roles = roles if pair <= roles.keys() else {role: names for role, names in roles.items() if role not in pair}
    if (number := roles.pop("number", [])) and "address" in roles:
        roles["address"] += number
    return roles | ({"url": roles["website"]} if "website" in roles else {})


def _hints_at(words: list[str], role: str) -> bool:
    """As `nom du musée`, `Museumsname` and `coord_x` do."""
    headers = set(headers_of(role)) - set(headers_of("alone"))
    runs = {"".join(words[start : start + size]) for size in (1, 2, 3) for start in range(len(words))}
    if role != "postcode" and _NOT_ITS_OWN.intersection(words):
        return False
    endings = tuple(header for header in headers if len(header) > 3 and role in ("label", "address", "start", "end"))
    return bool(runs & headers) or any(word.endswith(endings) and word not in _PERSONAL for word in words)


def _by_content(found: dict[str, list[str]], cells: dict[str, pl.Series], size: int) -> None:
    """Only a table with positions is read so: any other is better matched as it is."""

    def most(name: str, pattern: str) -> bool:
        return cells[name].str.contains(pattern).sum() >= 0.8 * len(cells[name])

    told: dict[str, list[str]] = {}
    if not (found["geo"] or found["lat"] or found["x"]):
        precise = [name for name in cells if most(name, r"^-?(1[0-7]\d|\d\d?)[.,]\d{3,}$")]
        if len(precise) == 2:
            # The latitude comes first, unless it cannot be one.
            swapped = cells[precise[0]].str.contains(r"^-?(9[1-9]|1\d\d)").any()
            told = {"lat": [precise[swapped]], "lon": [precise[not swapped]]}
    for role, pattern in _TELLS.items():
        if not found[role]:
            told[role] = [name for name in cells if most(name, pattern) and [name] not in told.values()][:1]
    worded = [name for name in cells if most(name, r"^[^@/]*\pL{2}[^@]*$") and [name] not in told.values()]
    worded = [name for name in worded if not most(name, r"^\S*\d\S*$|.{150}") and cells[name].n_unique() > size / 4]
    if worded and any(found[role] or told.get(role) for role in ("geo", "lat", "x")):
        found.update(told, label=worded[:1])
