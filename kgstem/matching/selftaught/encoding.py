"""Entities as matrices under an adaptation, ready to be searched and compared."""

from dataclasses import dataclass
from functools import cached_property

from kgstem.blocking import Candidates
from kgstem.blocking.nearest import nearest_pairs
from kgstem.matching.selftaught.adaptation import Adaptation
from kgstem.matching.selftaught.bags import Bags, build_bags
from kgstem.matching.selftaught.features.pairs import PairComparer
from kgstem.matching.selftaught.prior import Prior
from kgstem.matching.selftaught.teaching import Teacher
from kgstem.matching.selftaught.values import Described


@dataclass(frozen=True)
class Encoding:
    adaptation: Adaptation
    bags: Bags
    comparer: PairComparer
    searched: Candidates | None = None

    @classmethod
    def taught(cls, described: Described, prior: Prior, cardinality: str) -> "Encoding":
        """Under the adaptation that these entities teach."""
        bags = build_bags(described)
        candidates = nearest_pairs(bags.vectors, bags.is_target)
        teacher = Teacher.of(bags, candidates.pairs, cardinality)
        adaptation = teacher.teach(prior)
        return cls(adaptation, bags, teacher.comparer(adaptation), candidates)

    @classmethod
    def under(cls, adaptation: Adaptation, described: Described) -> "Encoding":
        bags = build_bags(described.naming(adaptation.anchors), adaptation.vocabulary)
        return cls(adaptation, bags, PairComparer(bags, adaptation))

    @cached_property
    def candidates(self) -> Candidates:
        return self.searched or nearest_pairs(self.bags.vectors, self.bags.is_target)
