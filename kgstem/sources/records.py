"""What every source gives: entities and their values as text, in columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

VALUES = pl.Schema({"row": pl.UInt32, "value": pl.String})
GEO_VALUES = pl.Schema({"row": pl.UInt32, "value": pl.String, "lat": pl.String, "lon": pl.String})
"""A line has `value` (WKT or typed text), or the `lat` and `lon` of one point, perhaps with its shape as `value`."""
DESCRIPTION_VALUES = pl.Schema({"row": pl.UInt32, "path": pl.String, "value": pl.String})
IRI_PAIRS = pl.Schema({"a": pl.String, "b": pl.String})
BY_ROW = ("publishers", "origins", "lines", "types", "unique_keys")
_PAIRS = ("disjoint_classes", "same_as", "different_from")
COUNTS = ("skipped", "counts", "made_ids", "other_classes")


@dataclass(frozen=True)
class Records:
    ids: pl.Series
    """Sorted and distinct. An entity's place here is its `row` in every table."""
    values: dict[str, pl.DataFrame]
    """For each of the side's fields, one line per distinct value of an entity, in no set order."""
    publishers: pl.DataFrame = field(default_factory=VALUES.to_frame)
    """At most one for an entity: from the mapping's path, else its named graph, else its origin."""
    origins: pl.DataFrame = field(default_factory=VALUES.to_frame)
    """Among several files or sources, the labels of those that have the entity."""
    lines: pl.DataFrame = field(default_factory=VALUES.to_frame)
    """Where in its table an entity is, if the table does not show its id."""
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
    counts: dict[str, int] = field(default_factory=dict)
    """How many triples or entities each named graph gave, and each of several files or sources."""
    made_ids: dict[str, int] = field(default_factory=dict)
    """How many ids were made, by cause."""
    other_classes: dict[str, int] = field(default_factory=dict)
    """How many instances each class has that were not read."""

    def only(self, rows: pl.Series) -> "Records":
        """The entities in these rows, numbered afresh."""
        kept = rows.cast(pl.UInt32).unique().sort()
        if len(kept) == len(self.ids):
            return self
        places = pl.repeat(None, len(self.ids), dtype=pl.UInt32, eager=True)
        return self._renumbered(self.ids.gather(kept), places.scatter(kept, pl.int_range(len(kept), eager=True)))

    def from_origin(self, label: str | None) -> "Records":
        """As one of several sources: it is the publisher of the entities that have none."""
        if label is None or len(self.origins):
            return self
        origins = pl.select(row=pl.int_range(len(self.ids), dtype=pl.UInt32), value=pl.lit(label))
        return replace(
            self,
            origins=origins,
            publishers=pl.concat([self.publishers, origins.join(self.publishers, "row", "anti")]),
            lines=self.lines.with_columns(value=f"{label}:" + pl.col("value")),
            counts=self.counts | {label: len(self.ids)},
        )

    @classmethod
    def union(cls, parts: Sequence["Records"]) -> "Records":
        """An id that several have is one entity, with the values of all."""
        ids = pl.concat(part.ids for part in parts).unique().sort().alias("id")
        parts = [part._renumbered(ids, ids.search_sorted(part.ids)) for part in parts]

        def joined(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
            return pl.concat(tables, how="diagonal").unique()

        merged: dict[str, Any] = {name: joined(getattr(part, name) for part in parts) for name in (*BY_ROW, *_PAIRS)}
        merged["publishers"] = merged["publishers"].group_by("row").min()
        merged |= {name: dict(sum((Counter(getattr(part, name)) for part in parts), Counter())) for name in COUNTS}
        return cls(ids, {name: joined(part.values[name] for part in parts) for name in parts[0].values}, **merged)

    def _renumbered(self, ids: pl.Series, places: pl.Series) -> "Records":
        def renumber(table: pl.DataFrame) -> pl.DataFrame:
            return table.with_columns(row=places.gather(table["row"])).drop_nulls("row")

        tables: dict[str, Any] = {name: renumber(getattr(self, name)) for name in BY_ROW}
        return replace(self, ids=ids, values={name: renumber(table) for name, table in self.values.items()}, **tables)
