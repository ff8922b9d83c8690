"""Endpoints and embedded stores as sources: fetch the triples that a side needs, then extract as from a file."""

import functools
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import polars as pl

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.mapping import Side
from kgstem.mapping.paths import Predicate, PropertyPath, parse_path, walk
from kgstem.options import ReadOptions
from kgstem.rdf.terms import iri
from kgstem.sources.classes import no_entities, only_blank_nodes, resolve_classes
from kgstem.sources.collection import field_paths
from kgstem.sources.extraction import records_from_triples
from kgstem.sources.records import VALUES, Records
from kgstem.sources.stores.crawl import crawl
from kgstem.sources.stores.entities import EntityFinder
from kgstem.sources.stores.graphs import Graphs
from kgstem.sources.stores.neighbours import all_triples, is_small, triples_near
from kgstem.sources.stores.ontology import read_ontology
from kgstem.sources.stores.paths import pruned
from kgstem.sparql import Store
from kgstem.sparql.paging import select_iris
from kgstem.vocabulary import TYPE

IDENTITY = parse_path("(owl:sameAs|^owl:sameAs)*/(owl:differentFrom|^owl:differentFrom)?")


def read_store(store: Store, side: Side, options: ReadOptions) -> Records:
    with progress.stage(f"Reading {store.name}") as advance, store:
        job = _Job(Graphs(store, options, side.graphs), side)
        ids, blank = job.find()
        if ids.is_empty():
            return Records(ids, dict.fromkeys(side.fields, VALUES.to_frame()))
        parts = [crawl(job.graphs, ids, [pruned(path, job.used) for path in job.paths], advance=advance)]
        if depths := [field.depth for field in side.fields.values() if field.kind == "description"]:
            parts += all_triples(job.graphs) if is_small(job.graphs) else triples_near(job.graphs, ids, max(depths))
        triples = pl.concat([job.graphs.facts(parts), job.axioms])
        job.check_unchanged()
        records = records_from_triples(triples, replace(job.side, graphs=()), options, store.name, job.class_counts)
    skipped = Counter(records.skipped | {"blank-node entities": blank}) + job.graphs.skipped
    return replace(records, skipped=dict(skipped))


def read_store_triples(store: Store, options: ReadOptions, predicates: Collection[str] | None = None) -> pl.DataFrame:
    """The TRIPLES of the selected graphs, without what kgstem published."""
    with progress.stage(f"Reading {store.name}"), store:
        graphs = Graphs(store, options)
        return graphs.facts(all_triples(graphs, predicates))


def class_counts(store: Store, options: ReadOptions) -> dict[str, int]:
    """How many instances each class has in the selected graphs, counted by the server."""
    with store:
        return EntityFinder(Graphs(store, options), Side({}), {TYPE}).class_counts()


def sample_triples(
    store: Store, classes: Sequence[str], size: int | None, depth: int, options: ReadOptions
) -> pl.DataFrame:
    """At least the axioms, and the TRIPLES within `depth` steps of `size` instances of each class, or of all."""
    with progress.stage(f"Sampling {store.name}"), store:
        graphs = Graphs(store, options)
        if is_small(graphs):
            return graphs.facts(all_triples(graphs))

        def instances(name: str) -> pl.Series:
            typed = f"{graphs.selected(f'?s a {iri(name)}')} FILTER(isIRI(?s))"
            if size is None:
                return select_iris(store, typed)
            # Any will do, so a cap on the reply does no harm.
            return store.select(f"SELECT DISTINCT ?s {{ {typed} }} LIMIT {size}")["s"]

        ids = pl.concat([pl.Series("s", dtype=pl.String), *map(instances, classes)]).unique()
        axioms, _ = read_ontology(graphs, classes)
        return pl.concat([graphs.facts(triples_near(graphs, ids, depth)), axioms]).unique()


class _Job:
    """What a side needs from a store, once the store's ontology has widened it."""

    def __init__(self, graphs: Graphs, side: Side) -> None:
        self.graphs = graphs
        self.axioms, ontology = read_ontology(graphs, side.classes)
        wide = ontology.widen(side)
        self.paths = [wide.type_path, *field_paths(wide), *(path for path, _ in wide.where), IDENTITY]
        self.paths += filter(None, [wide.publisher, *map(ontology.property_path, ontology.unique_properties)])
        self.used = graphs.used(_predicates(self.paths))
        self.class_counts = functools.cache(lambda: self.entities.class_counts())
        self.entities = EntityFinder(graphs, wide, self.used)
        self.side = resolve_classes(side, self.class_counts, ontology)
        if self.side != side:
            self.axioms, ontology = read_ontology(graphs, self.side.classes)
            self.entities = EntityFinder(graphs, ontology.widen(self.side), self.used)

    def find(self) -> tuple[pl.Series, int]:
        """No IRIs only if `where` or the box leaves none."""
        ids, blank = self.entities.find()
        if ids.is_empty() and not self.entities.exist():
            name = self.graphs.store.name
            raise only_blank_nodes(name, blank) if blank else no_entities(name, self.side, self.class_counts())
        return ids, blank

    def check_unchanged(self) -> None:
        """Many requests are no snapshot."""
        if self.graphs.store.remote and self.entities.changed():
            raise KgstemError(f"{self.graphs.store.name} changed while it was being read. Try again when it is quiet.")


def _predicates(paths: Iterable[PropertyPath]) -> set[str]:
    return {part.iri for path in paths for part in walk(path) if isinstance(part, Predicate)}
