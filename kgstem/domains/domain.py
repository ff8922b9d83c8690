"""What a domain provides."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from kgstem.fields.entities import Entities
from kgstem.mapping import Side, load_mapping
from kgstem.mapping.load import built_in_mappings
from kgstem.matching import Matcher
from kgstem.matching.roles import Roles
from kgstem.vocabulary import SAME_AS

PERSON_CLASSES = r"person|people|human|actor|artist|author|customer|patient|employee|member|student|voter|^user$"
AGENT_CLASSES = rf"(?:{PERSON_CLASSES}|agent|organi[sz]ation|corporatebody|legalbody)$"
_PERSONAL_VALUES = (
    r"birth|^(dob|born|sex|gender|age)$|(first|last|given|family|sur|fore|maiden)[\W_]?name"
    r"|naissance|pr[eé]nom|geburt|(vor|nach)name|nacimiento|apellido|nascita|cognome|geboorte"
)


@dataclass(frozen=True)
class Clues:
    """What is known of some entities, from the point of view of one domain."""

    classes: list[str]
    """Their local names."""
    in_family: bool
    """Whether the domain's built-in mapping reads these classes."""
    filled: dict[str, str]
    """For each role that entities have values for, the name of its field, column or property."""
    guessed: set[str]
    """The roles that a field fills only by being of the right kind."""
    others: list[str]
    """The names of the fields, columns or properties that the domain has no use for."""

    @property
    def of_people(self) -> bool:
        """People have names, addresses, positions and dates too."""
        return not self.in_family and (
            any(re.search(PERSON_CLASSES, name.lower()) for name in self.classes)
            or any(re.search(_PERSONAL_VALUES, name.lower()) for name in (*self.others, *self.filled.values()))
        )


class Domain(ABC):
    name: ClassVar[str]
    """For `domain:` in a mapping. The built-in mapping of this name, if there is one, reads its usual vocabularies."""
    matcher: ClassVar[type[Matcher]]
    roles: ClassVar[Roles] = {}
    predicate: ClassVar[str] = SAME_AS
    constraining: ClassVar[tuple[str, ...]] = ()
    """The roles whose values `starts` reads."""

    @classmethod
    @cache
    def reader(cls) -> Side:
        """What its built-in mapping reads, or nothing if it has none."""
        return load_mapping(cls.name).source if cls.name in built_in_mappings() else Side({})

    @abstractmethod
    def recognise(self, clues: Clues) -> str | None:
        """Why the entities are of this domain, to follow "since", or None if they are not."""

    def starts(self, entities: Entities, fields: dict[str, str]) -> np.ndarray | None:
        """For things that recur: from when until when each may start. No chain of links joins two occurrences."""
        return None
