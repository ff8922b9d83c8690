"""The self-taught matcher as a `Matcher`: the default for whatever is neither a place nor an event."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kgstem.arrays import sigmoid
from kgstem.blocking import Candidates, Pairs
from kgstem.blocking.pairs import encode
from kgstem.blocking.thresholds import too_far
from kgstem.fields.entities import Entities
from kgstem.fields.statistics import Statistics
from kgstem.matching.comparison import Comparison
from kgstem.matching.matcher import Matcher

if TYPE_CHECKING:
    from kgstem.matching.selftaught import Described, Model


@dataclass(frozen=True)
class Lesson:
    """What was learned from one job's entities."""

    entities: Entities
    model: "Model"
    pairs: Pairs
    assessed: np.ndarray
    capped: np.ndarray


def describe_sides(entities: Entities) -> list["Described"]:
    from kgstem.matching.selftaught import describe_entities

    masks = [~entities.is_target, entities.is_target] if entities.linking else [~entities.is_target]
    sides = [entities.take(np.flatnonzero(mask)) for mask in masks]
    kinds = {name: column.kind for name, column in entities.columns.items()}
    return [describe_entities(s.ids, kinds, {name: c.lines for name, c in s.columns.items()}) for s in sides]


def _first_target(entities: Entities) -> int:
    return int((~entities.is_target).sum()) if entities.linking else 0


@dataclass(frozen=True)
class Generic(Matcher):
    lesson: Lesson | None = None
    name = "self-taught"
    splittable = False

    def adapt(self, entities: Entities, cardinality: str) -> "Generic":
        from kgstem.matching.selftaught import teach

        taught = teach(describe_sides(entities), cardinality)
        codes = encode(taught.pairs["a"].to_numpy(), taught.pairs["b"].to_numpy() + _first_target(entities))
        order = np.argsort(codes)
        assessed = taught.pairs.select("log_odds", "score").to_numpy().astype(np.float32)[order]
        return Generic(Lesson(entities, taught.model, Pairs(codes[order]), assessed, taught.capped))

    def candidates(self, entities: Entities, statistics: Statistics, wanted: np.ndarray | None = None) -> Candidates:
        if self.lesson is None or entities is not self.lesson.entities:
            return super().candidates(entities, statistics, wanted)
        pairs = self.lesson.pairs[~too_far(entities, self.lesson.pairs)]
        wanted = np.ones(len(entities), bool) if wanted is None else wanted
        capped = np.flatnonzero(self.lesson.capped & wanted)
        return Candidates(pairs[wanted[pairs.left] | wanted[pairs.right]], [capped] if len(capped) else [])

    def assess(self, comparison: Comparison) -> np.ndarray:
        assert self.lesson is not None, "adapt comes first"
        entities, pairs = comparison.entities, comparison.pairs
        assessed, new = np.zeros((len(pairs), 2), np.float32), np.ones(len(pairs), bool)
        if entities is self.lesson.entities:
            at = self.lesson.pairs.find(pairs.left, pairs.right)
            new = at < 0
            assessed[~new] = self.lesson.assessed[at[~new]]
        if new.any():
            rows, places = np.unique([pairs.left[new], pairs.right[new]], return_inverse=True)
            involved, (left, right) = entities.take(rows), places.reshape(2, -1)
            log_odds = self.lesson.model.log_odds(describe_sides(involved), left, right - _first_target(involved))
            # A pair that the search passed over has lost to nearer rivals.
            assessed[new] = np.stack([log_odds, sigmoid(log_odds) * (entities is not self.lesson.entities)], axis=1)
        return assessed

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        return assessed[:, 1]

    def parts(self, comparison: Comparison) -> dict[str, float]:
        assert self.lesson is not None, "adapt comes first"
        sides = describe_sides(comparison.entities)
        return self.lesson.model.reasons(sides, 0, 2 - len(sides))
