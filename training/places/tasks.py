"""The public place tasks as training examples. Most have complete references, so every neighbour has a label."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.suite import Task, read_tasks
from kgstem.blocking import Index
from kgstem.matching.matcher import Examples
from kgstem.pipeline.job import read_job
from kgstem.pipeline.settings import settle
from training.places.publishers import METRES_PER_DEGREE

WEIGHTS = {"stations-de": 0.3, "towns": 0.5}
"""For the tasks with thousands of easy matches."""
FURTHER_METRES = (20, 60)


def _examples(task: Task, sources: list, weight: float, linking: bool = True) -> Examples:
    entities = read_job(settle(sources, "place", "n:m", {})).entities
    reference = task.reference()
    left, right = entities.rows_of(reference["source"]), entities.rows_of(reference["target"], True)
    entities = replace(entities, linking=linking)
    statistics = entities.statistics()
    pairs = Index(entities, statistics).candidates().pairs
    across = entities.is_target[pairs.left] != entities.is_target[pairs.right]
    labels = np.where(across & (task.world == "closed"), 0, np.nan).astype(np.float32)
    at = pairs.find(left, right)
    labels[at[at >= 0]] = reference["mark"].replace_strict({"+": 1.0, "-": 0.0, "?": np.nan}).to_numpy()[at >= 0]
    return Examples(entities, statistics, pairs, labels, np.full(len(pairs), weight))


def _blurred(table: pl.DataFrame, metres: float) -> pl.DataFrame:
    """The copies in `osm-*` lie some 15 m off and keep their category, which real publishers' records do not."""
    random, size = np.random.default_rng(int(metres)), len(table)
    off, angle = metres * random.lognormal(0, 1, size) / METRES_PER_DEGREE, random.uniform(0, 2 * np.pi, size)
    lat, lon = (table[axis].cast(pl.Float64) for axis in ("lat", "lon"))
    category = pl.when(pl.Series(random.random(size) < 0.85)).then("category").otherwise(pl.col("category").shuffle(0))
    return table.with_columns(
        lat + off * np.sin(angle), lon + off * np.cos(angle) / np.cos(np.radians(lat.to_numpy())), category
    )


def task_examples(name: str) -> Iterator[Examples]:
    """The task as it is, then its variants."""
    (task,) = read_tasks([name])
    yield _examples(task, task.files, WEIGHTS.get(name, 1))
    if task.family == "neighbours":
        source, target = (pl.read_csv(file, infer_schema=False) for file in task.files)
        yield _examples(task, [source, _blurred(target, FURTHER_METRES[0])], 0.5, linking=False)
        yield _examples(task, [source.drop("category"), _blurred(target, FURTHER_METRES[1])], 0.5)
