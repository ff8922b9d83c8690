"""Entities as people read them: a name, a publisher and values."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from kgstem.errors import KgstemError
from kgstem.explanation.display import clip
from kgstem.explanation.distances import Gap, gap_in_space, gap_in_time, local_times, time_tallies
from kgstem.fields.entities import Column, Entities
from kgstem.fields.language.normalise import to_ascii
from kgstem.fields.statistics import Tallies
from kgstem.mapping.names import local_name
from kgstem.pipeline.job import Job

_NAMES = ("name", "title", "label")
_NAME_PARTS = ("(?i)^(given|first|fore).?name$", "(?i)^(family|last|sur).?name$")
_NAMING_PATH = f"(?i)({'|'.join(_NAMES)})>?$"


@dataclass(frozen=True)
class Profile:
    id: str
    name: str
    publisher: str | None
    values: dict[str, list[str]]
    times: dict[str, list[str]]
    """The values of the time fields again, in local time."""
    descriptions: list[str]
    """The fields whose values are `path: value`, and may repeat those of the others."""

    def readable(self, field: str) -> list[str]:
        if field not in self.descriptions:
            return self.times.get(field, self.values[field])
        shown = {value for name, values in self.values.items() if name != field for value in values}
        return [line for line in self.values[field] if line.partition(": ")[2] not in shown]

    @property
    def when(self) -> str:
        return next((texts[0] for texts in self.times.values() if texts), "")


@dataclass(frozen=True)
class Profiles:
    job: Job

    @cached_property
    def publishers(self) -> pl.Series:
        return self.job.publishers()

    @cached_property
    def words(self) -> pl.Series:
        """Each entity's id and names, `folded`."""
        entities = self.job.entities
        texts = pl.concat([entities.ids.to_frame("value").with_row_index("row"), all_names(entities)])
        return folded(texts.group_by("row").agg(pl.col("value").str.join(" ")).sort("row")["value"])

    @cached_property
    def _time_tallies(self) -> dict[str, Tallies]:
        return {column.kind.field.name: time_tallies(column) for column in columns_of(self.job.entities, "time")}

    def of(self, rows: np.ndarray) -> list[Profile]:
        entities = self.job.entities.take(rows)
        values = {name: _by_entity(column, _shown(column)) for name, column in entities.columns.items()}
        times = {name: _by_entity(entities.columns[name], texts) for name, texts in self._times(entities).items()}
        descriptions = [column.kind.field.name for column in columns_of(entities, "description")]
        named = zip(entities.ids, _names(entities), self.publishers.gather(rows), strict=True)
        return [
            Profile(id_, name, publisher, _at(values, at), _at(times, at), descriptions)
            for at, (id_, name, publisher) in enumerate(named)
        ]

    def listing(self, rows: np.ndarray) -> pl.DataFrame:
        """For many entities: `id`, `name`, `publisher`, a `detail` that tells namesakes apart, `lat` and `lon`."""
        whole = self.job.entities
        placing = (column for kind in ("time", "address", "geo") for column in columns_of(whole, kind))
        needed = {column.kind.field.name: column for column in (*naming_columns(whole), *_name_parts(whole), *placing)}
        entities = replace(whole, columns={name: needed[name] for name in whole.columns if name in needed}).take(rows)
        details = [_firsts(entities.columns[name], texts) for name, texts in self._times(entities).items()]
        details += [_firsts(column, column.lines["value"]) for column in columns_of(entities, "address")]
        geo = columns_of(entities, "geo")
        return pl.DataFrame({"id": entities.ids, "name": _names(entities)}).with_columns(
            publisher=self.publishers.gather(rows),
            detail=pl.coalesce(*details, pl.lit("")),
            **{
                axis: _firsts(geo[0], geo[0].lines[axis]) if geo else pl.lit(None, pl.Float64)
                for axis in ("lat", "lon")
            },
        )

    def titles(self, rows: list[int]) -> list[str]:
        """Duplicates share their name, so these have more."""
        listed = self.listing(np.array(rows, int)).select("name", "publisher", "detail", "id")
        return [
            f"“{clip(name, 80)}” ({', '.join(clip(mark, 60) for mark in (*marks, local_name(id_) or id_) if mark)})"
            for name, *marks, id_ in listed.iter_rows()
        ]

    def gap(self, field: str, a: int, b: int) -> Gap:
        column = self.job.entities.columns[field]
        if field in self._time_tallies:
            return gap_in_time(column, self._time_tallies[field], a, b)
        return gap_in_space(column, a, b) if column.kind.field.kind == "geo" else Gap()

    def _times(self, entities: Entities) -> dict[str, pl.Series]:
        return {
            name: local_times(entities.columns[name].lines, tallies) for name, tallies in self._time_tallies.items()
        }


def columns_of(entities: Entities, kind: str) -> list[Column]:
    return [column for column in entities.columns.values() if column.kind.field.kind == kind]


def all_names(entities: Entities) -> pl.DataFrame:
    """`row` and `value`, with each entity's likeliest name first."""
    lines = [_naming_lines(column).select("row", "value") for column in naming_columns(entities)]
    if parts := [_firsts(column, column.lines["value"]) for column in _name_parts(entities)]:
        whole = pl.select(value=pl.concat_str(parts, separator=" ", ignore_nulls=True)).with_row_index("row")
        lines.insert(0, whole.filter(pl.col("value") != ""))
    return pl.concat([pl.Schema({"row": pl.UInt32, "value": pl.String}).to_frame(), *lines], how="vertical_relaxed")


def _name_parts(entities: Entities) -> list[Column]:
    """A person's given and family name, where no field holds the whole."""
    if any(name.lower() in _NAMES for name in entities.columns):
        return []
    return [column for part in _NAME_PARTS for name, column in entities.columns.items() if re.search(part, name)]


def folded(texts: pl.Series) -> pl.Series:
    """For a search that minds neither case nor accents."""
    return to_ascii(texts).str.to_lowercase().str.strip_chars()


def _names(entities: Entities) -> pl.Series:
    first = all_names(entities).unique("row", keep="first")
    names = entities.ids.str.replace(r"^.*[/#]([^/#]+)$", "$1")
    return names.scatter(first["row"], first["value"]) if len(first) else names


def _by_entity(column: Column, texts: pl.Series) -> list[list[str]]:
    values = texts.to_list()
    return [values[start : start + length] for start, length in zip(column.starts, column.lengths, strict=True)]


def _at(fields: dict[str, list[list[str]]], place: int) -> dict[str, list[str]]:
    return {name: lists[place] for name, lists in fields.items()}


def _firsts(column: Column, values: pl.Series) -> pl.Series:
    """Of each entity's values the first, or null."""
    return values.extend_constant(None, 1).gather(np.where(column.first < 0, len(values), column.first))


def _shown(column: Column) -> pl.Series:
    shown = column.kind.shown(column.lines)
    return short_paths(column.lines["path"]) + ": " + shown if column.kind.field.kind == "description" else shown


def short_paths(paths: pl.Series) -> pl.Series:
    """With local names for IRIs."""
    return paths.str.replace_all(r"<[^<>]*?([^<>/#]*)>", "$1")


def naming_columns(entities: Entities) -> list[Column]:
    """The fields that could name an entity, the likeliest first."""
    kinds = ("name", "text", "description")
    columns = [column for kind in kinds for column in columns_of(entities, kind)]
    names = [column.kind.field.name.lower() for column in columns]
    ranks = [(name not in _NAMES, not name.endswith(_NAMES)) for name in names]
    return [column for _, column in sorted(zip(ranks, columns, strict=True), key=lambda ranked: ranked[0])]


def _naming_lines(column: Column) -> pl.DataFrame:
    """The lines that could name their entity, the likeliest first."""
    if column.kind.field.kind == "description":
        naming = column.lines.filter(pl.col("path").str.contains(_NAMING_PATH))
        return naming.sort(pl.col("path").str.len_bytes(), maintain_order=True)
    return column.lines


def find_pair(job: Job, a: str, b: str) -> tuple[int, int]:
    """The rows of two entities. Where both sides hold an id, `a` is the source's and `b` the target's."""
    firsts, seconds = _find(job, a), _find(job, b)
    sides = job.entities.is_target
    pairs = [(first, second) for first in firsts for second in reversed(seconds) if first != second]
    if not pairs:
        raise KgstemError(f"{a} and {b} are one entity. Name two.")
    return min(pairs, key=lambda pair: sides[pair[0]] == sides[pair[1]])


def _find(job: Job, given: str) -> list[int]:
    """By the whole id, a prefixed name, or the end of the id after a slash, hash or colon."""
    ids, text = job.entities.ids, given.strip().removeprefix("<").removesuffix(">")
    prefix, _, rest = text.partition(":")
    spellings = [text, *(side.prefixes[prefix] + rest for side in job.settings.sides if prefix in side.prefixes)]
    found = ids.is_in(spellings)
    if not found.any():
        found = ids.str.ends_with(f"/{text}") | ids.str.ends_with(f"#{text}") | ids.str.ends_with(f":{text}")
        if (fitting := ids.filter(found).unique().sort()).len() > 1:
            raise KgstemError(f"{given} could be {fitting[0]} or {fitting[1]}. Give the whole id.")
    if not found.any():
        raise KgstemError(
            f"{given} is not among the entities read, whose ids look like {ids[0]}. "
            "Check the id, and that the mapping's classes and --bbox take it in."
        )
    return found.arg_true().to_list()
