"""Rebuild the built-in event model from made listings: `python -m training.events`."""

from collections.abc import Iterator

import numpy as np

from kgstem.domains.event import Event, EventStack
from kgstem.matching.matcher import Examples
from kgstem.matching.stack.bases import Effort
from training.events import make_close_calls, make_listings
from training.jobs import examples_from

SIZES = (2, 4, 8, 15, 40, 40, 100, 100, 200, 400)
CITIES, CLOSE_CALLS = 280, 100
LABELS_PER_CITY = 500
EFFORT = Effort(hidden=(48,), members=4, epochs=12, penalty=0.2, trees=200)


def examples() -> Iterator[Examples]:
    for seed in range(CITIES + CLOSE_CALLS):
        listings = make_listings(seed, SIZES[seed % len(SIZES)]) if seed < CITIES else make_close_calls(seed, 400)
        if len(listings) < 2:
            continue
        tables = [listings[::2], listings[1::2]] if seed % 7 == 6 and len(listings) > 20 else [listings]
        job = examples_from(tables, "event", truth="event")
        # A small file would otherwise count for nothing beside a large one.
        job.labels[np.random.default_rng(seed).permutation(len(job.pairs)) >= LABELS_PER_CITY] = np.nan
        if len(job.pairs):
            yield job


if __name__ == "__main__":
    EventStack.fit(Event.roles, examples(), EFFORT).save_as_built_in()
