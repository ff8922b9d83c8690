"""Any SHACL Core or SHACL-SPARQL, through pySHACL, with nothing fetched."""

import re
from typing import Any

import polars as pl

from kgstem.errors import KgstemError
from kgstem.mapping.names import local_name
from kgstem.rdf.terms import literal, term
from kgstem.rdf.triples import to_rdflib
from kgstem.validation.columns import CONSTRAINTS, FAILURES
from kgstem.validation.shapes import Shapes
from kgstem.vocabulary import is_iri


def check_offline(shapes: Shapes) -> None:
    """Refuse shapes that would make a request, or that would be skipped without a word."""
    for node in shapes.nodes:
        for name in ("js", "target", "rule"):
            if shapes.values(node, name):
                raise KgstemError(f"{shapes.origin} uses sh:{name}. Only SHACL Core and SHACL-SPARQL are supported.")
        # Prefix declarations are pasted into queries.
        if not all(re.fullmatch(r"[\w.-]*", shapes.text[value]) for value in shapes.values(node, "prefix")) or not all(
            is_iri(shapes.text[value]) for value in shapes.values(node, "namespace")
        ):
            raise KgstemError(f"{shapes.origin}: an sh:declare needs a plain sh:prefix and an IRI as its sh:namespace.")
        for query in (shapes.text[value] for name in ("select", "ask") for value in shapes.values(node, name)):
            if _reaches_out(_parsed(query, shapes.origin)):
                raise KgstemError(
                    f"{shapes.origin} has a query with SERVICE or FROM. Validation fetches nothing: remove it."
                )


def _parsed(query: str, origin: str) -> Any:
    from pyparsing import ParseBaseException
    from rdflib.plugins.sparql.parser import parseQuery

    try:
        return parseQuery(query).as_list()
    except (ParseBaseException, ValueError, RecursionError) as error:
        raise KgstemError(f"{origin} has a query that cannot be read: {error}") from error


def _reaches_out(node: Any) -> bool:
    if isinstance(node, dict):
        return getattr(node, "name", "") in ("ServiceGraphPattern", "DatasetClause") or any(
            map(_reaches_out, dict.values(node))
        )
    return not isinstance(node, str) and hasattr(node, "__iter__") and any(map(_reaches_out, node))


def check(shapes: Shapes, triples: pl.DataFrame) -> pl.DataFrame:
    """FAILURES, and the `message` of those that come from a query."""
    import pyshacl
    from pyshacl.errors import ReportableRuntimeError, ValidationFailure
    from rdflib.namespace import SH

    try:
        _, results, _ = pyshacl.validate(
            to_rdflib(triples),
            shacl_graph=to_rdflib(shapes.triples),
            do_owl_imports=False,
            advanced=False,
            inplace=True,
        )
        if isinstance(results, ValidationFailure):
            raise results
    except (ReportableRuntimeError, re.error) as error:
        raise KgstemError(f"{shapes.origin} is not valid SHACL: {' '.join(str(error).split())}") from error
    except TypeError as error:
        raise KgstemError(f"pySHACL cannot compare some of the values that {shapes.origin} orders.") from error
    rows = []
    for result in results.objects(None, SH.result):
        component = local_name(results.value(result, SH.sourceConstraintComponent)).removesuffix("ConstraintComponent")
        shape, focus, value, query = (
            results.value(result, part) for part in (SH.sourceShape, SH.focusNode, SH.value, SH.sourceConstraint)
        )
        message = query and shapes.first_text(query.n3(), "message")
        constraint = "sparql" if query else component[:1].lower() + component[1:]
        rows.append((shape.n3(), constraint, _term(focus), None if value is None else _term(value), message))
    return pl.DataFrame(rows, {**FAILURES, "message": pl.String}, orient="row")


def _term(node: Any) -> str:
    if not hasattr(node, "datatype"):
        return node.n3()
    return literal(str(node)) + (f"@{node.language}" if node.language else f"^^<{node.datatype}>" * bool(node.datatype))


def split_off_orders(shapes: Shapes) -> tuple[Shapes, Shapes]:
    """The shapes for pySHACL, and the `sh:lessThan`s that are kept from it, since it cannot order every datatype."""
    p, triples = pl.col("p"), shapes.triples
    roots = set(shapes.targeted()) - set(triples["o"])
    is_rooted = pl.col("s").is_in(roots) & (p == term("sh:property"))
    outermost = roots | (set(triples.filter(is_rooted)["o"]) - set(triples.filter(~is_rooted)["o"]))
    is_order = pl.col("s").is_in(outermost) & p.is_in([term("sh:lessThan"), term("sh:lessThanOrEquals")])
    is_other = p.is_in([term(f"sh:{name}") for name in CONSTRAINTS]) & ~is_rooted & ~is_order
    return Shapes(triples.filter(~is_order), shapes.origin), Shapes(triples.filter(~is_other), shapes.origin)
