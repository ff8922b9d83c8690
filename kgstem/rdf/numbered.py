"""A graph with a number for each term, for work on millions of triples."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from kgstem.arrays import in_threads, runs, spans
from kgstem.rdf.terms import XSD_STRING, literal_term, node_term


@dataclass(frozen=True)
class NumberedGraph:
    terms: pl.Series
    """The subjects and objects, as N-Triples. As read, the nodes come first and in order."""
    predicates: list[str]
    s: np.ndarray
    p: np.ndarray
    o: np.ndarray
    """The triples are distinct, and ordered by these three."""

    @classmethod
    def of(cls, triples: pl.DataFrame) -> "NumberedGraph":
        """From the columns that sources are read into. Terms are told apart by a hash of 64 bits."""
        tag = pl.when(pl.col("language") != "").then("language").when(pl.col("datatype") != XSD_STRING).then("datatype")
        mark = pl.when("literal").then(tag.fill_null("").hash(1)).otherwise(pl.lit(0, pl.UInt64))
        hashes = triples.select(s=pl.col("subject").hash(), o=pl.col("object").hash() ^ mark)
        starts, lengths = runs(hashes["s"].to_numpy())
        first, number = _numbers(np.concatenate([hashes["s"].to_numpy()[starts], hashes["o"].to_numpy()]))

        is_subject = first < len(starts)
        rows = first - len(starts)
        rows[is_subject] = starts[first[is_subject]]
        is_literal = ~is_subject & triples["literal"].to_numpy()[rows]
        as_read = np.argsort(first)  # Texts are fetched far more quickly in this order.
        subjects, objects, literals = (
            as_read[sort[as_read]] for sort in (is_subject, ~is_subject & ~is_literal, is_literal)
        )

        def spell_nodes() -> tuple[pl.Series, np.ndarray]:
            texts = pl.concat([triples["subject"].gather(rows[subjects]), triples["object"].gather(rows[objects])])
            nodes = texts.to_frame().select(node_term(pl.first())).to_series()
            order = nodes.arg_sort().to_numpy()
            return nodes.gather(order), np.concatenate([subjects, objects])[order]

        def spell_literals() -> tuple[pl.Series, np.ndarray]:
            values = triples.select("object", "language", "datatype")[rows[literals]]
            order = np.argsort(literals)
            return values.select(literal_term(*map(pl.col, values.columns))).to_series().gather(order), literals[order]

        terms, places = zip(*in_threads(lambda spell: spell(), [spell_nodes, spell_literals]), strict=True)
        renumbered = np.empty(len(first), np.int32)
        renumbered[np.concatenate(places)] = np.arange(len(first))
        number = renumbered[number]
        predicates = triples["predicate"].cast(pl.String)
        names = predicates.unique().sort()
        p = predicates.cast(pl.Enum(names)).to_physical().to_numpy()
        graph = cls(pl.concat(terms, rechunk=True).rename("term"), [f"<{name}>" for name in names], p, p, p)
        return graph.holding(np.repeat(number[: len(starts)], lengths), p, number[len(starts) :])

    def holding(self, s: np.ndarray, p: np.ndarray, o: np.ndarray) -> "NumberedGraph":
        """The same terms with other triples."""
        order = ordered_once(s.astype(np.int64) * len(self.predicates) + p, o)
        return replace(self, s=s[order].astype(np.int32), p=p[order].astype(np.int32), o=o[order].astype(np.int32))

    def only(self, kept: np.ndarray) -> "NumberedGraph":
        return replace(self, s=self.s[kept], p=self.p[kept], o=self.o[kept])

    def with_terms(self, terms: pl.Series) -> tuple["NumberedGraph", np.ndarray]:
        """The graph with terms that it did not have, and their numbers."""
        numbers = len(self.terms) + np.arange(len(terms), dtype=np.int32)
        return replace(self, terms=pl.concat([self.terms, terms.rename("term")], rechunk=True)), numbers

    def with_predicate(self, predicate: str) -> tuple["NumberedGraph", int]:
        graph = self if predicate in self.predicates else replace(self, predicates=[*self.predicates, predicate])
        return graph, graph.predicates.index(predicate)

    def stating(self, s: np.ndarray, predicate: str, o: np.ndarray) -> "NumberedGraph":
        """The graph with further triples."""
        graph, p = self.with_predicate(predicate)
        return graph.holding(*map(np.concatenate, ([self.s, s], [self.p, np.full(len(s), p)], [self.o, o])))

    def knowing(self, terms: pl.Series) -> tuple["NumberedGraph", np.ndarray]:
        """The graph with any of the terms that it lacked, and the number of each."""
        numbers = self.numbers(terms)
        lacking = terms.filter(numbers < 0)
        new = lacking.unique(maintain_order=True)
        numbers[numbers < 0] = len(self.terms) + lacking.cast(pl.Enum(new)).to_physical().to_numpy().astype(np.int32)
        return self.with_terms(new)[0], numbers

    def plus(self, triples: pl.DataFrame) -> "NumberedGraph":
        """The graph with further triples, given as terms."""
        graph, ends = self.knowing(pl.concat([triples["s"], triples["o"]]))
        for predicate in triples["p"].unique().sort():
            graph = graph.with_predicate(predicate)[0]
        p = triples["p"].replace_strict({name: n for n, name in enumerate(graph.predicates)}, return_dtype=pl.Int32)
        s, o = np.split(ends, 2)
        return graph.holding(*map(np.concatenate, ([self.s, s], [self.p, p.to_numpy()], [self.o, o])))

    def numbers(self, terms: pl.Series) -> np.ndarray:
        """The number of each term, or -1."""
        wanted = terms.hash().to_frame("hash").with_row_index("place")
        found = self.hashes.to_frame("hash").with_row_index("number").join(wanted, "hash")
        numbers = np.full(len(terms), -1, np.int32)
        numbers[found["place"].to_numpy()] = found["number"].to_numpy()
        return numbers

    def marked(self, numbers: np.ndarray) -> np.ndarray:
        """For each term, whether it is one of these."""
        mask = np.zeros(len(self.terms), bool)
        mask[numbers] = True
        return mask

    def uses(self, predicates: Iterable[str]) -> np.ndarray:
        """For each triple, whether it has one of these predicates."""
        wanted = set(predicates)
        return np.array([predicate in wanted for predicate in self.predicates], bool)[self.p]

    @cached_property
    def sizes(self) -> np.ndarray:
        """For each term, how many triples it is the subject of."""
        return np.bincount(self.s, minlength=len(self.terms))

    @cached_property
    def hashes(self) -> pl.Series:
        return self.terms.hash()

    @cached_property
    def is_blank(self) -> np.ndarray:
        return self.terms.str.starts_with("_:").to_numpy()

    def about(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nodes' triples: for each the place of its subject among the nodes, and its own place."""
        return spans((np.cumsum(self.sizes) - self.sizes)[nodes], self.sizes[nodes])

    def spelled(self, s: np.ndarray, p: np.ndarray, o: np.ndarray) -> pl.DataFrame:
        predicates = pl.Series(self.predicates, dtype=pl.String)
        return pl.DataFrame({"s": self.terms.gather(s), "p": predicates.gather(p), "o": self.terms.gather(o)})

    def to_frame(self) -> pl.DataFrame:
        return self.spelled(self.s, self.p, self.o)


def ordered_once(major: np.ndarray, minor: np.ndarray) -> np.ndarray:
    """The places of the distinct pairs, in their order. Neither number is negative."""
    width = int(minor.max(initial=0)) + 1
    if int(major.max(initial=0)) * width >= 2**63 - width:
        major = _numbers(major)[1]
    keys = major.astype(np.int64) * width + minor
    # Merging is far quicker where most keys are in order already.
    order = np.argsort(keys, kind="stable" if (np.diff(keys) < 0).sum() < len(keys) / 10 else None)
    return order[runs(keys[order])[0]]


def _numbers(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first place of each distinct value, and each value's rank among those."""
    order = np.argsort(values)
    starts, lengths = runs(values[order])
    ranks = np.empty(len(values), np.int32)
    ranks[order] = np.repeat(np.arange(len(starts), dtype=np.int32), lengths)
    return np.minimum.reduceat(order, starts) if len(starts) else starts, ranks
