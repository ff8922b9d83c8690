"""Records that are alike in every field, position included. They are one place, not namesakes or rivals."""

import numpy as np
import polars as pl

from kgstem.blocking import Pairs
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.matching import Comparison
from kgstem.matching.comparison import as_matrix

COPIED = 5.0
"""Log-odds that make up for the copies' own name and point looking common."""


def are_copies(comparison: Comparison, evidence: Evidence) -> np.ndarray:
    alike = (as_matrix(evidence, ["label.equal", "geo.same_point"], len(comparison)) == 1).all(axis=1)
    pairs = comparison.pairs[alike]
    alike[alike] = _fingerprints(comparison.entities, pairs.left) == _fingerprints(comparison.entities, pairs.right)
    return alike


def first_of_copies(entities: Entities, pairs: Pairs, log_metres: np.ndarray) -> np.ndarray:
    """For each pair, the position of the first that differs from it only by a copy at one end or both."""
    ends = pl.DataFrame({"left": pairs.left, "right": pairs.right, "metres": log_metres}).with_row_index("at")
    # Copies are equally far from a partner, which leaves few records to read.
    tied = ends.filter(pl.col("metres").is_not_nan()).filter(
        pl.any_horizontal(pl.struct(end, "metres").is_duplicated() for end in ("left", "right"))
    )
    tied = tied.with_columns(**{end: _fingerprints(entities, tied[end].to_numpy()) for end in ("left", "right")})
    first = np.arange(len(pairs))
    first[tied["at"].to_numpy()] = tied.select(pl.col("at").min().over("left", "right")).to_series().to_numpy()
    return first


def _fingerprints(entities: Entities, rows: np.ndarray) -> np.ndarray:
    prints = np.zeros(len(rows), np.uint64)
    for seed, column in enumerate(entities.columns.values()):
        if len(rows) and len(column.lines) and not column.kind.gathers:
            lines = column.take(rows).lines
            values = lines.select("norm") if "norm" in lines else lines.drop("row")
            np.add.at(prints, lines["row"].to_numpy(), values.hash_rows(seed).to_numpy())
    return prints
