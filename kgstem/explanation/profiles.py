"""Entities as people read them: a name, a publisher and values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from kgstem.errors import KgstemError
from kgstem.fields.entities import Column, Entities
from kgstem.mapping.names import local_name
from kgstem.pipeline.job import Job

_NAMES = ("name", "title", "label")
_NAMING_PATH = f"(?i)({'|'.join(_NAMES)})>?$"


@dataclass(frozen=True)
class Profile:
    id: str
    name: str
    publisher: str | None
    values: dict[str, list[str]]


@dataclass(frozen=True)
class Profiles:
    job: Job

    @cached_property
    def publishers(self) -> pl.Series:
        return self.job.publishers()

    def of(self, rows: np.ndarray) -> list[Profile]:
        entities = self.job.entities.take(rows)
        values: list[dict[str, list[str]]] = [{name: [] for name in entities.columns} for _ in rows]
        for name, column in entities.columns.items():
            for row, text in zip(column.lines["row"], _shown(column), strict=True):
                values[row][name].append(text)
        names: dict[int, str] = {}
        for column in naming_columns(entities):
            names = dict(reversed(_naming_lines(column).select("row", "value").rows())) | names
        return [
            Profile(id_, names.get(row) or local_name(id_) or id_, publisher, values[row])
            for row, (id_, publisher) in enumerate(zip(entities.ids, self.publishers.gather(rows), strict=True))
        ]


def _shown(column: Column) -> pl.Series:
    shown = column.kind.shown(column.lines)
    return short_paths(column.lines["path"]) + ": " + shown if column.kind.field.kind == "description" else shown


def short_paths(paths: pl.Series) -> pl.Series:
    """With local names for IRIs."""
    return paths.str.replace_all(r"<[^<>]*?([^<>/#]*)>", "$1")


def naming_columns(entities: Entities) -> list[Column]:
    """The fields that could name an entity, the likeliest first."""
    kinds = ("name", "text", "description")
    columns = [column for kind in kinds for column in entities.columns.values() if column.kind.field.kind == kind]
    return sorted(columns, key=lambda column: column.kind.field.name.lower() not in _NAMES)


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
