"""How much a source may hold. docs/sources.md states the same figures."""

from kgstem.errors import KgstemError

MAX_LITERAL_BYTES = 8_000_000
MAX_VALUES = 10_000
"""For one field of one entity."""
MAX_LINKS = 100_000
"""The same for categories and descriptions, which are compared as sets."""
MAX_NESTING = 100
MAX_PATH_ROUTES = 20_000_000
"""How many routes one step of a path may add to those that reach it."""


def too_long(place: object) -> KgstemError:
    return KgstemError(f"{place} has a value longer than {MAX_LITERAL_BYTES:,} bytes, which is the limit.")


def too_deep(place: object) -> KgstemError:
    return KgstemError(f"{place} is nested more than {MAX_NESTING} deep, which is the limit.")
