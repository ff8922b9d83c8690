"""Term counts kept exact by adding what came and taking away what went."""

from collections.abc import Callable

import numpy as np

from kgstem.arrays import find
from kgstem.fields.statistics import Statistics, Tallies, TermCounts


def recount(counts: Statistics, went: Statistics, came: Statistics) -> Statistics:
    return {
        field: Tallies(
            tallies.values - went[field].values + came[field].values,
            {
                name: _amended(old, went[field].counts[name], came[field].counts[name])
                for name, old in tallies.counts.items()
            },
        )
        for field, tallies in counts.items()
    }


def _amended(old: TermCounts, went: TermCounts, came: TermCounts) -> TermCounts:
    """Without sorting the old terms again. A count may fall to 0, and stays until the next full run."""
    change = TermCounts.merge([TermCounts(went.terms, -went.counts), came])
    at, counts = find(old.terms, change.terms), old.counts.copy()
    counts[at[at >= 0]] += change.counts[at >= 0]
    places = np.searchsorted(old.terms, change.terms[at < 0])
    return TermCounts(
        np.insert(old.terms, places, change.terms[at < 0]), np.insert(counts, places, change.counts[at < 0])
    )


def map_counts(function: Callable[[TermCounts], TermCounts], statistics: Statistics) -> Statistics:
    return {
        field: Tallies(tallies.values, {name: function(counts) for name, counts in tallies.counts.items()})
        for field, tallies in statistics.items()
    }
