"""The evidence on a chunk of pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from kgstem.arrays import runs
from kgstem.blocking import Pairs
from kgstem.errors import KgstemError
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.fields.statistics import Statistics

SHORTLIST = 4
"""How many pairs of values get the full comparison."""


@dataclass(frozen=True)
class Comparison:
    entities: Entities
    statistics: Statistics
    pairs: Pairs
    _found: dict[str, Evidence] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, which: np.ndarray | slice) -> "Comparison":
        return Comparison(self.entities, self.statistics, self.pairs[which])

    def same_publisher(self) -> np.ndarray:
        """1 or -1, and 0 where a publisher is unknown."""
        a, b = (self.entities.publishers[rows] for rows in (self.pairs.left, self.pairs.right))
        return np.where((a > 0) & (b > 0), np.where(a == b, 1, -1), 0)

    def field(self, name: str | None) -> Evidence:
        """One field's evidence, with a `similarity` from 0 to 1. NaN where either entity lacks the field."""
        if name is None or name not in self.entities.columns:
            return self._absent()
        if name not in self._found:
            self._found[name] = self._compare(name)
        return self._found[name]

    def _absent(self) -> Evidence:
        return {"present": np.zeros(len(self), np.float32), "similarity": np.full(len(self), np.nan, np.float32)}

    def _compare(self, name: str) -> Evidence:
        column, size = self.entities.columns[name], len(self.pairs)
        owner, i, j = column.line_pairs(self.pairs.left, self.pairs.right)
        evidence = self._absent()
        if not len(owner):
            return evidence
        if not column.is_single:
            owner, i, j = self._shortlist(name, owner, i, j)
        found = column.kind.compare(self._lines(name, i), self._lines(name, j), self.statistics[name])
        best: np.ndarray | slice = slice(None)
        if not column.is_single:
            best = np.lexsort((-found["similarity"].astype(np.float32), owner))[runs(owner)[0]]
        owner = owner[best]
        evidence["present"][owner] = 1
        for feature, values in found.items():
            evidence[feature] = np.full(size, np.nan, np.float32)
            evidence[feature][owner] = values[best]
        return evidence

    def _shortlist(self, name: str, owner: np.ndarray, i: np.ndarray, j: np.ndarray) -> tuple[np.ndarray, ...]:
        """Of each pair's values, those that promise most."""
        if runs(owner)[1].max() <= SHORTLIST:
            return owner, i, j
        order = np.lexsort((-self.entities.columns[name].estimator(self.statistics[name])(i, j), owner))
        kept = np.sort(order[np.arange(len(owner)) - np.repeat(*runs(owner)) < SHORTLIST])
        return owner[kept], i[kept], j[kept]

    def _lines(self, name: str, at: np.ndarray) -> pl.DataFrame:
        column = self.entities.columns[name]
        lines = column.lines[[key for key in column.lines.columns if key not in column.kind.not_compared]][at]
        rows = lines["row"].to_numpy()
        lines = lines.with_columns(near=self.entities.near[rows])
        if not column.kind.needs_context:
            return lines
        others = [
            other.lines["norm"].gather(pl.Series(other.first[rows]).replace(-1, None))
            for other in self.entities.columns.values()
            if other.kind.has_words and other is not column and len(other.lines)
        ]
        return lines.with_columns(context=pl.concat_str(pl.lit(""), *others, separator=" ", ignore_nulls=True))


def as_matrix(evidence: Evidence, names: Sequence[str], size: int) -> np.ndarray:
    """The named evidence as float32 columns. A name is `group.feature`; NaN stands for a field that no pair has."""
    matrix = np.full((size, len(names)), np.nan, np.float32, order="F")
    for number, name in enumerate(names):
        if name in evidence:
            matrix[:, number] = evidence[name]
        elif (present := evidence.get(f"{name.rpartition('.')[0]}.present")) is None or present.any():
            raise KgstemError(f"The model asks for the evidence `{name}`, which this kgstem lacks. Train it again.")
    return matrix


def grouped(group: str, evidence: Evidence) -> Evidence:
    return {f"{group}.{feature}": values for feature, values in evidence.items()}
