"""A mapping once it is read and checked: every name is a full IRI and every path is parsed."""

from dataclasses import dataclass, field

from kgstem.mapping.paths import Predicate, PropertyPath
from kgstem.vocabulary import PREFIXES, TYPE


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    path: PropertyPath | None = None
    lat: PropertyPath | None = None
    lon: PropertyPath | None = None
    columns: tuple[str, ...] = ()
    """Table columns to read besides the one with the field's name."""
    lat_column: str | None = None
    lon_column: str | None = None
    depth: int = 4
    """For a description: how many steps from the entity to gather."""
    apart: tuple[str, ...] = ()
    """For a description: the classes whose entities are described, and matched, apart from the others."""

    cleaners: tuple[str, ...] = ()
    comparator: str | None = None
    low: float | None = None
    high: float | None = None
    """Naive Bayes: the probability of a match when the values differ, and when they are equal."""
    weight: float | None = None
    tolerance: float | None = None
    """Linear: the distance at which the field is neutral, in the comparator's unit."""
    required: bool = False
    """Naive Bayes and linear: a pair that lacks the value is never linked."""
    max_distance: float | None = None
    """Pairs further apart are never linked and pairs within it are all compared: metres, seconds or plain units."""


@dataclass(frozen=True)
class Side:
    """What to read from one source."""

    fields: dict[str, Field]
    classes: tuple[str, ...] = ()
    type_path: PropertyPath = field(default_factory=lambda: Predicate(TYPE))
    where: tuple[tuple[PropertyPath, tuple[str, ...]], ...] = ()
    """Each path must lead to one of its values."""
    bbox: tuple[float, float, float, float] | None = None
    graphs: tuple[str, ...] = ()
    publisher: PropertyPath | None = None
    id_column: str | None = None
    base: str | None = None
    prefixes: dict[str, str] = field(default_factory=PREFIXES.copy, compare=False, repr=False)
    """For names in options and messages."""


@dataclass(frozen=True)
class Mapping:
    name: str
    source: Side
    target: Side
    """Has the same field names and kinds as `source`."""
    text: str = ""
    """The YAML, for provenance."""
    matcher: str | None = None
    threshold: float | None = None
    domain: str | None = None
    domain_reason: str = "the mapping says so"
