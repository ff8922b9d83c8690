"""Both sides' entities as one graph, from the references in their descriptions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kgstem.fields.entities import Entities
from kgstem.matching.selftaught.relations.matrices import incidence, matrix
from kgstem.sources.description import REFERENCE
from kgstem.sources.records import DESCRIPTION_VALUES
from kgstem.vocabulary import TYPE


@dataclass(frozen=True)
class EntityGraph:
    is_target: np.ndarray
    edges: pl.DataFrame
    """`row`, `relation` and `neighbour`. Each edge is there in both directions, as two relations."""
    values: pl.DataFrame
    """The entities' own literals and classes."""

    @classmethod
    def of(cls, entities: Entities) -> "EntityGraph":
        gathered = (column.lines for column in entities.columns.values() if column.kind.gathers)
        lines = pl.concat(
            [DESCRIPTION_VALUES.to_frame(), *(own.select(DESCRIPTION_VALUES.names()) for own in gathered)]
        )
        lines = lines.with_columns(id=pl.col("value").str.extract(REFERENCE))
        is_step = ~pl.col("path").str.contains(">/")
        known = pl.DataFrame({"id": entities.ids, "side": entities.is_target}).with_row_index("neighbour")
        forward = (
            lines.filter(pl.col("id").is_not_null(), ~(is_step & pl.col("path").str.starts_with("^")))
            .with_columns(side=pl.lit(pl.Series(entities.is_target)).gather("row"))
            .join(known, ["id", "side"])
            .select("row", relation=2 * pl.col("path").rank("dense"), neighbour="neighbour")
        )
        backward = forward.select(row="neighbour", relation=pl.col("relation") + 1, neighbour="row")
        edges = pl.concat([forward, backward]).cast(pl.Int64)
        return cls(entities.is_target, edges, lines.filter(pl.col("id").is_null(), is_step).drop("id"))

    @property
    def size(self) -> int:
        return len(self.is_target)

    @cached_property
    def neighbours(self) -> csr_array:
        ends = self.edges.select("row", "neighbour").unique()
        return matrix(ends["row"].to_numpy(), ends["neighbour"].to_numpy(), 1, (self.size, self.size))

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.diff(self.neighbours.indptr)

    @cached_property
    def slots(self) -> pl.DataFrame:
        """Each `neighbour` with each `relation` that leads to it, in order, and its `fan`: how many entities do so."""
        return (
            self.edges.group_by("neighbour", "relation").len("fan").sort("neighbour", "relation").with_row_index("slot")
        )

    @cached_property
    def in_slots(self) -> csr_array:
        """Entities by slots."""
        filled = self.edges.join(self.slots, ["neighbour", "relation"])
        return matrix(filled["row"].to_numpy(), filled["slot"].to_numpy(), 1, (self.size, len(self.slots)))

    @cached_property
    def classes(self) -> csr_array:
        return incidence(self.values.filter(path=f"<{TYPE}>").select("row", item="value"), self.size)
