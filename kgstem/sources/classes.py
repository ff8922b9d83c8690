"""Classes as users name them, and what to say when they find nothing."""

from collections.abc import Callable
from dataclasses import replace

from kgstem import progress
from kgstem.mapping import Side
from kgstem.mapping.names import compact, local_name, suggest
from kgstem.sources.ontology import Ontology
from kgstem.sources.source import NoEntities

ClassCounts = Callable[[], dict[str, int]]
"""The source's classes and how many instances each has. Called only when needed, since it can be slow."""
MAX_LISTED = 25


def resolve_classes(side: Side, present: ClassCounts, ontology: Ontology) -> Side:
    """Replace each bare local name by the classes that have it. One that matches nothing stays."""
    if all(":" in name for name in side.classes):
        return side
    used = set(present())
    known = used | {
        iri for iri in ontology.class_names() if _named(iri, side.classes) and ontology.subclasses([iri]) & used
    }
    classes: list[str] = []
    for name in side.classes:
        alike = [] if ":" in name else sorted(iri for iri in known if _named(iri, (name,)))
        matching = [iri for iri in alike if local_name(iri) == name] or alike
        if len(matching) > 1:
            progress.note(f"The class {name} is read as {' and '.join(map(compact, matching))}.")
        classes += matching or [name]
    return replace(side, classes=tuple(classes))


def no_entities(name: str, side: Side, counts: dict[str, int]) -> NoEntities:
    where = " in the selected graphs" if side.graphs else ""
    if not side.classes:
        return NoEntities(f"{name} has nothing{where} with a value for any field of the mapping.")
    wanted = " or ".join(compact(iri, side.prefixes) if ":" in iri else iri for iri in side.classes)
    if not counts:
        return NoEntities(f"{name} has no entity of class {wanted}{where}, and no classes at all.")
    ranked = sorted(counts, key=lambda iri: (-counts[iri], iri))
    lines = [f"  {compact(iri, side.prefixes)} ({counts[iri]:,})" for iri in ranked[:MAX_LISTED]]
    lines += [f"  and {len(ranked) - MAX_LISTED:,} more"] * (len(ranked) > MAX_LISTED)
    advice = suggest(local_name(side.classes[0]), [local_name(iri) for iri in ranked[:1000]])
    heading = f"{name} has no entity of class {wanted}{where}.{advice} Choose from its classes with --class:"
    return NoEntities("\n".join([heading, *lines]))


def _named(iri: str, names: tuple[str, ...]) -> bool:
    return local_name(iri).casefold() in map(str.casefold, names)
