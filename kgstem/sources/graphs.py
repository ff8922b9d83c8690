"""RDF files and rdflib graphs as sources: both are streams of triples."""

import re
import sys
from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.mapping import Side
from kgstem.options import ReadOptions
from kgstem.sources.extraction import records_from_stream
from kgstem.sources.files.ntriples import TRIPLES, copied
from kgstem.sources.files.rdf_files import stream_files
from kgstem.sources.readable import checked
from kgstem.sources.records import Records
from kgstem.sources.selection import selected_graphs, wanted_graphs
from kgstem.sources.source import File, Source
from kgstem.sparql import ledger
from kgstem.vocabulary import IRI_PATTERN

KEPT_TRIPLES = 500_000
BATCH_TRIPLES = 100_000
_PREFIX = re.compile(r"""(?i)(?:prefix\s+|xmlns:)([\w.\-]+)(?::\s*<|=["'])([a-z]+:[^\s<>"']*)""")


class TripleStream(Source):
    """Once all of a small source has been parsed, it is kept for the next reading."""

    def __init__(self, given: Any, name: str, options: ReadOptions) -> None:
        super().__init__(given, name, options)
        self.skipped: Counter[str] = Counter()
        self._kept: list[pl.DataFrame] = []

    @abstractmethod
    def parse(self, predicates: Collection[str] | None) -> Iterator[pl.DataFrame]:
        """Batches of TRIPLES: at least those with these predicates, and those of blank nodes."""

    def stream(self, predicates: Collection[str] | None) -> Iterator[pl.DataFrame]:
        if self._kept:
            yield from self._kept
            return
        self.skipped.clear()
        kept: list[pl.DataFrame] = []
        count = 0 if predicates is None else KEPT_TRIPLES
        for batch in self.parse(predicates):
            kept = [*kept, batch] if count < KEPT_TRIPLES else []
            count += len(batch)
            yield batch
        self._kept = kept

    def records(self, side: Side) -> Records:
        records = records_from_stream(self.stream, side, self.options, self.name)
        return checked(replace(records, skipped=dict(self.skipped + Counter(records.skipped))), side, self)

    def triples(self, predicates: Collection[str] | None) -> pl.DataFrame:
        wanted = None if predicates is None else [*predicates, *ledger.PREDICATES]
        batches = (
            batch.select(*TRIPLES, pl.selectors.by_name("file", require_all=False)).cast(TRIPLES)
            for batch in self.stream(wanted)
        )
        if wanted is not None:
            batches = (copied(batch.filter(pl.col("predicate").is_in(wanted))) for batch in batches)
        triples = ledger.without_published(pl.concat([TRIPLES.to_frame(), *batches], how="diagonal"))
        if graphs := wanted_graphs(self.options):
            present = triples["graph"].drop_nulls().unique().to_list()
            triples = triples.filter(pl.col("graph").is_in(selected_graphs(graphs, present)))
        return triples if predicates is None else triples.filter(pl.col("predicate").is_in(list(predicates)))

    def passed_over(self) -> Counter[str]:
        return +self.skipped

    def release(self) -> None:
        self._kept = []


class RdfFiles(TripleStream):
    def __init__(self, pool: list[File], options: ReadOptions) -> None:
        name = pool[0].name + f" and {len(pool) - 1:,} more" * (len(pool) > 1)
        super().__init__(pool[0].path, name, options)
        self.pool = pool

    @classmethod
    def pooled(cls, sources: list[Source]) -> list[Source]:
        """The files that are read alike become one graph, since one may describe what another mentions."""
        rdf = [source for source in sources if isinstance(source, cls)]
        alike = [source for source in rdf if source.options == rdf[0].options]
        if len(alike) < 2:
            return sources
        pool = cls([file for source in alike for file in source.pool], alike[0].options)
        taken = set(alike)
        return [pool, *cls.pooled([source for source in sources if source not in taken])]

    def parse(self, predicates: Collection[str] | None) -> Iterator[pl.DataFrame]:
        return stream_files(self.pool, self.options, predicates, self.skipped)

    def files(self) -> list[Path]:
        return [file.path for file in self.pool]

    def prefixes(self) -> dict[str, str]:
        """Those at the top of the first files."""
        prefixes: dict[str, str] = {}
        for file in self.pool[:20]:
            with files.reading(file) as stream:
                prefixes = dict(_PREFIX.findall(stream.read(1 << 15).decode(errors="ignore"))) | prefixes
        return prefixes


def is_graph(source: object) -> bool:
    # Nobody holds a Graph without having imported rdflib, which is slow to import.
    return "rdflib" in sys.modules and isinstance(source, sys.modules["rdflib"].Graph)


class RdflibGraph(TripleStream):
    def prefixes(self) -> dict[str, str]:
        return {prefix: str(namespace) for prefix, namespace in self.given.namespaces()}

    def parse(self, predicates: Collection[str] | None) -> Iterator[pl.DataFrame]:
        rows = _rows(self.given, predicates and set(predicates))
        valid = f"^(?:{IRI_PATTERN}$|_:)"
        bad_iri = pl.coalesce(
            pl.when(~pl.col("subject").str.contains(valid)).then("subject"),
            pl.when(~pl.col("literal"), ~pl.col("object").str.contains(valid)).then("object"),
        )
        while batch := list(islice(rows, BATCH_TRIPLES)):
            triples = pl.DataFrame(dict(zip(TRIPLES, zip(*batch, strict=True), strict=True)), TRIPLES)
            bad = triples.select(bad_iri).to_series()
            if bad.count() and not self.options.get("skip_invalid"):
                raise KgstemError(
                    f"The graph has <{bad.drop_nulls()[0][:200]}>, which is not a valid IRI. "
                    "Correct it, or give skip_invalid=True to skip and count such triples."
                )
            self.skipped["invalid triples"] += bad.count()
            yield triples.filter(bad.is_null())


def _rows(source: Any, predicates: Collection[str] | None) -> Iterator[tuple[Any, ...]]:
    from rdflib import BNode, ConjunctiveGraph, Literal, URIRef
    from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

    # isinstance is slow on rdflib's abstract classes, and so is `+` on its terms.
    def text(node: Any) -> str:
        return f"_:{node}" if type(node) is BNode else str.__str__(node)

    for graph in list(source.store.contexts()) if isinstance(source, ConjunctiveGraph) else [source]:
        named = isinstance(graph.identifier, URIRef) and graph.identifier != DATASET_DEFAULT_GRAPH_ID
        name = str(graph.identifier) if named else None
        for subject, verb, value in graph:
            if predicates and str(verb) not in predicates and type(subject) is not BNode:
                continue
            if type(value) is Literal:
                datatype = value.datatype and str(value.datatype)
                yield text(subject), str(verb), str(value), value.language, datatype, name, True
            else:
                yield text(subject), str(verb), text(value), None, None, name, False
