"""An rdflib Graph or Dataset as a stream of triples."""

import sys
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import polars as pl

from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.sources.files.ntriples import TRIPLES
from kgstem.vocabulary import IRI_PATTERN

BATCH_TRIPLES = 100_000


def is_graph(source: object) -> bool:
    # Nobody holds a Graph without having imported rdflib, which is slow to import.
    return "rdflib" in sys.modules and isinstance(source, sys.modules["rdflib"].Graph)


def stream_graph(
    source: Any, options: ReadOptions, predicates: Collection[str] | None, skipped: Counter[str]
) -> Iterator[pl.DataFrame]:
    rows = _rows(source, predicates)
    valid = f"^(?:{IRI_PATTERN}$|_:)"
    bad_iri = pl.coalesce(
        pl.when(~pl.col("subject").str.contains(valid)).then("subject"),
        pl.when(~pl.col("literal"), ~pl.col("object").str.contains(valid)).then("object"),
    )
    while batch := list(islice(rows, BATCH_TRIPLES)):
        triples = pl.DataFrame(dict(zip(TRIPLES, zip(*batch, strict=True), strict=True)), TRIPLES)
        bad = triples.select(bad_iri).to_series()
        if bad.count() and not options.get("skip_invalid"):
            raise KgstemError(
                f"The graph has <{bad.drop_nulls()[0][:200]}>, which is not a valid IRI. "
                "Correct it, or give skip_invalid=True to skip and count such triples."
            )
        skipped["invalid triples"] += bad.count()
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
        for predicate in [None] if predicates is None else map(URIRef, predicates):
            for subject, verb, value in graph.triples((None, predicate, None)):
                if type(value) is Literal:
                    datatype = value.datatype and str(value.datatype)
                    yield text(subject), str(verb), str(value), value.language, datatype, name, True
                else:
                    yield text(subject), str(verb), text(value), None, None, name, False
