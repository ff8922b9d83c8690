"""From the odds of each pair alone to its probability among its rivals."""

from dataclasses import dataclass

import numpy as np

from kgstem.arrays import group_max, sigmoid

ROUNDS = 12
SPARE_ENTITIES = 2
"""Taken to be unmatched on each side, so that no run of matches makes the next one certain."""
NEAR_TIE = {1: 2.0, 2: 0.75}
"""Log-odds by which a pair may trail the best matches of both its entities, within one source and between two."""
DOUBTFUL = 0.55
"""The score of a pair that is convincing alone and unbeaten, but level with rivals that look like duplicates."""


@dataclass(frozen=True)
class Contest:
    a: np.ndarray
    b: np.ndarray
    counts: tuple[int, ...]
    """The number of entities on each side; one number if both rows of a pair are of one source."""
    cardinality: str

    def leaders(self, scores: np.ndarray) -> np.ndarray:
        """The pairs that are the best of one entity and nearly so of the other, best first."""
        best = self._best(scores)
        places = np.flatnonzero((scores >= best.min(axis=0)) & (scores >= 0.9 * best.max(axis=0)))
        return places[np.argsort(-scores[places], kind="stable")]

    def decided(self, log_odds: np.ndarray) -> np.ndarray:
        """The pairs on which the contest has a say. Under n:m, one entity's best may be another's duplicate."""
        behind = self._best(log_odds) - log_odds
        return (behind.max(axis=0) <= 0) | (behind.min(axis=0) > 0) | (self.cardinality != "n:m")

    def scores(self, log_odds: np.ndarray, lift: float) -> np.ndarray:
        unbeaten = log_odds >= self._best(log_odds).max(axis=0) - 1e-3
        return np.maximum(self.probabilities(log_odds, lift)[0], unbeaten * np.minimum(sigmoid(log_odds), DOUBTFUL))

    def probabilities(self, log_odds: np.ndarray, lift: float) -> tuple[np.ndarray, float]:
        """Each pair's probability, and the next `lift`.

        The lift is added to the log-odds of pairs that no rival claims: the fewer entities are left without a
        counterpart, the likelier it is that two of those belong together.
        """
        behind = self._best(log_odds).min(axis=0) - log_odds
        as_duplicate = sigmoid(np.minimum(log_odds, 6 * (1 - behind / NEAR_TIE[len(self.counts)])))
        if len(self.counts) == 1:
            return as_duplicate, 0.0
        one_target, one_source = self.cardinality != "1:n", self.cardinality != "n:1"
        odds = np.exp(np.clip(log_odds.astype(float) + lift, -30, 30))
        free_a = free_b = np.ones(len(odds))
        for _ in range(ROUNDS if one_target and one_source else 1):
            free_a = _free(self.a, odds * free_b) if one_target else free_a
            free_b = _free(self.b, odds * free_a) if one_source else free_b
        exclusive = 1 - 1 / (1 + odds * free_a * free_b)
        pooled = np.maximum(exclusive, as_duplicate) if self.cardinality == "n:m" else exclusive
        return pooled, self._lift(exclusive.sum())

    def least_lift(self, scores: np.ndarray) -> float:
        """From how many entities are each other's best match, as about half are even in unrelated sources."""
        mutual = scores >= self._best(scores).max(axis=0)
        found = min(len(np.unique(self.a[mutual])), len(np.unique(self.b[mutual])))
        return self._lift(max(2 * found - min(self.counts), 0))

    def _lift(self, links: float) -> float:
        limited = np.array(self.counts)[[self.cardinality != "1:n", self.cardinality != "n:1"]]
        return float(np.log((limited + SPARE_ENTITIES) / (np.maximum(limited - links, 0) + SPARE_ENTITIES)).sum())

    def _best(self, scores: np.ndarray) -> np.ndarray:
        """For each pair, the best score that its first entity has, and that its second has."""
        best_a = group_max(self.a, scores, self.counts[0], -np.inf)
        best_b = group_max(self.b, scores, self.counts[-1], -np.inf)
        if len(self.counts) == 1:
            best_a = best_b = np.maximum(best_a, best_b)
        return np.stack([best_a[self.a], best_b[self.b]])


def _free(entity: np.ndarray, claims: np.ndarray) -> np.ndarray:
    """One step of belief propagation: the chance that no other pair takes each pair's entity."""
    return 1 / (1 + np.maximum(np.bincount(entity, claims)[entity] - claims, 0))
