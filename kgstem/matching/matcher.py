"""What a matcher provides, and how one is run."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kgstem.arrays import batches, in_threads
from kgstem.blocking import Candidates, Index, Pairs
from kgstem.fields.entities import Entities
from kgstem.fields.statistics import Statistics
from kgstem.matching.comparison import Comparison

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


class Matcher(ABC):
    """Scoring has two steps, so that the costly one can be split among threads, machines or nights."""

    name: str

    def adapt(self, entities: Entities, cardinality: str) -> "Matcher":
        """This matcher, ready for these entities. Needs no labels."""
        return self

    def index(self, entities: Entities, statistics: Statistics, wanted: np.ndarray | None = None) -> Index:
        return Index(entities, statistics, wanted)

    def candidates(self, entities: Entities, statistics: Statistics, wanted: np.ndarray | None = None) -> Candidates:
        """The pairs to score; with `wanted`, only those that have a wanted entity."""
        return self.index(entities, statistics, wanted).candidates()

    @abstractmethod
    def assess(self, comparison: Comparison) -> np.ndarray:
        """A float32 row for each pair, from that pair alone. The first column is the log-odds of a match."""

    @abstractmethod
    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        """Each pair's probability, from the assessments of all. Reads no values, and is cheap."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    @classmethod
    @abstractmethod
    def from_json(cls, data: dict[str, Any]) -> Self: ...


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
        if not column.is_single and column.kind.field.kind != "description":
            costs = np.maximum(costs, column.lengths[pairs.left] * column.lengths[pairs.right])
    chunks = batches(costs, _VALUE_PAIRS_PER_CHUNK)
    results = []
    for result in in_threads(lambda chunk: function(Comparison(entities, statistics, pairs[chunk])), chunks):
        results.append(result)
        advance(len(results) / len(chunks))
    return np.concatenate(results)
