"""Links between related entities as evidence: two works whose parents are linked share a value."""

import polars as pl

from kgstem.matching.selftaught.values import Described, opaque
from kgstem.sources.description import REFERENCE

ANCHORS = pl.Schema({"source": pl.String, "target": pl.String})
"""The ids of entities that are confidently linked."""


def has_neighbours(side: Described) -> bool:
    return bool(side.values["value"].str.contains(REFERENCE).any())


def name_neighbours(sides: list[Described], anchors: pl.DataFrame) -> list[Described]:
    """Turn references to entities into opaque values, equal only for one entity or for two that are linked."""
    named = []
    for place, side in enumerate(sides):
        values = side.values.with_columns(target=pl.col("value").str.extract(REFERENCE))
        references, name = values.drop_nulls("target"), pl.col("target")
        if len(sides) == 1:
            references = references.join(anchors.group_by("target").min(), "target", "left")
            name = pl.coalesce("source", name)
        elif anchors.is_empty():
            references = references.clear()
        elif place == 1:
            references = references.join(anchors, "target", "left")
            name = pl.coalesce("source", "unlinked:" + name)
        others = values.filter(pl.col("target").is_null()).drop("target")
        named.append(Described(side.ids, pl.concat([others, references.select("row", "path", value=opaque(name))])))
    return named
