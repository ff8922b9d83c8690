"""Which pairs are worth a person's time."""

import numpy as np
import polars as pl

from kgstem.arrays import logit
from kgstem.explanation.profiles import all_names, columns_of
from kgstem.fields.entities import Entities
from kgstem.links.components import components
from kgstem.pipeline.run import Run
from kgstem.resolve import Outcome

REPEAT_COST = 0.7
"""In log-odds, for each doubling of the earlier pairs that share an entity, a district or a name's first word."""
DISTRICT_DEGREES = 0.01


def is_implied(run: Run) -> np.ndarray:
    """For each of the run's pairs, whether its answer follows from labels or constraints."""
    pairs, confirmed = run.scored.pairs, run.constraints.confirmed
    group = components(len(run.job.entities), confirmed.left, confirmed.right)
    return (group[pairs.left] == group[pairs.right]) | (run.resolution.outcomes == Outcome.FORBIDDEN)


def most_informative(run: Run, answered: np.ndarray, withheld: np.ndarray) -> np.ndarray:
    """Positions among the run's pairs: nearest the threshold first, but unlike those before them.

    `answered` and `withheld` are the codes of pairs to leave out.
    """
    pairs = run.scored.pairs
    certainty = np.abs(logit(run.scores) - logit(np.array(run.job.settings.policy.threshold)))
    traits = _traits(run.job.entities)[pairs.left].with_columns(left=pairs.left, right=pairs.right)
    earlier = (pl.when(pl.col(name).is_not_null()).then(pl.int_range(pl.len()).over(name)) for name in traits.columns)
    ranked = (
        traits.with_columns(certainty=certainty, asked=np.isin(pairs.codes, answered), implied=is_implied(run))
        .with_row_index("at")
        .filter(~np.isin(pairs.codes, withheld))
        .sort(~pl.col("asked"), "certainty", "at")
        .with_columns(repeats=pl.sum_horizontal((count + 1).log(2) for count in earlier))
        .filter(~pl.col("asked"))
        .sort("implied", pl.col("certainty") + REPEAT_COST * pl.col("repeats"), "at")
    )
    return ranked["at"].to_numpy()


def _traits(entities: Entities) -> pl.DataFrame:
    """For each entity, hashes of its `district` and of its name's first `word`, or null."""
    word = all_names(entities).select("row", word=pl.col("value").str.to_lowercase().str.extract(r"(\w{3,})").hash())
    traits = [word.unique("row", keep="first")]
    for column in columns_of(entities, "geo")[:1]:
        cell = pl.struct((pl.col("lat", "lon") / DISTRICT_DEGREES).floor())
        traits.append(column.lines.select("row", district=cell.hash()).unique("row", keep="first"))
    rows = pl.DataFrame({"row": np.arange(len(entities), dtype=np.uint32)})
    return pl.concat([rows, *traits], how="align_left").drop("row")
