"""SPARQL 1.1 property paths as trees."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from kgstem.errors import KgstemError
from kgstem.mapping.names import expand
from kgstem.vocabulary import PREFIXES, TYPE

_Item = TypeVar("_Item")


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

MAX_NESTING = 32
_TOKEN = re.compile(r"<[^<>\s]*>|[|/^()?*+!]|(?:\\.|[^\s|/^()?*+!<\\])+|\S")


def parse_path(text: str, prefixes: dict[str, str] = PREFIXES) -> PropertyPath:
    """Parse a path. rdflib can too, but importing its SPARQL grammar takes longer than a small job."""
    parser = _Parser(text, prefixes)
    path = parser.alternatives(0)
    if parser.tokens:
        raise parser.expected("`/` or `|`")
    return path


def to_sparql(path: PropertyPath, name: Callable[[str], str] = "<{}>".format) -> str:
    """The path as text, with each IRI written by `name`."""

    def part(inner: PropertyPath, *bare: type) -> str:
        text = to_sparql(inner, name)
        return text if isinstance(inner, (Predicate, AnyExcept, *bare)) else f"({text})"

    match path:
        case Predicate(iri):
            return name(iri)
        case Inverse(inner):
            return "^" + part(inner, Repeat)
        case Chain(steps):
            return "/".join(part(step, Repeat, Inverse) for step in steps)
        case Alternatives(options):
            return "|".join(part(option, Repeat, Inverse, Chain) for option in options)
        case Repeat(inner, modifier):
            return part(inner) + modifier
        case AnyExcept(iris):
            return f"!({'|'.join(map(name, iris))})"


def options_of(path: PropertyPath) -> tuple[PropertyPath, ...]:
    return path.options if isinstance(path, Alternatives) else (path,)


def steps_of(path: PropertyPath) -> tuple[PropertyPath, ...]:
    return path.steps if isinstance(path, Chain) else (path,)


def any_of(paths: Iterable[PropertyPath]) -> PropertyPath:
    options = tuple(dict.fromkeys(option for path in paths for option in options_of(path)))
    return options[0] if len(options) == 1 else Alternatives(options)


def chain_of(paths: Iterable[PropertyPath]) -> PropertyPath:
    steps = tuple(step for path in paths for step in steps_of(path))
    return steps[0] if len(steps) == 1 else Chain(steps)


def walk(path: PropertyPath) -> Iterator[PropertyPath]:
    """The path and all its parts."""
    yield path
    match path:
        case Inverse(inner) | Repeat(inner, _):
            yield from walk(inner)
        case Chain(parts) | Alternatives(parts):
            for part in parts:
                yield from walk(part)


def predicates_of(path: PropertyPath) -> set[str] | None:
    """The predicates that the path can follow, or None if it can follow any."""
    parts = list(walk(path))
    if any(isinstance(part, AnyExcept) for part in parts):
        return None
    return {part.iri for part in parts if isinstance(part, Predicate)}


def substitute(path: PropertyPath, replacement: Callable[[str], PropertyPath]) -> PropertyPath:
    """The path with each predicate replaced."""
    match path:
        case Predicate(iri):
            return replacement(iri)
        case Inverse(inner):
            return Inverse(substitute(inner, replacement))
        case Chain(steps):
            return chain_of(substitute(step, replacement) for step in steps)
        case Alternatives(options):
            return any_of(substitute(option, replacement) for option in options)
        case Repeat(inner, modifier):
            return Repeat(substitute(inner, replacement), modifier)
        case AnyExcept():
            return path


class _Parser:
    """Recursive descent over the `Path` productions of the SPARQL grammar."""

    def __init__(self, text: str, prefixes: dict[str, str]) -> None:
        self.prefixes = prefixes
        self.tokens = deque(_TOKEN.findall(text))
        self.text = text.strip()

    def expected(self, what: str) -> KgstemError:
        found = f"`{self.tokens[0]}`" if self.tokens else "the end"
        hint = " Write a full IRI between < and >." if re.search(r"(?<!<)https?://", self.text) else ""
        return KgstemError(f"Expected {what} but found {found} in the path `{self.text[:200]}`.{hint}")

    def take(self, *tokens: str) -> str | None:
        return self.tokens.popleft() if self.tokens and self.tokens[0] in tokens else None

    def separated(self, separator: str, item: Callable[[], _Item]) -> list[_Item]:
        items = [item()]
        while self.take(separator):
            items.append(item())
        return items

    def close(self) -> None:
        if not self.take(")"):
            raise self.expected("`)`")

    def alternatives(self, depth: int) -> PropertyPath:
        if depth > MAX_NESTING:
            raise KgstemError(f"The path is nested more than {MAX_NESTING} deep.")
        return any_of(self.separated("|", lambda: chain_of(self.separated("/", lambda: self.step(depth)))))

    def step(self, depth: int) -> PropertyPath:
        inverse = self.take("^")
        if self.take("("):
            path = self.alternatives(depth + 1)
            self.close()
        else:
            path = self.negated_set() if self.take("!") else Predicate(self.iri())
        if modifier := self.take("?", "*", "+"):
            path = Repeat(path, modifier)
        return Inverse(path) if inverse else path

    def negated_set(self) -> PropertyPath:
        def member() -> tuple[str | None, str]:
            return self.take("^"), self.iri()

        if self.take("("):
            members = self.separated("|", member)
            self.close()
        else:
            members = [member()]
        forward = AnyExcept(tuple(iri for inverse, iri in members if not inverse))
        backward = AnyExcept(tuple(iri for inverse, iri in members if inverse))
        return any_of([forward] * bool(forward.iris) + [Inverse(backward)] * bool(backward.iris))

    def iri(self) -> str:
        if self.take("a"):
            return TYPE
        if not self.tokens or ":" not in self.tokens[0] or self.tokens[0] in ("http:", "https:"):
            raise self.expected("a property, such as rdfs:label,")
        return expand(self.tokens.popleft(), self.prefixes)
