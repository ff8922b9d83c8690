"""What is known of places, and too rare in the examples for the bases to learn. Each rule adds log-odds."""

import numpy as np

from kgstem.domains.place.evidence import both_sorts
from kgstem.fields.kind import Evidence
from kgstem.fields.language.sorts import FAMILY_BITS, SORT_BITS, with_relatives
from kgstem.matching import Comparison
from kgstem.matching.comparison import as_matrix

_NAMESAKES = (
    sum(FAMILY_BITS[family] for family in ("settlement", "nature", "airport", "transit")) | SORT_BITS["parking"]
)
"""Sorts that lend their names or borrow them, and that no publisher takes for anything else."""
CLASH = -12.0
DOUBT, TRUST = -3.0, 1.4
LONELY_METRES, NEXT_DOOR_METRES, SMALL_METRES, FAR_METRES = np.log([500, 150, 35, 1000])


def sorts_clash(comparison: Comparison) -> np.ndarray:
    """Log-odds against a town, a lake or a stop being the other sort of place that shares its name."""
    (stated_a, stated_b), (named_a, named_b) = both_sorts(comparison)
    log_odds = np.zeros(len(comparison), np.float32)
    for stated, named, other_stated, other_named in (
        (stated_a, named_a, stated_b, named_b),
        (stated_b, named_b, stated_a, named_a),
    ):
        at = np.flatnonzero((stated > 0) & (stated & ~_NAMESAKES == 0))
        by_class = (other_stated[at] > 0) & (with_relatives(stated[at]) & other_stated[at] == 0)
        by_name = (
            (other_stated[at] == 0)
            & (other_named[at] > 0)
            & (with_relatives((stated | named)[at]) & other_named[at] == 0)
        )
        log_odds[at] = np.minimum(log_odds[at], CLASH * (by_class + by_name / 3))
    return log_odds


def from_evidence(evidence: Evidence, size: int) -> np.ndarray:
    """A comparison with a missing value is false, so a rule is silent without its fields."""

    def of(name: str) -> np.ndarray:
        return as_matrix(evidence, [name], size)[:, 0]

    covered = np.minimum(of("label.long_covered_fuller"), of("label.long_covered_barer"))
    other_name = (covered < 0.6) & (of("label.long_exact_barer") < 0.5) & (of("label.ratio") < 0.93)
    other_name &= (of("label.incomparable") == 0) & (of("label.acronym_barer") + of("label.acronym_fuller") == 0)
    other_sort = (of("label.same_sort") < 0) | (of("label.amenity_left_fuller") > 0)
    other_address = (of("address.same_street") < 0) & (of("address.same_house") < 0)
    same_code = (of("postcode.similarity") == 1) | (of("phone.similarity") == 1)
    lonely, metres = of("geo.log_spacing") > LONELY_METRES, of("geo.log_metres")
    doubts = (
        # Having no other neighbours does not make two places one.
        lonely & (metres < NEXT_DOOR_METRES) & (other_name | other_sort),
        (of("sort.log_size_max") < SMALL_METRES) & (metres > FAR_METRES) & ~same_code,
        # Siblings: each has a number or a direction that the other lacks.
        np.any(
            [of(f"label.{sign}_left_fuller") * of(f"label.{sign}_left_barer") > 0 for sign in ("number", "mark")],
            axis=0,
        ),
        (of("town.similarity") < 0.3) & np.isnan(metres) & ~same_code,
        (of("geo.same_point") == 1) & (of("geo.sharing_min") > np.log(2.5)) & other_address,
    )
    # Where names are all that two records have, a rare one that they share is all the proof there can be.
    names_only = sum(of(f"{role}.present") for role in ("geo", "address", "postcode", "town", "phone")) == 0
    same_name = (
        (of("label.covered_fuller") == 1) & (of("label.namesakes_fuller") < 1) & (of("label.long_exact_barer") > 0.8)
    )
    within_size = (of("sort.log_stated_size") > FAR_METRES) & (of("geo.log_sizes_apart") < np.log(3))
    trusts = names_only & same_name, within_size & (of("label.equal") == 1)
    return DOUBT * np.any(doubts, axis=0) + TRUST * np.any(trusts, axis=0)
