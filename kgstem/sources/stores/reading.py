"""Endpoints and embedded stores as sources: fetch the triples that a side needs, then extract as from a file."""

import functools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

import polars as pl

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.mapping import Side
from kgstem.mapping.paths import Predicate, PropertyPath, parse_path, predicates_of, walk
from kgstem.options import ReadOptions
from kgstem.rdf.terms import iri
from kgstem.sources import implied
from kgstem.sources.classes import no_entities, resolve_classes
from kgstem.sources.collection import field_paths
from kgstem.sources.extraction import records_from_stream, records_from_triples
from kgstem.sources.records import VALUES, Records
from kgstem.sources.stores.crawl import crawl
from kgstem.sources.stores.entities import EntityFinder
from kgstem.sources.stores.graphs import Graphs
from kgstem.sources.stores.neighbours import is_small, triples_near
from kgstem.sources.stores.ontology import read_ontology
from kgstem.sources.stores.paths import pruned
from kgstem.sources.stores.scan import Scan, all_triples
from kgstem.sources.values import TAGGED_KINDS
from kgstem.sparql import Store
from kgstem.sparql.paging import select_iris
from kgstem.sparql.store import TooMuch
from kgstem.vocabulary import MINTED, TYPE

SCANNED_PER_ENTITY = 60
"""Scanning this many triples takes about as long as looking up one entity."""
SCANNED_FOR_NAMELESS = 20_000_000
IDENTITY = parse_path("(owl:sameAs|^owl:sameAs)*/(owl:differentFrom|^owl:differentFrom)?")


def read_store(store: Store, side: Side, options: ReadOptions) -> Records:
    with progress.stage(f"Reading {store.name}") as advance, store:
        job = _Job(Graphs(store, options, side.graphs), side)
        records = job.read(advance)
        job.check_unchanged()
    return replace(records, skipped=dict(Counter(records.skipped) + job.graphs.skipped))


def read_store_triples(store: Store, options: ReadOptions, predicates: Collection[str] | None = None) -> pl.DataFrame:
    """The TRIPLES of the selected graphs, without what kgstem published."""
    with progress.stage(f"Reading {store.name}"), store:
        graphs = Graphs(store, options)
        return all_triples(graphs, predicates)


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
            return all_triples(graphs)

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
        self.paths += map(Predicate, [TYPE, *sorted(implied.predicates([implied.PLACE]))])
        self.used = graphs.used(_predicates(self.paths))
        self.class_counts = functools.cache(lambda: self.entities.class_counts())
        self.entities = EntityFinder(graphs, wide, self.used)
        self.side = resolve_classes(side, self.class_counts, ontology)
        if self.side != side:
            self.axioms, ontology = read_ontology(graphs, self.side.classes)
            self.entities = EntityFinder(graphs, ontology.widen(self.side), self.used)

    def read(self, advance: Callable[[float], None]) -> Records:
        """Scan if that is cheaper than looking the entities up, or if some have no IRI to look up."""
        ids = self.entities.find() if self.side.where or self.side.bbox else None
        wanted, nameless = self.entities.count() if ids is None else len(ids), self.entities.count_nameless()
        if not wanted and not nameless:
            if not self.entities.exist():
                raise no_entities(self.graphs.store.name, self.side, self.class_counts())
            return self._nothing()
        budget = SCANNED_PER_ENTITY * wanted + SCANNED_FOR_NAMELESS * bool(nameless)
        try:
            if scan := Scan.within(budget, self.graphs, None if self._depth or self._takes_any else self.used):
                typed = any(field.kind in TAGGED_KINDS for field in self.side.fields.values())
                return self._scanned(scan.batches(bool(nameless), advance, typed))
        except TooMuch:  # The server's limits may still allow look-ups.
            if nameless:
                raise
        if nameless:
            self.graphs.skipped["entities without an IRI, in a store too large to scan"] = nameless
        ids = self.entities.find() if ids is None else ids
        return self._looked_up(ids, advance) if len(ids) else self._nothing()

    @property
    def _depth(self) -> int:
        return max((field.depth for field in self.side.fields.values() if field.kind == "description"), default=0)

    @property
    def _takes_any(self) -> bool:
        return any(predicates_of(path) is None for path in self.paths)

    def _nothing(self) -> Records:
        return Records(pl.Series("id", dtype=pl.String), dict.fromkeys(self.side.fields, VALUES.to_frame()))

    def _scanned(self, batches: Iterable[pl.DataFrame]) -> Records:
        # Extraction passes twice over a source whose axioms widen the mapping.
        stream = [self.axioms, *batches] if len(self.axioms) else batches
        side = replace(self.side, graphs=())
        records = records_from_stream(lambda _: stream, side, self.graphs.options, self.graphs.store.name)
        valid = self.graphs.addressable(records.ids)
        return records if len(valid) == len(records.ids) else records.only(records.ids.search_sorted(valid))

    def _looked_up(self, ids: pl.Series, advance: Callable[[float], None]) -> Records:
        graphs = self.graphs
        if self._depth and is_small(graphs):
            found = all_triples(graphs)
        else:
            along = crawl(graphs, ids, [pruned(path, self.used) for path in self.paths], advance=advance)
            found = graphs.facts([along, *(triples_near(graphs, ids, self._depth) if self._depth else ())])
        triples, side = pl.concat([found, self.axioms]), replace(self.side, graphs=())
        records = records_from_triples(triples, side, graphs.options, graphs.store.name, self.class_counts)
        # Of an entity without an IRI, only a part may have come along.
        return records.only((~records.ids.str.starts_with(MINTED) | records.ids.is_in(ids.implode())).arg_true())

    def check_unchanged(self) -> None:
        """Many requests are no snapshot."""
        if self.graphs.store.remote and self.entities.changed():
            raise KgstemError(f"{self.graphs.store.name} changed while it was being read. Try again when it is quiet.")


def _predicates(paths: Iterable[PropertyPath]) -> set[str]:
    return {part.iri for path in paths for part in walk(path) if isinstance(part, Predicate)}
