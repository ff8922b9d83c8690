"""What counts as a field's value, whatever the source."""

import numpy as np
import polars as pl

from kgstem.errors import KgstemError
from kgstem.mapping import Field
from kgstem.sources.limits import MAX_LINKS, MAX_VALUES
from kgstem.sources.records import GEO_VALUES

NODE = "node"
"""A kind for the pipeline's own use: the id of the entity that a path reaches, made from its content if need be."""
TAGGED_KINDS = ("term",)
"""The kinds whose values end in their language."""
IRI_KINDS = ("identifier", "authority", "category", NODE)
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


def name_and_address(text: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """Of a venue written in one line. In `Harbour Theatre, 1 Quay Street`, the number tells that an address follows."""
    parts = text.str.extract_groups(r"(?s)^\s*(\D[^,\n]*)[,\n]\s*(.*\d.*)$").struct
    return pl.coalesce(parts[0], text.str.strip_chars()), parts[1]


def with_house_numbers(values: pl.DataFrame) -> pl.DataFrame:
    """A number that is a value of its own goes before the entity's streets that have none."""
    value = pl.col("value")
    if np.bincount(values["row"].to_numpy(), minlength=1).max() <= 1:
        return values
    is_number = values["value"].str.contains(r"(?i)^\d+\s?(\w|bis|ter)?([-/;]\d+\w?)?$")
    if not is_number.any():
        return values
    numbers = values.filter(is_number).group_by("row").agg(number=value.min())
    streets = values.filter(~is_number).join(numbers, "row", "left")
    whole = pl.when(~value.str.contains(r"^\d|\d\w?$")).then(pl.col("number") + " " + value)
    return pl.concat([streets.select("row", value=pl.coalesce(whole, value)), values.join(streets, "row", "anti")])


def geo_values(points: pl.DataFrame, texts: pl.DataFrame) -> pl.DataFrame:
    """Explicit coordinates win over WKT, in which some publishers put the latitude first. A shape stays beside them."""
    value = pl.col("value")
    if len(texts) and len(points):
        shapes = texts.filter(value.str.contains("(?i)polygon|linestring")).group_by("row").agg(value.min())
        points, texts = points.join(shapes, "row", "left"), texts.join(points, "row", "anti")
    texts = texts.with_columns(value.str.replace(r"^geo:([-\d.]+),([-\d.]+)([,;?].*)?$", "$1, $2"))
    return pl.concat([GEO_VALUES.to_frame(), points, texts], how="diagonal")
