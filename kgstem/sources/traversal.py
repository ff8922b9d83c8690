"""Property paths as joins.

A walk is a table of the nodes that each row has reached: `row`, `node`, `value` and `literal`. `value` is null for a
node whose text the index did not keep.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl

from kgstem.errors import KgstemError
from kgstem.mapping.names import compact
from kgstem.mapping.paths import Alternatives, AnyExcept, Chain, Inverse, Predicate, PropertyPath, Repeat
from kgstem.sources.index import TripleIndex
from kgstem.sources.limits import MAX_PATH_ROUTES

Step = tuple[str | None, bool]
"""A predicate, or None for any, and whether it is followed backwards."""


class Traversal:
    """Follows paths from one set of nodes. Steps that several paths begin with are taken once."""

    def __init__(self, index: TripleIndex, start: pl.DataFrame) -> None:
        self.index = index
        self.start = start
        self._first_steps: dict[tuple[frozenset[str], bool], pl.DataFrame] = {}

    def follow(self, path: PropertyPath) -> pl.DataFrame:
        return self._follow(path, self.start, False)

    def _follow(self, path: PropertyPath, here: pl.DataFrame, backwards: bool) -> pl.DataFrame:
        if here.is_empty():
            return here
        match path:
            case Predicate(iri):
                return self._step({iri}, here, backwards)
            case AnyExcept(iris):
                return self._step(self.index.predicates - set(iris), here, backwards)
            case Inverse(inner):
                return self._follow(inner, here, not backwards)
            case Alternatives(options):
                simple = self._step({o.iri for o in options if isinstance(o, Predicate)}, here, backwards)
                return _union(
                    [simple, *(self._follow(o, here, backwards) for o in options if not isinstance(o, Predicate))]
                )
            case Chain(steps):
                if not all(self._possible(step) for step in steps):
                    return here.clear()
                for step in reversed(steps) if backwards else steps:
                    here = self._follow(step, here, backwards)
                return here
            case Repeat(inner, modifier):
                found = new = self._follow(inner, here, backwards)
                while modifier != "?" and len(new):
                    new = self._follow(inner, new, backwards).unique(["row", "node"])
                    new = new.join(found, on=["row", "node"], how="anti")
                    found = pl.concat([found, new])
                    _check_routes(len(found) - len(here), self.index.predicates & {p for p, _ in last_steps(inner)})
                return found if modifier == "+" else _union([here, found])

    def _possible(self, path: PropertyPath) -> bool:
        """Whether the source has the predicates for it. Most paths of a wide mapping end here."""
        return may_be_empty(path) or any(p is None or p in self.index.predicates for p, _ in last_steps(path))

    def _step(self, predicates: set[str], here: pl.DataFrame, backwards: bool) -> pl.DataFrame:
        present = frozenset(predicates & self.index.predicates)
        if not present:
            return here.clear()
        if here is not self.start:
            return self._join(present, here, backwards)
        if (present, backwards) not in self._first_steps:
            self._first_steps[present, backwards] = self._join(present, here, backwards)
        return self._first_steps[present, backwards]

    def _join(self, predicates: frozenset[str], here: pl.DataFrame, backwards: bool) -> pl.DataFrame:
        edges = self.index.edges(predicates, "o" if backwards else "s", here["node"])
        if backwards:
            edges = edges.select(node="o", to="s", value="subject", literal=pl.repeat(False, pl.len()))
        else:
            edges = edges.select(node="s", to="o", value="object", literal="literal")
        # Routes multiply only where several reach one node and several leave it.
        if len(here) * len(edges) > MAX_PATH_ROUTES and _repeats(here["node"]) and _repeats(edges["node"]):
            here, edges = here.unique(["row", "node"]), edges.unique(["node", "to"])
            fan_out = here.join(edges["node"].value_counts(), on="node")["count"].cast(pl.Int64)
            _check_routes(int(fan_out.sum()) - len(here) - len(edges), predicates)
        return (
            here.select("row", "node").join(edges, on="node").select("row", node="to", value="value", literal="literal")
        )


def last_steps(path: PropertyPath, backwards: bool = False) -> set[Step]:
    """The steps with which the path can end."""
    match path:
        case Predicate(iri):
            return {(iri, backwards)}
        case AnyExcept():
            return {(None, backwards)}
        case Inverse(inner):
            return last_steps(inner, not backwards)
        case Repeat(inner, _):
            return last_steps(inner, backwards)
        case Alternatives(options):
            return set().union(*(last_steps(option, backwards) for option in options))
        case Chain(steps):
            found: set[Step] = set()
            for step in steps if backwards else reversed(steps):
                found |= last_steps(step, backwards)
                if not may_be_empty(step):
                    break
            return found


def may_be_empty(path: PropertyPath) -> bool:
    match path:
        case Repeat(inner, modifier):
            return modifier != "+" or may_be_empty(inner)
        case Inverse(inner):
            return may_be_empty(inner)
        case Chain(steps):
            return all(map(may_be_empty, steps))
        case Alternatives(options):
            return any(map(may_be_empty, options))
    return False


def _repeats(nodes: pl.Series) -> bool:
    return not np.diff(np.sort(nodes.to_numpy())).all()


def _union(tables: list[pl.DataFrame]) -> pl.DataFrame:
    filled = [table for table in tables if len(table)] or tables[:1]
    return filled[0] if len(filled) == 1 else pl.concat(filled)


def _check_routes(added: int, predicates: Iterable[str | None]) -> None:
    if added > MAX_PATH_ROUTES:
        names = ", ".join(sorted(compact(iri) for iri in predicates if iri)[:5])
        raise KgstemError(
            f"A path branches more than {MAX_PATH_ROUTES:,} ways at {names}, which is the limit. "
            "It leads through a node that many entities share: shorten it in the mapping."
        )
