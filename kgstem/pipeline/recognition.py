"""Which domain a job is of: the one that its mapping names, or else the first that recognises its entities."""

from dataclasses import dataclass

from kgstem.domains import DOMAINS, Clues, Domain
from kgstem.fields import KINDS
from kgstem.mapping import Mapping
from kgstem.mapping.names import local_name
from kgstem.matching.roles import find_roles
from kgstem.sources.files.ntriples import TRIPLES
from kgstem.sources.ontology import load_ontology


@dataclass(frozen=True)
class Recognised:
    domain: Domain
    reason: str
    fields: dict[str, str]
    """The mapping's field for each role that it fills."""


def recognise(mapping: Mapping, having: dict[str, int]) -> Recognised:
    """`having` counts the entities that have a value for each field."""
    domain, reason = (DOMAINS[mapping.domain], mapping.domain_reason) if mapping.domain else _by_clues(mapping, having)
    return Recognised(domain, reason, find_roles(domain.roles, mapping.source.fields))


def _by_clues(mapping: Mapping, having: dict[str, int]) -> tuple[Domain, str]:
    fields = {name: field for name, field in mapping.source.fields.items() if having.get(name)}
    if any(KINDS[field.kind].gathers for field in fields.values()):
        return DOMAINS["general"], "the mapping asks for all their values"
    classes, ontology = {*mapping.source.classes, *mapping.target.classes}, load_ontology(TRIPLES.to_frame(), {})

    def reason(domain: Domain) -> str | None:
        filled = find_roles(domain.roles, fields)
        return domain.recognise(
            Clues(
                classes=list(map(local_name, classes)),
                in_family=bool(classes & ontology.subclasses(domain.reader().classes)),
                filled=filled,
                guessed={role for role, name in filled.items() if role != name},
                others=[name for name in fields if name not in filled.values()],
            )
        )

    return next((domain, found) for domain in DOMAINS.values() if (found := reason(domain)))
