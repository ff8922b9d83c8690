"""A base matcher that learns single words: "gym" left over in a name speaks against a match, "inc" does not."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.fields.language.words import Words
from kgstem.matching.bases import FOLDS
from kgstem.matching.comparison import Comparison

_KINDS = ("name", "category")
_TERMS = pl.Schema({"pair": pl.Int64, "term": pl.String})


def terms_of(comparison: Comparison) -> pl.DataFrame:
    """Each pair's words, marked with their field and with whether one entity has them or both."""
    pairs, found = comparison.pairs, [_TERMS.to_frame()]
    for name, column in comparison.entities.columns.items():
        both = np.flatnonzero((column.first[pairs.left] | column.first[pairs.right]) >= 0)
        if column.kind.field.kind in _KINDS and len(both):
            sides = (Words(column.lines["norm"].gather(column.first[end[both]])) for end in (pairs.left, pairs.right))
            words = pl.concat(pl.DataFrame({"pair": both[side.owner], "word": side.text}).unique() for side in sides)
            counted = words.group_by("pair", "word").len()
            found.append(counted.select("pair", term=pl.format("{} {} {}", pl.lit(name), "len", "word")))
    return pl.concat(found)


@dataclass(frozen=True)
class Wording:
    weights: dict[str, float]

    @classmethod
    def fit(cls, terms: pl.DataFrame, believed: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> "Wording":
        """What each term adds to the log-odds already believed. Pairs of weight 0 are left out."""
        from scipy.sparse import csr_array, hstack
        from sklearn.linear_model import LogisticRegression

        terms = terms.filter(weights[terms["pair"].to_numpy()] > 0).filter(pl.len().over("term") > 1).sort("term")
        known, column = terms["term"].unique(maintain_order=True), terms["term"].rle_id().to_numpy()
        present = csr_array((np.ones(len(terms)), (terms["pair"].to_numpy(), column)), (len(labels), len(known)))
        inputs = hstack([csr_array(believed.clip(-8, 8)[:, None]), present], format="csr")
        learned = LogisticRegression(C=0.5, max_iter=300).fit(inputs, labels, sample_weight=weights).coef_[0, 1:]
        return cls({term: round(float(w), 3) for term, w in zip(known, learned, strict=True) if abs(w) > 0.02})

    def log_odds(self, terms: pl.DataFrame, size: int) -> np.ndarray:
        weights = terms["term"].replace_strict(self.weights, default=0.0, return_dtype=pl.Float64)
        return np.bincount(terms["pair"].to_numpy(), weights.to_numpy(), size).astype(np.float32)


def fit_wording(
    comparison: Comparison, believed: np.ndarray, labels: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> tuple[Wording, np.ndarray]:
    """Fitted on all pairs, and every pair's log-odds from a fit that never saw its fold."""
    terms, held_out = terms_of(comparison), np.zeros(len(labels), np.float32)
    for fold in range(FOLDS):
        partial = Wording.fit(terms, believed, labels, weights * (folds != fold))
        held_out[folds == fold] = partial.log_odds(terms, len(labels))[folds == fold]
    return Wording.fit(terms, believed, labels, weights), held_out
