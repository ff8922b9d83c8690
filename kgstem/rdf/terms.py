"""RDF terms in N-Triples syntax, which Turtle and SPARQL read too. Two terms are equal if their texts are."""

import json
import re

import polars as pl

from kgstem.errors import KgstemError
from kgstem.vocabulary import PREFIXES

XSD_STRING = PREFIXES["xsd"] + "string"
UNSAFE_IN_IRI = r'[\x00-\x20<>"{}|^`\\]'
# Every escape that JSON writes means the same in N-Triples.
_ESCAPES = {character: json.dumps(character)[1:-1] for character in [*map(chr, range(32)), '"', "\\"]}
_TRANSLATION = str.maketrans(_ESCAPES)
_LANGUAGE_TAG = r"^[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*$"


def iri(text: str) -> str:
    if re.search(UNSAFE_IN_IRI, text):
        raise KgstemError(f"{text!r} is not a valid IRI.")
    return f"<{text}>"


def literal(text: str) -> str:
    return f'"{text.translate(_TRANSLATION)}"'


def term(name: str) -> str:
    """The term for a name with a built-in prefix."""
    prefix, _, local = name.partition(":")
    return f"<{PREFIXES[prefix]}{local}>"


def node_term(node: pl.Expr) -> pl.Expr:
    return pl.when(node.str.starts_with("_:")).then(node).otherwise("<" + node + ">")


def text_term(text: pl.Expr) -> pl.Expr:
    return '"' + text.str.replace_many(_ESCAPES) + '"'


def literal_term(text: pl.Expr, language: pl.Expr, datatype: pl.Expr) -> pl.Expr:
    return text_term(text) + (
        pl.when(language.str.contains(_LANGUAGE_TAG))
        .then("@" + language)
        .when(language != "")
        .then(pl.lit("@und"))  # Real files have tags that strict stores refuse.
        .when((datatype != "") & (datatype != XSD_STRING))
        .then("^^<" + datatype + ">")
        .otherwise(pl.lit(""))
    )


def decimal_text(number: pl.Expr) -> pl.Expr:
    """Six decimals and never an exponent, so that it is an xsd:decimal."""
    return number.round(6).cast(pl.Decimal(18, 6)).cast(pl.String)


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
