"""What hangs off each record: its triples, the parts that only it refers to, and the values that fields reach."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.arrays import distinct
from kgstem.mapping.paths import Alternatives, AnyExcept, Chain, Predicate, PropertyPath, Repeat
from kgstem.rdf.numbered import NumberedGraph
from kgstem.rdf.terms import term
from kgstem.sources.ontology import iri_variants

MAX_DEPTH = 12
_STRUCTURE = r"[/#](Point|Geometry|GeoCoordinates|(Postal)?Address|(Proper|DateTime)?Interval|Instant)>$"
_NAMING = [term(name) for name in ("rdfs:label", "schema:name", "skos:prefLabel", "foaf:name", "dc:title", "dct:title")]


def ends(path: PropertyPath, route: Sequence[str], start: int = 0) -> set[int]:
    """How far along a route of predicates the path can get. One past its length means that the path goes on."""
    if start > len(route):
        return {start}
    match path:
        case Predicate(iri):
            return {start + 1} if start == len(route) or route[start] == iri else set()
        case AnyExcept(iris):
            return {start + 1} if start == len(route) or route[start] not in iris else set()
        case Alternatives(options):
            return {end for option in options for end in ends(option, route, start)}
        case Chain(steps):
            reached = {start}
            for step in steps:
                reached = {end for place in reached for end in ends(step, route, place)}
            return reached
        case Repeat(inner, modifier):
            reached = new = ends(inner, route, start)
            while new and modifier != "?":
                new = {end for place in new for end in ends(inner, route, place)} - reached
                reached = reached | new
            return reached if modifier == "+" else reached | {start}
    return set()  # What refers to a record is not the record's to choose.


Route = tuple[str, ...]


@dataclass(frozen=True)
class Reach:
    """A row for each triple that a member reaches. A row's `parent` is the row that led to it, or -1."""

    routes: list[Route]
    t: np.ndarray
    member: np.ndarray
    """Its place among the members."""
    route: np.ndarray
    parent: np.ndarray
    edge: np.ndarray
    """The row with which its way from the member begins."""
    own: np.ndarray
    """Its subject is the member or one of its parts."""
    part: np.ndarray
    """Its object is a part."""

    def with_ancestors(self, rows: np.ndarray) -> np.ndarray:
        marked = np.zeros(len(self.t), bool)
        while len(rows):
            marked[rows] = True
            rows = self.parent[rows]
            rows = rows[rows >= 0]
        return marked

    def with_descendants(self, marked: np.ndarray) -> np.ndarray:
        while (more := ~marked & marked[self.parent] & (self.parent >= 0)).any():
            marked = marked | more
        return marked


def walk(graph: NumberedGraph, members: np.ndarray, is_part: np.ndarray, leads_on: Callable[[Route], bool]) -> Reach:
    """Nodes that are not parts are entered only where `leads_on` says that a field does."""
    keys = [usual_iri(predicate) for predicate in graph.predicates]
    is_typing = graph.uses([term("rdf:type")])
    routes: dict[Route, int] = {(): 0}
    member, t = graph.about(members)
    route, parent, edge, own = np.zeros(len(t), int), np.full(len(t), -1), np.arange(len(t)), np.ones(len(t), bool)
    levels, first_row = [], 0
    for _ in range(MAX_DEPTH):
        steps, known = route * len(keys) + graph.p[t], list(routes)
        taken = distinct(steps)
        onto = [routes.setdefault((*known[step // len(keys)], keys[step % len(keys)]), len(routes)) for step in taken]
        route = np.array(onto, int)[np.searchsorted(taken, steps)]
        # A class is a name for a sort of thing, even if the data describes it and uses it once.
        part = is_part[graph.o[t]] & own & ~is_typing[t]
        levels.append((t, member, route, parent, edge, own, part))
        is_open = np.array([number in onto and leads_on(way) for way, number in routes.items()])
        onward = np.flatnonzero(part | (is_open[route] & (graph.sizes[graph.o[t]] > 0)))
        if not len(onward):
            break
        at, following = graph.about(graph.o[t[onward]])
        rows = onward[at]
        parent, first_row = first_row + rows, first_row + len(t)
        t, member, route, edge, own = following, member[rows], route[rows], edge[rows], part[rows]
    return Reach(list(routes), *map(np.concatenate, zip(*levels, strict=True)))


def usual_iri(predicate: str) -> str:
    """The IRI as mappings spell it: schema.org with http, for one."""
    return iri_variants(predicate[1:-1])[0]


def find_parts(graph: NumberedGraph, entities: np.ndarray) -> np.ndarray:
    """For each term, whether it is a part of another node, and so may be dropped with the value that it holds.

    A part has one reference. It is blank, or else has no name and is an address, point or time by its class, or has
    an IRI below its owner's. So a venue with an IRI is never one.
    """
    is_part = (np.bincount(graph.o, minlength=len(graph.terms)) == 1) & (graph.sizes > 0) & ~graph.marked(entities)
    naming = graph.uses(predicate for predicate in graph.predicates if f"<{usual_iri(predicate)}>" in _NAMING)
    is_part &= graph.is_blank | ~graph.marked(graph.s[naming])
    typing = graph.uses([term("rdf:type")])
    classes = distinct(graph.o[typing])
    is_structure = graph.marked(classes[graph.terms.gather(classes).str.contains(_STRUCTURE).to_numpy()])
    is_detail = graph.is_blank | graph.marked(graph.s[typing & is_structure[graph.o]])
    doubtful = np.flatnonzero((is_part & ~is_detail)[graph.o])
    ends = pl.DataFrame({"node": graph.terms.gather(graph.o[doubtful]), "owner": graph.terms.gather(graph.s[doubtful])})
    node, owner = pl.col("node"), pl.col("owner").str.strip_suffix(">")
    is_below = node.str.starts_with(owner) & node.str.strip_prefix(owner).str.contains("^[/#_-]")
    is_part[graph.o[doubtful]] = ends.select(is_below).to_series().to_numpy()
    return is_part
