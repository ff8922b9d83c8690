"""What counts as a field's value, whatever the source."""

import numpy as np
import polars as pl

from kgstem.errors import KgstemError
from kgstem.mapping import Field
from kgstem.sources.limits import MAX_LINKS, MAX_VALUES
from kgstem.sources.records import GEO_VALUES

IRI_KINDS = ("identifier", "category")
"""The kinds for which an IRI can be a value. For the others it is a node on the way to one."""


def sorted_order(ids: pl.Series) -> pl.Series:
    """`arg_sort`, several times faster for IRIs: the eight bytes after their common start decide most places."""
    lowest, highest = str(ids.min()).encode(), str(ids.max()).encode()
    common = next((place for place, byte in enumerate(lowest) if byte != highest[place]), len(lowest))
    key = (pl.first().cast(pl.Binary).bin.slice(common, 8) + bytes(8)).bin.head(8)
    return (
        ids.to_frame()
        .select(pl.arg_sort_by(key.bin.reinterpret(dtype=pl.UInt64, endianness="big").alias("key"), pl.first()))
        .to_series()
    )


def has_text(column: str) -> pl.Expr:
    return pl.col(column).str.strip_chars_start().str.len_bytes() > 0


def distinct(table: pl.DataFrame, field: Field, ids: pl.Series) -> pl.DataFrame:
    """One line for each value of an entity, within the limit."""
    if np.bincount(table["row"].to_numpy(), minlength=1).max() <= 1:
        return table
    table = table.unique()
    limit = MAX_LINKS if field.kind in ("category", "description") else MAX_VALUES
    row, count = table["row"].value_counts().sort("count", "row").row(-1)
    if count > limit:
        raise KgstemError(
            f"{ids[row]} has {count:,} values for the field `{field.name}`; the limit is {limit:,}. "
            "Narrow the field's path, or leave the entity out with `where`."
        )
    return table


def geo_values(points: pl.DataFrame, texts: pl.DataFrame) -> pl.DataFrame:
    """Explicit coordinates win over WKT, in which some publishers put the latitude first. A shape stays beside them."""
    value = pl.col("value")
    if len(texts) and len(points):
        shapes = texts.filter(value.str.contains("(?i)polygon|linestring")).group_by("row").agg(value.min())
        points, texts = points.join(shapes, "row", "left"), texts.join(points, "row", "anti")
    texts = texts.with_columns(value.str.replace(r"^geo:([-\d.]+),([-\d.]+)([,;?].*)?$", "$1, $2"))
    return pl.concat([GEO_VALUES.to_frame(), points, texts], how="diagonal")
