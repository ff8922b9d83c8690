"""Parsing a part's values as they would be parsed in the whole source."""

from dataclasses import replace

import numpy as np
import polars as pl

from kgstem.fields.entities import Entities
from kgstem.mapping import Side
from kgstem.options import ReadOptions
from kgstem.pipeline.distributed.parts import Part
from kgstem.pipeline.job import with_keys
from kgstem.sources import Records

READ_IN_CONTEXT = ("time", "number")
"""Kinds for which the rest of the column settles what 01/02/2024 or 1,250 means."""

Context = dict[str, pl.Series]


def context_of(records: Records, side: Side) -> Context:
    names = [name for name, field in side.fields.items() if field.kind in READ_IN_CONTEXT]
    return {name: records.values[name]["value"].unique() for name in names}


def whole_context(parts: list[Context]) -> Context:
    return {name: pl.concat([part[name] for part in parts]).unique() for name in parts[0]}


def normalise(
    records: Records,
    context: Context,
    rows: np.ndarray,
    side: Side,
    options: ReadOptions,
    keyed: bool,
    is_target: bool,
    linking: bool,
) -> Part:
    """The context is parsed along, as the values of one more entity."""
    records, side = with_keys(records, side, keyed)
    extra = pl.lit(len(rows), pl.UInt32)
    values = {
        name: pl.concat([records.values[name], seen.to_frame().select(row=extra, value="value")])
        for name, seen in context.items()
        if len(seen)
    }
    padded = replace(records, ids=records.ids.extend_constant("", 1), values=records.values | values)
    entities = Entities.parse(padded, side, options, is_target, linking).take(np.arange(len(rows)))
    unreadable = {name: len(records.values[name]) - len(column.lines) for name, column in entities.columns.items()}
    return Part(replace(entities, unreadable=unreadable), rows)
