"""The ontology that a store holds."""

from collections.abc import Sequence

import polars as pl

from kgstem.mapping.paths import parse_path
from kgstem.sources.ontology import AXIOM_PREDICATES, AXIOM_TYPES, Ontology, load_ontology
from kgstem.sources.stores.crawl import crawl
from kgstem.sources.stores.graphs import Graphs
from kgstem.sparql.paging import Select, count
from kgstem.sparql.terms import values
from kgstem.vocabulary import PREFIXES, TYPE

MAX_SUBCLASS_AXIOMS = 20_000
"""Of a larger hierarchy, only what lies below the side's classes is read."""
_BELOW = parse_path("(^rdfs:subClassOf|owl:equivalentClass|^owl:equivalentClass)*")
_SUBCLASS = PREFIXES["rdfs"] + "subClassOf"
_LISTS = {PREFIXES["owl"] + "members", PREFIXES["rdf"] + "first", PREFIXES["rdf"] + "rest"}


def read_ontology(selection: Graphs, classes: Sequence[str]) -> tuple[pl.DataFrame, Ontology]:
    """The axioms of every graph, selected or not, as for files, and the ontology that they make."""
    graphs = selection.unselected()
    used = graphs.used(AXIOM_PREDICATES)
    between_iris = f"{graphs.selected('?s ?p ?o')} FILTER(isIRI(?s) && isIRI(?o))"
    subclasses = Select.of("?s", graphs.anywhere(f"?s <{_SUBCLASS}> ?o"), distinct=False)
    large = _SUBCLASS in used and count(graphs.store, subclasses) > MAX_SUBCLASS_AXIOMS
    relations = sorted(used - _LISTS - ({_SUBCLASS} if large else set()))
    unique, disjoint = (
        f"{values('?o', [kind])} {graphs.selected('?s a ?o')} BIND(<{TYPE}> AS ?p)" for kind in AXIOM_TYPES
    )
    parts = [graphs.read(unique)]
    if relations:
        parts.append(graphs.read(f"{values('?p', relations)} {between_iris}"))
    if used >= _LISTS:
        parts.append(
            graphs.read(f"{{ {disjoint} }} UNION {{ {values('?p', sorted(_LISTS))} {graphs.selected('?s ?p ?o')} }}")
        )
    if large:
        known = load_ontology(pl.concat(parts), graphs.options)
        tops = known.subclasses(
            [*(name for name in classes if ":" in name), *known.disjoint["a"], *known.disjoint["b"]]
        )
        parts.append(crawl(graphs, pl.Series(sorted(tops), dtype=pl.String), [_BELOW]))
    axioms = graphs.facts(parts).filter(~pl.col("literal"))
    return axioms, load_ontology(axioms, graphs.options)
