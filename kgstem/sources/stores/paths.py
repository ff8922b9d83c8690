"""Property paths, taken apart into the steps that a store is asked for."""

import itertools
from collections.abc import Collection

from kgstem.mapping.paths import (
    Alternatives,
    AnyExcept,
    Chain,
    Inverse,
    Predicate,
    PropertyPath,
    Repeat,
    any_of,
    chain_of,
)
from kgstem.sources.traversal import Step, may_be_empty

STAY = Chain(())
"""The path of no steps."""
ANY = AnyExcept(())
MAX_ROUTES = 64


def pruned(path: PropertyPath | None, used: Collection[str]) -> PropertyPath | None:
    """Without the alternatives that need a predicate which the store lacks. None if nothing is left."""
    match path:
        case Predicate(iri):
            return path if iri in used else None
        case Inverse(inner):
            return (kept := pruned(inner, used)) and Inverse(kept)
        case Repeat(inner, modifier):
            return Repeat(kept, modifier) if (kept := pruned(inner, used)) else STAY if modifier != "+" else None
        case Chain(steps):
            parts = [pruned(step, used) for step in steps]
            return chain_of(filter(None, parts)) if all(parts) else None
        case Alternatives(options):
            parts = [pruned(option, used) for option in options]
            return any_of(filter(None, parts)) if any(parts) else None
    return path


def moves(path: PropertyPath, backwards: bool = False) -> set[tuple[Step, PropertyPath]]:
    """Each first step, with the path that remains after it."""

    def then(found: set[tuple[Step, PropertyPath]], *more: PropertyPath) -> set[tuple[Step, PropertyPath]]:
        later = [Inverse(part) if backwards else part for part in more]
        return {(step, chain_of([rest, *later])) for step, rest in found}

    match path:
        case Predicate(iri):
            return {((iri, backwards), STAY)}
        case AnyExcept():
            return {((None, backwards), STAY)}
        case Inverse(inner):
            return moves(inner, not backwards)
        case Repeat(inner, modifier):
            return then(moves(inner, backwards), *[Repeat(inner, "*")] * (modifier != "?"))
        case Alternatives(options):
            return set().union(*(moves(option, backwards) for option in options))
        case Chain(steps):
            steps = steps[::-1] if backwards else steps
            found = set()
            for taken, step in enumerate(steps, 1):
                found |= then(moves(step, backwards), *steps[taken:])
                if not may_be_empty(step):
                    break
            return found


def routes(path: PropertyPath | None, backwards: bool = False) -> list[tuple[Step, ...]] | None:
    """Every sequence of steps that the path allows, or None if there are too many to put in a query."""
    match path:
        case None:
            return []
        case Predicate(iri):
            return [((iri, backwards),)]
        case AnyExcept():
            return [((None, backwards),)]
        case Inverse(inner):
            return routes(inner, not backwards)
        case Repeat(inner, modifier):
            return routes(Alternatives((STAY, inner)), backwards) if modifier == "?" else None
    parts = [routes(part, backwards) for part in (path.steps if isinstance(path, Chain) else path.options)]
    known = [part for part in parts if part is not None]
    if len(known) < len(parts):
        return None
    ways = (sum(way, ()) for way in itertools.product(*(known[::-1] if backwards else known)))
    found = list(itertools.islice(ways if isinstance(path, Chain) else itertools.chain(*known), MAX_ROUTES + 1))
    return list(dict.fromkeys(found)) if len(found) <= MAX_ROUTES else None
