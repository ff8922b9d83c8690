"""The API's replies, as plain data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from kgstem import __version__, progress, sources
from kgstem.arrays import batches
from kgstem.errors import KgstemError
from kgstem.explanation import Profile, Profiles
from kgstem.explanation.display import clip
from kgstem.explanation.profiles import folded, naming_columns
from kgstem.mapping.names import local_name
from kgstem.matching.matcher import Matcher
from kgstem.matching.rules import NaiveBayes
from kgstem.pipeline.job import Job
from kgstem.pipeline.scoring import first_matcher
from kgstem.reconciliation.messages import MAX_QUERIES, Extension, Query
from kgstem.reconciliation.questions import Questions
from kgstem.reconciliation.ranking import SURE, Ranked, Ranker
from kgstem.vocabulary import PREFIXES, is_iri

Json = dict[str, Any]
SUGGESTIONS = 10
QUERIES_AT_ONCE = 50


class Service:
    def __init__(self, job: Job, sure: float | None = None) -> None:
        entities, settings = job.entities, job.settings
        self.job, self.profiles, self.type = job, Profiles(job), _type_of(job)
        name_field = _name_field(job)
        fields = {name: column.kind.field for name, column in entities.columns.items()}
        self.questions = Questions(fields, name_field, settings.options)
        self.properties = [*fields, *self.questions.axes]
        with progress.stage("Indexing"):
            self.ranker = Ranker(entities, entities.statistics(), _matcher(job), name_field, sure or SURE)
            names = entities.columns[name_field].lines
            self.names = names.select("row", text=folded(names["value"])).sort("text", "row")
            # Builds all that is built on first use, before any request waits for it.
            self.suggest_entities(names["value"][0])

    def manifest(self, url: str) -> Json:
        """`url` is the service's own."""
        ids, page = self.job.entities.ids, url + "/preview?id={{id}}"
        starts = (ids[0][: end + 1] for end, letter in enumerate(ids[0]) if letter in "/#")
        namespace = max((start for start in starts if ids[-1].startswith(start)), default="")
        return {
            "versions": ["0.2"],
            "name": f"{Path(sources.describe(self.job.settings.sources[0])).name} (kgstem)",
            "identifierSpace": namespace if is_iri(namespace) and not namespace.endswith("//") else f"{url}/",
            "schemaSpace": self.type["id"] if is_iri(self.type["id"]) else PREFIXES["owl"] + "Thing",
            "serviceVersion": __version__,
            "defaultTypes": [self.type],
            "batchSize": MAX_QUERIES,
            "view": {"url": page},
            "preview": {"url": page, "width": 430, "height": 260},
            "suggest": {
                sort: {"service_url": url, "service_path": f"/suggest/{sort}"}
                for sort in ("entity", "property", "type")
            },
            "extend": {"propose_properties": {"service_url": url, "service_path": "/properties"}},
        }

    def reconcile(self, queries: Mapping[str, Query | str]) -> Json:
        """A text in a query's place says why it cannot be answered."""
        asked = [query for query in queries.values() if isinstance(query, Query)]
        parts = batches(np.ones(len(asked), int), QUERIES_AT_ONCE) if asked else []
        results = (result for part in parts for result in self._results(asked[part]))
        for reason in [query for query in queries.values() if isinstance(query, str)][:1]:
            progress.note(f"A query got no candidates: {clip(reason)}")
        return {
            key: {"result": next(results)} if isinstance(query, Query) else {"result": [], "error": query}
            for key, query in queries.items()
        }

    def _results(self, queries: list[Query]) -> list[list[Json]]:
        questions = list(map(self.questions.read, queries))
        ranked = self.ranker.rank(self.questions.parse(questions))
        ranked = list(map(_with_id, ranked, self._rows([query.query.strip() for query in queries])))
        rows = [found.rows[: query.limit] for found, query in zip(ranked, queries, strict=True)]
        profiles = iter(self.profiles.of(np.concatenate(rows)))
        return [
            [
                self._candidate(next(profiles))
                | {"score": round(100 * score, 2), "match": found.is_sure and question.understood and not place}
                for place, score in enumerate(found.scores[: query.limit].tolist())
            ]
            for found, query, question in zip(ranked, queries, questions, strict=True)
        ]

    def suggest_entities(self, prefix: str, cursor: int = 0) -> list[Json]:
        """The entity with this id, the names that start so, then the names that are like it."""
        start = folded(pl.Series([prefix]))[0]
        after = self.names.slice(self.names["text"].search_sorted(start, "left"), 2 * (cursor + SUGGESTIONS))
        starting = after.filter(pl.col("text").str.starts_with(start))["row"]
        alike = self.ranker.rank(self.questions.parse([self.questions.read(Query(query=prefix))]))[0].rows
        rows = [row for row in dict.fromkeys([*self._rows([prefix.strip()]), *starting, *alike]) if row >= 0]
        found = map(self._candidate, self.profiles.of(np.array(rows[cursor : cursor + SUGGESTIONS], np.int64)))
        return [{"notable": candidate.pop("type"), **candidate} for candidate in found]

    def suggest_properties(self, prefix: str) -> list[Json]:
        return [{"id": name, "name": name} for name in self.properties if prefix.strip().lower() in name.lower()]

    def propose_properties(self) -> list[Json]:
        """Those that can be fetched."""
        return [{"id": name, "name": name} for name in dict.fromkeys([*self.properties, "publisher"])]

    def suggest_types(self, prefix: str) -> list[Json]:
        return [self.type] if any(prefix.strip().lower() in text.lower() for text in self.type.values()) else []

    def extend(self, extension: Extension) -> Json:
        wanted, rows = [each.id for each in extension.properties], self._rows(extension.ids)
        found = dict(zip(rows[rows >= 0], self.profiles.of(rows[rows >= 0]), strict=True))
        return {
            "meta": [{"id": pid, "name": pid} for pid in wanted],
            "rows": {
                id_: {pid: self._cells(found[row], pid) if row >= 0 else [] for pid in wanted}
                for id_, row in zip(extension.ids, rows, strict=True)
            },
        }

    def _cells(self, profile: Profile, pid: str) -> list[Json]:
        if pid == "publisher" and pid not in profile.values:
            return [{"str": profile.publisher}] if profile.publisher else []
        match self.questions.meaning(pid):
            case name, "value":
                return [{"str": text} for text in profile.values[name]]
            case name, axis:
                return [{"float": float(text.split(",")[axis == "lon"])} for text in profile.values[name]]
        return []

    def profile(self, id_: str) -> Profile | None:
        rows = self._rows([id_])
        return next(iter(self.profiles.of(rows[rows >= 0])), None)

    def has_id_starting(self, start: str) -> bool:
        return self.job.entities.ids.str.starts_with(start).any()

    def _candidate(self, profile: Profile) -> Json:
        """The description tells namesakes apart."""
        fields = self.questions.fields
        telling = [name for name in fields if fields[name].kind in ("name", "address", "time", "category")]
        details = [text for name in telling for text in profile.values[name][:1] if text != profile.name]
        description = clip(" · ".join([*details, *filter(None, [profile.publisher])]))
        return {"id": profile.id, "name": profile.name, "description": description, "type": [self.type]}

    def _rows(self, ids: list[str]) -> np.ndarray:
        """Each id's row, or -1."""
        known, wanted = self.job.entities.ids, pl.Series(ids, dtype=pl.String)
        at = known.search_sorted(wanted, "left").clip(0, len(known) - 1)
        return np.where((known.gather(at) == wanted).to_numpy(), at.cast(pl.Int64).to_numpy(), -1)


def _with_id(found: Ranked, row: int) -> Ranked:
    """A query that is an id means that entity, for sure unless it is also another's name."""
    if row < 0:
        return found
    rows = np.append(row, found.rows[(found.rows != row) & (found.scores == 1)])
    return Ranked(rows, np.ones(len(rows)), len(rows) == 1)


def _matcher(job: Job) -> Matcher:
    """The self-taught matcher expects whole descriptions, and a query has a few values. Naive Bayes skips the rest."""
    if not (job.settings.model or job.settings.matcher or job.recognised.domain.roles):
        return NaiveBayes.create(job.entities)
    return first_matcher(job)


def _name_field(job: Job) -> str:
    for column in naming_columns(job.entities):
        if column.kind.field.kind != "description" and len(column.lines):
            return column.kind.field.name
    raise KgstemError("Queries are names, and no entity has one. Give a mapping with a field of the kind `name`.")


def _type_of(job: Job) -> dict[str, str]:
    mapping = job.settings.mapping
    if len(mapping.source.classes) == 1:
        return {"id": mapping.source.classes[0], "name": local_name(mapping.source.classes[0])}
    name = mapping.name if mapping.name in ("place", "event") else "entity"
    return {"id": name, "name": name.capitalize()}
