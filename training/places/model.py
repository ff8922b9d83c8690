"""The built-in place model's training data and effort."""

from collections.abc import Iterator, Sequence

import numpy as np

from kgstem.matching.bases import Effort
from kgstem.matching.matcher import Examples
from kgstem.matching.stack import Stack
from training.jobs import examples_from, in_isolation
from training.places import make_records
from training.places.labelled import SETS, labelled

SIZES = (3, 10, 40, 150, 400, 400, 1500)
CITIES = 98
LABELS_PER_CITY = 500
MADE_WEIGHT = 0.25
EFFORT = Effort(hidden=(32,), members=2, epochs=15, penalty=0.1, trees=100)


def made() -> Iterator[Examples]:
    for seed in range(CITIES):
        records = make_records(seed, SIZES[seed % len(SIZES)])
        linking = seed % 3 == 2 and len(records) > 20
        tables = records.partition_by("side", include_key=False) if linking else [records.drop("side")]
        job = examples_from(tables, "place", truth="place", weight=MADE_WEIGHT)
        # A small file would otherwise count for nothing beside a large one.
        job.labels[np.random.default_rng(seed).permutation(len(job.pairs)) >= LABELS_PER_CITY] = np.nan
        if len(job.pairs):
            yield job
            yield in_isolation(job, 60, seed)


def examples(sets: Sequence[str]) -> Iterator[Examples]:
    yield from made()
    for seed, name in enumerate(sets):
        whole, *variants = labelled(name)
        yield from (whole, *variants, in_isolation(whole, 1000, seed))


def fit(without_city: str = "none") -> Stack:
    return Stack.fit("place", examples([name for name in SETS if not name.startswith(without_city)]), EFFORT)
