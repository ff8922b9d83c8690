"""The data under validation, with a number for each term."""

import numpy as np
import polars as pl

from kgstem.mapping.paths import Alternatives, Chain, Inverse, Predicate, PropertyPath, Repeat
from kgstem.rdf.numbered import NumberedGraph
from kgstem.rdf.terms import term


class Data:
    def __init__(self, graph: NumberedGraph, constants: list[str], focus: np.ndarray | None = None) -> None:
        """`constants` are terms that the shapes name, whether or not the data has them. `focus` limits the targets."""
        graph, numbers = graph.knowing(pl.Series(constants, dtype=pl.String))
        self.terms, self.focus = graph.terms, focus
        self._graph, self._constants = graph, dict(zip(constants, numbers.tolist(), strict=True))
        self._edges: dict[str, pl.DataFrame] = {}

    def numbers(self, terms: list[str]) -> pl.Series:
        """Of constants, or of a shape that is its own class."""
        found = [self._constants.get(one) or int(self._graph.numbers(pl.Series([one]))[0]) for one in terms]
        return pl.Series([number for number in found if number >= 0], dtype=pl.UInt32)

    def edges(self, predicate: str) -> pl.DataFrame:
        if predicate not in self._edges:
            graph = self._graph
            own = graph.uses([predicate]) if predicate in graph.predicates else slice(0)
            edges = pl.DataFrame({"s": graph.s[own], "o": graph.o[own]}).cast(pl.UInt32)
            self._edges[predicate] = edges.unique() if graph.predicates.count(predicate) > 1 else edges
        return self._edges[predicate]

    def instances(self, class_term: str) -> pl.Series:
        subclasses = Repeat(Predicate(term("rdfs:subClassOf")[1:-1]), "*")
        path = Inverse(Chain((Predicate(term("rdf:type")[1:-1]), subclasses)))
        return self.values(self.numbers([class_term]), path)["value"]

    def values(self, focus: pl.Series, path: PropertyPath | None) -> pl.DataFrame:
        """Distinct pairs of `focus` and `value`."""
        pairs = pl.DataFrame({"focus": focus, "value": focus})
        return pairs if path is None else self._follow(pairs, path, backward=False)

    def _follow(self, pairs: pl.DataFrame, path: PropertyPath, backward: bool) -> pl.DataFrame:
        if pairs.is_empty():
            return pairs
        match path:
            case Predicate(iri):
                start, end = ("o", "s") if backward else ("s", "o")
                return (
                    pairs.join(self.edges(f"<{iri}>"), left_on="value", right_on=start)
                    .select("focus", value=end)
                    .unique()
                )
            case Inverse(inner):
                return self._follow(pairs, inner, not backward)
            case Alternatives(options):
                return pl.concat(
                    [pairs.clear(), *(self._follow(pairs, option, backward) for option in options)]
                ).unique()
            case Chain(steps):
                for step in steps[::-1] if backward else steps:
                    pairs = self._follow(pairs, step, backward)
                return pairs
            case Repeat(inner, modifier):
                reached = new = self._follow(pairs, inner, backward)
                while modifier != "?" and new.height:
                    new = self._follow(new, inner, backward).join(reached, on=["focus", "value"], how="anti")
                    reached = pl.concat([reached, new])
                return reached if modifier == "+" else pl.concat([pairs, reached]).unique()
        raise AssertionError("SHACL has no negated paths")
