"""Evidence on places that no single field gives: their sorts, and how far apart the job's sure matches lie."""

from collections.abc import Iterator

import numpy as np

from kgstem.arrays import spans
from kgstem.blocking import Pairs
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.fields.language.sorts import FAMILY_BITS, smallest, with_relatives
from kgstem.fields.language.words import agreement, both_ways
from kgstem.matching import Comparison
from kgstem.matching.comparison import grouped

_SERVING = FAMILY_BITS["transit"] | FAMILY_BITS["part"]
"""A stop or a car park takes the name of what it serves."""
SURE = 0.5
USUAL_METRES = {"median": (0.5, 25), "most": (0.9, 120)}
"""Quantiles of the distance between two records of a place, and what is expected of a job that does not tell."""
PRIOR_PAIRS = 10
USUALLY_MATCHED, MOST_MATCHED = 0.3, 0.55
AGREEMENTS = ("label.similarity", "address.similarity", "category.equal")
SHOWN = ("label.similarity", "label.rarest_shared_barer", "label.namesakes_barer", "geo.log_spacing", "town.similarity")
CARRIED = tuple(dict.fromkeys(("geo.log_metres", "sort.log_size_max", *AGREEMENTS, *SHOWN)))


def _sorts(comparison: Comparison, column: str, rows: np.ndarray) -> np.ndarray:
    sorts = np.zeros(len(rows), np.int64)
    for field in comparison.entities.columns.values():
        if column in field.lines.columns and len(field.lines):
            owner, lines = spans(field.starts[rows], field.lengths[rows])
            np.bitwise_or.at(sorts, owner, field.lines[column].to_numpy()[lines])
    return sorts


def both_sorts(comparison: Comparison) -> Iterator[list[np.ndarray]]:
    """The stated sorts of the two ends, then the named ones."""
    for column in ("stated", "named"):
        yield [_sorts(comparison, column, rows) for rows in (comparison.pairs.left, comparison.pairs.right)]


def sort_evidence(comparison: Comparison) -> Evidence:
    """One sort of place for each entity: from its classes and categories, or else from its names."""
    stated, named = both_sorts(comparison)
    a, b = (np.where(own > 0, own, other) for own, other in zip(stated, named, strict=True))
    any_a, any_b = stated[0] | named[0], stated[1] | named[1]
    known = (a > 0) & (b > 0)
    evidence = {
        "stated_sides": np.add(stated[0] > 0, stated[1] > 0, dtype=np.float32),
        "stated_alike": agreement(stated[0] > 0, stated[1] > 0, with_relatives(stated[0]) & stated[1] > 0),
        "same": agreement(a > 0, b > 0, a & b > 0),
        "alike": agreement(a > 0, b > 0, with_relatives(a) & b > 0),
        "any_alike": agreement(a > 0, b > 0, with_relatives(any_a) & any_b > 0),
        "one_serves": known & ((a & _SERVING > 0) != (b & _SERVING > 0)),
        "one_settlement": known & ((a & FAMILY_BITS["settlement"] > 0) != (b & FAMILY_BITS["settlement"] > 0)),
        **both_ways("log_size", *(np.log(np.where(sorts > 0, smallest(sorts), 40)) for sorts in (a, b))),
        "log_stated_size": np.log(np.maximum(*map(smallest, stated)).clip(40)),
    }
    for family in ("transit", "part", "complex", "food"):
        evidence[family] = np.add(*(sorts & FAMILY_BITS[family] > 0 for sorts in (a, b)), dtype=np.float32)
    return grouped("sort", evidence)


def against_sure_matches(entities: Entities, pairs: Pairs, log_odds: np.ndarray, own: Evidence) -> Evidence:
    """What the job's sure matches say: how many entities have one, and how far apart and how unlike they are."""
    sure, log_metres, log_size = log_odds > SURE, own["geo.log_metres"], own["sort.log_size_max"]
    evidence = {
        "job.placed": ~np.isnan(log_metres),
        **{k: np.full(len(pairs), v) for k, v in _shares(entities, pairs[sure]).items()},
    }
    for name, (quantile, expected) in USUAL_METRES.items():
        usual = np.quantile(
            np.append(log_metres[sure & evidence["job.placed"]], [np.log(expected)] * PRIOR_PAIRS), quantile
        )
        # A town among shops keeps its own size.
        usual = np.maximum(usual, np.where(log_size > np.log(100), log_size, np.log(expected / 2)))
        evidence[f"job.beyond_{name}"] = np.nan_to_num(log_metres - usual).clip(-3, 4)
    for name in AGREEMENTS:
        seen = own[name][sure & ~np.isnan(own[name])]
        differing = ((1 - seen).sum() + 0.3 * PRIOR_PAIRS) / (len(seen) + PRIOR_PAIRS)
        evidence[f"job.unusual_{name.split('.')[0]}"] = np.nan_to_num(1 - own[name]) * np.log(
            0.3 / max(differing, 0.02)
        )
    return evidence | {name: own[name] for name in SHOWN}


def _shares(entities: Entities, sure: Pairs) -> dict[str, float]:
    """Of the entities that have a match, on the side where most do; and of those, the share with several.

    Unrelated data cannot push the first below that of an ordinary job, nor the overlap of two lists raise it so far
    that any two neighbours are linked.
    """
    matches = np.bincount(np.concatenate([sure.left, sure.right]), minlength=len(entities))
    sides = [matches[entities.is_target == side] for side in (False, True)] if entities.linking else [matches]
    matched = max((side > 0).sum() / (len(side) + PRIOR_PAIRS) for side in sides)
    matched = np.clip(matched, USUALLY_MATCHED, MOST_MATCHED if entities.linking else 1)
    several = ((matches > 1).sum() + 1) / ((matches > 0).sum() + PRIOR_PAIRS)
    return {"job.matched": matched, "job.several": np.log(max(several, 0.01))}
