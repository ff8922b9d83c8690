"""The sorts of place. A set of them is an integer with a bit for each."""

from collections.abc import Iterable

import numpy as np
import polars as pl

FAMILIES = {
    "settlement": {"region": 30_000, "town": 3000, "village": 1200, "district": 800},
    "nature": {"island": 3000, "water": 1500, "peak": 400, "reserve": 2000},
    "green": {"park": 250, "beach": 400, "cemetery": 200, "square": 80},
    "airport": {"airport": 1500},
    "transit": {"station": 120, "stop": 40, "port": 300},
    "part": {"parking": 50, "part": 20},
    "food": {"restaurant": 20, "cafe": 20, "bar": 20, "bakery": 20},
    "shop": {"grocery": 30, "clothes": 20, "shop": 20},
    "complex": {"mall": 100, "building": 60},
    "lodging": {"hotel": 40, "camp": 200},
    "care": {"beauty": 20},
    "health": {"hospital": 150, "doctor": 20, "dentist": 20, "pharmacy": 20},
    "business": {"bank": 20, "office": 20, "craft": 30},
    "education": {"school": 80, "university": 300},
    "worship": {"worship": 40},
    "culture": {"museum": 60, "theatre": 40},
    "library": {"library": 40},
    "sight": {"castle": 120, "monument": 30, "bridge": 120, "zoo": 300},
    "sport": {"gym": 30, "stadium": 150},
    "car": {"fuel": 30, "car": 30},
    "civic": {"government": 40, "police": 40, "post": 20, "embassy": 30},
}
"""Sorts that publishers confuse with one another, each with the metres by which two records of it may well differ."""
METRES = {sort: metres for sorts in FAMILIES.values() for sort, metres in sorts.items()}
SORT_BITS = {sort: 1 << bit for bit, sort in enumerate(sorted(METRES, key=METRES.__getitem__))}
"""The larger a sort, the higher its bit."""
FAMILY_BITS = {family: sum(SORT_BITS[sort] for sort in sorts) for family, sorts in FAMILIES.items()}
ANY_SORT = (1 << len(SORT_BITS)) - 1
_METRES_BY_BIT = np.array([0, *(METRES[sort] for sort in SORT_BITS)], np.float32)


def sorts_in(fields: Iterable[pl.DataFrame], column: str, size: int) -> np.ndarray:
    """For each entity, the sorts that its lines have in this column, in any field that has the column."""
    sorts = np.zeros(size, np.int64)
    for lines in fields:
        if column in lines.columns:
            np.bitwise_or.at(sorts, lines["row"].to_numpy(), lines[column].to_numpy())
    return sorts


def with_relatives(sorts: np.ndarray) -> np.ndarray:
    """These sorts and the others of their families."""
    distinct, which = np.unique(sorts, return_inverse=True)
    families = np.array(list(FAMILY_BITS.values()))
    return ((distinct[:, None] & families > 0) @ families)[which]


def smallest(sorts: np.ndarray) -> np.ndarray:
    """The metres of the smallest sort in each set, since an airport hotel is a hotel; 0 for an empty set."""
    return _METRES_BY_BIT[np.frexp(sorts & -sorts)[1]]
