"""Check a source against SHACL shapes."""

from collections.abc import Sequence
from typing import Unpack

import polars as pl

from kgstem import progress, sources
from kgstem.arguments import verb
from kgstem.errors import KgstemError
from kgstem.mapping.names import compact
from kgstem.options import ReadOptions, SourceLike
from kgstem.rdf.numbered import NumberedGraph
from kgstem.rdf.terms import term
from kgstem.sources.selection import listed
from kgstem.sources.terms import read_terms
from kgstem.validation import Validation
from kgstem.validation.report import group_causes
from kgstem.validation.shapes import Shapes
from kgstem.validation.validator import Validator, built_in_shapes


@verb
def validate(
    source: SourceLike,
    shapes: SourceLike | Sequence[SourceLike] | None = None,
    *,
    examples: int = 3,
    **options: Unpack[ReadOptions],
) -> Validation:
    """Validate against SHACL files, rdflib graphs, or the built-in `place`, `event` and `links`, which are the default.

    The result has `conforms`, `causes` and `to_dict()`, and prints as a report. Nothing is fetched.
    """
    named = list(shapes) if isinstance(shapes, list | tuple) else [] if shapes is None else [shapes]
    validator = Validator(named or list(built_in_shapes()))
    with progress.stage("Reading"):
        triples = sources.read_triples(source, options, validator.predicates)
        graph = NumberedGraph.of(triples)
        if ontologies := listed(options.get("ontologies")):
            axioms = read_terms(ontologies, {}, validator.predicates)
            graph = graph.plus(axioms.with_columns(pl.col("s", "o").str.replace("^_:", "_:ontology")))
    with progress.stage("Validating"):
        checked, failures = validator.check(graph)
        if not checked:
            raise KgstemError(_nothing_checked(sources.describe(source), validator.shapes, graph.to_frame()))
        to_blanks = graph.only(graph.is_blank[graph.o]).to_frame()
        return Validation(checked, group_causes(failures, validator.shapes, to_blanks, examples))


def _nothing_checked(name: str, shapes: Shapes, triples: pl.DataFrame) -> str:
    classes = triples.filter(p=term("rdf:type"))["o"].value_counts().sort("count", "o", descending=[True, False])["o"]
    listing = f" Its classes: {', '.join(compact(found[1:-1]) for found in classes.head(15))}." if len(classes) else ""
    return f"Nothing in {name} is a target of the shapes ({shapes.origin}). Give --shapes FILE.{listing}"
