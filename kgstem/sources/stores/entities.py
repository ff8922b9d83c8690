"""Finding a side's entities on the server. The filters here may let too many through; extraction is exact."""

import itertools
from collections.abc import Collection, Iterator, Sequence

import polars as pl

from kgstem.mapping import Side
from kgstem.mapping.paths import Inverse, PropertyPath, any_of, chain_of, steps_of
from kgstem.rdf.terms import iri
from kgstem.sources.collection import field_paths
from kgstem.sources.points import point_paths
from kgstem.sources.stores.box import coordinates_filter, point_filter
from kgstem.sources.stores.crawl import crawl
from kgstem.sources.stores.graphs import Graphs
from kgstem.sources.stores.paths import ANY, STAY, moves, pruned, routes
from kgstem.sources.traversal import Step
from kgstem.sparql.ledger import COMPANION
from kgstem.sparql.paging import BATCH_IRIS, Select, count, select_all, select_iris
from kgstem.sparql.terms import literal, text_in, union, values
from kgstem.vocabulary import PREFIXES, is_iri

MAX_TEXTS = 100
_XSD = PREFIXES["xsd"]


class EntityFinder:
    """`side` is widened, and `used` has those of its predicates that the store has."""

    def __init__(self, graphs: Graphs, side: Side, used: Collection[str]) -> None:
        self.graphs, self.side, self.used = graphs, side, used
        self._names = (f"?v{number}" for number in itertools.count())
        self._found: dict[str, pl.Series] = {}
        self._typed = list(self._type_patterns())

    def find(self) -> tuple[pl.Series, int]:
        """The IRIs, and how many entities are blank nodes."""
        conditions = " ".join(self._where(path, accepted) for path, accepted in self.side.where)
        store, chosen = self.graphs.store, [f"{typed} {conditions}" for typed in self._typed]
        patterns = [f"{pattern} {inside}" for pattern in chosen for inside in self._in_box()]
        self._found = {pattern: select_iris(store, pattern) for pattern in patterns}
        iris = pl.concat([pl.Series("s", dtype=pl.String), *self._found.values()])
        if not self.side.classes and (paths := field_paths(self.side)):
            # A blank node counts only with the first field, since an address node is not an entity.
            chosen = [f"{typed} {conditions}" for typed in self._starting(paths[0])]
        blank = sum(count(store, Select.of("?s", f"{pattern} FILTER(isBlank(?s))")) for pattern in chosen)
        return iris.filter(~iris.str.starts_with(COMPANION)).unique().sort(), blank

    def changed(self) -> bool:
        """Whether the store now has more or fewer than were found."""
        counts = (count(self.graphs.store, Select.of("?s", f"{pattern} FILTER(isIRI(?s))")) for pattern in self._found)
        return list(counts) != list(map(len, self._found.values()))

    def exist(self) -> bool:
        """Whether any has an IRI, before `where` and the box narrow them."""
        return any(self.graphs.store.exists(f"{pattern} FILTER(isIRI(?s))") for pattern in self._typed)

    def _type_patterns(self) -> Iterator[str]:
        if not self.side.classes:
            paths = field_paths(self.side)
            yield from self._starting(any_of(paths) if paths else ANY)
        elif path := pruned(self.side.type_path, self.used):
            ways, classes = self._bounded(path, self.side.classes)
            for start in range(0, len(classes), BATCH_IRIS):
                some = classes[start : start + BATCH_IRIS]
                if named := [way for way in ways if way]:
                    yield f"{values('?class', some)} {self._along(named, '?class', selected=True)}"
                if () in ways:
                    yield values("?s", some)

    def _starting(self, whole: PropertyPath) -> Iterator[str]:
        """The nodes from which the path can take a first step."""
        if (path := pruned(whole, self.used)) and (steps := {step for step, _ in moves(path)}):
            yield self._along([(step,) for step in steps], next(self._names), selected=True)

    def _bounded(self, path: PropertyPath, ends: Sequence[str]) -> tuple[list[tuple[Step, ...]], list[str]]:
        """Routes of fixed length and their ends. What repeats is followed back from the given ends beforehand."""
        steps = steps_of(path)
        fixed = len(steps)
        while (ways := routes(chain_of(steps[:fixed]))) is None:
            fixed -= 1
        named = [end for end in ends if is_iri(end)]
        triples = crawl(self.graphs, pl.Series(named, dtype=pl.String), [Inverse(chain_of(steps[fixed:]))])
        nodes = pl.concat([triples["subject"], triples.filter(~pl.col("literal"))["object"]])
        return ways, sorted({*named, *self.graphs.addressable(nodes.filter(~nodes.str.contains("^(_:|nodeID:)")))})

    def _where(self, whole: PropertyPath, accepted: Sequence[str]) -> str:
        if not (path := pruned(whole, self.used)):
            return "FILTER(1 = 0)"
        end, ways = next(self._names), routes(path)
        repeats, named = ways is None, all(map(is_iri, accepted))
        ways, ends = self._bounded(path, accepted) if named else (ways or [()], list(accepted))
        if () in ways or len(ends) > (BATCH_IRIS if named else MAX_TEXTS):
            return ""
        # Virtuoso takes seconds to plan a union of routes, and most routes of a widened path lead nowhere.
        ways = [way for way in ways if len(way) == 1 or self.graphs.store.exists(self._along([way], end))]
        if not ways:
            return "FILTER(1 = 0)"
        if not named:
            return f"{self._along(ways, end)} FILTER({text_in(end, ends)})"
        if repeats:
            return f"{self._along(ways, end)} FILTER({end} IN ({', '.join(map(iri, ends))}) || isBlank({end}))"
        texts = (literal(text) + kind for text in ends for kind in ("", f"^^<{_XSD}string>", f"^^<{_XSD}anyURI>"))
        return f"VALUES {end} {{ {' '.join([*map(iri, ends), *texts])} }} {self._along(ways, end)}"

    def _in_box(self) -> list[str]:
        """A pattern for each way to a point. In one query, they would exhaust Virtuoso's compiler."""
        if not self.side.bbox or self.graphs.options.get("geocoder"):
            return [""]
        patterns = []
        for field in (field for field in self.side.fields.values() if field.kind == "geo"):
            for holder, *axes in point_paths(field):
                holders, lats, lons = (routes(pruned(path, self.used)) for path in (holder or STAY, *axes))
                if holders is None or lats is None or lons is None or () in (*lats, *lons):
                    return [""]
                for way, lat, lon in itertools.product(holders, lats, lons):
                    node = "?holder" if way else "?s"
                    to_holder = self._along([way], node) if way else ""
                    to_axes = f"{self._along([lat], '?lat', start=node)} {self._along([lon], '?lon', start=node)}"
                    patterns.append(f"{to_holder} {to_axes} {coordinates_filter('?lat', '?lon', self.side.bbox)}")
            if (ways := routes(pruned(field.path, self.used))) is None or () in ways:
                return [""]
            patterns += [f"{self._along([way], '?point')} {point_filter('?point', self.side.bbox)}" for way in ways]
        return patterns

    def _along(self, ways: Sequence[tuple[Step, ...]], end: str, selected: bool = False, start: str = "?s") -> str:
        """From `start` to `end` by any of the routes. Each step may lie in another graph."""
        scope = self.graphs.selected if selected else self.graphs.anywhere

        def pattern(way: tuple[Step, ...]) -> Iterator[str]:
            nodes = [start, *(next(self._names) for _ in way[1:]), end]
            for (predicate, backwards), ends in zip(way, itertools.pairwise(nodes), strict=True):
                subject, value = ends[::-1] if backwards else ends
                yield scope(
                    f"{subject} {iri(predicate) if predicate else next(self._names)} {value}", next(self._names)
                )

        return union(" ".join(pattern(way)) for way in sorted(ways, key=str))

    def class_counts(self) -> dict[str, int]:
        """By the first step of the type path."""
        path = pruned(self.side.type_path, self.used)
        if not path or not (ways := routes(path) or [(step,) for step, _ in moves(path)]):
            return {}
        typed = self._along([way for way in ways if way], "?class", selected=True)
        grouped = f"SELECT ?class (COUNT(DISTINCT ?s) AS ?n) {{ {typed} FILTER(isIRI(?class)) }} GROUP BY ?class"
        rows = select_all(self.graphs.store, Select.of("?class ?n", grouped, distinct=False))
        return {name: int(number) for name, number in rows.select("class", "n").rows()}
