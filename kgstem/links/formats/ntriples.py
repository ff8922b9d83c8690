"""N-Triples: exactly one triple per link."""

from typing import IO

import polars as pl

from kgstem.links.model import Links
from kgstem.links.triples import read
from kgstem.rdf.triples import write_lines

__all__ = ["read", "write"]


def write(links: Links, stream: IO[bytes]) -> None:
    write_lines(links.frame, stream, "<", pl.col("source"), f"> <{links.predicate}> <", pl.col("target"), "> .")
