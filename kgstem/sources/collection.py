"""One pass over a source's triples, keeping what a side may need."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace

import polars as pl

from kgstem import progress
from kgstem.mapping import Side
from kgstem.mapping.paths import Inverse, Predicate, PropertyPath, predicates_of
from kgstem.options import ReadOptions
from kgstem.sources.files.ntriples import TRIPLES, copied
from kgstem.sources.index import Spelled, TripleIndex, node_of
from kgstem.sources.ontology import AXIOM_PREDICATES, Ontology, given_axioms, is_axiom
from kgstem.sources.selection import selected_graphs
from kgstem.sources.traversal import last_steps
from kgstem.sources.values import IRI_KINDS
from kgstem.sparql import ledger
from kgstem.vocabulary import DIFFERENT_FROM, SAME_AS, TYPE

Stream = Callable[[Collection[str] | None], Iterable[pl.DataFrame]]
"""Gives a source's triples in batches: at least those with these predicates, or all."""
_ASIDE = {TYPE, *AXIOM_PREDICATES, *ledger.PREDICATES}
_TERMS = ("subject", "predicate", "object")


@dataclass(frozen=True)
class _Needs:
    predicates: set[str] | None
    spelled: Spelled


@dataclass(frozen=True)
class _Findings:
    """What a pass learns that bears on which triples to keep."""

    axioms: pl.DataFrame
    ledger: pl.DataFrame
    graphs: set[str]


def collect(stream: Stream, side: Side, options: ReadOptions, share: float) -> tuple[TripleIndex, Ontology]:
    """One pass, and a second only if the first finds that it kept the wrong triples."""
    given = pl.concat([TRIPLES.to_frame().select(_TERMS), *given_axioms(options)])
    ontology = Ontology(given)
    needs = _needs(side, ontology)
    index, found = _fill(stream, side, ontology, needs, share)
    if len(found.axioms):
        ontology = Ontology(pl.concat([given, found.axioms]))
    graphless = bool(side.graphs) and not found.graphs and not options.get("from_graphs")
    if graphless:
        progress.note("The source has no named graphs, so all of it is read, whatever the mapping's `graphs`.")
        side = replace(side, graphs=())
    wider = _needs(side, ontology) if len(found.axioms) else needs
    if graphless or len(found.ledger) or wider != needs:
        index.close()
        index, _ = _fill(_unpublished(stream, found.ledger), side, ontology, wider, share)
    if side.graphs:
        index.graphs = selected_graphs(side.graphs, found.graphs)
    return index, ontology


def _fill(stream: Stream, side: Side, ontology: Ontology, needs: _Needs, share: float) -> tuple[TripleIndex, _Findings]:
    index = TripleIndex(needs.spelled, by_graph=bool(side.graphs))
    classes = pl.Series(list(ontology.subclasses(side.classes)), dtype=pl.String).implode()
    asides = [TRIPLES.to_frame()]
    graphs: set[str] = set()
    in_ledger = pl.col("subject").str.starts_with(ledger.COMPANION)
    wanted, typing = is_axiom() | in_ledger, predicates_of(ontology.widen(side).type_path) or ()
    for batch in stream(needs.predicates and needs.predicates.union(AXIOM_PREDICATES, ledger.PREDICATES)):
        if side.graphs:
            graphs.update(batch["graph"].drop_nulls().unique())
        for predicate, triples in _by_predicate(batch):
            if predicate in _ASIDE and len(aside := triples.filter(wanted)):
                aside = aside.cast({"predicate": pl.String})
                asides.append(copied(aside.match_to_schema(TRIPLES, missing_columns="insert", extra_columns="ignore")))
            if side.graphs:
                if "graph" not in triples:
                    continue
                triples = triples.filter(pl.any_horizontal(pl.col("graph").str.starts_with(g) for g in side.graphs))
            entities = int(triples["object"].is_in(classes).sum()) if predicate in typing else 0
            index.add(predicate, triples, share * entities)
    aside = pl.concat(asides)
    return index, _Findings(
        aside.filter(~in_ledger, ~pl.col("literal")).select(_TERMS), aside.filter(in_ledger), graphs
    )


def _by_predicate(batch: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    origins = [name for name in ("graph", "file") if name in batch and batch[name].count()]
    nodes = {"s": node_of(pl.col("subject")), "o": node_of(pl.col("object"), pl.col("literal"))}
    groups = batch.select(*_TERMS, "literal", *origins, **nodes).partition_by("predicate", as_dict=True)
    return ((str(predicate), triples) for (predicate,), triples in groups.items())


def _unpublished(stream: Stream, records: pl.DataFrame) -> Stream:
    """The stream without the links that these records of a dumped store say that kgstem wrote."""
    links = ledger.recorded_links(records)
    return lambda predicates: (
        ledger.without_links(b.cast({"predicate": pl.String}), links) for b in stream(predicates)
    )


def _needs(side: Side, ontology: Ontology) -> _Needs:
    side = ontology.widen(side)
    if any(field.kind == "description" for field in side.fields.values()):
        return _Needs(None, Spelled({None}, {None}))
    keys = [ontology.property_path(iri) for iri in ontology.unique_properties]
    paths = [*field_paths(side), *_paths_to_iris(side), *keys]
    ends = set().union(*map(last_steps, [*_paths_to_iris(side), *keys]))
    spelled = Spelled({p for p, backwards in ends if backwards}, {p for p, backwards in ends if not backwards})
    used = [predicates_of(path) for path in paths]
    return _Needs(None if None in used else {TYPE}.union(*filter(None, used)), spelled)


def field_paths(side: Side) -> list[PropertyPath]:
    return [path for field in side.fields.values() for path in (field.path, field.lat, field.lon) if path]


def _paths_to_iris(side: Side) -> Iterator[PropertyPath]:
    """The paths at whose end an IRI is needed as text."""
    for path in (side.type_path, Predicate(SAME_AS), Predicate(DIFFERENT_FROM)):
        yield from (path, Inverse(path))
    yield from (path for path, _ in side.where)
    yield from (field.path for field in side.fields.values() if field.path and field.kind in (*IRI_KINDS, "geo"))
    if side.publisher:
        yield side.publisher
    if not side.classes:
        yield from map(Inverse, field_paths(side))
