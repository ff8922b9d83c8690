"""What a curator should look at first: the largest and weakest clusters, and doubtful pairs."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.blocking import Pairs
from kgstem.explanation import Profile, Profiles
from kgstem.pipeline.run import Run
from kgstem.resolve import Outcome

CLUSTERS = 10
MEMBERS = 20
PAIRS = 25
MARGIN = 0.4


@dataclass(frozen=True)
class ShownCluster:
    size: int
    weakest: float
    """The score of its weakest link."""
    members: list[Profile]
    """The first few."""


def largest_and_weakest(run: Run, profiles: Profiles) -> tuple[list[ShownCluster], list[ShownCluster]]:
    cluster, links = run.resolution.cluster, run.resolution.links
    scores = pl.DataFrame({"cluster": cluster[links.left], "weakest": run.resolution.scores})
    scores = scores.group_by("cluster").min().sort("cluster")
    scores = scores.with_columns(size=np.bincount(cluster)[scores["cluster"].to_numpy()])

    def first(*order: pl.Expr) -> list[ShownCluster]:
        return [
            ShownCluster(size, weakest, profiles.of(np.flatnonzero(cluster == number)[:MEMBERS]))
            for number, weakest, size in scores.sort(order, maintain_order=True).head(CLUSTERS).rows()
        ]

    return first(-pl.col("size"), pl.col("weakest")), first(pl.col("weakest"))


def doubtful(run: Run) -> np.ndarray:
    """The places of the unlabelled pairs that score near the threshold, nearest first."""
    pairs, labels = run.scored.pairs, run.job.labels
    labelled = Pairs.of(labels["left"].to_numpy(), labels["right"].to_numpy()).find(pairs.left, pairs.right) >= 0
    margins = np.abs(run.scores - run.job.settings.policy.threshold)
    near = np.flatnonzero((margins < MARGIN) & (run.scores > 0.05) & (run.scores < 0.95) & ~labelled)
    return near[np.argsort(margins[near], kind="stable")]


def overruled(run: Run) -> np.ndarray:
    """The places of the pairs that reach the threshold and are still not linked, best first."""
    pairs, resolution = run.scored.pairs, run.resolution
    high = np.flatnonzero((run.scores >= run.job.settings.policy.threshold) & (resolution.outcomes != Outcome.LINKED))
    high = high[resolution.links.find(pairs.left[high], pairs.right[high]) < 0]
    return high[np.argsort(-run.scores[high], kind="stable")]
