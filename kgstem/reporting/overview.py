"""Figures on the whole run: field coverage, scores, outcomes and publishers."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.evaluation.charts import histogram
from kgstem.explanation import Profiles
from kgstem.explanation.verdicts import CHAINED, OUTCOMES
from kgstem.pipeline.run import Run

BINS = 20
MAX_PUBLISHERS = 8
MAX_PUBLISHER_PAIRS = 12


@dataclass(frozen=True)
class Coverage:
    publisher: str
    entities: int
    shares: dict[str, float]
    """Of its entities, those that have each field."""


def origins(profiles: Profiles) -> pl.Series:
    """Each entity's publisher, or else its side."""
    job = profiles.job
    names = pl.Series(["source", "target"] if job.settings.linking else ["unknown"])
    return profiles.publishers.fill_null(names.gather(job.entities.is_target.astype(np.uint8))).alias("publisher")


def coverage(run: Run, publishers: pl.Series) -> list[Coverage]:
    """For the largest publishers, and for all together."""
    having = {name: column.lengths > 0 for name, column in run.job.entities.columns.items()}

    def of(name: str, among: np.ndarray) -> Coverage:
        return Coverage(name, int(among.sum()), {field: float(has[among].mean()) for field, has in having.items()})

    largest = publishers.value_counts().sort("count", "publisher", descending=[True, False])["publisher"]
    each = [of(name, (publishers == name).to_numpy()) for name in largest.head(MAX_PUBLISHERS)]
    return [*each, of("All", np.ones(len(publishers), bool))] if len(each) > 1 else each


def links_by_publishers(run: Run, publishers: pl.Series) -> pl.DataFrame:
    """`one`, `other` and their `links`, most first."""
    links = run.resolution.links
    ends = pl.DataFrame({"one": publishers.gather(links.left), "other": publishers.gather(links.right)})
    if not run.job.entities.linking:
        ends = ends.select(one=pl.min_horizontal("one", "other"), other=pl.max_horizontal("one", "other"))
    return ends.group_by("one", "other").len("links").sort("links", "one", "other", descending=[True, False, False])


def score_chart(run: Run) -> str:
    """Without the lowest bin, which would dwarf the rest."""
    counts = np.histogram(run.scores, BINS, (0, 1))[0].tolist()
    title = f"Without {counts[0]:,} pairs below {1 / BINS:g}"
    return histogram(title, [0, *counts[1:]], "Score", "Pairs")


def outcomes(run: Run) -> dict[str, int]:
    counts = {name: int((run.resolution.outcomes == outcome).sum()) for outcome, name in OUTCOMES.items()}
    counts[CHAINED] = int(run.resolution.chained.sum())
    return {name: count for name, count in counts.items() if count}
