"""Queries as entities, parsed as the source's own were."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

import polars as pl

from kgstem import progress
from kgstem.explanation.display import clip
from kgstem.fields.entities import Entities
from kgstem.mapping import Field, Side
from kgstem.mapping.names import local_name
from kgstem.options import ReadOptions
from kgstem.reconciliation.messages import Query
from kgstem.sources import Records
from kgstem.sources.records import DESCRIPTION_VALUES, GEO_VALUES, VALUES
from kgstem.sources.tables.columns import columns_of
from kgstem.sources.tables.roles import column_key
from kgstem.sources.tables.table import Table
from kgstem.sources.traversal import last_steps

_AMBIGUOUS = {"time": re.compile(r"(?<![\d:])(?<!\d-)\d\d? ?[/. -] ?\d\d? ?[/. -] ?\d"), "number": re.compile("[.,]")}
_AXES = {"lat": "lat", "latitude": "lat", "lon": "lon", "long": "lon", "lng": "lon", "longitude": "lon"}
_SCHEMAS = {"geo": GEO_VALUES, "description": DESCRIPTION_VALUES}


@dataclass
class ParsedQuery:
    values: dict[str, list[dict[str, str]]] = field(default_factory=dict)
    """By field, its lines as a source would give them."""
    understood: bool = True
    """False if it has a property that is no field."""


class Questions:
    def __init__(self, fields: dict[str, Field], name_field: str, options: ReadOptions) -> None:
        self.fields, self.name_field, self.options = fields, name_field, options
        placed = [name for name, known in fields.items() if known.kind == "geo"]
        self.axes = {
            f"{name}_{axis}" if name != placed[0] else axis: (name, axis) for name in placed for axis in ("lat", "lon")
        }
        self.ambiguous = _AMBIGUOUS | ({"time": None} if "date_order" in options else {})
        self.meaning = lru_cache(1000)(self._meaning)

    def read(self, query: Query) -> ParsedQuery:
        question = ParsedQuery({self.name_field: [{"value": query.query}]} if query.query.strip() else {})
        axes: dict[str, dict[str, list[str]]] = {}
        for given in query.properties:
            texts = [text for text in map(str.strip, given.v) if text]
            match self.meaning(given.pid):
                case None:
                    question.understood &= not texts
                case name, "value":
                    question.values.setdefault(name, []).extend({"value": text, "path": given.pid} for text in texts)
                case name, axis:
                    axes.setdefault(name, {"lat": [], "lon": []})[axis] += texts
        for name, found in axes.items():
            points = zip(found["lat"], found["lon"], strict=False)
            question.values.setdefault(name, []).extend({"lat": lat, "lon": lon} for lat, lon in points)
        return question

    def parse(self, questions: list[ParsedQuery]) -> Entities:
        """A value such as 01/02/2024 or 1,250 is read by its neighbours, so a question that has one is parsed alone."""
        groups = groupby(enumerate(questions), lambda each: each[0] if self._is_ambiguous(each[1]) else -1)
        return Entities.concat([self._parse([question for _, question in group]) for _, group in groups])

    def _is_ambiguous(self, question: ParsedQuery) -> bool:
        return any(
            pattern.search(line["value"])
            for name, lines in question.values.items()
            if (pattern := self.ambiguous.get(self.fields[name].kind))
            for line in lines
        )

    def _parse(self, questions: list[ParsedQuery]) -> Entities:
        values = {
            name: pl.DataFrame(
                [{"row": row, **line} for row, asked in enumerate(questions) for line in asked.values.get(name, [])],
                _SCHEMAS.get(known.kind, VALUES),
            )
            for name, known in self.fields.items()
        }
        return Entities.parse(
            Records(pl.Series([""] * len(questions)), values), Side(self.fields), self.options, linking=True
        )

    def _meaning(self, pid: str) -> tuple[str, str] | None:
        """The field that a property names, as a table's column or the end of a path would; and value, lat or lon."""
        if pid in self.fields:
            return pid, "value"
        if pid in self.axes:
            return self.axes[pid]
        name, table = local_name(pid), Table("a query", pl.DataFrame(schema=[local_name(pid)]))
        if axis := self.axes.get(_AXES.get(column_key(name), "")):
            return axis
        typed = [known for known in self.fields.values() if known.kind != "description"]
        named = [known for known in typed if columns_of(table, known, "")]
        for known in named or [known for known in typed if name in _last_names(known)]:
            return known.name, "value"
        progress.note(f"The property {clip(pid)} is no field, so it is ignored and its queries get no sure match.")
        return None


def _last_names(known: Field) -> list[str]:
    return [local_name(iri) for iri, _ in last_steps(known.path) if iri] if known.path else []
