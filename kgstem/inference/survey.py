"""A look at a source before there is a mapping: its classes and triples, or its columns."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from kgstem import sources, sparql
from kgstem.errors import KgstemError
from kgstem.files import COMPRESSIONS
from kgstem.mapping import Side
from kgstem.mapping.names import compact, expand_class
from kgstem.options import ReadOptions
from kgstem.sources.classes import no_entities, resolve_classes
from kgstem.sources.description import gather
from kgstem.sources.files.ntriples import TRIPLES
from kgstem.sources.ontology import load_ontology
from kgstem.sources.records import DESCRIPTION_VALUES
from kgstem.sources.selection import apply_options, listed
from kgstem.sources.tables.ids import column_key, find_id_column
from kgstem.sources.tables.loading import Table, as_text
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
    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.name, self.table, self.options = table.name, table, options

    @cached_property
    def id_column(self) -> str:
        """The column that the user names, or one called `id`, or else the first that holds a code for each row."""
        try:
            return find_id_column(self.table, self.options.get("id_column"))
        except KgstemError:
            rows = self.table.frame.filter(~pl.all_horizontal(pl.all().is_null()))
            codes = [column.name for column in rows if _holds_codes(column)]
            if self.options.get("id_column") or not codes:
                raise
            return min(codes, key=lambda name: not column_key(name).endswith("id"))

    def sample(self) -> SourceSample:
        frame = self.table.frame
        rows = frame[as_text(frame[self.id_column]).hash().arg_sort().head(SAMPLE)]
        parts = [DESCRIPTION_VALUES.to_frame()]
        for column in rows.drop(self.id_column):
            cells = as_text(column).alias("value").to_frame().with_row_index("row")
            cells = cells.explode("value") if cells["value"].dtype == pl.List else cells
            parts.append(cells.select("row", path=pl.lit(column.name), value="value"))
        return SourceSample(rows[self.id_column], pl.concat(parts).filter(pl.col("value").str.strip_chars() != ""))


class GraphSurvey:
    def __init__(
        self, source: Any, triples: pl.DataFrame, options: ReadOptions, counts: dict[str, int] | None = None
    ) -> None:
        """`counts` is for triples that are a sample of their source."""
        self.name, self.triples, self.options = sources.describe(source), triples, options
        self.prefixes = PREFIXES | {
            p: iri for p, iri in sources.declared_prefixes([source]).items() if p not in PREFIXES
        }
        self.ontology = load_ontology(triples, options)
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
        """Those that have IRIs, sorted. With no class, every subject."""
        wide = list(self.ontology.subclasses(classes))
        found = self.types.filter(pl.col("iri").is_in(wide))["entity"] if classes else self.triples["subject"]
        return found.filter(~found.str.starts_with("_:")).unique().sort()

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
    opened = sources.open_source(source, options)
    if sources.is_table(opened):
        return TableSurvey(opened.table(), options)
    if sources.is_store(opened):
        return _survey_store(opened, options)
    return GraphSurvey(opened, sources.read_triples(opened, options), options)


def glimpse(source: Any, options: ReadOptions) -> GraphSurvey | None:
    """A survey of only the start of a large RDF file, or None for any other source."""
    path = sources.open_source(source, options).source
    if not isinstance(path, str | os.PathLike) or not Path(path).is_file() or sources.is_table(path):
        return None
    unpacked = Path(path).stat().st_size * (10 if Path(path).suffix.lower() in COMPRESSIONS else 1)
    if unpacked < LARGE_BYTES or options.get("from_graphs"):
        return None
    start = next(sources.OpenSource(path, options, keep=False).stream(None), TRIPLES.to_frame())
    return GraphSurvey(path, start.select(TRIPLES.names()), options)


def _survey_store(opened: sources.OpenSource, options: ReadOptions) -> GraphSurvey:
    from kgstem.sources.stores.reading import class_counts, sample_triples

    store = opened.source if isinstance(opened.source, sparql.Store) else sparql.open_store(opened.source)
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


def _holds_codes(column: pl.Series) -> bool:
    if column.dtype.is_nested() or column.null_count() or column.n_unique() < len(column):
        return False
    text = as_text(column).str.strip_chars().str.strip_suffix(".0")
    # Words, dates and measurements may be distinct too, but they are evidence.
    coded = column_key(column.name).endswith(("id", "key", "code", "ref")) or text.str.contains(r"\d").all()
    return coded and not text.str.contains(r"\s|^-?\d+[.,]\d+$|^\d{4}-\d\d-\d\d").any()
