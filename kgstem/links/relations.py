"""What a link's predicate says of its two ends."""

from collections.abc import Iterable

from kgstem.vocabulary import DIFFERENT_FROM, PREFIXES, SAME_AS

_OWL, _RDFS, _SKOS = (PREFIXES[name] for name in ("owl", "rdfs", "skos"))
_EQUIVALENT = (SAME_AS, _SKOS + "exactMatch", _OWL + "equivalentClass", _OWL + "equivalentProperty")
_SAME_PAGE = (PREFIXES["schema"] + "sameAs", "https://schema.org/sameAs")
_CLOSE = (_SKOS + "closeMatch",)
IDENTITY_PREDICATES = (*_EQUIVALENT, *_SAME_PAGE)
UNEQUAL_PREDICATES = (
    *(_SKOS + name for name in ("broadMatch", "narrowMatch", "relatedMatch", "broader", "narrower", "related")),
    *(_RDFS + name for name in ("subClassOf", "subPropertyOf")),
)
"""Links between two things that are not the same, and so never gold."""
LINK_PREDICATES = (*IDENTITY_PREDICATES, *_CLOSE, *(iri for iri in UNEQUAL_PREDICATES if iri.endswith("Match")))


def strongest(used: Iterable[str]) -> list[str]:
    """Those of a file's predicates that come nearest to saying "the same"."""
    used = list(used)
    other = [iri for iri in used if iri not in UNEQUAL_PREDICATES][:1]
    for tier in (_EQUIVALENT, _SAME_PAGE, _CLOSE, other):
        if found := [iri for iri in tier if iri in used]:
            return found
    return used


def expanded(name: str) -> str:
    """A relation as people type it: `broadMatch`, `skos:broadMatch`, or an IRI with or without brackets."""
    for iri in (*LINK_PREDICATES, *UNEQUAL_PREDICATES, DIFFERENT_FROM):
        if iri.lower().endswith(f"#{name.lower()}"):
            return iri
    prefix, _, local = name.strip("<>").partition(":")
    return PREFIXES[prefix] + local if prefix in PREFIXES else name.strip("<>")
