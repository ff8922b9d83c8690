"""Entities: the parsed values of one or two sources, in columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from kgstem.arrays import crossed, in_threads, slices, spans
from kgstem.fields import KINDS
from kgstem.fields.kind import Estimator, Kind, Nearest
from kgstem.fields.statistics import Statistics, Tallies, TermCounts, merge_statistics
from kgstem.mapping.model import Side
from kgstem.options import ReadOptions
from kgstem.sources.records import Records

FEW_VALUES = 8


@dataclass(frozen=True)
class Column:
    """One field of all entities."""

    kind: Kind
    lines: pl.DataFrame
    """One per value, ordered by `row`."""
    size: int

    def estimator(self, tallies: Tallies) -> Estimator:
        """Built once: a column is only ever used with one set of statistics."""
        if "_estimator" not in self.__dict__:
            self.__dict__["_estimator"] = self.kind.estimator(self.lines, tallies)
        return self.__dict__["_estimator"]

    def __getstate__(self) -> dict[str, object]:
        return {"kind": self.kind, "lines": self.lines, "size": self.size}

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.bincount(self.lines["row"].to_numpy(), minlength=self.size).astype(np.int32)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths, dtype=np.int32) - self.lengths

    @cached_property
    def first(self) -> np.ndarray:
        """Each entity's first line, or -1."""
        return np.where(self.lengths > 0, self.starts, -1)

    @cached_property
    def is_single(self) -> bool:
        return bool(self.lengths.max(initial=0) <= 1)

    def line_pairs(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The values to compare for pairs of entities: the pair's number, in order, and two lines.

        Each value meets all those of the other entity, or only the nearest where both have more than a few.
        """
        if not self.is_single:
            return self._several_line_pairs(left, right)
        i, j = self.first.take(left), self.first.take(right)
        both = np.flatnonzero((i | j) >= 0)
        return (both, i, j) if len(both) == len(left) else (both, i[both], j[both])

    def parts(self) -> list[slice]:
        """Slices of the lines, to work on one at a time. None cuts through an entity."""
        cuts = [part.start for part in slices(len(self.lines))][1:]
        starts = [0, *dict.fromkeys(self.starts[self.lines["row"].to_numpy()[cuts]].tolist())]
        return [slice(start, end) for start, end in zip(starts, [*starts[1:], len(self.lines)], strict=True)]

    def costs(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """For each pair of entities, the most that `line_pairs` gives."""
        a, b = self.lengths[left].astype(np.int64), self.lengths[right]
        return np.where(np.minimum(a, b) > FEW_VALUES, 2 * (a + b), a * b)

    @cached_property
    def _nearest(self) -> Nearest:
        return self.kind.nearest(self.lines)

    def _several_line_pairs(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        few = np.minimum(self.lengths[left], self.lengths[right]) <= FEW_VALUES
        found = [crossed(self.starts[left], self.lengths[left] * few, self.starts[right], self.lengths[right])]
        if few.all():
            return found[0]
        for own, other in ((left, right), (right, left)):
            owner, asked = spans(self.starts[own], self.lengths[own] * ~few)
            for answers in self._nearest(asked, other[owner]).T:
                found.append((owner, asked, answers) if own is left else (owner, answers, asked))
        owner, i, j = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(owner, kind="stable")
        return owner[order], i[order], j[order]

    def take(self, rows: np.ndarray) -> "Column":
        owner, at = spans(self.starts[rows], self.lengths[rows])
        return Column(self.kind, self.lines[at].with_columns(row=owner.astype(np.uint32)), len(rows))


@dataclass(frozen=True)
class Entities:
    ids: pl.Series
    columns: dict[str, Column]
    is_target: np.ndarray
    """For each entity. In a whole job, the source's entities come first."""
    publishers: np.ndarray
    """For each entity, a hash of its publisher; 0 if unknown."""
    linking: bool
    """Whether pairs go between two sides rather than within one."""
    unreadable: dict[str, int] = field(default_factory=dict)

    @classmethod
    def parse(
        cls, records: Records, side: Side, options: ReadOptions, is_target: bool = False, linking: bool = False
    ) -> "Entities":
        size = len(records.ids)

        def column(name: str) -> Column:
            kind = KINDS[side.fields[name].kind](side.fields[name])
            return Column(kind, _in_order(kind.parse(records.values[name], options)), size)

        columns = dict(zip(side.fields, in_threads(column, side.fields), strict=True))
        parsed = {name: column.lines for name, column in columns.items()}
        columns = {name: replace(c, lines=c.kind.complete(c.lines, parsed, size)) for name, c in columns.items()}
        unreadable = {name: len(records.values[name]) - len(columns[name].lines) for name in columns}
        publishers = np.zeros(size, np.uint64)
        publishers[records.publishers["row"].to_numpy()] = records.publishers["value"].hash().to_numpy()
        return cls(records.ids, columns, np.full(size, is_target), publishers, linking, unreadable)

    @classmethod
    def concat(cls, parts: Sequence["Entities"]) -> "Entities":
        if len(parts) == 1:
            return parts[0]
        shifts = np.cumsum([0, *map(len, parts)]).tolist()

        def column(name: str) -> Column:
            lines = [p.columns[name].lines.with_columns(pl.col("row") + shifts[n]) for n, p in enumerate(parts)]
            return Column(parts[0].columns[name].kind, pl.concat(lines, rechunk=True), shifts[-1])

        return cls(
            pl.concat([part.ids for part in parts], rechunk=True),
            {name: column(name) for name in parts[0].columns},
            np.concatenate([part.is_target for part in parts]),
            np.concatenate([part.publishers for part in parts]),
            parts[0].linking,
            {name: sum(part.unreadable.get(name, 0) for part in parts) for name in parts[0].columns},
        )

    def __len__(self) -> int:
        return len(self.ids)

    def having(self) -> dict[str, int]:
        """For each field, how many entities have a value."""
        return {name: int(np.count_nonzero(column.lengths)) for name, column in self.columns.items()}

    def take(self, rows: np.ndarray) -> "Entities":
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return Entities(self.ids.gather(rows), columns, self.is_target[rows], self.publishers[rows], self.linking)

    def without(self, name: str) -> "Entities":
        """As if no entity had this field."""
        emptied = replace(self.columns[name], lines=self.columns[name].lines.clear())
        return replace(self, columns=self.columns | {name: emptied})

    def rows_of(self, ids: pl.Series, is_target: bool = False) -> np.ndarray:
        """The row of each id on one side, or -1."""
        known = pl.DataFrame({"id": self.ids}).with_row_index("row").filter(self.is_target == is_target)
        found = pl.DataFrame({"id": ids}).join(known, "id", "left", maintain_order="left")
        return found["row"].cast(pl.Int64).fill_null(-1).to_numpy()

    def shown(self, row: int) -> dict[str, list[str]]:
        """One entity's values, for people."""
        return {
            name: column.kind.shown(column.lines.slice(int(column.starts[row]), int(column.lengths[row]))).to_list()
            for name, column in self.columns.items()
        }

    @cached_property
    def near(self) -> np.ndarray:
        """For each entity, a key that it shares with what lies close by; 0 if its position is unknown."""
        near = np.zeros(len(self), np.uint64)
        for column in sorted(self.columns.values(), key=lambda column: column.kind.split_order):
            if (keys := column.kind.neighbourhood(column.lines)) is not None:
                placed = column.first >= 0
                near[placed] = keys.to_numpy()[column.first[placed]]
        return near

    def count_terms(self) -> Statistics:
        """Statistics to merge with those of other entities."""
        near = self.near

        def tally(column: Column) -> Tallies:
            lines = column.lines.with_columns(near=near[column.lines["row"].to_numpy()])
            parts = [column.kind.terms(lines[part]) for part in column.parts()]
            counts = {name: TermCounts.tally(np.concatenate([terms[name] for terms in parts])) for name in parts[0]}
            return Tallies(len(lines), counts)

        return dict(zip(self.columns, in_threads(tally, self.columns.values()), strict=True))

    def statistics(self) -> Statistics:
        return merge_statistics([self.count_terms()])


def _in_order(lines: pl.DataFrame) -> pl.DataFrame:
    """By row, and within a row by value, so that the order of triples leaves no trace."""
    by_row = lines if lines["row"].is_sorted() else lines.sort("row")
    return (lines.sort(lines.columns) if (by_row["row"].diff() == 0).any() else by_row).rechunk()
