"""Fields for a mapping: the paths that say most of one source, or that say the same of two."""

from dataclasses import dataclass
from itertools import product

import polars as pl

from kgstem.inference.profiles import PathProfile
from kgstem.inference.survey import GraphSurvey, SourceSample, Survey
from kgstem.mapping.paths import parse_path, predicates_of, steps_of, to_sparql
from kgstem.sources.tables.roles import column_key, role_named

MAX_FIELDS = 12
MIN_COVERAGE = 0.2
MIN_AGREEMENT = 0.25
MIN_LIKENESS = 0.35
_AXES = ("latitude", "longitude")
_WORDED = ("address", "name", "category", "text")


@dataclass(frozen=True)
class Proposal:
    name: str
    kind: str
    sides: tuple[tuple[PathProfile, ...], ...]
    """For each source a path, or a latitude and a longitude."""


def propose_fields(
    surveys: list[Survey], samples: list[SourceSample], profiles: list[list[PathProfile]]
) -> list[Proposal]:
    usable = [
        {p.path: p for p in _without_copies(sample, [p for p in own if _usable(p, len(sample.ids))])}
        for own, sample in zip(profiles, samples, strict=True)
    ]
    groups = [(p,) for p in usable[0].values()] if len(surveys) == 1 else _paired(surveys, samples, usable)
    found: list[tuple[str, tuple[tuple[PathProfile, ...], ...]]] = [
        (_common_kind(group), tuple((p,) for p in group)) for group in groups[:MAX_FIELDS]
    ]
    points = [_point(own) for own in profiles]
    if all(points):
        found.append(("geo", tuple(points)))
    proposals: list[Proposal] = []
    for kind, sides in found:
        proposals.append(Proposal(_free_name(kind, sides, profiles, proposals), kind, sides))
    return proposals


def _usable(profile: PathProfile, entities: int) -> bool:
    """A step backwards from any node but the entity could lead through a hub."""
    constant = round(profile.coverage * profile.distinctness * entities) <= 1 < round(profile.coverage * entities)
    readable = profile.kind not in ("entity", "iri", "geo", *_AXES) and "/^<" not in profile.path
    return readable and not constant and profile.coverage >= MIN_COVERAGE


def _paired(
    surveys: list[Survey], samples: list[SourceSample], usable: list[dict[str, PathProfile]]
) -> list[tuple[PathProfile, ...]]:
    """Each path once: those that an ontology equates, that agree in similar pairs, mean the same or look alike."""
    from kgstem.matching.selftaught.teaching import guess_channels
    from kgstem.matching.selftaught.values import Described

    source, target = usable
    channels = guess_channels(Described.of_sides(*((sample.ids, sample.values) for sample in samples)))
    roles = [{path: role_named(profile.words[-1]) for path, profile in own.items()} for own in usable]
    candidates = [
        *_equated(surveys, usable),
        *((c.source, c.target) for c, agreement in channels.items() if agreement >= MIN_AGREEMENT),
        *((p, q) for p in source for q in target if source[p].words == target[q].words),
        *((p, q) for p in source for q in target if (role := roles[0][p]) and role == roles[1][q]),
        *_alike(samples, usable),
    ]
    paired: dict[str, str] = {}
    for p, q in candidates:
        if p in source and q in target and p not in paired and q not in paired.values():
            paired[p] = q
    return [(source[p], target[paired[p]]) for p in source if p in paired]


def _equated(surveys: list[Survey], usable: list[dict[str, PathProfile]]) -> list[tuple[str, str]]:
    graphs = [survey for survey in surveys if isinstance(survey, GraphSurvey)]
    if len(graphs) < 2:
        return []

    def last(path: str) -> str:
        return to_sparql(steps_of(parse_path(path))[-1], str)

    def equivalents(iri: str) -> set[str]:
        return set().union(*(predicates_of(survey.ontology.property_path(iri)) or () for survey in graphs)) - {iri}

    targets = {q: last(q) for q in usable[1]}
    return [(p, q) for p in usable[0] for same in [equivalents(last(p))] for q, iri in targets.items() if iri in same]


def _alike(samples: list[SourceSample], usable: list[dict[str, PathProfile]]) -> list[tuple[str, str]]:
    """Paths of one kind with similar words in their names or values: a clue where few entities are in both sources."""
    source, target = (_word_shares(sample) for sample in samples)
    cosines = source.join(target, on="word").group_by("path", "path_right")
    similar = {(p, q): value for p, q, value in cosines.agg(pl.col("share").dot("share_right").round(4)).rows()}
    scored = []
    for (p, first), (q, second) in product(usable[0].items(), usable[1].items()):
        names = [set(profile.words[-1].split("_")) for profile in (first, second)]
        score = similar.get((p, q), 0) + len(names[0] & names[1]) / min(map(len, names))
        if first.kind == second.kind in _WORDED and score >= MIN_LIKENESS:
            scored.append((-score * min(first.coverage, second.coverage), p, q))
    return [(p, q) for _, p, q in sorted(scored)]


def _word_shares(sample: SourceSample) -> pl.DataFrame:
    """For each path, its words' counts as a vector of length 1."""
    words = sample.values.select("path", word=pl.col("value").str.to_lowercase().str.extract_all(r"\pL{2,}"))
    counts = words.explode("word").drop_nulls().group_by("path", "word").len()
    return counts.select("path", "word", share=(pl.col("len") / pl.col("len").sum().over("path")).sqrt())


def _without_copies(sample: SourceSample, profiles: list[PathProfile]) -> list[PathProfile]:
    """Without the paths that mostly repeat a more telling one, as a mailing address does a business address."""
    values = sample.values.filter(pl.col("path").is_in([profile.path for profile in profiles]))
    values = values.with_columns(pl.col("value").str.strip_chars(), size=pl.len().over("path"))
    same = values.join(values, on=["row", "value"]).group_by("path", "path_right", "size").len()
    copies = set(same.filter(pl.col("len") >= 0.7 * pl.col("size")).select("path", "path_right").rows())
    kept: list[PathProfile] = []
    for profile in profiles:
        if not any((profile.path, earlier.path) in copies for earlier in kept):
            kept.append(profile)
    return kept


def _common_kind(group: tuple[PathProfile, ...]) -> str:
    """Where the sides differ, a kind that reads both. Beside dates, bare digits are years or dates too."""
    kinds = {profile.kind for profile in group}
    if "time" in kinds and kinds <= {"time", "number", "identifier"}:
        return "time"
    return kinds.pop() if len(kinds) == 1 else next((kind for kind in _WORDED if kind in kinds), "name")


def _point(profiles: list[PathProfile]) -> tuple[PathProfile, ...]:
    """The coordinates of the entities themselves, which most have and few share."""
    first = {p.kind: p for p in reversed(profiles) if p.coverage >= 0.5 and p.distinctness >= 0.5 and "^" not in p.path}
    if all(axis in first for axis in _AXES):
        return tuple(first[axis] for axis in _AXES)
    return (first["geo"],) if "geo" in first else ()


def _free_name(
    kind: str, sides: tuple[tuple[PathProfile, ...], ...], profiles: list[list[PathProfile]], proposals: list[Proposal]
) -> str:
    """In a table a field also reads the column of its own name, so no other column's name will do."""
    words = sides[0][0].words
    taken = {column_key(name) for name in ("description", *(proposal.name for proposal in proposals))}
    taken |= {column_key(p.path) for own, used in zip(profiles, sides, strict=True) for p in own if p not in used}
    names = ["geo"] if kind == "geo" else [words[-1] or kind, "_".join(words[-2:]) or kind]
    names += [f"{names[0]}_{number}" for number in range(2, len(taken) + 3)]
    return next(name for name in names if column_key(name) not in taken)
