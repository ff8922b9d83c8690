"""How precision and recall move with the threshold, and whether scores are honest probabilities."""

import polars as pl

from kgstem.evaluation.charts import line_chart
from kgstem.evaluation.measures import Evaluation

GRID = 200


def threshold_curve(evaluation: Evaluation) -> pl.DataFrame:
    """`precision`, `recall` and `f1` of the links at or above each `threshold`, from the highest down."""
    matches = evaluation.true_positives + evaluation.false_negatives
    steps = _scored(evaluation).group_by(threshold="score").agg(hits=pl.col("match").sum(), links=pl.len())
    steps = steps.sort("threshold", descending=True).with_columns(pl.col("hits", "links").cum_sum())
    return steps.select(
        "threshold",
        precision=pl.col("hits") / pl.col("links"),
        recall=pl.col("hits") / max(matches, 1),
        f1=2 * pl.col("hits") / (pl.col("links") + matches),
    )


def calibration(evaluation: Evaluation, bins: int = 10) -> pl.DataFrame:
    """For each band of scores: the mean `score`, the `share` that are true, and the number of `links`."""
    band = (pl.col("score") * bins).floor().clip(0, bins - 1).alias("band")
    bands = _scored(evaluation).group_by(band).agg(pl.col("score").mean(), share=pl.col("match").mean(), links=pl.len())
    return bands.sort("band").drop("band")


def precision_recall_chart(evaluation: Evaluation) -> str:
    """Links without scores give a single point."""
    points = _thinned(threshold_curve(evaluation)).select("recall", "precision").rows()
    points = points or [(evaluation.recall, evaluation.precision)]
    return line_chart("Precision and recall", {"links": points}, "Recall", "Precision")


def calibration_chart(evaluation: Evaluation) -> str:
    points = calibration(evaluation).select("score", "share").rows()
    return line_chart("Calibration", {"links": points}, "Score", "Share of true links", diagonal=True)


def _scored(evaluation: Evaluation) -> pl.DataFrame:
    return evaluation.judged.filter("linked").drop_nulls("score")


def _thinned(curve: pl.DataFrame) -> pl.DataFrame:
    """One point for each cell of a grid that is as fine as the plot."""
    cell = pl.struct((pl.col("recall", "precision") * GRID).round())
    return curve.filter(cell.is_last_distinct())
