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
RIVALLING = -3.0
"""Log-odds below which a pair is no rival worth telling from a copy."""


def are_copies(comparison: Comparison, evidence: Evidence) -> np.ndarray:
    alike = (as_matrix(evidence, ["label.equal", "geo.same_point"], len(comparison)) == 1).all(axis=1)
    pairs = comparison.pairs[alike]
    alike[alike] = _fingerprints(comparison.entities, pairs.left) == _fingerprints(comparison.entities, pairs.right)
    return alike


def pair_fingerprints(comparison: Comparison, wanted: np.ndarray) -> np.ndarray:
    """A number that two wanted pairs share if their records are copies; 0 for the others. It fits a float32."""
    pairs, prints = comparison.pairs[wanted], np.zeros(len(comparison), np.float32)
    left, right = (_fingerprints(comparison.entities, rows) for rows in (pairs.left, pairs.right))
    prints[wanted] = ((left + 3 * right) >> 40) + 1
    return prints


def first_of_copies(pairs: Pairs, prints: np.ndarray) -> np.ndarray:
    """For each pair, the position of the first that differs from it only by copies."""
    first, at = np.arange(len(pairs)), np.flatnonzero(prints)
    ends = pl.DataFrame({"left": pairs.left[at], "right": pairs.right[at], "print": prints[at], "first": at})
    for end in ("left", "right"):
        ends = ends.with_columns(pl.col("first").min().over(end, "print"))
    first[at] = ends["first"].to_numpy()
    return first


def _fingerprints(entities: Entities, rows: np.ndarray) -> np.ndarray:
    prints = np.zeros(len(rows), np.uint64)
    for seed, column in enumerate(entities.columns.values()):
        if len(rows) and len(column.lines) and not column.kind.gathers:
            lines = column.take(rows).lines
            values = lines.select("norm") if "norm" in lines else lines.drop("row")
            np.add.at(prints, lines["row"].to_numpy(), values.hash_rows(seed).to_numpy())
    return prints
