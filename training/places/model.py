"""The built-in place model's training data and effort."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kgstem.domains.place import Place, PlaceStack
from kgstem.matching.comparison import Comparison
from kgstem.matching.matcher import Examples
from kgstem.matching.stack.bases import Effort
from training.jobs import examples_from, in_isolation
from training.places import make_records
from training.places.labelled import SETS, labelled

SIZES = (3, 10, 40, 40, 150, 400, 800)
CITIES, CITIES_OF_COMPLEXES = 175, 25
LABELS_PER_CITY = 500
MADE_WEIGHT = 0.15
NEAR_MISS_WEIGHT = 2
EFFORT = Effort(hidden=(32,), members=3, epochs=12, penalty=0.1, trees=150)


def made() -> Iterator[Examples]:
    for seed in range(CITIES + CITIES_OF_COMPLEXES):
        records = make_records(seed, SIZES[seed % len(SIZES)]) if seed < CITIES else make_records(seed, 300, True)
        linking = seed % 3 == 2 and len(records) > 20
        tables = records.partition_by("side", include_key=False) if linking else [records.drop("side")]
        job = examples_from(tables, "place", truth="place")
        if not len(job.pairs):
            continue
        # Near misses are rare in a city, and a link between them does the most harm.
        alike = Comparison(job.entities, job.statistics, job.pairs).field("label")["similarity"] > 0.6
        near_miss = alike & (job.labels == 0)
        job = replace(job, weights=MADE_WEIGHT * np.where(near_miss, NEAR_MISS_WEIGHT, 1))
        alone = replace(job, labels=np.where(alike, job.labels, np.nan), weights=job.weights * (1 + near_miss))
        yield in_isolation(alone, 150, seed)
        # A small file would otherwise count for nothing beside a large one.
        job.labels[np.random.default_rng(seed).permutation(len(job.pairs)) >= LABELS_PER_CITY] = np.nan
        if seed < CITIES:
            yield job


def examples(sets: Sequence[str]) -> Iterator[Examples]:
    yield from made()
    for seed, name in enumerate(sets):
        whole, *variants = labelled(name)
        yield from (whole, *variants, in_isolation(whole, 1000, seed))


def fit(without_city: str = "none") -> PlaceStack:
    return PlaceStack.fit(Place.roles, examples([name for name in SETS if not name.startswith(without_city)]), EFFORT)
