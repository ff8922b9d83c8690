"""A look at a source before there is a mapping: its classes and triples, or its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

from kgstem import sources, sparql
from kgstem.domains.domain import AGENT_CLASSES
from kgstem.files import COMPRESSIONS
from kgstem.mapping import Side
from kgstem.mapping.names import compact, expand_class
from kgstem.options import ReadOptions
from kgstem.sources import implied
from kgstem.sources.classes import no_entities, resolve_classes
from kgstem.sources.description import gather
from kgstem.sources.files.ntriples import TRIPLES
from kgstem.sources.graphs import RdfFiles
from kgstem.sources.ontology import Ontology, load_ontology
from kgstem.sources.records import DESCRIPTION_VALUES
from kgstem.sources.selection import apply_options, listed
from kgstem.sources.tables.columns import publisher_columns
from kgstem.sources.tables.ids import find_id_column
from kgstem.sources.tables.table import as_text
from kgstem.vocabulary import PREFIXES, TYPE

DEPTH = 4
SAMPLE = 5000
"""Entities whose values are looked at."""
STORE_SAMPLE = 500
STORE_CLASSES = 8
"""Of a store, this many instances of this many classes are fetched."""
LARGE_BYTES = 32 << 20
_SCHEMA_NAMESPACES = [PREFIXES[prefix] for prefix in ("owl", "rdf", "rdfs", "sh", "void")]


@dataclass(frozen=True)
class SourceSample:
    ids: pl.Series
    values: pl.DataFrame
    """DESCRIPTION_VALUES."""


class TableSurvey:
    def __init__(self, source: sources.Source, options: ReadOptions) -> None:
        self.name, self.table, self.options = source.name, source.table(), options
        self.id_column = find_id_column(self.table)
        if len(source.members) > 1:  # Each has its own.
            self.table, self.id_column = replace(self.table, frame=self.table.frame.drop("id"), id_column=None), None

    def sample(self) -> SourceSample:
        """Who published a row says nothing of what it is about."""
        frame = self.table.frame
        ids = as_text(frame[self.id_column]) if self.id_column else frame.hash_rows().cast(pl.String)
        chosen = ids.hash().arg_sort().head(SAMPLE)
        parts = [DESCRIPTION_VALUES.to_frame()]
        for column in frame[chosen].drop(filter(None, [self.id_column, *publisher_columns(self.table)])):
            cells = as_text(column).alias("value").to_frame().with_row_index("row")
            cells = cells.explode("value") if cells["value"].dtype == pl.List else cells
            parts.append(cells.select("row", path=pl.lit(column.name), value="value"))
        return SourceSample(ids[chosen], pl.concat(parts).filter(pl.col("value").str.strip_chars() != ""))


class GraphSurvey:
    def __init__(
        self, source: Any, triples: pl.DataFrame, options: ReadOptions, counts: dict[str, int] | None = None
    ) -> None:
        """`counts` is for triples that are a sample of their source."""
        self.name, self.options = sources.describe(source), options
        self.prefixes = PREFIXES | {
            p: iri for p, iri in sources.declared_prefixes([source]).items() if p not in PREFIXES
        }
        self.ontology = load_ontology(triples, options)
        self.triples = triples = _with_implied_classes(triples, self.ontology)
        self.types = (
            triples.filter(pl.col("predicate") == TYPE, ~pl.col("literal"), ~pl.col("object").str.starts_with("_:"))
            .select(entity="subject", iri="object")
            .unique()
        )
        found = counts or dict(self.types.group_by("iri").len().rows())
        self.counts = dict(sorted(found.items(), key=lambda item: (-item[1], item[0])))

    @cached_property
    def asked(self) -> tuple[str, ...]:
        """The classes that the options name, as IRIs."""
        side = apply_options(Side({}, prefixes=self.prefixes), {"classes": self.options.get("classes", ())})
        side = resolve_classes(side, lambda: self.counts, self.ontology)
        if side.classes and not self.ontology.subclasses(side.classes) & self.counts.keys():
            raise no_entities(self.name, side, self.counts)
        return side.classes

    @property
    def data_classes(self) -> list[str]:
        """Largest first, without the classes of ontologies and shapes."""
        return [
            iri for iri in self.counts if not iri.startswith(tuple(_SCHEMA_NAMESPACES)) or iri.endswith("Individual")
        ]

    def short(self, iri: str) -> str:
        return compact(iri, self.prefixes)

    def instances(self, classes: Sequence[str]) -> pl.Series:
        """Sorted; with no class, all. A blank node on another is a part of it, unless a place, event or agent."""
        wide = list(self.ontology.subclasses(classes))
        found = self.types.filter(pl.col("iri").is_in(wide))["entity"] if classes else self.triples["subject"]
        if (blank := found.str.starts_with("_:")).any() and not (
            self.options.get("classes") or self._stand_alone(wide)
        ):
            found = found.filter(~(blank & found.is_in(self.triples["object"].implode())))
        return found.unique().sort()

    def _stand_alone(self, classes: Sequence[str]) -> bool:
        is_agent = any(re.search(AGENT_CLASSES, iri.lower()) for iri in classes)
        return is_agent or not self.ontology.subclasses([implied.PLACE, implied.EVENT]).isdisjoint(classes)

    def sample(self, classes: Sequence[str]) -> SourceSample:
        everyone = self.instances(classes)
        if len(everyone) <= SAMPLE:
            return SourceSample(everyone, gather(self.triples, everyone, DEPTH))
        ids = everyone.gather(everyone.hash().arg_sort().head(SAMPLE)).sort()
        others = everyone.filter(~everyone.is_in(ids.implode())).implode()
        triples = self.triples.filter(~pl.col("subject").is_in(others), ~pl.col("object").is_in(others))
        near = pl.concat([ids, triples.filter(pl.col("object").is_in(ids.implode()))["subject"]])
        for _ in range(DEPTH - 1):
            steps = triples.filter(pl.col("subject").is_in(near.implode()), ~pl.col("literal"))
            near = pl.concat([near, steps["object"]]).unique()
        return SourceSample(ids, gather(triples.filter(pl.col("subject").is_in(near.implode())), ids, DEPTH))


Survey = TableSurvey | GraphSurvey


def survey(source: Any, options: ReadOptions) -> Survey:
    """Where tables come with RDF, the RDF says what to match."""
    opened = sources.open_source(source, options)
    if opened.is_table:
        return TableSurvey(opened, options)
    graphs = [member for member in opened.members if not member.is_table]
    if all(map(sources.is_store, graphs)):
        return _survey_store(graphs[0], options)
    triples = [member.triples(None).select(TRIPLES.names()) for member in graphs if not sources.is_store(member)]
    return GraphSurvey(opened, pl.concat(triples), options)


def glimpse(source: Any, options: ReadOptions) -> GraphSurvey | None:
    """A survey of only the start of a large RDF file, or None for any other source."""
    opened = sources.open_source(source, options)
    if not isinstance(opened, RdfFiles) or len(opened.pool) > 1 or options.get("from_graphs"):
        return None
    [path] = opened.files()
    if path.stat().st_size * (10 if path.suffix.lower() in COMPRESSIONS else 1) < LARGE_BYTES:
        return None
    return GraphSurvey(
        opened, next(opened.parse(None), TRIPLES.to_frame()).select(TRIPLES.names()).cast(TRIPLES), options
    )


def _survey_store(opened: sources.Source, options: ReadOptions) -> GraphSurvey:
    from kgstem.sources.stores.reading import class_counts, sample_triples

    store = opened.given if isinstance(opened.given, sparql.Store) else sparql.open_store(opened.given)
    counts = class_counts(store, options)
    seen = GraphSurvey(store, TRIPLES.to_frame(), options, counts)
    asked = tuple(map(expand_class, listed(options.get("classes"))))
    largest: list[tuple[str, ...]] = [(iri,) for iri in seen.data_classes[:STORE_CLASSES]]
    for classes in [asked] if asked or not largest else largest:
        # A small store comes whole with the first sample.
        if asked or not classes or len(seen.instances(classes)) < counts[classes[0]]:
            triples = sample_triples(store, classes, STORE_SAMPLE, DEPTH, options)
            seen = GraphSurvey(store, pl.concat([seen.triples, triples.select(TRIPLES.names())]), options, counts)
    return seen


def _with_implied_classes(triples: pl.DataFrame, ontology: Ontology) -> pl.DataFrame:
    """Wikidata's and OpenStreetMap's places and events, unless they are a mere setting for other things."""
    marked, items = (
        triples.filter(pl.col("predicate").is_in(list(predicates)))["subject"].n_unique()
        for predicates in (implied.marks([implied.PLACE, implied.EVENT]), [PREFIXES["wdt"] + "P31"])
    )
    return implied.with_implied(triples, ontology) if marked and 2 * marked >= items else triples
