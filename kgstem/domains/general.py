"""Anything at all."""

from kgstem.domains.domain import Clues, Domain
from kgstem.matching.generic import Generic


class General(Domain):
    name, matcher = "general", Generic

    def recognise(self, clues: Clues) -> str:
        return "they are people" if clues.of_people else "no other domain fits"
