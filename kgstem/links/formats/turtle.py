"""Turtle: the links, their scores as reified statements, and a VoID description of the set."""

from typing import IO

import polars as pl

from kgstem.links.formats import ntriples
from kgstem.links.model import Links
from kgstem.links.triples import TURTLE_HEAD, read
from kgstem.links.void import description
from kgstem.rdf.terms import decimal_text, text_term
from kgstem.rdf.triples import write_lines

__all__ = ["read", "write"]


def write(links: Links, stream: IO[bytes]) -> None:
    stream.write(TURTLE_HEAD.encode())
    stream.write(f"{description(links, '_:set')}\n".encode())
    ntriples.write(links, stream)
    stream.write(b"\n")
    write_lines(
        links.frame.with_columns(until=links.until).filter(
            pl.col("score").is_not_null() | pl.col("reason").is_not_null()
        ),
        stream,
        "[] a rdf:Statement ; rdf:subject <",
        pl.col("source"),
        f"> ; rdf:predicate <{links.predicate}> ; rdf:object <",
        pl.col("target"),
        ">",
        (" ; kgstem:score " + decimal_text(pl.col("score"))).fill_null(""),
        (" ; kgstem:reason " + text_term(pl.col("reason"))).fill_null(""),
        (" ; kgstem:until " + text_term(pl.col("until").cast(pl.String))).fill_null(""),
        " .",
    )
