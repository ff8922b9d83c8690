"""One pass over a source's triples, keeping what a side may need."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace

import polars as pl

from kgstem import progress
from kgstem.mapping import Side
from kgstem.mapping.paths import Inverse, Predicate, PropertyPath, predicates_of
from kgstem.options import ReadOptions
from kgstem.sources import blank_nodes, implied
from kgstem.sources.files.ntriples import TRIPLES, copied
from kgstem.sources.index import Spelled, TripleIndex, node_of
from kgstem.sources.ontology import AXIOM_PREDICATES, Ontology, given_axioms, is_axiom
from kgstem.sources.selection import selected_graphs
from kgstem.sources.traversal import last_steps
from kgstem.sources.values import IRI_KINDS, TAGGED_KINDS
from kgstem.sparql import ledger
from kgstem.vocabulary import DIFFERENT_FROM, SAME_AS, TYPE

Stream = Callable[[Collection[str] | None], Iterable[pl.DataFrame]]
"""Gives a source's triples in batches: at least those of blank nodes and those with these predicates, or all."""
MAX_COUNTED_GRAPHS = 200
_ASIDE = {TYPE, *AXIOM_PREDICATES, *ledger.PREDICATES}
_IN_LEDGER = pl.col("subject").str.starts_with(ledger.COMPANION)
_TERMS = ("subject", "predicate", "object")


@dataclass(frozen=True)
class _Needs:
    predicates: set[str] | None
    spelled: Spelled
    clues: set[str]


class Collected:
    def __init__(self, side: Side, ontology: Ontology, needs: _Needs) -> None:
        self.side, self.ontology, self.needs = side, ontology, needs
        self.index = TripleIndex(needs.spelled, by_graph=bool(side.graphs), whole=needs.predicates is None)
        self._counts = {"file": Counter[str](), "graph": Counter[str]()}
        self.graphs: set[str] = set()
        self._blank = TripleIndex(Spelled({None}, {None}), by_graph=bool(side.graphs))
        self.tagged = TripleIndex(Spelled(set(), set()), by_graph=bool(side.graphs))
        """The triples that fields of TAGGED_KINDS read, with each text followed by its language: `pottery@en`."""
        paths = (field.path for field in ontology.widen(side).fields.values() if field.kind in TAGGED_KINDS)
        self._tagging = {iri for path in paths if path for iri in predicates_of(path) or ()}
        self._asides = [TRIPLES.to_frame()]
        self._clues: list[pl.DataFrame] = []
        self._classes = pl.Series(list(ontology.subclasses(side.classes)), dtype=pl.String).implode()
        self._typing = predicates_of(ontology.widen(side).type_path) or ()

    @property
    def counts(self) -> dict[str, int]:
        """The triples of each file and selected graph. Very many graphs are records, which come and go."""
        files, graphs = self._counts.values()
        return dict(files + graphs if len(graphs) <= MAX_COUNTED_GRAPHS else files)

    def close(self) -> None:
        self.index.close()
        self._blank.close()
        self.tagged.close()

    def fill(self, stream: Stream) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Returns the axioms that were met, and the records of what kgstem published."""
        wanted = self.needs.predicates and self.needs.predicates.union(_ASIDE, self.needs.clues)
        for batch in stream(wanted):
            if self.side.graphs:
                self.graphs.update(batch["graph"].drop_nulls().unique())
            if len(blank := batch.filter(pl.col("subject").str.starts_with("_:"))):
                # All under one key, with the predicate in the object's text.
                [(_, edges)] = _by_predicate(blank.with_columns(predicate=pl.lit("")))
                self._blank.add(
                    "", edges.with_columns(object=blank["predicate"].cast(pl.String) + " " + blank["object"]), 0
                )
            for predicate, triples in _by_predicate(batch):
                if wanted is None or predicate in wanted:
                    self._take(predicate, triples)
        aside = pl.concat(self._asides)
        return aside.filter(~_IN_LEDGER, ~pl.col("literal")).select(_TERMS), aside.filter(_IN_LEDGER)

    def finish(self) -> None:
        if self.side.graphs:
            self.index.graphs = self._blank.graphs = self.tagged.graphs = selected_graphs(self.side.graphs, self.graphs)
        if self._clues:
            clues = pl.concat(self._clues, how="diagonal")
            nodes = pl.concat([clues["s"], clues["o"]]).unique()
            found = implied.implied_triples(clues, self.index.edges([TYPE], "s", nodes), self.ontology)
            for predicate, triples in _by_predicate(found):
                self.index.add(predicate, triples, len(triples))

    def blank_ids(self, nodes: pl.Series) -> pl.Series:
        parts: list[pl.DataFrame] = []
        seen = nodes.to_frame("node").select(node_of(pl.col("node"))).to_series()
        frontier = seen
        while len(frontier) and len(parts) <= blank_nodes.DEPTH:
            parts.append(self._blank.edges([""], "s", frontier).filter(pl.col("s").is_in(frontier.implode())))
            frontier = parts[-1].filter(~pl.col("literal"), ~pl.col("o").is_in(seen.implode()))["o"].unique()
            seen = pl.concat([seen, frontier])
        text = pl.col("object").str.splitn(" ", 2).struct
        triples = pl.concat(parts).select("subject", "literal", predicate=text[0], object=text[1])
        return blank_nodes.blank_ids(triples, nodes)

    def _take(self, predicate: str, triples: pl.DataFrame) -> None:
        if predicate in _ASIDE and len(aside := triples.filter(is_axiom() | _IN_LEDGER)):
            aside = aside.cast({"predicate": pl.String})
            self._asides.append(
                copied(aside.match_to_schema(TRIPLES, missing_columns="insert", extra_columns="ignore"))
            )
        if self.side.graphs:
            if "graph" not in triples:
                return
            triples = triples.filter(pl.any_horizontal(pl.col("graph").str.starts_with(g) for g in self.side.graphs))
        if predicate in self.needs.clues and len(clues := triples.filter(implied.is_clue())):
            self._clues.append(copied(clues.cast({"predicate": pl.String})))
        for origin in self._counts.keys() & triples.columns:
            names = triples.filter(~_IN_LEDGER)[origin].drop_nulls()
            self._counts[origin].update(dict(names.filter(~names.str.starts_with("_:")).value_counts().rows()))
        entities = int(triples["object"].is_in(self._classes).sum()) if predicate in self._typing else 0
        self.index.add(predicate, triples, entities)
        if predicate in self._tagging:
            tag = ("@" + pl.col("language").replace("", None)).fill_null("") if "language" in triples else ""
            self.tagged.add(predicate, triples.with_columns(pl.col("object") + tag), len(triples))


@contextmanager
def collect(stream: Stream, side: Side, options: ReadOptions) -> Iterator[Collected]:
    """One pass, and a second only if the first finds that it kept the wrong triples."""
    given = pl.concat([TRIPLES.to_frame().select(_TERMS), *given_axioms(options)])
    ontology = Ontology(given)
    with ExitStack() as spilled:
        found = spilled.enter_context(closing(Collected(side, ontology, _needs(side, ontology))))
        axioms, published = found.fill(stream)
        found.ontology = ontology = Ontology(pl.concat([given, axioms])) if len(axioms) else ontology
        graphless = bool(side.graphs) and not found.graphs and not options.get("from_graphs")
        if graphless:
            progress.note("The source has no named graphs, so all of it is read, whatever the mapping's `graphs`.")
            side = replace(side, graphs=())
        wider = _needs(side, ontology) if len(axioms) else found.needs
        if graphless or len(published) or wider != found.needs:
            spilled.close()
            found = spilled.enter_context(closing(Collected(side, ontology, wider)))
            found.fill(_unpublished(stream, published))
        found.finish()
        yield found


def _by_predicate(batch: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    optional = [name for name in ("graph", "file", "language") if name in batch and batch[name].count()]
    nodes = {"s": node_of(pl.col("subject")), "o": node_of(pl.col("object"), pl.col("literal"))}
    groups = batch.select(*_TERMS, "literal", *optional, **nodes).partition_by("predicate", as_dict=True)
    return ((str(predicate), triples) for (predicate,), triples in groups.items())


def _unpublished(stream: Stream, records: pl.DataFrame) -> Stream:
    """The stream without the links that these records of a dumped store say that kgstem wrote."""
    links = ledger.recorded_links(records)
    return lambda predicates: (
        ledger.without_links(b.cast({"predicate": pl.String}), links) for b in stream(predicates)
    )


def _needs(side: Side, ontology: Ontology) -> _Needs:
    side = ontology.widen(side)
    clues = implied.predicates([implied.PLACE] if any(":" not in name for name in side.classes) else side.classes)
    if any(field.kind == "description" for field in side.fields.values()):
        return _Needs(None, Spelled({None}, {None}), clues)
    keys = [ontology.property_path(iri) for iri in ontology.unique_properties]
    paths = [*field_paths(side), *_paths_to_iris(side), *keys]
    ends = set().union(*map(last_steps, [*_paths_to_iris(side), *keys]))
    spelled = Spelled({p for p, backwards in ends if backwards}, {p for p, backwards in ends if not backwards})
    used = [predicates_of(path) for path in paths]
    return _Needs(None if None in used else {TYPE}.union(*filter(None, used)), spelled, clues)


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
