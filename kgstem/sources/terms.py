"""Whole sources as triples of N-Triples terms."""

from collections.abc import Collection, Sequence
from typing import Any

import polars as pl

from kgstem.options import ReadOptions
from kgstem.rdf.triples import SPO, as_terms
from kgstem.sources.reading import read_triples


def read_terms(given: Sequence[Any], options: ReadOptions, predicates: Collection[str] | None = None) -> pl.DataFrame:
    """The triples of several sources, whose blank nodes stay apart."""
    tables = [as_terms(read_triples(source, options, predicates)) for source in given]
    if len(tables) == 1:
        return tables[0]
    scoped = (table.with_columns(pl.col("s", "o").str.replace("^_:", f"_:s{n}")) for n, table in enumerate(tables))
    return pl.concat([pl.Schema(dict.fromkeys(SPO, pl.String)).to_frame(), *scoped])
