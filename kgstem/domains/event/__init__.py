"""Events."""

import numpy as np

from kgstem.domains.domain import Clues, Domain
from kgstem.domains.event.matcher import ROLES, EventMatcher
from kgstem.fields.clocks import stretches
from kgstem.fields.entities import Entities


class EventDomain(Domain):
    name, matcher, roles, constraining = "event", EventMatcher, ROLES, ("start",)

    def recognise(self, clues: Clues) -> str | None:
        if "label" not in clues.filled or clues.of_people:
            return None
        if clues.in_family and (len(clues.filled) > 1 or not clues.others):
            return "their class is one of events"
        if "start" not in clues.filled:
            return None
        # A title and a date are as likely to be a book's.
        telling = "start" in clues.filled["start"].lower() or {"venue", "end"} & clues.filled.keys() - clues.guessed
        return "they have names and starts" if telling or not (clues.others or clues.guessed) else None

    def starts(self, entities: Entities, fields: dict[str, str]) -> np.ndarray | None:
        column = entities.columns[fields["start"]] if "start" in fields else None
        return stretches(column.lines, column.size) if column and len(column.lines) else None
