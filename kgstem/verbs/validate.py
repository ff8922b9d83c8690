"""Check a source against SHACL shapes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from kgstem import files, progress, sources
from kgstem.arguments import verb
from kgstem.errors import KgstemError
from kgstem.mapping.names import compact
from kgstem.options import ReadOptions, SourceLike
from kgstem.rdf.terms import term
from kgstem.sources.ontology import twins
from kgstem.sources.schema_org import schema_org_subclasses
from kgstem.sources.selection import listed
from kgstem.sources.terms import read_terms, usual_spelling
from kgstem.validation import Validation, columns, general
from kgstem.validation.data import Data
from kgstem.validation.report import group_causes
from kgstem.validation.shapes import Shapes

SLOW_TRIPLES = 200_000
_PLAIN_TIME = r'^"[0-9-]+T[0-9:.]+(Z|[+-][0-9]{2}:[0-9]{2})?"$'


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
    built_in = {path.stem: path for path in sorted(files.bundled("shapes").glob("*.ttl"))}
    named = list(shapes) if isinstance(shapes, list | tuple) else [] if shapes is None else [shapes]
    named = named or list(built_in)
    is_ours = [isinstance(name, str) and name in built_in for name in named]
    for name, ours in zip(named, is_ours, strict=True):
        if isinstance(name, str) and not ours and not Path(name).exists():
            raise KgstemError(f"No shapes `{name}`. Give --shapes a SHACL file or one of: {', '.join(built_in)}.")
    shape_sources = [built_in[str(name)] if ours else name for name, ours in zip(named, is_ours, strict=True)]
    graph = Shapes(read_terms(shape_sources, {}), ", ".join(map(sources.describe, named)))
    if not graph.targeted():
        raise KgstemError(f"{graph.origin} has no shape with a target, such as sh:targetClass.")
    general.check_offline(graph)
    needed = columns.needed_predicates(graph)
    with progress.stage("Reading"):
        triples = _read_data(source, needed, any(is_ours), all(is_ours), options)
    with progress.stage("Validating"):
        data = Data(triples, list(graph.text))
        checked = pl.concat(columns.focus_nodes(graph, shape, data) for shape in graph.targeted()).n_unique()
        if not checked:
            raise KgstemError(_nothing_checked(sources.describe(source), graph, triples))
        if needed is None and triples.height > SLOW_TRIPLES:
            progress.note("These shapes need pySHACL, which checks one node at a time and is slow on this much data.")
        if needed is None:
            rest, orders = general.split_off_orders(graph)
            failures = pl.concat([general.check(rest, triples), columns.check(orders, data)], how="diagonal")
        else:
            failures = columns.check(graph, data)
        return Validation(checked, group_causes(failures, graph, triples, examples))


def _read_data(
    source: Any, needed: set[str] | None, uses_schema_org: bool, respell: bool, options: ReadOptions
) -> pl.DataFrame:
    """Our own shapes see the data as our mappings do: schema.org's classes in any spelling, its times as times."""
    predicates = needed and {twin for iri in needed for twin in twins(iri)}
    triples = read_terms([source], options, predicates)
    if ontologies := listed(options.get("ontologies")):
        axioms = read_terms(ontologies, {}, predicates)
        triples = pl.concat([triples, axioms.with_columns(pl.col("s", "o").str.replace("^_:", "_:ontology"))])
    if respell:
        classes = triples.filter(pl.col("p").is_in([term("rdf:type"), term("rdfs:subClassOf")]))["o"]
        triples = triples.with_columns(
            p=usual_spelling(pl.col("p"), triples["p"]), o=usual_spelling(pl.col("o"), classes)
        )
        is_time = pl.col("p").is_in([term("schema:startDate"), term("schema:endDate")])
        typed = pl.col("o").str.replace(_PLAIN_TIME, "${0}^^" + term("xsd:dateTime"))
        typed = typed.str.replace(r'^("[0-9-]+T[0-9]{2}:[0-9]{2})((?:[Z+-].*)?"\^\^.*#dateTime>)$', "${1}:00${2}")
        triples = triples.with_columns(o=pl.when(is_time).then(typed).otherwise("o"))
    if uses_schema_org:
        hierarchy = [
            (f"<{child}>", term("rdfs:subClassOf"), f"<{parent}>")
            for parent, children in schema_org_subclasses().items()
            for child in children
        ]
        triples = pl.concat([triples, pl.DataFrame(hierarchy, triples.schema, orient="row")])
    return triples


def _nothing_checked(name: str, shapes: Shapes, triples: pl.DataFrame) -> str:
    classes = triples.filter(p=term("rdf:type"))["o"].value_counts().sort("count", "o", descending=[True, False])["o"]
    listing = f" Its classes: {', '.join(compact(found[1:-1]) for found in classes.head(15))}." if len(classes) else ""
    return f"Nothing in {name} is a target of the shapes ({shapes.origin}). Give --shapes FILE.{listing}"
