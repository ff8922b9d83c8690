"""Classes that a description keeps apart, such as the composers of works, teach the matcher on their own."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from kgstem.arrays import find
from kgstem.blocking import Candidates, Pairs
from kgstem.fields.entities import Entities
from kgstem.fields.statistics import Statistics
from kgstem.matching.comparison import Comparison
from kgstem.matching.selftaught.matcher import SelfTaught
from kgstem.vocabulary import TYPE

OTHER_GROUP = -15.0


def are_apart(entities: Entities) -> np.ndarray:
    apart = np.zeros(len(entities), bool)
    for column in entities.columns.values():
        if classes := column.kind.field.apart:
            types = column.lines.filter(path=f"<{TYPE}>")
            apart[types.filter(types["value"].is_in(classes))["row"].to_numpy()] = True
    return apart


@dataclass(frozen=True)
class Grouped(SelfTaught):
    members: dict[bool, SelfTaught] = field(default_factory=dict)
    """By whether their entities are apart."""
    _groups: dict[bool, Entities] = field(default_factory=dict, compare=False, repr=False)
    _whole: Entities | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, entities: Entities, cardinality: str) -> "Grouped":
        groups = {key: entities.take(np.flatnonzero(are_apart(entities) == key)) for key in (False, True)}
        groups = {key: own for key, own in groups.items() if len(np.unique(own.is_target)) > entities.linking}
        members = {key: SelfTaught().taught(own, cardinality) for key, own in groups.items()}
        return cls(cardinality=cardinality, members=members, _groups=groups, _whole=entities)

    def candidates(self, entities: Entities, statistics: Statistics) -> Candidates:
        def in_whole(member: SelfTaught, own: Entities, rows: np.ndarray) -> Candidates:
            found = member.candidates(own, statistics)
            pairs = Pairs.of(rows[found.pairs.left], rows[found.pairs.right])
            return replace(found, pairs=pairs, capped=[rows[block] for block in found.capped])

        return Candidates.union([in_whole(*part) for part in self._split(entities)])

    def assess(self, comparison: Comparison) -> np.ndarray:
        assessed = np.full((len(comparison), 1), OTHER_GROUP, np.float32)
        for member, own, rows in self._split(comparison.entities):
            inside, pairs = _within(rows, comparison.pairs)
            assessed[inside] = member.assess(Comparison(own, comparison.statistics, pairs))
        return assessed

    def parts(self, comparison: Comparison) -> dict[str, float]:
        whole = (member for member, own, _ in self._split(comparison.entities) if len(own) == 2)
        return next((member.parts(comparison) for member in whole), {})

    def _split(self, entities: Entities) -> Iterator[tuple[SelfTaught, Entities, np.ndarray]]:
        apart = are_apart(entities)
        for key, member in self.members.items():
            rows = np.flatnonzero(apart == key)
            yield member, self._groups[key] if entities is self._whole else entities.take(rows), rows


def _within(rows: np.ndarray, pairs: Pairs) -> tuple[np.ndarray, Pairs]:
    """Which pairs have both ends among the rows, and those pairs by their places there."""
    left, right = find(rows, pairs.left), find(rows, pairs.right)
    inside = (left >= 0) & (right >= 0)
    return inside, Pairs.of(left[inside], right[inside])
