"""Measures of whole clusters, which is what readers of owl:sameAs get."""

from dataclasses import dataclass

import polars as pl

from kgstem.evaluation.measures import Counts, Evaluation
from kgstem.links.components import components
from kgstem.links.model import PAIR, numbered


@dataclass(frozen=True)
class ClusterScores:
    exact: Counts
    """Clusters that have just the members of a gold cluster, those that do not, and gold clusters not found."""
    b_cubed_precision: float
    b_cubed_recall: float
    broken_differences: int
    """Pairs labelled different that the links put in one cluster, directly or through a chain."""
    contradictions: int
    """Pairs labelled different that the gold's own matches chain together."""
    implied_links: int
    """Unlabelled links that follow from a chain of the gold's matches."""

    @property
    def b_cubed_f1(self) -> float:
        total = self.b_cubed_precision + self.b_cubed_recall
        return 2 * self.b_cubed_precision * self.b_cubed_recall / total if total else 0.0


def score_clusters(evaluation: Evaluation) -> ClusterScores:
    """Compare the clusters of the judged links with the gold's, over the entities that either one links."""
    pairs = evaluation.pairs
    if evaluation.two_sided:
        pairs = pairs.with_columns((pl.lit(side[0]) + pl.col(side)).alias(side) for side in PAIR)
    ids, pairs = numbered(pairs)
    counted = pl.col("match").is_not_null() if evaluation.world == "open" else pl.lit(True)
    gold, found, published = (
        pl.Series(components(len(ids), edges["source"].to_numpy(), edges["target"].to_numpy()))
        for edges in (pairs.filter("match"), pairs.filter("linked", counted), pairs.filter("linked"))
    )
    entities = pl.DataFrame({"gold": gold, "found": found}).with_columns(
        gold_size=pl.len().over("gold"), found_size=pl.len().over("found"), shared=pl.len().over("gold", "found")
    )
    entities = entities.filter(pl.max_horizontal("gold_size", "found_size") > 1)
    exact = entities.filter(shared=pl.col("gold_size"), found_size=pl.col("gold_size"))["gold"].n_unique()
    found_count, gold_count = (
        entities.filter(pl.col(f"{side}_size") > 1)[side].n_unique() for side in ("found", "gold")
    )
    precision, recall = entities.select(
        (pl.col("shared") / pl.col(f"{side}_size")).mean().alias(side) for side in ("found", "gold")
    ).row(0)

    def joined(clusters: pl.Series, chosen: pl.Expr) -> int:
        ends = pairs.filter(chosen)
        return int((clusters.gather(ends["source"]) == clusters.gather(ends["target"])).sum())

    return ClusterScores(
        Counts(exact, found_count - exact, gold_count - exact),
        precision or 0.0,
        recall or 0.0,
        broken_differences=joined(published, ~pl.col("match")),
        contradictions=joined(gold, ~pl.col("match")),
        implied_links=joined(gold, pl.col("match").is_null()),
    )
