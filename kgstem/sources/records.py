"""What every source gives: entities and their values as text, in columns."""

from dataclasses import dataclass, field

import polars as pl

VALUES = pl.Schema({"row": pl.UInt32, "value": pl.String})
GEO_VALUES = pl.Schema({"row": pl.UInt32, "value": pl.String, "lat": pl.String, "lon": pl.String})
"""A row has `value` (WKT or typed text), or the `lat` and `lon` of one point."""
DESCRIPTION_VALUES = pl.Schema({"row": pl.UInt32, "path": pl.String, "value": pl.String})
IRI_PAIRS = pl.Schema({"a": pl.String, "b": pl.String})


@dataclass(frozen=True)
class Records:
    ids: pl.Series
    """Sorted and distinct. An entity's place here is its `row` in every table."""
    values: dict[str, pl.DataFrame]
    """For each of the side's fields, one line per distinct value of an entity, in no set order."""
    publishers: pl.DataFrame = field(default_factory=VALUES.to_frame)
    """At most one for an entity: from the mapping's path, else its named graph, else its file in a folder."""
    types: pl.DataFrame = field(default_factory=VALUES.to_frame)
    """The classes of each entity that are declared disjoint with some class, inherited ones included."""
    disjoint_classes: pl.DataFrame = field(default_factory=IRI_PAIRS.to_frame)
    same_as: pl.DataFrame = field(default_factory=IRI_PAIRS.to_frame)
    """Other people's links, never those that kgstem published."""
    different_from: pl.DataFrame = field(default_factory=IRI_PAIRS.to_frame)
    unique_keys: pl.DataFrame = field(default_factory=DESCRIPTION_VALUES.to_frame)
    """Values of inverse-functional properties."""
    skipped: dict[str, int] = field(default_factory=dict)
    """What was left out, by cause, for the summary."""
