"""The built-in place model's training data and effort."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kgstem.domains.place import PlaceDomain, PlaceStack
from kgstem.matching.comparison import Comparison
from kgstem.matching.matcher import Examples
from kgstem.matching.stack import Effort, Observed
from training.jobs import examples_from, in_isolation
from training.places import make_complexes, make_gazetteers, make_hamlets, make_records, make_registers
from training.places.labelled import SETS, labelled
from training.places.tasks import task_examples

TASKS = ("museums-fr", "overture-pairs", "stations-de", "towns", "osm-andorra", "osm-monaco", "osm-moscow", "osm-porto")
MADE = {
    "cities": (make_records, range(98)),
    "complexes": (make_complexes, range(98, 108)),
    "registers": (make_registers, range(108, 150)),
    "gazetteers": (make_gazetteers, range(150, 199)),
    "hamlets": (make_hamlets, range(199, 229)),
}
"""Each generator with its seeds."""
SOURCES = (*MADE, *SETS, *TASKS)
SIZES = (10, 40, 150, 150, 400, 400, 800)
LABELS_PER_CITY = 700
EASY_SAMPLE = 4
MADE_WEIGHT = 0.2
NEAR_MISS_WEIGHT = 2
EFFORT = Effort(hidden=(32,), members=2, epochs=10, penalty=0.1, trees=100)


def made(name: str) -> Iterator[Examples]:
    make, seeds = MADE[name]
    for seed in seeds:
        records = make(seed, SIZES[seed % len(SIZES)])
        linking = (seed % 3 == 2) == (make is make_records) and records["side"].n_unique() == 2
        tables = records.partition_by("side", include_key=False) if linking else [records.drop("side")]
        job = examples_from(tables, "place", truth="place")
        if not len(job.pairs):
            continue
        # Near misses are rare in a city, and a link between them does the most harm.
        alike = Comparison(job.entities, job.statistics, job.pairs).field("label")["similarity"] > 0.6
        near_miss = (alike | (make is make_hamlets)) & (job.labels == 0)
        job = replace(job, weights=MADE_WEIGHT * np.where(near_miss, NEAR_MISS_WEIGHT, 1))
        if make is not make_registers:  # their pairs are told by the rest of the list
            yield in_isolation(job, 700 if make is make_hamlets else 150, seed)
        # A small file would otherwise count for nothing beside a large one.
        job.labels[np.random.default_rng(seed).permutation(len(job.pairs)) >= LABELS_PER_CITY] = np.nan
        if make is not make_complexes:
            yield job


def observed(source: str) -> list[Observed]:
    if source in MADE:
        jobs = list(made(source))
    else:
        jobs = list(labelled(source) if source in SETS else task_examples(source))
        jobs.append(in_isolation(jobs[0], min(1000, int(np.nansum(jobs[0].labels))), SOURCES.index(source)))
    return [_thinned(PlaceStack.observe(PlaceDomain.roles, job)) for job in jobs]


def _thinned(seen: Observed) -> Observed:
    """Most neighbours have nothing in common, and a sample of them teaches as much."""
    job = seen.job
    easy = (job.labels == 0) & (seen.evidence["label.similarity"] < 0.2)
    skipped = easy & (np.arange(len(easy)) % EASY_SAMPLE > 0)
    thinned = replace(
        job, labels=np.where(skipped, np.nan, job.labels), weights=job.weights * np.where(easy, EASY_SAMPLE, 1)
    )
    return replace(seen, job=thinned)


def fit(sources: Sequence[list[Observed]], effort: Effort = EFFORT) -> PlaceStack:
    return PlaceStack.fit(PlaceDomain.roles, [seen for source in sources for seen in source], effort)
