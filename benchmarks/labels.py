"""What a few labels do: `python -m benchmarks.labels [TASK ...]`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import product
from unittest.mock import patch

import numpy as np
import polars as pl

import kgstem
from benchmarks.common import DATA, print_table
from benchmarks.suite import Task, read_tasks
from benchmarks.tasks import LEFT_OUT
from kgstem.pipeline.run import Run, conclude
from kgstem.pipeline.scoring import score
from kgstem.reviewing.choosing import most_informative

TASKS = ("amazon-google", "affiliations", "osm-monaco", "conferences", "dh-idai-parthenos")
ROUNDS, QUESTIONS = 4, 25


def with_labels(run: Run, labels: pl.DataFrame) -> Run:
    job = run.job.with_gold(labels)
    return conclude(job, score(job, run.scored.blocked))


def answers(task: Task, run: Run, asked: np.ndarray) -> pl.DataFrame:
    """The next answers of a reviewer who knows the reference, and passes over the pairs that it does not judge."""
    ids, pairs = run.job.entities.ids, run.scored.pairs[most_informative(run, asked, asked[:0])]
    queue = pl.DataFrame({"source": ids.gather(pairs.left), "target": ids.gather(pairs.right), "code": pairs.codes})
    return task.judged(queue).head(QUESTIONS).select("source", "target", "code", match=pl.col("mark").eq_missing("+"))


def reviewed(task: Task) -> Sequence[object]:
    with ExitStack() as models:
        for without in LEFT_OUT:
            models.enter_context(without(task.name))
        first = run = (kgstem.link if len(task.files) == 2 else kgstem.dedupe)(*task.files, **task.options).run
        labels = answers(task, run, np.zeros(0, np.int64))
        for _ in range(ROUNDS - 1):
            labels = pl.concat(
                [labels, answers(task, with_labels(first, labels.drop("code")), labels["code"].to_numpy())]
            )
        run = with_labels(first, labels.drop("code"))
        with patch.object(type(first.scored.matcher), "learn", lambda self, *_: self):
            obeyed = with_labels(first, labels.drop("code"))
    return (
        task.name,
        first.job.recognised.domain.name,
        *(task.score(own.links.frame).f1 for own in (first, obeyed, run)),
    )


def split() -> Iterator[Sequence[object]]:
    """Every record of a cafe is labelled as differing from every record of its kiosk."""
    first = kgstem.dedupe(DATA / "places" / "sea-dedupe" / "places.ttl.gz", "place").run
    lines, ids = first.job.entities.columns["label"].lines, first.job.entities.ids
    parts = [ids.gather(lines.filter(value=name)["row"]) for name in ("Cafe Hitchcock", "Cafe Hitchcock Express")]
    labels = pl.DataFrame(list(product(*parts)), ["source", "target"], orient="row").with_columns(match=False)
    before, after = (
        set(run.links.frame.select("source", "target").rows()) for run in (first, with_labels(first, labels))
    )
    others = {pair for pair in before if set(pair).isdisjoint(pl.concat(parts))}
    inside = [
        f"{sum(set(pair) <= set(part) for pair in after)} of {len(part) * (len(part) - 1) // 2}" for part in parts
    ]
    yield len(labels), len(others & after) / len(others), " and ".join(inside)


if __name__ == "__main__":
    header = "Task", "Domain", "No labels", "Labels only obeyed", "Labels learned from"
    print_table(
        f"F1 after {ROUNDS * QUESTIONS} reviewed pairs", header, map(reviewed, read_tasks(sys.argv[1:] or TASKS))
    )
    print_table("A split", ("Labels", "Other links that remain", "Links inside the two parts"), split())
