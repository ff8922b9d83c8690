"""Triples as three columns of N-Triples terms, which compare and join as RDF terms do."""

import io
import logging
import sys
from collections.abc import Collection, Sequence
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from kgstem import files, sources
from kgstem.errors import KgstemError
from kgstem.links.text import write_lines
from kgstem.options import ReadOptions
from kgstem.sources.ontology import twins
from kgstem.vocabulary import PREFIXES

if TYPE_CHECKING:
    import rdflib

SPO = ["s", "p", "o"]
XSD_STRING = PREFIXES["xsd"] + "string"
_LANGUAGE_TAG = r"^[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*$"
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"}


def term(name: str) -> str:
    """The term for a name with a built-in prefix."""
    prefix, _, local = name.partition(":")
    return f"<{PREFIXES[prefix]}{local}>"


def node_term(node: pl.Expr) -> pl.Expr:
    return pl.when(node.str.starts_with("_:")).then(node).otherwise("<" + node + ">")


def text_term(text: pl.Expr) -> pl.Expr:
    return '"' + text.str.replace_many(_ESCAPES) + '"'


def read_terms(given: Sequence[Any], options: ReadOptions, predicates: Collection[str] | None = None) -> pl.DataFrame:
    """The triples of several sources, whose blank nodes stay apart."""
    tables = [_as_terms(sources.read_triples(source, options, predicates)) for source in given]
    if len(tables) == 1:
        return tables[0]
    scoped = (table.with_columns(pl.col("s", "o").str.replace("^_:", f"_:s{n}")) for n, table in enumerate(tables))
    return pl.concat([pl.Schema(dict.fromkeys(SPO, pl.String)).to_frame(), *scoped])


def _as_terms(triples: pl.DataFrame) -> pl.DataFrame:
    language, datatype = pl.col("language"), pl.col("datatype")
    suffix = (
        pl.when(language.str.contains(_LANGUAGE_TAG))
        .then("@" + language)
        .when(language != "")
        .then(pl.lit("@und"))  # Real files have tags that strict stores refuse.
        .when((datatype != "") & (datatype != XSD_STRING))
        .then("^^<" + datatype + ">")
        .otherwise(pl.lit(""))
    )
    value = pl.when("literal").then(text_term(pl.col("object")) + suffix).otherwise(node_term(pl.col("object")))
    return triples.select(s=node_term(pl.col("subject")), p="<" + pl.col("predicate") + ">", o=value)


def is_literal(terms: pl.Expr) -> pl.Expr:
    return terms.str.starts_with('"')


def lexical(terms: pl.Expr) -> pl.Expr:
    """A literal's text, or an IRI without its brackets."""
    text = terms.str.replace(r'"[^"]*$', "").str.slice(1).str.replace_many({v: k for k, v in _ESCAPES.items()})
    return pl.when(is_literal(terms)).then(text).otherwise(terms.str.strip_prefix("<").str.strip_suffix(">"))


def language_of(terms: pl.Expr) -> pl.Expr:
    return terms.str.extract(r'"@([^"]+)$').str.to_lowercase()


def datatype_of(terms: pl.Expr) -> pl.Expr:
    return terms.str.extract(r'"\^\^<([^"]+)>$')


def usual_spelling(column: pl.Expr, terms: pl.Series) -> pl.Expr:
    """The column with these terms as mappings spell them: schema.org with http, for one."""
    usual = {found: f"<{twins(found[1:-1])[0]}>" for found in terms.unique() if found.startswith("<")}
    odd = {found: spelling for found, spelling in usual.items() if found != spelling}
    return column.replace(odd) if odd else column


def check_rdf_output(path: files.FilePath | None) -> None:
    if path is not None:
        if not files.plain_name(path).endswith((".nt", ".ttl")):
            raise KgstemError(f"Cannot write {path}: end its name with .nt or .ttl.")
        files.check_writable(path)


def write_triples(triples: pl.DataFrame, path: files.FilePath | None) -> None:
    """N-Triples, which are Turtle too. With no path, to standard output."""
    check_rdf_output(path)
    if path is None:
        sys.stdout.write(serialise(triples))
        return
    with files.writing(path) as stream:
        _write(triples, stream)


def serialise(triples: pl.DataFrame) -> str:
    buffer = io.BytesIO()
    _write(triples, buffer)
    return buffer.getvalue().decode()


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


def _write(triples: pl.DataFrame, stream: IO[bytes]) -> None:
    write_lines(triples, stream, pl.col("s"), " ", pl.col("p"), " ", pl.col("o"), " .")
