"""What each path or column holds: how many entities have it, how well it tells them apart, and its likely kind."""

import re
from dataclasses import dataclass
from itertools import combinations

import polars as pl

from kgstem.inference.survey import SourceSample
from kgstem.mapping.names import local_name
from kgstem.sources.description import IRI, REFERENCE
from kgstem.sources.tables.roles import role_named

KEY_COVERAGE = 0.8
KEY_DISTINCTNESS = 0.98
_DATES = (
    r"-?\d{4}[./-]\d\d?[./-]\d\d?",
    r"\d\d?[./-]\d\d?[./-]\d{4}",
    r"\d\d?\.?[ -]\pL{3,9}[.,]?[ -]\d{4}",
    r"\pL{3,9}\.? \d\d?,? \d{4}",
)
_PATTERNS = {
    "entity": REFERENCE,
    "iri": IRI,
    "geo": r"(?i)^(<[^>]*>\s*)?(multi)?(point|polygon|linestring)\s*\(|^-?\d{1,2}\.\d{3,}[, ]+-?\d{1,3}\.\d{3,}$",
    "time": rf"^-?\d{{4}}-\d\d$|^({'|'.join(_DATES)})([T ,]+\d\d?:\d\d.*|Z|[+-]\d\d:\d\d)?$",
    "number": r"(?i)^-?\d+[.,]\d+(e[+-]?\d+)?$|^-?(0|[1-9]\d{0,3})$",
    "identifier": r"^[\d\s()+./-]{5,}$|^[\w./#:-]*\d[\w./#:-]*$|^\S+@\S+$",
}
"""The kind is the first whose pattern fits most values. `entity` and `iri` are read only by a description."""


@dataclass(frozen=True)
class PathProfile:
    path: str
    """In SPARQL syntax with full IRIs, or a column's name."""
    coverage: float
    distinctness: float
    """Distinct values for each value; 1 where no two entities share one."""
    kind: str
    example: str

    @property
    def words(self) -> list[str]:
        """Of the column's name, or of each step's."""
        names = map(local_name, re.findall(r"<([^>]*)>", self.path)) if self.path.endswith(">") else [self.path]
        snake = (re.sub(r"[\W_]+", "_", re.sub(r"([a-z])([A-Z])", r"\1_\2", name)).strip("_").lower() for name in names)
        return [re.sub(r"^([a-z]\d+i?_)?((has|is)_)?", "", name) for name in snake]


def profile_paths(sample: SourceSample) -> list[PathProfile]:
    """The most telling first."""
    value = pl.col("value").str.strip_chars()
    summary = sample.values.group_by("path").agg(
        *(value.str.contains(pattern).mean().alias(kind) for kind, pattern in _PATTERNS.items()),
        coverage=pl.col("row").n_unique() / len(sample.ids),
        distinctness=value.n_unique() / pl.len(),
        decimal=value.str.contains(r"^-?\d{1,3}[.,]\d{3,}").mean(),
        distinct=value.n_unique(),
        length=value.str.count_matches(r"\S+").mean(),
        numbered=value.str.contains(r"^\d+\w?,? \D|\D \d+\w?$").mean(),
        example=value.sort_by(value.str.len_chars(), value).get(pl.len() // 2),
    )
    profiles = [
        PathProfile(row["path"], row["coverage"], row["distinctness"], _kind(row), row["example"])
        for row in summary.iter_rows(named=True)
    ]
    return sorted(profiles, key=lambda profile: (-profile.coverage * profile.distinctness, profile.path))


def find_keys(sample: SourceSample, profiles: list[PathProfile]) -> list[tuple[str, ...]]:
    """Paths, or else pairs of paths, that nearly every entity has and nearly no two share."""
    usable = [p for p in profiles if p.coverage >= KEY_COVERAGE and p.kind not in ("entity", "text")]
    single: list[tuple[str, ...]] = [(p.path,) for p in usable if p.distinctness >= KEY_DISTINCTNESS]
    if single:
        return single
    rest = [p.path for p in usable][:5]
    values = {path: sample.values.filter(path=path).select("row", "value") for path in rest}
    pairs: list[tuple[str, ...]] = []
    for first, second in combinations(rest, 2):
        both = values[first].join(values[second], on="row").drop("row")
        if both.n_unique() >= KEY_DISTINCTNESS * len(both):
            pairs.append((first, second))
    return pairs[:2]


def _kind(row: dict) -> str:
    name = local_name(row["path"].rstrip(">")).lower()
    role = role_named(name)
    if row["decimal"] >= 0.8 and (axis := role_named(re.split(r"[\W_]", name)[-1])) in ("lat", "lon"):
        return "latitude" if axis == "lat" else "longitude"
    if (role == "postcode" or re.search(r"zip|post(al)?[\W_]?code|postal$", name)) and row["iri"] < 0.8:
        return "identifier"
    for kind in _PATTERNS:
        if row[kind] >= 0.8:
            return kind
    if (role == "address" or re.search("street|addr", name)) and row["numbered"] >= 0.4:
        return "address"
    if row["length"] > 12:
        return "text"
    return "category" if row["distinctness"] < 0.1 and row["distinct"] <= 100 else "name"
