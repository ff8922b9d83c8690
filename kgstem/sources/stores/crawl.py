"""Fetching the triples that lie along paths from some nodes, a step at a time.

Each query names its nodes and takes one step, which every store plans well and which no `+` or `*` can upset.
A blank node cannot be named, so the query that reaches one also takes the steps beyond it.
"""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from kgstem.errors import KgstemError
from kgstem.mapping.paths import PropertyPath
from kgstem.rdf.terms import iri
from kgstem.sources.files.ntriples import TRIPLES
from kgstem.sources.limits import MAX_NESTING
from kgstem.sources.stores.graphs import Graphs
from kgstem.sources.stores.paths import STAY, moves
from kgstem.sources.traversal import Step
from kgstem.sparql.paging import Select, select_batches
from kgstem.sparql.terms import iri_in, union, values

State = frozenset[PropertyPath]
"""The paths that remain to be followed from a node."""
Predicates = frozenset[str | None]
"""None stands for any."""


@dataclass(frozen=True)
class _Hop:
    predicates: Predicates
    backwards: bool
    state: State


Route = tuple[_Hop, ...]
"""From a named node through nameless ones."""


def crawl(
    graphs: Graphs,
    start: pl.Series,
    paths: Iterable[PropertyPath | None],
    past_iris: bool = True,
    advance: Callable[[float], None] = lambda share: None,
) -> pl.DataFrame:
    """At least the TRIPLES that the paths need. Without `past_iris`, they go on through blank nodes only."""
    waiting: dict[State, list[pl.Series]] = defaultdict(list, {frozenset(filter(None, paths)): [start]})
    visited: dict[State, pl.Series] = defaultdict(start.clear)
    parts, done = [TRIPLES.to_frame()], 0
    while waiting:
        state = next(iter(waiting))
        nodes = pl.concat(waiting.pop(state)).unique().sort()
        nodes = nodes.filter(~nodes.is_in(visited[state].implode()))
        visited[state] = pl.concat([visited[state], nodes])
        named = graphs.addressable(nodes).to_list()
        fetches = [_Fetch(graphs, state, *first) for first in _first_steps(state)]
        left = len(named) * len(fetches)
        for count, triples, reached in (batch for fetch in fetches for batch in fetch.batches(named)):
            parts.append(triples)
            for onward, iris in reached if past_iris else ():
                waiting[onward].append(iris)
            done, left = done + count, left - count
            advance(done / (done + left + sum(len(iris) for lists in waiting.values() for iris in lists)))
    return pl.concat(parts)


@functools.lru_cache(1024)
def _hops(state: State) -> dict[Step, _Hop]:
    """Where each step leads. Steps that lead to the same state share a hop."""
    rests: dict[Step, set[PropertyPath]] = defaultdict(set)
    for step, rest in set().union(*map(moves, state)):
        rests[step].add(rest)
    alike: dict[tuple[bool, State], set[str | None]] = defaultdict(set)
    for (predicate, backwards), remaining in rests.items():
        alike[backwards, frozenset(remaining | rests.get((None, backwards), set())) - {STAY}].add(predicate)
    return {(p, way[0]): _Hop(frozenset(predicates), *way) for way, predicates in alike.items() for p in predicates}


def _first_steps(state: State) -> list[tuple[Predicates, bool]]:
    """One query goes forwards. Backwards there is one for each predicate, since very many may point at a node."""
    forward, backward = (frozenset(p for p, way in _hops(state) if way == backwards) for backwards in (False, True))
    each = [backward] if None in backward else [frozenset([p]) for p in sorted(backward, key=str)]
    return [(forward, False)] * bool(forward) + [(predicates, True) for predicates in each]


class _Fetch:
    """The queries for one first step from nodes in one state. They grow as replies show routes with blank nodes."""

    def __init__(self, graphs: Graphs, state: State, predicates: Predicates, backwards: bool) -> None:
        self.graphs, self.state = graphs, state
        self.branches: list[tuple[Route, Predicates, bool]] = [((), predicates, backwards)]

    def batches(self, nodes: Sequence[str]) -> Iterator[tuple[int, pl.DataFrame, list[tuple[State, pl.Series]]]]:
        """For each batch: its size, its triples, and the IRIs from which paths go on."""
        while nodes:
            done = 0
            for batch, rows in select_batches(self.graphs.store, nodes, self._select):
                triples = self.graphs.as_triples(rows, "branch").filter(self.graphs.is_selected())
                reached, missing = self._onward(triples)
                if missing:
                    self.branches += [(way, *step) for way in missing for step in _first_steps(way[-1].state)]
                    break
                done += len(batch)
                yield len(batch), triples.drop("branch"), reached
            nodes = nodes[done:]

    def _select(self, nodes: Sequence[str]) -> Select:
        branches = (f"{self._branch(nodes, *way)} BIND({k} AS ?branch)" for k, way in enumerate(self.branches))
        return Select(self.graphs.columns | {"branch": "?branch"}, union(branches))

    def _branch(self, nodes: Sequence[str], route: Route, last: Predicates, backwards: bool) -> str:
        names = [f"?n{k}" for k in range(len(route))] + (["?o", "?s"] if backwards else ["?s", "?o"])
        parts = [values(names[0], nodes)]
        for k, hop in enumerate(route):
            parts.append(self._step(names[k], names[k + 1], hop.predicates, hop.backwards, str(k)))
            parts.append(f"FILTER(!isIRI({names[k + 1]}))")
        return " ".join([*parts, self._step(names[-2], names[-1], last, backwards, "")])

    def _step(self, here: str, there: str, predicates: Predicates, backwards: bool, number: str) -> str:
        p, graph = f"?p{number}", f"?g{number}"
        named = sorted(filter(None, predicates))
        if backwards and len(predicates) == len(named) == 1:
            return f"{self.graphs.anywhere(f'{there} {iri(named[0])} {here}', graph)} BIND({iri(named[0])} AS {p})"
        triple = self.graphs.anywhere(f"{there} {p} {here}" if backwards else f"{here} {p} {there}", graph)
        return triple if None in predicates else f"{triple} FILTER({iri_in(p, named)})"

    def _onward(self, triples: pl.DataFrame) -> tuple[list[tuple[State, pl.Series]], list[Route]]:
        """The IRIs that paths go on from, and the routes that the query lacked."""
        taken = {route for route, _, _ in self.branches}
        reached = []
        nameless: dict[Route, set[str]] = defaultdict(set)
        for (branch, predicate), group in triples.group_by("branch", "predicate"):
            route, _, backwards = self.branches[int(branch)]
            hops = _hops(route[-1].state if route else self.state)
            hop = hops.get((predicate, backwards)) or hops[None, backwards]
            if not _hops(hop.state):
                continue
            ends = group["subject" if backwards else "object"]
            literal = group["literal"] & (not backwards)
            blank = ends.str.starts_with("_:") & ~literal
            reached.append((hop.state, ends.filter(~blank & ~literal)))
            joins_on_literals = any(way and p for p, way in _hops(hop.state))
            nameless[(*route, hop)].update(ends.filter(blank | (literal & joins_on_literals)))
        followed = {(node, route[-1].state) for route in nameless if route in taken for node in nameless[route]}
        missing = [
            route for route in nameless if any((node, route[-1].state) not in followed for node in nameless[route])
        ]
        if any(len(route) > MAX_NESTING for route in missing):
            raise KgstemError(f"{self.graphs.store.name} nests blank nodes more than {MAX_NESTING} deep, the limit.")
        return [(state, iris) for state, iris in reached if len(iris)], missing
