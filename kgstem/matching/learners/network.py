"""Small neural networks, fitted with scikit-learn."""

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
