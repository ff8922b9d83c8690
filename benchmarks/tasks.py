"""Public tasks with no mapping and no labels, beside tf-idf: `python -m benchmarks.tasks [TASK_OR_FAMILY ...]`."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from statistics import mean

import kgstem
from benchmarks import places
from benchmarks.common import print_table
from benchmarks.suite import Task, read_tasks
from benchmarks.tfidf import tfidf_links
from kgstem.errors import KgstemError
from training import general

LEFT_OUT: list[Callable[[str], AbstractContextManager[object]]] = [places.left_out, general.without]
"""For each built-in model: given a task's name, a context in which that model is one trained without the task."""


def measure(task: Task) -> tuple[str, float, float, float, float, float]:
    """The matcher that ran, its precision, recall and F1, the baseline's F1, and kgstem's CPU seconds."""
    verb: Callable[..., kgstem.LinkSet] = kgstem.link if len(task.files) == 2 else kgstem.dedupe
    with ExitStack() as models:
        for without in LEFT_OUT:
            models.enter_context(without(task.name))
        started = time.process_time()
        try:
            links = verb(*task.files, **task.options)
        except KgstemError as error:
            print(f"{task.name}: {error}", file=sys.stderr)
            return "refused", 0.0, 0.0, 0.0, 0.0, 0.0
        found, seconds = links.to_frame(), time.process_time() - started
    counts, baseline = task.score(found), task.score(tfidf_links(links.run.job.entities))
    return links.run.scored.matcher.name, counts.precision, counts.recall, counts.f1, baseline.f1, seconds


def main(wanted: Sequence[str]) -> None:
    families: dict[str, list[tuple[float, float, float]]] = {}

    def rows() -> Iterator[Sequence[object]]:
        for task in read_tasks(wanted):
            matcher, precision, recall, f1, baseline, seconds = measure(task)
            families.setdefault(task.family, []).append((f1, baseline, task.released))
            yield task.family, task.name, matcher, precision, recall, f1, baseline, task.released, f"{seconds:.1f}"

    header = "Family", "Task", "Matcher", "Precision", "Recall", "F1", "F1, tf-idf", "F1, 0.1.0", "CPU seconds"
    print_table("Public tasks, each left out of training", header, rows())
    means = ((family, *map(mean, zip(*scores, strict=True))) for family, scores in families.items())
    print_table("Mean F1 by family", ("Family", "kgstem", "tf-idf", "0.1.0"), means)


if __name__ == "__main__":
    main(sys.argv[1:])
