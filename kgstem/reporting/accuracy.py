"""The run against labelled pairs, without taking credit for labels that it was given."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from kgstem.blocking import Pairs
from kgstem.errors import KgstemError
from kgstem.evaluation import Evaluation, score_links
from kgstem.evaluation.curves import precision_recall_chart
from kgstem.explanation import Explanation, Profiles, explain_pairs
from kgstem.files import FilePath
from kgstem.links import read_gold
from kgstem.pipeline.run import Run, conclude
from kgstem.reporting.picks import PAIRS

LEAST_SCORE = 0.01
"""Where the curve ends."""


@dataclass(frozen=True)
class Accuracy:
    evaluation: Evaluation
    labels: int
    own_labels: bool
    """Whether these are the labels that the run was given."""
    left_out: int
    """Labels that the run was given, which count neither for it nor against it."""
    curve: str
    false_links: list[Explanation]
    missed_links: list[Explanation]


def measure(run: Run, profiles: Profiles, gold: FilePath | None) -> Accuracy | None:
    """Against `gold`, or else against the run's own labels if it has any."""
    given = run.job.labels
    if gold is None and given.is_empty():
        return None
    labels = given if gold is None else run.job.with_gold(read_gold(gold)).labels
    world = "closed" if labels["match"].all() else "open"
    if gold is None:
        run, given = _disobeying(run), given.clear()
    fresh = labels.join(given, ["left", "right"], how="anti")
    if fresh.is_empty():
        raise KgstemError(f"{gold} labels no pair that the run was not given. Leave out `gold`, or name other labels.")

    def evaluate(*scored: tuple[Pairs, np.ndarray]) -> Evaluation:
        links = pl.concat(pl.DataFrame({"left": p.left, "right": p.right, "score": scores}) for p, scores in scored)
        links = links.join(given, ["left", "right"], how="anti")
        return score_links(_by_row(links), _by_row(fresh), world, two_sided=False)

    def explained(errors: pl.DataFrame) -> list[Explanation]:
        rows = errors.head(PAIRS).select("source", "target").cast(pl.Int64).to_numpy()
        return explain_pairs(run, profiles, rows.min(axis=1), rows.max(axis=1))

    links, possible = (run.resolution.links, run.resolution.scores), run.scores >= LEAST_SCORE
    unlinked = possible & (run.scores < run.job.settings.policy.threshold)
    evaluation = evaluate(links)
    curve = precision_recall_chart(evaluate(links, (run.scored.pairs[unlinked], run.scores[unlinked])))
    errors = explained(evaluation.false_links()), explained(evaluation.missed_links())
    return Accuracy(evaluation, len(fresh), gold is None, len(given), curve, *errors)


def _disobeying(run: Run) -> Run:
    """What the same matcher links when no label forces a pair in or out, or makes it a candidate."""
    scored, candidates = run.scored, run.scored.blocked.candidates.pairs
    assessed = scored.assessed[scored.pairs.find(candidates.left, candidates.right)]
    job = replace(run.job, labels=run.job.labels.clear())
    return conclude(job, replace(scored, pairs=candidates, assessed=assessed))


def _by_row(pairs: pl.DataFrame) -> pl.DataFrame:
    """Rows stand for ids, since two sources may use the same id."""
    return pairs.cast({"left": pl.String, "right": pl.String}).rename({"left": "source", "right": "target"})
