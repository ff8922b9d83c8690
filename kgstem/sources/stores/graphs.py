"""The graphs of a store that a job reads, and their triples as a frame."""

import copy
import functools
import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import polars as pl

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.rdf.terms import UNSAFE_IN_IRI, iri
from kgstem.sources.files.ntriples import TRIPLES
from kgstem.sources.selection import selected_graphs, wanted_graphs
from kgstem.sources.stores import virtuoso
from kgstem.sparql import Store, ledger
from kgstem.sparql.paging import Select, select_all, select_batches
from kgstem.sparql.store import TooMuch
from kgstem.sparql.terms import iri_in, starts_with, union, values
from kgstem.vocabulary import PREFIXES

_RANDOM_BLANK = r"^_:[0-9a-f]{24,}$"
_ALSO_IN_DEFAULT = "{ SELECT * { GRAPH ?g { ?s ?p ?o } } LIMIT 1 } FILTER EXISTS { ?s ?p ?o }"
"""Many stores show their named graphs in the default graph too."""
_XSD = PREFIXES["xsd"]
_BLANK = "^(_:|nodeID://)"
TOUCHES_BLANK = pl.col("subject").str.contains(_BLANK) | (pl.col("object").str.contains(_BLANK) & ~pl.col("literal"))


class Graphs:
    def __init__(self, store: Store, options: ReadOptions, wanted: Sequence[str] = ()) -> None:
        self.store, self.options = store, options
        self.skipped: Counter[str] = Counter()
        self.named = _has_named_graphs(store)
        self.virtuoso = self.named and store.is_virtuoso
        # Virtuoso's default graph is the union of all graphs, its own included.
        self.unnamed = not self.named or (not self.virtuoso and store.exists("?s ?p ?o"))
        self._united = self.named and self.unnamed and store.exists(_ALSO_IN_DEFAULT)
        # Without STR, Virtuoso rounds numbers to six digits. Its STR of a blank node is that node's name.
        text = "STR(?o)" if self.virtuoso else "IF(isBlank(?o), ?o, STR(?o))"
        self.columns = {
            "s": "?s",
            "p": "?p",
            "g": "?g",
            "text": text,
            "language": "LANG(?o)",
            "datatype": "DATATYPE(?o)",
        }
        self._hidden = [*virtuoso.SYSTEM_GRAPHS * self.virtuoso, *store.hidden]
        self._link_sets = ledger.published_sets(store) if self.named else []
        self._link_predicates = functools.cache(functools.partial(ledger.link_predicates, store))
        self._published_links = functools.cache(functools.partial(ledger.published_links, store))
        self._replies = itertools.count()
        self._exact: list[str] = []
        self._prefixes: list[str] = []
        if wanted and not self.named and not wanted_graphs(options):
            progress.note("The source has no named graphs, so all of it is read, whatever the mapping's `graphs`.")
        else:
            self._select(wanted_graphs(options) or wanted)

    def unselected(self) -> "Graphs":
        """The same store, with no graph singled out."""
        whole = copy.copy(self)
        whole._exact, whole._prefixes = [], []
        return whole

    def anywhere(self, triple: str, graph: str = "?g") -> str:
        """The pattern in any graph. A filter on the graph can ruin a query's plan, so `facts` filters instead."""
        return union([*self._in_default(triple, graph), *[f"GRAPH {graph} {{ {triple} }}"] * self.named])

    def selected(self, triple: str, graph: str = "?g") -> str:
        """The pattern in the selected graphs."""
        if tests := [f"{graph} = {iri(name)}" for name in self._exact] + [
            starts_with(graph, p) for p in self._prefixes
        ]:
            return f"{{ GRAPH {graph} {{ {triple} }} FILTER({' || '.join(tests)}) }}"
        tests = [f"!{starts_with(graph, ledger.COMPANION)}"] * bool(self._link_sets)
        tests += [f"!({iri_in(graph, self._hidden)})"] * bool(self._hidden)
        named = f"GRAPH {graph} {{ {triple} }} {''.join(f'FILTER({test})' for test in tests)}"
        return union([*self._in_default(triple, graph), *[named] * self.named])

    def scanned(self, predicate: str | None) -> str:
        """The triples of a predicate, or all, in at least the selected graphs, by the pattern that runs fastest."""
        triple = f"?s {iri(predicate) if predicate else '?p'} ?o"
        if self._exact and not self._prefixes:
            return union(f"GRAPH {iri(name)} {{ {triple} }} BIND({iri(name)} AS ?g)" for name in self._exact)
        return self.anywhere(triple) if predicate and not self._prefixes else self.selected(triple)

    def _in_default(self, triple: str, graph: str) -> list[str]:
        only = f" FILTER NOT EXISTS {{ GRAPH {graph}_other {{ {triple} }} }}" * self._united
        return [triple + only] * self.unnamed

    def used(self, predicates: Iterable[str]) -> set[str]:
        """Those of the predicates that the store has."""
        has = f"FILTER EXISTS {{ {self.anywhere('?s ?p ?o')} }}"
        batches = select_batches(
            self.store, sorted(predicates), lambda some: Select.of("?p", f"{values('?p', some)} {has}")
        )
        return {predicate for _, rows in batches for predicate in rows["p"]}

    def read(self, pattern: str) -> pl.DataFrame:
        """The TRIPLES that a pattern binds to ?s, ?p, ?o and ?g."""
        return self.as_triples(select_all(self.store, Select(self.columns, pattern)))

    def as_triples(self, rows: pl.DataFrame, *more: str) -> pl.DataFrame:
        """From the complete result of one query. Its blank nodes are never taken for another's."""
        triples = self.unscoped(rows, "page", *more)
        if self.has_local_labels(triples):
            if rows["page"].n_unique() > 1:
                raise TooMuch(
                    f"{self.store.name} caps its replies below the {len(rows):,} rows that must come in one "
                    "to tell its blank nodes apart. Raise the server's row limit, or read a dump."
                )
            mark, subject, value = f"_:r{next(self._replies)}-", pl.col("subject"), pl.col("object")
            triples = triples.with_columns(
                subject=pl.when(_has_local_label(subject)).then(mark + subject).otherwise(subject),
                object=pl.when(_has_local_label(value), ~pl.col("literal")).then(mark + value).otherwise(value),
            )
        return triples.drop("page")

    def unscoped(self, rows: pl.DataFrame, *more: str) -> pl.DataFrame:
        """TRIPLES with the server's own labels, from rows that have `columns`, or else `text` and `literal`."""
        typed, nothing = "datatype" in rows, pl.lit(None, pl.String)
        language, datatype = (pl.col("language"), pl.col("datatype")) if typed else (nothing, nothing)
        literal = language.is_not_null() | datatype.is_not_null() if typed else pl.col("literal").is_in(["1", "true"])
        value = pl.col("text").fill_null("")
        plain = language.is_not_null() | (datatype == _XSD + "string")
        triples = rows.select(
            *more,
            subject="s",
            predicate="p",
            object=virtuoso.as_loaded(value, datatype) if self.virtuoso and typed else value,
            language=language,
            datatype=pl.when(~plain).then(datatype.replace(virtuoso.GEOMETRY, PREFIXES["geosparql"] + "wktLiteral")),
            graph="g" if "g" in rows else nothing,
            literal=literal,
        ).select(*TRIPLES, *more)
        return triples if self.virtuoso or not self.store.remote else _with_blank_marks(triples)

    def has_local_labels(self, triples: pl.DataFrame) -> bool:
        """Whether any blank node has a label that may mean another node in the next reply."""
        blank = triples.filter(TOUCHES_BLANK) if self.store.remote else triples.clear()
        local = _has_local_label(pl.col("subject")) | (_has_local_label(pl.col("object")) & ~pl.col("literal"))
        return bool(len(blank) and blank.select(local.any()).item())

    def is_selected(self) -> pl.Expr:
        graph = pl.col("graph")
        if self._exact or self._prefixes:
            tests = [graph.is_in(self._exact), *(graph.str.starts_with(prefix) for prefix in self._prefixes)]
            return (pl.any_horizontal(tests) & ~graph.is_in(list(self.store.hidden))).fill_null(False)
        return ~graph.is_in(list(self._hidden)).fill_null(False)

    def facts(self, parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
        return self.visible(pl.concat([TRIPLES.to_frame(), *parts])).unique()

    def visible(self, triples: pl.DataFrame) -> pl.DataFrame:
        """Those in the selected graphs, less what kgstem published."""
        triples = triples.filter(self.is_selected())
        links = [triples.select(*ledger.TRIPLE, "graph").clear()]
        for graph in {ledger.graph_and_name(link_set)[0] for link_set in self._link_sets}:
            there = triples.filter(~pl.col("literal"), pl.col("graph").fill_null(graph) == graph)["predicate"].unique()
            if len(there) and self._link_predicates(graph) & set(there):
                links.append(self._published_links(graph))
        triples = ledger.without_links(triples, pl.concat(links))
        return _with_blank_labels(triples) if self.virtuoso else triples

    def addressable(self, iris: pl.Series) -> pl.Series:
        """Some stores hold IRIs that no query can name."""
        bad = iris.str.contains(UNSAFE_IN_IRI)
        if bad.any():
            if not self.options.get("skip_invalid"):
                raise KgstemError(
                    f"{self.store.name} has the invalid IRI {iris.filter(bad).min()!r}. "
                    "Mend it, or add --skip-invalid to leave such IRIs out."
                )
            self.skipped["invalid IRIs"] += int(bad.sum())
        return iris.filter(~bad)

    def _select(self, wanted: Sequence[str]) -> None:
        for name in wanted:
            whole = self.named and not name.endswith(("/", "#", ":"))
            if whole and self.store.exists(f"GRAPH {iri(name)} {{ ?s ?p ?o }}"):
                self._exact.append(name)
                continue
            if not (self.named and self.store.exists(f"GRAPH ?g {{ ?s ?p ?o }} FILTER({starts_with('?g', name)})")):
                selected_graphs([name], self._names())
            self._prefixes.append(name)

    def _names(self) -> Collection[str]:
        # Virtuoso can spin on DISTINCT ?g until it times out.
        grouped = Select.of("?g ?n", "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g", distinct=False)
        names = select_all(self.store, grouped)["g"] if self.named else pl.Series()
        return [name for name in names if name not in self._hidden and not name.startswith(ledger.COMPANION)]


def _with_blank_labels(triples: pl.DataFrame) -> pl.DataFrame:
    """Virtuoso's blank nodes, spelled like everyone's."""

    def spelled(column: str) -> pl.Expr:
        return pl.col(column).str.replace("^nodeID://", "_:")

    return triples.with_columns(spelled("subject"), pl.when("literal").then("object").otherwise(spelled("object")))


def _with_blank_marks(triples: pl.DataFrame) -> pl.DataFrame:
    """Jena's CSV has a blank node's label without its `_:`."""

    def marked(column: str, is_node: pl.Expr) -> pl.Expr:
        bare = is_node & pl.col(column).str.contains(r"^b\d+$")
        return pl.when(bare).then("_:" + pl.col(column)).otherwise(column).alias(column)

    return triples.with_columns(marked("subject", pl.lit(True)), marked("object", ~pl.col("literal")))


def _has_local_label(node: pl.Expr) -> pl.Expr:
    return node.str.contains(_BLANK) & ~node.str.contains(f"{virtuoso.BLANK_NODE}|{_RANDOM_BLANK}")


def _has_named_graphs(store: Store) -> bool:
    try:
        return store.exists("GRAPH ?g { ?s ?p ?o }")
    except KgstemError as error:
        # Blazegraph without quads, as at Wikidata, refuses the keyword.
        if "quads" in str(error).lower():
            return False
        raise
