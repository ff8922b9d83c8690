"""The self-taught matcher's prior, trained on made jobs and public tasks: `python -m training.general`."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

from benchmarks.common import CACHE
from kgstem.matching.selftaught import prior
from kgstem.matching.selftaught.prior import Prior, Scorer
from training.general.fitting import MeasuredJob, Measurer, fit_scorer
from training.general.labelled import LabelledJob
from training.general.made import make_catalogue_job, make_job
from training.general.public import FOLDS, read_public, variants

MADE_JOBS, CROWDED_JOBS, TINY_JOBS, CATALOGUE_JOBS = 220, 40, 264, 12


def made_jobs() -> list[LabelledJob]:
    crowded = [make_job(1000 + number, (300, 700)[number % 3 == 0], crowded=True) for number in range(CROWDED_JOBS)]
    tiny = [make_job(MADE_JOBS + number, (2, 2, 2, 3, 3, 4, 6)[number % 7]) for number in range(TINY_JOBS)]
    return [*map(make_job, range(MADE_JOBS)), *crowded, *tiny, *map(make_catalogue_job, range(CATALOGUE_JOBS))]


@cache
def measure_jobs() -> tuple[Scorer, list[MeasuredJob]]:
    """The first scorer, which only made jobs train, and all jobs as its scores teach them."""
    measurers = [Measurer(job) for job in made_jobs()]
    first = fit_scorer([measurer.first for measurer in measurers], parts=2)
    jobs = [measurer.final(first) for measurer in measurers]
    public = (job for fold in FOLDS for name in fold for job in variants(read_public(name)))
    return first, jobs + [Measurer(job).final(first) for job in public]


def train(left_out: Sequence[str] = ()) -> Prior:
    first, jobs = measure_jobs()
    return Prior(first, fit_scorer([job for job in jobs if job.name not in left_out]))


def path_without(fold: int) -> Path:
    """Named after the built-in prior, so that training that anew outdates it."""
    return CACHE / f"prior-{hashlib.sha256(prior.BUILT_IN.read_bytes()).hexdigest()[:12]}-without-{fold}.json.gz"


@contextmanager
def without(task: str) -> Iterator[None]:
    """The built-in prior is one that has not seen this task."""
    unaware = prior.built_in()
    for number, fold in enumerate(FOLDS):
        if task in fold:
            if not path_without(number).exists():
                CACHE.mkdir(parents=True, exist_ok=True)
                train(fold).write(path_without(number))
            unaware = Prior.read(path_without(number))
    with patch.object(prior, "built_in", lambda: unaware):
        yield
