"""Columns as text in RDF files, and XML as elements."""

import io
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import FilePath, reading


def write_lines(frame: pl.DataFrame, stream: IO[bytes], *parts: str | pl.Expr) -> None:
    """One line per row. A plain string among the parts is text, not a column's name."""
    line = pl.concat_str([pl.lit(part) if isinstance(part, str) else part for part in parts])
    for chunk in frame.iter_slices(100_000):
        # polars writes to a file's descriptor if it can, which would bypass a compressing stream.
        buffer = io.BytesIO()
        chunk.select(line).write_csv(buffer, include_header=False, quote_style="never")
        stream.write(buffer.getbuffer())


def score_text() -> pl.Expr:
    """Six decimals and never an exponent, so that it is an xsd:decimal."""
    return pl.col("score").round(6).cast(pl.Decimal(18, 6)).cast(pl.String)


def xml_elements(path: FilePath) -> Iterator[ElementTree.Element]:
    """Each element as it ends, so the root comes last. Expat fetches no entity and bounds their expansion."""
    try:
        with reading(path) as stream:
            for _, element in ElementTree.iterparse(stream):
                yield element
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise KgstemError(f"{path} is not well-formed XML: {error}.") from error


def local_tag(name: str) -> str:
    return name.rpartition("}")[2]
