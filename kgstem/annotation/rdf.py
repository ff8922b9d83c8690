"""RDF that annotation writes: NIF, and the topical knowledge base."""

from typing import IO, Any

import polars as pl

from kgstem import files, sources
from kgstem.annotation.knowledge import KnowledgeBase
from kgstem.annotation.model import TopicModel
from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.rdf.terms import text_term
from kgstem.rdf.triples import SPO, as_terms, check_rdf_output, write_lines, write_triples
from kgstem.vocabulary import PREFIXES

_NIF_PREFIXES = f"""@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .
@prefix itsrdf: <http://www.w3.org/2005/11/its/rdf#> .
@prefix xsd: <{PREFIXES["xsd"]}> .
# Offsets count Unicode code points from 0, and the end is exclusive.
"""


def write_nif(documents: pl.DataFrame, annotations: pl.DataFrame, stream: IO[bytes]) -> None:
    """`documents` has `id` (an IRI) and `text`; `annotations` are as in `Annotations.to_frame`."""
    joint = pl.when(pl.col("id").str.contains("#")).then(pl.lit("/")).otherwise(pl.lit("#"))
    name = pl.format("<{}{}offset_{}_{}>", "id", joint, "start", "end")
    index = '"{}"^^xsd:nonNegativeInteger'
    span = pl.format(f"  nif:beginIndex {index} ;\n  nif:endIndex {index} ;\n", "start", "end")
    contexts = documents.with_columns(start=0, end=pl.col("text").str.len_chars()).with_columns(context=name)
    stream.write(_NIF_PREFIXES.encode())
    context = pl.format("  nif:sourceUrl <{}> ;\n  nif:isString {} .", "id", text_term(pl.col("text")))
    write_lines(contexts, stream, "\n", name, " a nif:Context, nif:OffsetBasedString ;\n", span, context)
    phrase = pl.format(
        "  nif:referenceContext {} ;\n  nif:anchorOf {} ;\n"
        '  itsrdf:taIdentRef <{}> ;\n  itsrdf:taConfidence "{}"^^xsd:double .',
        "context",
        text_term(pl.col("text")),
        "entity",
        "confidence",
    )
    phrases = annotations.join(contexts.select("id", "context"), on="id", maintain_order="left")
    write_lines(phrases, stream, "\n", name, " a nif:Phrase, nif:OffsetBasedString ;\n", span, phrase)


def check_export(path: files.FilePath, source: Any) -> None:
    check_rdf_output(path)
    if sources.is_table(source):
        raise KgstemError(f"--export needs an RDF source, and {sources.describe(source)} is a table.")


def export_topic(
    source: Any, options: ReadOptions, knowledge: KnowledgeBase, model: TopicModel, path: files.FilePath
) -> None:
    """The source's own triples about the topic's entities and the other nodes that they lead to, such as addresses
    and categories. Triples that point to an entity outside the topic are left out."""
    is_inside = pl.lit(model.scores["topic"]).gather("entity")
    outside = knowledge.numbers.filter(~is_inside)["iri"].implode()
    triples = sources.read_triples(source, options).filter(pl.col("literal") | ~pl.col("object").is_in(outside))
    edges = triples.filter(~pl.col("literal")).select("subject", "object")
    reached = level = knowledge.numbers.filter(is_inside).select(subject="iri")
    while len(level):
        level = (
            edges.join(level, on="subject").select(subject="object").unique().join(reached, on="subject", how="anti")
        )
        reached = pl.concat([reached, level])
    write_triples(as_terms(triples.join(reached, on="subject", how="semi")).unique().sort(SPO), path)
