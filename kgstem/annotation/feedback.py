"""Confidences corrected by what a user has judged or annotated."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.arrays import logit, sigmoid
from kgstem.matching.learners import fit_logistic

LEAST_JUDGED = 0.02
FORM = (
    pl.when(pl.col("exact").str.contains(r"\p{Ll}")).then(pl.col("exact").str.to_lowercase()).otherwise("exact")
).alias("form")
_INPUTS = {
    # Each input's weight before any example, for spotted and for given mentions.
    "log_odds": (1, 1),
    "bias": (0, 0),
    "one_word": (0, 0),
    "capitals": (0, 0),
    "form_good": (2, 1),
    "form_bad": (-4.5, -1),
    "entity_good": (0.3, 0.3),
    "entity_bad": (-0.3, 0),
}
_PENALTY = 3.0


@dataclass(frozen=True)
class Feedback:
    counts: pl.DataFrame
    """In how many documents each `form` was a `good` and a `bad` mention of each `entity`."""
    weights: dict[str, dict[str, float]]
    """By input, for `spotted` and for `given` mentions."""

    def adjust(self, found: pl.DataFrame, given: bool) -> pl.DataFrame:
        weights = self.weights["given" if given else "spotted"]
        odds = inputs(found, self.counts).select(list(weights)).to_numpy() @ np.array(list(weights.values()))
        return found.with_columns(confidence=sigmoid(odds))


def inputs(found: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    by_entity = counts.group_by("entity").agg(entity_good=pl.col("good").sum(), entity_bad=pl.col("bad").sum())
    return (
        found.select("exact", "entity", FORM, log_odds=logit(found["confidence"].to_numpy().clip(0.001, 0.999)))
        .join(
            counts.rename({"good": "form_good", "bad": "form_bad"}),
            on=["form", "entity"],
            how="left",
            maintain_order="left",
        )
        .join(by_entity, on="entity", how="left", maintain_order="left")
        .with_columns(
            pl.selectors.ends_with("_good", "_bad").fill_null(0).log1p(),
            bias=1,
            one_word=~pl.col("exact").str.contains(r"\s"),
            capitals=~pl.col("exact").str.contains(r"\p{Ll}"),
        )
        .select(list(_INPUTS))
        .cast(pl.Float64)
    )


def fit_weights(examples: list[pl.DataFrame], given: bool) -> dict[str, float]:
    """From `inputs` that say whether each was `good`. With few, the weights stay near their defaults."""
    weights = np.array([pair[given] for pair in _INPUTS.values()], float)
    if examples:
        rows = pl.concat(examples).sort(pl.all())
        weights = fit_logistic(rows.drop("good").to_numpy(), rows["good"].to_numpy(), penalty=_PENALTY, prior=weights)
    return dict(zip(_INPUTS, weights.round(4).tolist(), strict=True))
