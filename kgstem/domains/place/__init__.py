"""Places."""

from pathlib import Path
from typing import ClassVar

from kgstem.domains.domain import Clues, Domain
from kgstem.matching.roles import Roles
from kgstem.matching.stack import Stack


class PlaceStack(Stack):
    name, model_file = "place-stack", Path(__file__).with_name("model.json.gz")


class Place(Domain):
    name, matcher = "place", PlaceStack
    roles: ClassVar[Roles] = {
        "label": "name",
        "geo": "geo",
        "address": "address",
        "postcode": "identifier",
        "category": "category",
    }

    def recognise(self, clues: Clues) -> str | None:
        if "label" not in clues.filled or clues.of_people:
            return None
        if clues.in_family and (len(clues.filled) > 1 or not clues.others):
            return "their class is one of places"
        if "geo" in clues.filled:
            return "they have names and coordinates"
        return "they have just names and addresses" if "address" in clues.filled and not clues.others else None
