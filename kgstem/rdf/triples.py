"""Triples as three columns of terms, and how they are written."""

import io
import logging
import sys
from typing import IO, TYPE_CHECKING

import polars as pl

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.rdf.terms import datatype_of, language_of, lexical, literal_term, node_term

if TYPE_CHECKING:
    import rdflib

SPO = ["s", "p", "o"]


def as_terms(triples: pl.DataFrame) -> pl.DataFrame:
    """From the columns that sources are read into."""
    value = pl.col("object")
    value = (
        pl.when("literal").then(literal_term(value, pl.col("language"), pl.col("datatype"))).otherwise(node_term(value))
    )
    return triples.select(s=node_term(pl.col("subject")), p="<" + pl.col("predicate") + ">", o=value)


def check_rdf_output(path: files.FilePath | None) -> None:
    if path is not None:
        if not files.plain_name(path).endswith((".nt", ".ttl")):
            raise KgstemError(f"Cannot write {path}: end its name with .nt or .ttl.")
        files.check_writable(path)


def write_triples(triples: pl.DataFrame, path: files.FilePath | None) -> None:
    """N-Triples, which are Turtle too. With no path, to standard output."""
    check_rdf_output(path)
    line = pl.format("{} {} {} .", *SPO)
    if path is None:
        sys.stdout.write(triples.select((line + "\n").str.join()).item())
        return
    with files.writing(path) as stream:
        write_lines(triples, stream, line)


def write_lines(frame: pl.DataFrame, stream: IO[bytes], *parts: str | pl.Expr) -> None:
    """One line per row. A plain string among the parts is text, not a column's name."""
    line = pl.concat_str([pl.lit(part) if isinstance(part, str) else part for part in parts])
    for chunk in frame.iter_slices(100_000):
        # polars writes to a file's descriptor if it can, which would bypass a compressing stream.
        buffer = io.BytesIO()
        chunk.select(line).write_csv(buffer, include_header=False, quote_style="never")
        stream.write(buffer.getbuffer())


def to_rdflib(triples: pl.DataFrame) -> "rdflib.Graph":
    """Blank nodes keep their names, and literals their spelling."""
    from rdflib import BNode, Graph, Literal, URIRef

    terms = pl.concat([triples[part] for part in SPO]).unique().to_frame("term")
    parts = terms.select(
        "term", *(part(pl.col("term")).alias(part.__name__) for part in (lexical, language_of, datatype_of))
    )
    logging.getLogger("rdflib.term").addFilter(_is_not_traceback)
    nodes: dict[str, rdflib.term.Node] = {}
    for whole, text, language, datatype in parts.iter_rows():
        if whole[0] == '"':
            nodes[whole] = Literal(text, language, datatype, normalize=False)
        else:
            nodes[whole] = URIRef(text) if whole[0] == "<" else BNode(whole[2:])
    graph = Graph()
    graph.addN((nodes[s], nodes[p], nodes[o], graph) for s, p, o in triples.select(SPO).iter_rows())
    return graph


def _is_not_traceback(record: logging.LogRecord) -> bool:
    """rdflib logs one for each literal that does not fit its datatype."""
    return record.exc_info is None
