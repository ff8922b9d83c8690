"""Shapes, loaded and checked once, and what a graph fails of them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from kgstem import files, progress, sources
from kgstem.arrays import distinct
from kgstem.errors import KgstemError
from kgstem.rdf.numbered import NumberedGraph
from kgstem.rdf.terms import term
from kgstem.rdf.triples import SPO
from kgstem.sources.ontology import iri_variants
from kgstem.sources.schema_org import schema_org_subclasses
from kgstem.sources.terms import read_terms
from kgstem.validation import columns, general
from kgstem.validation.data import Data
from kgstem.validation.shapes import Shapes

SLOW_TRIPLES = 200_000
_PLAIN_TIME = r'^"[0-9-]+T[0-9:.]+(Z|[+-][0-9]{2}:[0-9]{2})?"$'
_SUBCLASS = term("rdfs:subClassOf")


def built_in_shapes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(files.bundled("shapes").glob("*.ttl"))}


class Validator:
    def __init__(self, named: Sequence[Any]) -> None:
        built_in = built_in_shapes()
        self._is_ours = [isinstance(name, str) and name in built_in for name in named]
        for name, ours in zip(named, self._is_ours, strict=True):
            if isinstance(name, str) and not ours and not Path(name).exists():
                raise KgstemError(f"No shapes `{name}`. Give --shapes a SHACL file or one of: {', '.join(built_in)}.")
        given = [built_in[name] if ours else name for name, ours in zip(named, self._is_ours, strict=True)]
        self.shapes = Shapes(read_terms(given, {}), ", ".join(map(sources.describe, named)))
        if not self.shapes.targeted():
            raise KgstemError(f"{self.shapes.origin} has no shape with a target, such as sh:targetClass.")
        general.check_offline(self.shapes)
        needed = columns.needed_predicates(self.shapes)
        self.predicates = needed and {variant for iri in needed for variant in iri_variants(iri)}
        """Those that the shapes look at. None if the shapes need pySHACL, which may look at any."""

    def check(self, graph: NumberedGraph, focus: np.ndarray | None = None) -> tuple[int, pl.DataFrame]:
        """How many nodes the shapes target, and the FAILURES. With `focus`, other nodes may go unchecked."""
        graph = self._as_seen(graph)
        data = Data(graph, list(self.shapes.text), focus)
        checked = pl.concat(
            columns.focus_nodes(self.shapes, shape, data) for shape in self.shapes.targeted()
        ).n_unique()
        if self.predicates is not None or not checked:
            return checked, columns.check(self.shapes, data)
        if len(graph.s) > SLOW_TRIPLES:
            progress.note("These shapes need pySHACL, which checks one node at a time and is slow on this much data.")
        rest, orders = general.split_off_orders(self.shapes)
        return checked, pl.concat([general.check(rest, graph.to_frame()), columns.check(orders, data)], how="diagonal")

    def _as_seen(self, graph: NumberedGraph) -> NumberedGraph:
        """Our own shapes see the data as our mappings do: schema.org's classes in any spelling, its times as times."""
        if not any(self._is_ours):
            return graph
        known = schema_org_subclasses().items()
        hierarchy = [(f"<{child}>", _SUBCLASS, f"<{parent}>") for parent, children in known for child in children]
        if all(self._is_ours):
            graph = _with_typed_times(replace(graph, predicates=list(map(_usual, graph.predicates))))
            classes = graph.terms.gather(distinct(graph.o[graph.uses([term("rdf:type"), _SUBCLASS])]))
            hierarchy += [(odd, _SUBCLASS, _usual(odd)) for odd in classes if odd != _usual(odd)]
        return graph.plus(pl.DataFrame(hierarchy, SPO, orient="row"))


def _usual(spelled: str) -> str:
    return f"<{iri_variants(spelled[1:-1])[0]}>" if spelled.startswith("<") else spelled


def _with_typed_times(graph: NumberedGraph) -> NumberedGraph:
    is_time = graph.uses([term("schema:startDate"), term("schema:endDate")])
    times = distinct(graph.o[is_time])
    stated = graph.terms.gather(times)
    typed = stated.str.replace(_PLAIN_TIME, "${0}^^" + term("xsd:dateTime"))
    typed = typed.str.replace(r'^("[0-9-]+T[0-9]{2}:[0-9]{2})((?:[Z+-].*)?"\^\^.*#dateTime>)$', "${1}:00${2}")
    if (typed == stated).all():
        return graph
    graph, numbers = graph.knowing(typed)
    objects = graph.o.copy()
    objects[is_time] = numbers[np.searchsorted(times, objects[is_time])]
    return replace(graph, o=objects)
