"""Concepts of a thesaurus, and classes of an ontology."""

from kgstem.domains.concept.matcher import ROLES, ConceptMatcher
from kgstem.domains.domain import Clues, Domain
from kgstem.vocabulary import PREFIXES


class ConceptDomain(Domain):
    name, matcher, roles = "concept", ConceptMatcher, ROLES
    predicate = PREFIXES["skos"] + "exactMatch"  # owl:sameAs would merge two concepts' labels and schemes

    def recognise(self, clues: Clues) -> str | None:
        return "their class is one of concepts" if clues.in_family else None
