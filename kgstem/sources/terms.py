"""Whole sources as triples of N-Triples terms."""

from collections.abc import Collection, Sequence
from typing import Any

import polars as pl

from kgstem.options import ReadOptions
from kgstem.rdf.triples import SPO, as_terms
from kgstem.sources.ontology import iri_variants
from kgstem.sources.reading import read_triples


def read_terms(given: Sequence[Any], options: ReadOptions, predicates: Collection[str] | None = None) -> pl.DataFrame:
    """The triples of several sources, whose blank nodes stay apart."""
    tables = [as_terms(read_triples(source, options, predicates)) for source in given]
    if len(tables) == 1:
        return tables[0]
    scoped = (table.with_columns(pl.col("s", "o").str.replace("^_:", f"_:s{n}")) for n, table in enumerate(tables))
    return pl.concat([pl.Schema(dict.fromkeys(SPO, pl.String)).to_frame(), *scoped])


def usual_spelling(column: pl.Expr, terms: pl.Series) -> pl.Expr:
    """The column with these terms as mappings spell them: schema.org with http, for one."""
    usual = {found: f"<{iri_variants(found[1:-1])[0]}>" for found in terms.unique() if found.startswith("<")}
    odd = {found: spelling for found, spelling in usual.items() if found != spelling}
    return column.replace(odd) if odd else column
