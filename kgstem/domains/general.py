"""Anything at all."""

from kgstem.domains.domain import Clues, Domain
from kgstem.matching.selftaught import SelfTaught


class GeneralDomain(Domain):
    name, matcher = "general", SelfTaught

    def recognise(self, clues: Clues) -> str:
        return "they are people" if clues.of_people else "no other domain fits"
