"""Boosted trees. scikit-learn's fast ones offer no public view of their nodes, so these are grown here."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kgstem.arrays import sigmoid, slices
from kgstem.matching.learners.network import to_lists

MISSING = np.float32(-1e6)
"""Trees see a missing value as lower than any other."""
_BINS = 64
_ROWS_PER_TREE = 40_000
_COLUMN_SHARE = 0.4
_PENALTY = 3.0


@dataclass(frozen=True)
class Trees:
    """Trees whose leaves add up. A tree's nodes are in heap order: the children of n are 2n + 1 and 2n + 2."""

    columns: np.ndarray
    cuts: np.ndarray
    leaves: np.ndarray

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray | None = None,
        trees: int = 150,
        depth: int = 5,
        rate: float = 0.08,
    ) -> "Trees":
        """Gradient boosting on binned features; the sum is log-odds."""
        random, weights = np.random.default_rng(0), np.ones(len(labels)) if weights is None else weights
        bins, edges = _binned(np.nan_to_num(features, nan=float(MISSING)))
        start = np.log((weights @ labels + 1) / (weights @ (1 - labels) + 1))
        log_odds, everyone = np.full(len(labels), start), np.arange(len(labels))
        grown: list[tuple[np.ndarray, ...]] = []
        for _ in range(trees):
            chance = sigmoid(log_odds)
            slopes = np.stack([labels - chance, chance * (1 - chance)]) * weights
            # Splits are chosen on a sample in which doubtful rows are likelier, and count for that much less.
            kept = np.minimum(1, _ROWS_PER_TREE * (size := np.hypot(*slopes) + 1e-9) / size.sum())
            rows = everyone if len(labels) <= _ROWS_PER_TREE else np.flatnonzero(random.random(len(labels)) < kept)
            sample = slopes if rows is everyone else slopes[:, rows] / kept[rows]
            sampled_bins, node, splits = bins[:, rows], np.zeros(len(labels), np.int64), []
            for level in range(depth):
                tried = random.permutation(len(bins))[: int(_COLUMN_SHARE * len(bins)) + 2]
                column, cut = _best_splits(sampled_bins[tried], node[rows], 2**level, sample)
                splits.append((tried[column], edges[tried[column], cut]))
                node = 2 * node + (bins[tried[column][node], everyone] > cut[node])
            gradient, curvature = (np.bincount(node, slope, 2**depth) for slope in slopes)
            leaves = rate * gradient / (curvature + _PENALTY)
            log_odds += leaves[node]
            grown.append((*map(np.concatenate, zip(*splits, strict=True)), leaves + start * (not grown)))
        columns, cuts, values = (np.array(part) for part in zip(*grown, strict=True))
        return cls(columns.astype(np.int32), cuts.astype(np.float32), values.astype(np.float32))

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        count, inner = self.columns.shape
        result = np.zeros(len(features), np.float32)
        tree = np.arange(count, dtype=np.int32)
        for part in slices(len(features), 512):
            chunk = np.nan_to_num(features[part], nan=float(MISSING)).astype(np.float32, order="C")
            row = np.arange(len(chunk), dtype=np.int32)[:, None] * chunk.shape[1]
            node = np.zeros((len(chunk), count), np.int32)
            for _ in range(inner.bit_length()):
                at = node + tree * inner
                node = 2 * node + 1 + (chunk.take(row + self.columns.take(at)) > self.cuts.take(at))
            result[part] = self.leaves.take(node - inner + tree * (inner + 1)).sum(axis=1)
        return result

    def to_json(self) -> dict[str, Any]:
        return {"columns": self.columns.tolist(), "cuts": to_lists(self.cuts), "leaves": to_lists(self.leaves)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Trees":
        return cls(np.array(data["columns"], np.int32), *(np.array(data[k], np.float32) for k in ("cuts", "leaves")))


def _binned(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns by rows of bin numbers; and each bin's upper edge, halfway between values so that rounding is safe."""
    bins, edges = np.zeros(features.shape[::-1], np.uint8), np.full((features.shape[1], _BINS), -MISSING)
    for number, column in enumerate(features.T):
        values = np.unique(column)
        tops = values
        if len(values) >= _BINS:
            quantiles = np.quantile(column[column > values[0]], np.linspace(0, 1, _BINS - 2), method="lower")
            tops = np.union1d(values[0], quantiles)
        cuts = (tops[:-1] + values[np.searchsorted(values, tops[:-1]) + 1]) / 2
        bins[number], edges[number, : len(cuts)] = np.searchsorted(cuts, column), cuts
    return bins, edges


def _best_splits(bins: np.ndarray, node: np.ndarray, nodes: int, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each node of a level, the column and the last bin on the left that lower the loss most."""
    first = node * _BINS
    cells = (first + column for column in bins)
    sums = np.array([[np.bincount(cell, slope, nodes * _BINS) for slope in slopes] for cell in cells])
    left = sums.reshape(len(bins), 2, nodes, _BINS).cumsum(axis=3)
    gains = np.add(*(side[:, 0] ** 2 / (side[:, 1] + _PENALTY) for side in (left, left[..., -1:] - left)))
    return np.divmod(np.moveaxis(gains, 0, 1).reshape(nodes, -1).argmax(axis=1), _BINS)
