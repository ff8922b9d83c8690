"""What every source gives: entities and their values as text, in columns."""

from dataclasses import dataclass, field, replace

import polars as pl

VALUES = pl.Schema({"row": pl.UInt32, "value": pl.String})
GEO_VALUES = pl.Schema({"row": pl.UInt32, "value": pl.String, "lat": pl.String, "lon": pl.String})
"""A line has `value` (WKT or typed text), or the `lat` and `lon` of one point, perhaps with its shape as `value`."""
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

    def only(self, rows: pl.Series) -> "Records":
        """The entities in these rows, numbered afresh."""
        kept = rows.cast(pl.UInt32).unique().sort()
        if len(kept) == len(self.ids):
            return self
        places = pl.repeat(None, len(self.ids), dtype=pl.UInt32, eager=True)
        places = places.scatter(kept, pl.int_range(len(kept), dtype=pl.UInt32, eager=True))

        def renumber(table: pl.DataFrame) -> pl.DataFrame:
            return table.with_columns(row=places.gather(table["row"])).drop_nulls("row")

        return replace(
            self,
            ids=self.ids.gather(kept),
            values={name: renumber(table) for name, table in self.values.items()},
            publishers=renumber(self.publishers),
            types=renumber(self.types),
            unique_keys=renumber(self.unique_keys),
        )
