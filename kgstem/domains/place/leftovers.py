"""Where two lists hold nearly the same places, the few left over probably have partners too.

They have been renamed or geocoded wrongly, which is what the place model takes for another place. The self-taught
matcher, which expects nothing of names or distances, pairs them among themselves.
"""

from collections.abc import Callable

import numpy as np

from kgstem.blocking import Pairs
from kgstem.fields.entities import Entities
from kgstem.matching import Comparison
from kgstem.matching.matcher import Revision
from kgstem.matching.selftaught import SelfTaught

LINKED = 0.5
LEAST_OVERLAP = 0.75
"""The share of each list that must be linked already."""
PRIOR_ENTITIES = 10
MOST_LEFTOVERS = 5000
"""Among more, being left over says little, and the search is no longer cheap."""
EXAMPLES = 300
"""Links that go with the leftovers, to show what a match looks like."""


def pair_leftovers(entities: Entities, decided: Revision, forbidden: Callable[[Comparison], np.ndarray]) -> Revision:
    links = decided.pairs[decided.scores > LINKED]
    free = np.ones(len(entities), bool)
    free[links.left] = free[links.right] = False
    sides = free[~entities.is_target], free[entities.is_target]
    overlap = min((~side).sum() / (len(side) + PRIOR_ENTITIES) for side in sides)
    if overlap < LEAST_OVERLAP or free.sum() > MOST_LEFTOVERS or not all(side.any() for side in sides):
        return decided

    # Chosen by id, so that the order of the records leaves no trace.
    examples = links[entities.ids.gather(links.left).hash().arg_sort().head(EXAMPLES).sort().to_numpy()]
    rows = np.union1d(np.flatnonzero(free), [examples.left, examples.right])
    few = entities.take(rows)
    matcher, statistics = SelfTaught().adapt(few, "1:1"), few.statistics()
    comparison = Comparison(few, statistics, matcher.candidates(few, statistics).pairs)
    scores = matcher.decide(few, comparison.pairs, matcher.assess(comparison))
    left, right = rows[comparison.pairs.left], rows[comparison.pairs.right]
    found = np.flatnonzero((scores > LINKED) & free[left] & free[right])
    if not len(found):
        return decided
    found = found[~forbidden(comparison[found])]

    pairs = Pairs.union([decided.pairs, Pairs.of(left[found], right[found])])
    revised = np.zeros(len(pairs), decided.scores.dtype)
    revised[pairs.find(decided.pairs.left, decided.pairs.right)] = decided.scores
    revised[pairs.find(left[found], right[found])] = scores[found]
    return Revision(pairs, revised)
