"""Figures on the whole run: the headline, field coverage, scores, outcomes and publishers."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.evaluation.charts import histogram
from kgstem.explanation import Profiles
from kgstem.explanation.verdicts import CHAINED, OUTCOMES
from kgstem.pipeline.run import Run
from kgstem.resolve import Outcome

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
    """Each compared pair counts once."""
    pairs, resolution = run.scored.pairs, run.resolution
    linked = resolution.links.find(pairs.left, pairs.right) >= 0
    direct = resolution.outcomes == Outcome.LINKED
    counts = {OUTCOMES[Outcome.LINKED]: direct.sum(), CHAINED: (linked & ~direct).sum()}
    counts |= {
        name: (resolution.outcomes[~linked] == one).sum() for one, name in OUTCOMES.items() if name not in counts
    }
    return {name: int(count) for name, count in counts.items() if count}


def link_count(run: Run) -> str:
    """How the link file's count follows from the outcomes."""
    links = run.resolution.links
    total, chained = len(links), int(run.resolution.chained.sum())
    if not chained:
        return f"The link file has {_counted(total, 'link')}: one for each linked pair."
    unseen = int((run.scored.pairs.find(links.left, links.right) < 0).sum())
    return (
        f"The link file has {total:,} links: {total - chained:,} direct ones, and {chained:,} through a chain"
        + (f", of which {unseen:,} were never compared" if unseen else "")
        + ". Those have the score of their cluster's weakest link there, not their own."
    )


def headline(run: Run) -> tuple[str, str]:
    """The result in one sentence, and what its words mean."""
    entities, links, sizes = run.job.entities, run.resolution.links, np.bincount(run.resolution.cluster)
    if entities.linking:
        sources, targets = np.bincount(entities.is_target, minlength=2).tolist()
        if not len(links):
            return f"None of the source's {_counted(sources, 'record')} has a match", f"The target has {targets:,}."
        return (
            f"{len(np.unique(links.left)):,} of the source's {_counted(sources, 'record')} have a match",
            f"They match {len(np.unique(links.right)):,} of the target's {targets:,}, "
            f"by {_counted(len(links), 'link')}. "
            "A link says that two records describe the same thing, and a cluster is the records that links join.",
        )
    if not len(links):
        return f"No duplicates among {_counted(len(entities), 'record')}", "Each seems to describe another thing."
    things = np.count_nonzero(sizes)
    extra = len(entities) - things
    return (
        f"{extra:,} of {len(entities):,} records {'is a duplicate' if extra == 1 else 'are duplicates'}",
        f"Without them {things:,} would remain. {sizes[sizes > 1].sum():,} records form "
        f"{_counted(int((sizes > 1).sum()), 'cluster')}: groups that each describe one thing. "
        f"A link joins two records of a cluster, which makes {_counted(len(links), 'link')}.",
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
