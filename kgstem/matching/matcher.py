"""What a matcher provides, and how one is run."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from kgstem.arrays import batches, in_threads, sigmoid
from kgstem.blocking import Candidates, Index, Pairs
from kgstem.fields.entities import Entities
from kgstem.fields.statistics import Statistics
from kgstem.links.components import components
from kgstem.matching.comparison import Comparison
from kgstem.options import MatchOptions

_VALUE_PAIRS_PER_CHUNK = 24_000


@dataclass(frozen=True)
class Examples:
    """A job's candidates, and what is known of them."""

    entities: Entities
    statistics: Statistics
    pairs: Pairs
    labels: np.ndarray
    """1 for a match, 0 for none, NaN where unknown."""
    weights: np.ndarray | None = None

    def with_rivals_as_negatives(self) -> "Examples":
        """The other candidates of matched entities are taken for non-matches, unless matches chain them together.

        Gold seldom lists the obvious non-matches, and a rule that never met them would let them in.
        """
        pairs, matches = self.pairs, self.labels == 1
        cluster = components(len(self.entities), pairs.left[matches], pairs.right[matches])
        matched = np.bincount(cluster)[cluster] > 1
        rivals = (matched[pairs.left] | matched[pairs.right]) & (cluster[pairs.left] != cluster[pairs.right])
        return replace(self, labels=np.where(rivals, 0, self.labels))


@dataclass(frozen=True)
class Revision:
    """A job's pairs with their probabilities."""

    pairs: Pairs
    scores: np.ndarray
    neighbours: Callable[[int, int], list[tuple[int, int, float]]] = lambda left, right: []
    """For two rows, the links between their neighbours, and what each weighs."""


class Matcher(ABC):
    """Scores pairs in two steps, so that the costly one can be split among threads or machines.

    A matcher needs only a `name` and `assess`. A job calls `create`, `adapt`, `candidates`, `learn` if it has labels,
    `assess` on chunks of the candidates, `decide`, and `revise`. None of them changes the matcher.
    """

    name: ClassVar[str]
    """For `--matcher`, model files and provenance."""
    own_options: ClassVar[tuple[str, ...]] = ()
    """Options that no other matcher takes."""
    fixed_threshold: ClassVar[float | None] = None
    """The least score of a link, where `--threshold` means something else to this matcher."""
    calibrated: ClassVar[bool] = False
    """Whether its scores are probabilities already, so that labels need not move them all."""
    splittable: bool = True
    """Whether its candidates are just those of its `index`, so that a cluster can share the search."""

    @classmethod
    def check(cls, options: MatchOptions) -> None:
        """Refuse options that cannot work, before anything is read."""
        return

    @classmethod
    def create(cls, entities: Entities) -> "Matcher":
        """The matcher for these fields, as it is without labels."""
        return cls()

    @property
    def title(self) -> str:
        return self.name

    def adapt(self, entities: Entities, cardinality: str) -> "Matcher":
        """This matcher, ready for these entities. Needs no labels."""
        return self

    def index(self, entities: Entities, statistics: Statistics) -> Index:
        return Index(entities, statistics)

    def candidates(self, entities: Entities, statistics: Statistics) -> Candidates:
        """The pairs to score."""
        return self.index(entities, statistics).candidates()

    def learn(self, examples: Examples, options: MatchOptions) -> "Matcher":
        """The matcher that the labels call for: by default this one, under a correction."""
        from kgstem.matching.tuning import Tuned

        return Tuned.fit(self, examples)

    @abstractmethod
    def assess(self, comparison: Comparison) -> np.ndarray:
        """A row of numbers for each pair, from that pair alone. The first column is the log-odds of a match."""

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        """Each pair's probability, from the assessments of all. Reads no values, and is cheap."""
        return sigmoid(assessed[:, 0])

    def revise(
        self, entities: Entities, decided: Revision, log_odds: np.ndarray, seeds: Callable[[], Pairs]
    ) -> Revision:
        """Let likely links, and the `seeds` that are known, support other pairs. It may add pairs, and drops none."""
        return decided

    def parts(self, comparison: Comparison) -> dict[str, float]:
        """For the one pair of two entities: what its log-odds are the sum of, if that says more than the fields do."""
        return {}

    def to_json(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls()


def in_chunks(
    function: Callable[[Comparison], np.ndarray],
    entities: Entities,
    statistics: Statistics,
    pairs: Pairs,
    advance: Callable[[float], None] = lambda share: None,
) -> np.ndarray:
    """Apply a function to comparisons of bounded size, on all cores."""
    costs = np.ones(len(pairs), np.int64)
    for column in entities.columns.values():
        if not column.is_single and not column.kind.gathers:
            costs = np.maximum(costs, column.costs(pairs.left, pairs.right))
    chunks = batches(costs, _VALUE_PAIRS_PER_CHUNK)
    results = []
    for result in in_threads(lambda chunk: function(Comparison(entities, statistics, pairs[chunk])), chunks):
        results.append(result)
        advance(len(results) / len(chunks))
    return np.concatenate(results)
