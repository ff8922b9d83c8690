"""How much a source may hold. docs/sources.md states the same figures."""

MAX_LITERAL_BYTES = 8_000_000
MAX_VALUES = 10_000
"""For one field of one entity."""
MAX_LINKS = 100_000
"""The same for categories and descriptions, which are compared as sets."""
MAX_NESTING = 100
MAX_PATH_ROUTES = 20_000_000
"""How many routes one step of a path may add to those that reach it."""
