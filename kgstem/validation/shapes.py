"""A SHACL shapes graph, small enough for plain dictionaries."""

from collections import defaultdict

import polars as pl

from kgstem.errors import KgstemError
from kgstem.mapping.paths import Alternatives, Chain, Inverse, Predicate, PropertyPath, Repeat
from kgstem.rdf.terms import lexical, term
from kgstem.rdf.triples import SPO
from kgstem.vocabulary import PREFIXES

SH = f"<{PREFIXES['sh']}"
TARGETS = ("targetClass", "targetNode", "targetSubjectsOf", "targetObjectsOf")
MAX_PATH_DEPTH = 32
_REPEATS = {"zeroOrMorePath": "*", "oneOrMorePath": "+", "zeroOrOnePath": "?"}


class Shapes:
    """Nodes are N-Triples terms. SHACL's own properties go by their local names."""

    def __init__(self, triples: pl.DataFrame, origin: str) -> None:
        self.triples, self.origin = triples, origin
        self.nodes: dict[str, dict[str, list[str]]] = {}
        self.text: dict[str, str] = {}
        rows = triples.select(*SPO, text=lexical(pl.col("o"))).unique().sort(SPO)
        for subject, predicate, value, text in rows.iter_rows():
            name = predicate[len(SH) : -1] if predicate.startswith(SH) else predicate
            self.nodes.setdefault(subject, defaultdict(list))[name].append(value)
            self.text[value] = text

    def values(self, node: str, name: str) -> list[str]:
        return self.nodes.get(node, {}).get(name, [])

    def first_text(self, node: str, name: str) -> str | None:
        return next((self.text[value] for value in self.values(node, name)), None)

    def items(self, head: str) -> list[str]:
        items: list[str] = []
        while head != term("rdf:nil"):
            first, rest = self.values(head, term("rdf:first")), self.values(head, term("rdf:rest"))
            if not first or not rest or len(items) > len(self.nodes):
                raise KgstemError(f"{self.origin}: expected a list in round brackets, but found {head}.")
            items.append(first[0])
            head = rest[0]
        return items

    def targets(self, shape: str) -> list[tuple[str, str]]:
        found = [(kind, value) for kind in TARGETS for value in self.values(shape, kind)]
        types = set(self.values(shape, term("rdf:type")))
        if types & {term("rdfs:Class"), term("owl:Class")} and types & {term("sh:NodeShape"), term("sh:PropertyShape")}:
            found.append(("targetClass", shape))
        return found

    def targeted(self) -> list[str]:
        return [shape for shape in self.nodes if self.targets(shape)]

    def path_of(self, shape: str) -> PropertyPath | None:
        return next((self._path(node, 0) for node in self.values(shape, "path")), None)

    def _path(self, node: str, depth: int) -> PropertyPath:
        if node.startswith("<"):
            return Predicate(node[1:-1])
        if depth > MAX_PATH_DEPTH:
            raise KgstemError(f"{self.origin}: an sh:path is nested more than {MAX_PATH_DEPTH} deep.")
        for inner in self.values(node, "inversePath"):
            return Inverse(self._path(inner, depth + 1))
        for name, modifier in _REPEATS.items():
            for inner in self.values(node, name):
                return Repeat(self._path(inner, depth + 1), modifier)
        for head in self.values(node, "alternativePath"):
            return Alternatives(tuple(self._path(item, depth + 1) for item in self.items(head)))
        return Chain(tuple(self._path(item, depth + 1) for item in self.items(node)))
