"""Reading all the triples of some predicates, each in a request of its own, which every store answers from an index."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import polars as pl

from kgstem.rdf.terms import iri
from kgstem.sources.stores import virtuoso
from kgstem.sources.stores.graphs import TOUCHES_BLANK, Graphs
from kgstem.sparql.paging import ALL_ROWS, IS_LITERAL, Select, count, select_all
from kgstem.sparql.terms import union

MAX_OFFSETS = 50
"""Past this many pages for one predicate, looking entities up is quicker."""
FEW_TRIPLES = 10_000
"""A store that has no more comes in one request."""


@dataclass(frozen=True)
class Scan:
    graphs: Graphs
    sizes: dict[str | None, int]
    """How many triples each predicate has. None stands for all."""
    is_whole: bool
    """Whether these are all the predicates."""

    @classmethod
    def within(cls, budget: int, graphs: Graphs, predicates: Collection[str] | None) -> "Scan | None":
        """Unless there are more triples than the budget. No count goes on far beyond it."""
        store = graphs.store

        def size(predicate: str | None, limit: int = budget) -> int:
            select = Select.of("?s", graphs.scanned(predicate), distinct=False)
            return count(store, select, at_most=min(limit + 1, ALL_ROWS))

        is_whole, few = predicates is None, min(budget, FEW_TRIPLES)
        if (total := size(None, budget if is_whole else few)) <= few:
            return cls(graphs, {None: total}, is_whole=True)
        if is_whole:
            if total > budget:
                return None
            predicates = select_all(store, Select.of("?p", graphs.scanned(None)))["p"].to_list()
        names = graphs.addressable(pl.Series(sorted(predicates or ()), dtype=pl.String)).to_list()
        sizes: dict[str | None, int] = {}
        for name, found in zip(names, store.each(size, names), strict=True):
            sizes[name] = found
            if sum(sizes.values()) > budget and not is_whole:
                return None
        return cls(graphs, sizes, is_whole)

    def batches(
        self, whole_blank_nodes: bool, advance: Callable[[float], None] = lambda share: None, typed: bool = False
    ) -> Iterator[pl.DataFrame]:
        """The visible TRIPLES. Only if `typed` do they have languages and datatypes, which double a server's work."""
        graphs, blank = self.graphs, []
        largest_first = sorted(filter(self.sizes.get, self.sizes), key=lambda name: -self.sizes[name])
        for number, triples in enumerate(graphs.store.each(lambda name: self._read(name, typed), largest_first), 1):
            touches_blank = triples.select(TOUCHES_BLANK).to_series()
            if touches_blank.any():
                blank.append(triples.filter(touches_blank))
                triples = triples.filter(~touches_blank)
            yield graphs.visible(triples)
            advance(number / len(largest_first))
        if blank:
            yield graphs.visible(self._with_one_label_each(pl.concat(blank), whole_blank_nodes))

    def _read(self, predicate: str | None, typed: bool) -> pl.DataFrame:
        graphs, size = self.graphs, self.sizes[predicate]
        lean = {"s": "?s", "p": "?p", "g": "?g", "text": "STR(?o)" if graphs.virtuoso else "?o", "literal": IS_LITERAL}
        known = ["p"] * bool(predicate) + ["g"] * (not graphs.named)
        columns = {name: value for name, value in (graphs.columns if typed else lean).items() if name not in known}
        select = Select(columns, graphs.scanned(predicate))
        rows = select_all(graphs.store, select, size, ALL_ROWS if typed else MAX_OFFSETS)
        triples = graphs.unscoped(rows.with_columns(p=pl.lit(predicate)) if predicate else rows)
        doubtful = graphs.virtuoso and not typed and virtuoso.may_be_respelled(triples["object"])
        return self._read(predicate, typed=True) if doubtful else triples

    def _with_one_label_each(self, found: pl.DataFrame, whole_blank_nodes: bool) -> pl.DataFrame:
        """The triples of blank nodes. If labels hold in one reply only, these are read again in one."""
        graphs, names = self.graphs, sorted(filter(None, self.sizes))
        anything = graphs.scanned(None)
        if graphs.has_local_labels(found):
            each = union(f"{graphs.scanned(name)} BIND({iri(name)} AS ?p)" for name in names)
            pattern = anything if whole_blank_nodes or self.is_whole else each
            return graphs.read(f"{pattern} FILTER(isBlank(?s) || isBlank(?o))")
        if self.is_whole or not whole_blank_nodes:
            return found
        others = graphs.read(f"{anything} FILTER(isBlank(?s))")
        return pl.concat([found, others.filter(~pl.col("predicate").is_in(names))])


def all_triples(graphs: Graphs, predicates: Collection[str] | None = None) -> pl.DataFrame:
    """The visible TRIPLES, each once."""
    scan = Scan.within(ALL_ROWS, graphs, predicates and graphs.used(predicates))
    triples = pl.concat([graphs.facts([]), *(scan.batches(False, typed=True) if scan else ())]).unique()
    return triples if predicates is None else triples.filter(pl.col("predicate").is_in(list(predicates)))
