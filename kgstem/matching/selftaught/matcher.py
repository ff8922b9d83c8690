"""The self-taught matcher. Its parts are imported where they are used, since they need SciPy."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from kgstem import progress
from kgstem.blocking import Candidates
from kgstem.blocking.pairs import Pairs
from kgstem.blocking.thresholds import too_far
from kgstem.fields.entities import Entities
from kgstem.fields.statistics import Statistics
from kgstem.matching.comparison import Comparison
from kgstem.matching.matcher import Matcher, Revision, in_chunks

if TYPE_CHECKING:
    from kgstem.matching.selftaught.adaptation import Adaptation
    from kgstem.matching.selftaught.encoding import Encoding
    from kgstem.matching.selftaught.prior import Prior


@dataclass(frozen=True)
class SelfTaught(Matcher):
    """Only its prior would be worth saving, and that is built in: it adapts again to each job."""

    adaptation: "Adaptation | None" = None
    cardinality: str = "n:m"
    _memo: "tuple[Entities, Encoding] | None" = field(default=None, compare=False, repr=False)
    """The job's entities as matrices. It saves time and changes no result."""
    name = "self-taught"
    splittable = False
    calibrated = True

    def adapt(self, entities: Entities, cardinality: str) -> "SelfTaught":
        from kgstem.matching.selftaught.groups import Grouped, are_apart

        return Grouped.of(entities, cardinality) if are_apart(entities).any() else self.taught(entities, cardinality)

    def taught(self, entities: Entities, cardinality: str) -> Self:
        from kgstem.matching.selftaught.neighbours import teach_with_neighbours
        from kgstem.matching.selftaught.values import Described

        with progress.stage("Learning what matters"):
            encoding = teach_with_neighbours(Described.of(entities), _prior(), cardinality)
        return replace(self, adaptation=encoding.adaptation, cardinality=cardinality, _memo=(entities, encoding))

    def candidates(self, entities: Entities, statistics: Statistics) -> Candidates:
        found = self._encoding(entities).candidates
        return replace(found, pairs=found.pairs[~too_far(entities, found.pairs)])

    def assess(self, comparison: Comparison) -> np.ndarray:
        if not len(comparison.pairs):
            return np.zeros((0, 1), np.float32)
        encoding, a, b = self._rows(comparison)
        return _prior().final.log_odds(encoding.comparer.compare(a, b))[:, None]

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        from kgstem.matching.selftaught.rivals import Graph

        graph = Graph(pairs, len(entities), entities.linking, self.cardinality)
        return _prior().final.scores(graph, assessed[:, 0])

    def revise(
        self, entities: Entities, decided: Revision, log_odds: np.ndarray, seeds: Callable[[], Pairs]
    ) -> Revision:
        from kgstem.matching.selftaught.relations import follow_relations

        def assess(pairs: Pairs) -> np.ndarray:
            return in_chunks(self.assess, entities, {}, pairs)[:, 0]

        return follow_relations(entities, decided, log_odds, seeds, assess) if entities.linking else decided

    def parts(self, comparison: Comparison) -> dict[str, float]:
        """Each channel's part is what the job's own regression gives it."""
        encoding, a, b = self._rows(comparison)
        parts = encoding.comparer.parts(a, b)
        return parts | {"the entities as wholes": float(self.assess(comparison)[0, 0]) - sum(parts.values())}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_memo": None}

    def _rows(self, comparison: Comparison) -> tuple["Encoding", np.ndarray, np.ndarray]:
        """Matrices that hold the pairs' entities, and the pairs' rows there."""
        entities, pairs = comparison.entities, comparison.pairs
        if self._memo and entities is self._memo[0]:
            return self._memo[1], pairs.left, pairs.right
        rows, places = np.unique([pairs.left, pairs.right], return_inverse=True)
        a, b = places.reshape(2, -1)
        return self._encoding(entities.take(rows)), a, b

    def _encoding(self, entities: Entities) -> "Encoding":
        from kgstem.matching.selftaught.encoding import Encoding
        from kgstem.matching.selftaught.values import Described

        if self._memo and entities is self._memo[0]:
            return self._memo[1]
        assert self.adaptation is not None, "adapt comes first"
        return Encoding.under(self.adaptation, Described.of(entities))


def _prior() -> "Prior":
    from kgstem.matching.selftaught import prior

    return prior.built_in()
