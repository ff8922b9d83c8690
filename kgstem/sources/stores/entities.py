"""Finding a side's entities on the server. The filters here may let too many through; extraction is exact."""

import functools
import itertools
from collections.abc import Collection, Iterator, Sequence

import polars as pl

from kgstem.mapping import Side
from kgstem.mapping.paths import Inverse, Predicate, PropertyPath, any_of, chain_of, steps_of
from kgstem.rdf.terms import iri
from kgstem.sources import implied
from kgstem.sources.collection import field_paths
from kgstem.sources.points import point_paths
from kgstem.sources.stores.box import coordinates_filter, point_filter
from kgstem.sources.stores.crawl import crawl
from kgstem.sources.stores.graphs import Graphs
from kgstem.sources.stores.paths import ANY, STAY, moves, pruned, routes
from kgstem.sources.traversal import Step
from kgstem.sparql.ledger import COMPANION
from kgstem.sparql.paging import BATCH_IRIS, Select, count, select_all, select_batches, select_iris
from kgstem.sparql.terms import literal, text_in, union, values
from kgstem.vocabulary import PREFIXES, is_iri

MAX_TEXTS = 100
_XSD = PREFIXES["xsd"]


class EntityFinder:
    """`side` is widened, and `used` has those of its predicates that the store has."""

    def __init__(self, graphs: Graphs, side: Side, used: Collection[str]) -> None:
        self.graphs, self.side, self.used = graphs, side, used
        self._names = (f"?v{number}" for number in itertools.count())
        self._counted: dict[str, int] = {}
        self._clues = implied.predicates(side.classes).intersection(used)
        self._typed = list(self._type_patterns())

    def find(self) -> pl.Series:
        """The IRIs."""
        store, patterns = self.graphs.store, self._boxed([f"{typed} {self._conditions}" for typed in self._typed])
        found = list(store.each(lambda pattern: select_iris(store, pattern), patterns))
        pairs = zip(patterns, found, strict=True)
        self._counted = {f"{pattern} FILTER(isIRI(?s))": len(iris) for pattern, iris in pairs if len(iris)}
        iris = pl.concat([pl.Series("s", dtype=pl.String), *found])
        return iris.filter(~iris.str.starts_with(COMPANION)).unique().sort()

    def count(self) -> int:
        """About how many there are, before `where` and the box narrow them."""
        self._counted = dict(zip(self._typed, self._counts(self._typed), strict=True))
        return sum(self._counted.values())

    def count_nameless(self) -> int:
        """Blank nodes, and venues that are only text."""
        store, patterns = self.graphs.store, self._typed
        if not self.side.classes and (paths := field_paths(self.side)):
            # A blank node counts only with the first field, since an address node is not an entity.
            patterns = list(self._starting(paths[0]))
        patterns = [f"{pattern} FILTER(isBlank(?s))" for pattern in patterns]
        if venues := [((name, True),) for name in implied.LOCATIONS if name in self._clues]:
            patterns.append(f"{self._along(venues, '?event', selected=True)} FILTER(isBlank(?s) || isLiteral(?s))")
        nameless = [f"{pattern} {self._conditions}" for pattern in patterns]
        return sum(self._counts(self._boxed(list(itertools.compress(nameless, store.each(store.exists, nameless))))))

    def changed(self) -> bool:
        """Whether the store now has more or fewer than were last found or counted."""
        return self._counts(list(self._counted)) != list(self._counted.values())

    def exist(self) -> bool:
        """Whether there is any, before `where` and the box narrow them."""
        return any(map(self.graphs.store.exists, self._typed))

    def _counts(self, patterns: list[str]) -> list[int]:
        store = self.graphs.store
        return list(store.each(lambda pattern: count(store, Select.of("?s", pattern)), patterns))

    def _boxed(self, patterns: list[str]) -> list[str]:
        return [f"{pattern} {inside}" for pattern in patterns for inside in self._in_box()]

    @functools.cached_property
    def _conditions(self) -> str:
        return " ".join(self._where(path, accepted) for path, accepted in self.side.where)

    def _type_patterns(self) -> Iterator[str]:
        if not self.side.classes:
            paths = field_paths(self.side)
            yield from self._starting(any_of(paths) if paths else ANY)
        elif path := pruned(self.side.type_path, self.used):
            ways, classes = self._bounded(path, self.side.classes)
            if all(len(way) == 1 for way in ways):
                classes = self._in_use(ways, classes)
            for start in range(0, len(classes), BATCH_IRIS):
                some = classes[start : start + BATCH_IRIS]
                if named := [way for way in ways if way]:
                    yield f"{values('?class', some)} {self._along(named, '?class', selected=True)}"
                if () in ways:
                    yield values("?s", some)
        for mark in sorted(implied.marks(self.side.classes) & self._clues):
            yield from self._starting(Predicate(mark))

    def _in_use(self, ways: list[tuple[Step, ...]], classes: list[str]) -> list[str]:
        """A widened side has hundreds of classes, and each slows every query that lists it."""
        has = f"FILTER EXISTS {{ {self._along(ways, '?class')} }}"
        batches = select_batches(
            self.graphs.store, classes, lambda some: Select.of("?class", values("?class", some) + has)
        )
        return sorted(name for _, rows in batches for name in rows["class"])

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
