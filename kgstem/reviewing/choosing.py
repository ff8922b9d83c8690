"""Which pairs are worth a person's time."""

import numpy as np
import polars as pl

from kgstem.arrays import logit
from kgstem.links.components import components
from kgstem.pipeline.run import Run
from kgstem.resolve import Outcome

REPEAT_COST = 0.5
"""In log-odds, for each pair of the same entity that comes earlier or has its answer."""


def most_informative(run: Run, answered: np.ndarray, withheld: np.ndarray) -> np.ndarray:
    """Positions among the run's pairs: nearest the threshold first, spread over entities.

    `answered` and `withheld` are the codes of pairs to leave out.
    """
    pairs, confirmed = run.scored.pairs, run.constraints.confirmed
    group = components(len(run.job.entities), confirmed.left, confirmed.right)
    asked = np.isin(pairs.codes, answered)
    implied = (group[pairs.left] == group[pairs.right]) | (run.resolution.outcomes == Outcome.FORBIDDEN)
    certainty = np.abs(logit(run.scores) - logit(np.array(run.job.settings.policy.threshold)))
    ranked = (
        pl.DataFrame({"left": pairs.left, "right": pairs.right, "certainty": certainty, "asked": asked})
        .with_columns(implied=implied)
        .with_row_index("at")
        .filter(~np.isin(pairs.codes, withheld))
        .sort(~pl.col("asked"), "certainty", "at")
        .with_columns(repeats=pl.int_range(pl.len()).over("left") + pl.int_range(pl.len()).over("right"))
        .filter(~pl.col("asked"))
        .sort("implied", pl.col("certainty") + REPEAT_COST * pl.col("repeats"), "at")
    )
    return ranked["at"].to_numpy()
