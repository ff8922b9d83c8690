"""Domains: what sort of entity a job holds, and so which matcher scores it."""

from kgstem.domains.concept import Concept
from kgstem.domains.domain import Clues, Domain
from kgstem.domains.event import Event
from kgstem.domains.general import General
from kgstem.domains.place import Place

DOMAINS: dict[str, Domain] = {domain.name: domain for domain in (Concept(), Event(), Place(), General())}
"""In the order in which they are tried: events have coordinates too, and the last takes anything."""

__all__ = ["DOMAINS", "Clues", "Domain"]
