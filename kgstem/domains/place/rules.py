"""What is known of places, and too rare in the examples for the bases to learn. Each rule adds log-odds."""

from collections.abc import Callable

import numpy as np

from kgstem.domains.place.evidence import both_sorts
from kgstem.fields.kind import Evidence
from kgstem.fields.language.sorts import FAMILY_BITS, SORT_BITS, with_relatives
from kgstem.matching import Comparison
from kgstem.matching.comparison import as_matrix

Reader = Callable[[str], np.ndarray]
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


def from_evidence(comparison: Comparison, evidence: Evidence) -> np.ndarray:
    of = _reader(comparison, evidence)
    # Having no other neighbours does not make two places one.
    doubts = (of("geo.log_spacing") > LONELY_METRES) & (of("geo.log_metres") < NEXT_DOOR_METRES) & _other_name(of)
    # Where names are all that two records have, a rare one that they share is all the proof there can be.
    names_only = sum(of(f"{role}.present") for role in ("geo", "address", "postcode", "town", "phone")) == 0
    same_name = (
        (of("label.covered_fuller") == 1) & (of("label.namesakes_fuller") < 1) & (of("label.long_exact_barer") > 0.8)
    )
    within_size = (of("sort.log_stated_size") > FAR_METRES) & (of("geo.log_sizes_apart") < np.log(3))
    trusts = (names_only & same_name) | (within_size & (of("label.equal") == 1))
    return DOUBT * (doubts | _small_and_far(of) | _told_apart(comparison, of)) + TRUST * trusts


def beyond_renaming(comparison: Comparison, evidence: Evidence) -> np.ndarray:
    """Which pairs neither a new name nor a wrong position would explain."""
    of = _reader(comparison, evidence)
    located_alike = (of("address.same_street") > 0) | (of("town.similarity") > 0.7) | _same_code(of)
    only_near = _other_name(of) & ~located_alike
    branches = _other_address(of) & (of("phone.similarity") < 1)
    branches |= _small_and_far(of) & ((of("sort.stated_sides") > 0) | (of("sort.food") > 0))
    return only_near | branches | _told_apart(comparison, of) | (sorts_clash(comparison) < 0)


def _told_apart(comparison: Comparison, of: Reader) -> np.ndarray:
    """Which pairs show a sign of being two places, beyond unlike names and distance."""
    other_sort = (of("label.same_sort") < 0) | (of("label.amenity_left_fuller") > 0)
    lonely, metres = of("geo.log_spacing") > LONELY_METRES, of("geo.log_metres")
    one_list = (comparison.same_publisher() > 0) & (not comparison.entities.linking)
    one_building = (of("address.same_street") > 0) & (of("address.same_house") > 0)
    own_word = (of("label.rarest_unexplained_fuller") > 0.5) & (of("label.head_covered_fuller") < 0.85)
    signs = (
        # Rooms: a publisher with two names at one address tells them apart by the word that they do not share.
        one_list & one_building & own_word,
        lonely & (metres < NEXT_DOOR_METRES) & other_sort,
        # Siblings: each has a number or a direction that the other lacks.
        *(of(f"label.{sign}_left_fuller") * of(f"label.{sign}_left_barer") > 0 for sign in ("number", "mark")),
        (of("town.similarity") < 0.3) & np.isnan(metres) & ~_same_code(of),
        (of("geo.same_point") == 1) & (of("geo.sharing_min") > np.log(2.5)) & _other_address(of),
    )
    return np.any(signs, axis=0)


def _other_name(of: Reader) -> np.ndarray:
    covered = np.minimum(of("label.long_covered_fuller"), of("label.long_covered_barer"))
    unlike = (covered < 0.6) & (of("label.long_exact_barer") < 0.5) & (of("label.ratio") < 0.93)
    return unlike & (of("label.incomparable") == 0) & (of("label.acronym_barer") + of("label.acronym_fuller") == 0)


def _other_address(of: Reader) -> np.ndarray:
    return (of("address.same_street") < 0) & (of("address.same_house") < 0)


def _same_code(of: Reader) -> np.ndarray:
    return (of("postcode.similarity") == 1) | (of("phone.similarity") == 1)


def _small_and_far(of: Reader) -> np.ndarray:
    return (of("sort.log_size_max") < SMALL_METRES) & (of("geo.log_metres") > FAR_METRES) & ~_same_code(of)


def _reader(comparison: Comparison, evidence: Evidence) -> Reader:
    """A comparison with a missing value is false, so a rule is silent without its fields."""
    return lambda name: as_matrix(evidence, [name], len(comparison))[:, 0]
