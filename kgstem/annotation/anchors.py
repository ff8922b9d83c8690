"""Anchors: how often each surface form was the text of a link to each entity."""

import re

import polars as pl

from kgstem import progress
from kgstem.annotation.knowledge import KnowledgeBase
from kgstem.errors import KgstemError
from kgstem.files import FilePath, read_text

_LAYOUT = "Each line holds a surface form, an IRI and a count, with tabs between them."


def read_anchors(path: FilePath, knowledge: KnowledgeBase) -> pl.DataFrame:
    """`exact`, `entity` and `links`. The file has no quoting: a quotation mark is part of the form."""
    cell = pl.col("cells").list
    lines = (
        pl.DataFrame({"cells": re.split(r"\r\n?|\n", read_text(path))})
        .with_row_index("line", 1)
        .filter(pl.col("cells").str.contains(r"\S"))
        .with_columns(pl.col("cells").str.strip_chars_end().str.split("\t"))
        .select(
            "line",
            exact=cell.first().str.strip_chars(),
            iri=cell.get(1, null_on_oob=True).str.strip_chars(" <>"),
            links=cell.get(2, null_on_oob=True).str.strip_chars().str.strip_suffix(".0").cast(pl.UInt32, strict=False),
            width=cell.len(),
        )
    )
    is_whole = pl.col("links").is_not_null() & (pl.col("width") == 3)
    # A title or a header above the data.
    lines = lines.filter(
        (is_whole | pl.col("iri").is_in(knowledge.numbers["iri"].implode())).fill_null(False).cum_max()
    )
    if lines.is_empty():
        raise KgstemError(f"{path} holds no anchors. {_LAYOUT}")
    if len(broken := lines.filter(~is_whole)):
        raise KgstemError(f"{path}, line {broken['line'][0]}: not an anchor. {_LAYOUT}")
    known = lines.join(knowledge.numbers, on="iri")
    if known.is_empty():
        raise KgstemError(f"No IRI in {path} is an entity of the knowledge base. The first is {lines['iri'][0]}.")
    if len(known) < len(lines):
        progress.note(f"{len(lines) - len(known):,} lines of {path} name no entity of the knowledge base.")
    return known.group_by("exact", "entity").agg(pl.col("links").cast(pl.Int64).sum()).filter(pl.col("links") > 0)
