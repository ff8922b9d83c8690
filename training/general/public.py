"""Public tasks, read as the pipeline reads them, and jobs of other shapes that are cut from them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks import abox
from benchmarks.suite import read_tasks
from kgstem.links.components import components
from kgstem.matching.selftaught.values import Described
from kgstem.pipeline.job import read_job
from kgstem.pipeline.settings import settle
from kgstem.sources.description import IRI, REFERENCE
from training.general.labelled import LabelledJob

FOLDS = [
    ["abt-buy", "dblp-acm", "affiliations", "febrl3", "museums-fr", "doremus/9-het", "doremus/4-het", "doremus/dht"],
    ["amazon-google", "cora", "historical", "stations-de", "oaei/spimbench", "osm-moscow"],
    ["moma-nga", "chicago-sites", "restaurants", "oaei/persons1", "oaei/persons2", "osm-porto"],
]
"""The tasks that are trained on, all with complete references. A benchmark leaves out a task's whole fold."""
MOST_ENTITIES = 5000


def read_public(name: str) -> LabelledJob:
    if name in abox.TASKS:
        matches = pl.DataFrame(sorted(abox.reference_of(name)), ["source", "target"], orient="row")
        return _read(name, abox.files_of(name), {"classes": abox.TASKS[name][0]}, matches)
    task = read_tasks([name])[0]
    return _read(name, task.files, task.options, task.reference().filter(mark="+"))


def variants(job: LabelledJob) -> Iterator[LabelledJob]:
    """The task itself; with few matches, a handful of entities or one column; and as the other number of sources."""
    chance, size = np.random.default_rng(0), len(job.thing)
    lot, own_lot, sides = chance.random(size)[job.thing], chance.random(size), job.described.is_target

    def cut(kept: np.ndarray, is_target: np.ndarray | None, weight: float) -> Iterator[LabelledJob]:
        if kept.sum() > 1 and (is_target is None or 0 < is_target[kept].sum() < kept.sum()):
            yield replace(job.only(np.flatnonzero(kept), None if is_target is None else is_target[kept]), weight=weight)

    yield from cut(lot < MOST_ENTITIES / size, sides, 15 * min(1, size / 2000) ** 0.5)
    some, lot_2 = lot < 1500 / size, chance.random(size)[job.thing]
    yield from cut(lot < 40 / size, sides, 1)
    yield from (_as_one_line(own) for own in cut(lot < 1200 / size, sides, 3))
    if sides is None:
        order = np.lexsort((own_lot, job.thing))
        rank = np.empty(size, int)
        rank[order] = np.arange(size) - np.searchsorted(job.thing[order], job.thing[order])
        some = lot < 1000 / (rank == 0).sum()
        yield from cut(some & (rank < 1 + (lot_2 < 0.1)), None, 2)
        yield from cut(some & (rank < 2) & ((lot_2 < 0.5) | ((lot_2 < 0.75) == (rank == 0))), rank == 1, 2)
    else:
        yield from cut((lot < 3000 / size) & ((lot_2 < 0.15) | ((lot_2 < 0.5) == sides)), sides, 2.5)
        yield from cut(some, None, 2.5)


def _as_one_line(job: LabelledJob) -> LabelledJob:
    values = job.described.values.filter(~pl.col("value").str.contains(IRI)).sort("row", "path", "value")
    lines = values.group_by("row").agg(path=pl.lit("line"), value=pl.col("value").str.join(", ").str.head(300))
    return replace(job, described=replace(job.described, values=lines))


def _read(name: str, files: list[Path], options: Any, matches: pl.DataFrame) -> LabelledJob:
    entities = read_job(settle(list(files), None, "n:m", options)).entities
    left, right = entities.rows_of(matches["source"]), entities.rows_of(matches["target"], entities.linking)
    known = (left >= 0) & (right >= 0)
    described = Described.of(entities)
    described = replace(described, values=described.values.filter(~pl.col("value").str.contains(REFERENCE)))
    return LabelledJob(name, described, components(len(entities), left[known], right[known]))
