"""The evidence on a chunk of pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from kgstem.arrays import runs
from kgstem.blocking import Pairs
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.fields.statistics import Statistics


@dataclass(frozen=True)
class Comparison:
    entities: Entities
    statistics: Statistics
    pairs: Pairs
    _found: dict[str, Evidence] = field(default_factory=dict)

    def field(self, name: str) -> Evidence:
        """One field's evidence. NaN where either entity lacks the field, as `present` says."""
        if name not in self._found:
            self._found[name] = self._compare(name)
        return self._found[name]

    def _compare(self, name: str) -> Evidence:
        column, size = self.entities.columns[name], len(self.pairs)
        owner, i, j = column.line_pairs(self.pairs.left, self.pairs.right)
        evidence = {"present": np.zeros(size, np.float32)}
        if not len(owner):
            return evidence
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
    """The named evidence as float32 columns; NaN for what there is none of."""
    matrix = np.empty((size, len(names)), np.float32, order="F")
    for number, name in enumerate(names):
        matrix[:, number] = evidence.get(name, 0 if name.endswith(".present") else np.nan)
    return matrix
