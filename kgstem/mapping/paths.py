"""SPARQL 1.1 property paths as trees."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Predicate:
    iri: str


@dataclass(frozen=True)
class Inverse:
    path: "PropertyPath"


@dataclass(frozen=True)
class Chain:
    steps: tuple["PropertyPath", ...]


@dataclass(frozen=True)
class Alternatives:
    options: tuple["PropertyPath", ...]


@dataclass(frozen=True)
class Repeat:
    path: "PropertyPath"
    modifier: str
    """`?`, `*` or `+`."""


@dataclass(frozen=True)
class AnyExcept:
    iris: tuple[str, ...]


PropertyPath = Predicate | Inverse | Chain | Alternatives | Repeat | AnyExcept
