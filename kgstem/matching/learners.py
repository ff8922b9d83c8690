"""Classifiers that are fitted with scikit-learn, kept as JSON, and predict log-odds with NumPy alone."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from kgstem.arrays import slices

_CHUNK = 2048


def to_lists(values: np.ndarray) -> Any:
    """Five significant digits keep a model small and change no decision."""
    return np.char.mod("%.5g", values).astype(float).tolist()


def _standardise(features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a column may be all missing
        mean, spread = np.nan_to_num(np.nanmean(features, axis=0)), np.nan_to_num(np.nanstd(features, axis=0))
    scale = np.where(spread > 1e-4, 1 / np.maximum(spread, 0.25), 0).astype(np.float32)
    return mean, scale, np.nan_to_num((features - mean) * scale).astype(np.float32, order="C")


@dataclass(frozen=True)
class Network:
    """Small multi-layer perceptrons, averaged. A missing value counts as the column's mean."""

    mean: np.ndarray
    scale: np.ndarray
    members: list[list[np.ndarray]]
    """Each is its layers' weights, with the bias as the last row."""

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray | None = None,
        hidden: tuple[int, ...] = (32,),
        members: int = 3,
        epochs: int = 30,
        penalty: float = 0.05,
    ) -> "Network":
        from sklearn.neural_network import MLPClassifier

        mean, scale, standard = _standardise(features)
        fitted = []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # stopping after a fixed number of epochs is intended
            for seed in range(members):
                settings = {"alpha": penalty, "batch_size": min(512, len(labels)), "learning_rate_init": 0.004}
                network = MLPClassifier(hidden, max_iter=epochs, n_iter_no_change=epochs, random_state=seed, **settings)
                network.fit(standard, labels, sample_weight=weights)
                fitted.append([np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)])
        return cls(mean, scale, fitted)

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        result = np.zeros(len(features))
        for part in slices(len(features), _CHUNK):
            standard = (features[part] - self.mean) * self.scale
            standard[np.isnan(standard)] = 0
            # BLAS rounds a row by its place in the chunk. In single precision that could decide a tie.
            standard = standard.astype(np.float64)
            for *hidden, last in self.members:
                values = standard
                for layer in hidden:
                    values = np.maximum(values @ layer[:-1] + layer[-1], 0)
                result[part] += values @ last[:-1, 0] + last[-1, 0]
        return (result / len(self.members)).astype(np.float32)

    def to_json(self) -> dict[str, Any]:
        members = [[to_lists(layer) for layer in member] for member in self.members]
        return {"mean": to_lists(self.mean), "scale": to_lists(self.scale), "members": members}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Network":
        members = [[np.array(layer, np.float32) for layer in member] for member in data["members"]]
        return cls(np.array(data["mean"], np.float32), np.array(data["scale"], np.float32), members)


MISSING = np.float32(-1e6)
"""Trees see a missing value as lower than any other."""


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
        """Gradient boosting; the sum is log-odds."""
        from sklearn.ensemble import HistGradientBoostingClassifier
        from threadpoolctl import threadpool_limits

        settings = {"l2_regularization": 3.0, "max_features": 0.4, "early_stopping": False, "random_state": 0}
        boosted = HistGradientBoostingClassifier(max_iter=trees, max_depth=depth, learning_rate=rate, **settings)
        # On data this small, OpenMP's threads gain nothing, and they wait for each other when a core is busy.
        with threadpool_limits(1, "openmp"):
            boosted.fit(np.nan_to_num(features, nan=float(MISSING)), labels, sample_weight=weights)
        # scikit-learn offers no public view of these trees; a test holds this copy to its predictions.
        nodes = [predictors[0].nodes for predictors in boosted._predictors]
        names = "left", "right", "feature_idx", "num_threshold", "value"
        grown = cls.from_nodes([tuple(tree[name] for name in names) for tree in nodes], depth)
        grown.leaves[0] += boosted._baseline_prediction.item()
        return grown

    @classmethod
    def from_nodes(cls, trees: list[tuple[np.ndarray, ...]], depth: int) -> "Trees":
        """From each tree's left children, right children, columns, cuts and values. A leaf's child is at most 0."""
        heaps = []
        for left, right, column, cut, value in trees:
            levels = [np.zeros(1, np.int64)]
            for _ in range(depth):
                at = levels[-1]
                levels.append(np.where(left[at] > 0, [left[at], right[at]], at).T.ravel())
            inner = np.concatenate(levels[:-1])
            heaps.append((np.maximum(column[inner], 0), cut[inner], value[levels[-1]]))
        columns, cuts, leaves = (np.array(part) for part in zip(*heaps, strict=True))
        return cls(columns.astype(np.int32), cuts.astype(np.float32), leaves.astype(np.float32))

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
