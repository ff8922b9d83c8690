"""A pair among the other candidates: its rivals between two sources, and its companions within one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from kgstem.arrays import group_max, logit, sigmoid, slices
from kgstem.blocking import Pairs
from kgstem.blocking.nearest import cosines
from kgstem.fields.kind import Evidence

NO_RIVAL = -9.0
ROUNDS = 8
TOLERATED_LEAD = 4
MAX_COMPANIONS = 30
"""Of a hub's candidates, only the best so many are looked at for each of its pairs."""


@dataclass(frozen=True)
class Graph:
    pairs: Pairs
    size: int
    linking: bool
    cardinality: str

    @cached_property
    def ends(self) -> np.ndarray:
        return np.stack([self.pairs.left, self.pairs.right])

    def best(self, scores: np.ndarray) -> np.ndarray:
        """For each end of each pair, the best score that its entity has."""
        return group_max(self.ends.ravel(), np.tile(scores, 2), self.size, -np.inf)[self.ends]

    def totals(self, scores: np.ndarray) -> np.ndarray:
        """For each entity."""
        return np.bincount(self.ends.ravel(), np.tile(scores, 2), self.size)

    def best_other(self, scores: np.ndarray) -> np.ndarray:
        """For each end of each pair, the best score among its entity's other pairs."""
        best = self.best(scores)
        is_best = scores >= best
        second = group_max(self.ends.ravel(), np.where(is_best, NO_RIVAL, scores).ravel(), self.size, NO_RIVAL)
        alone = np.bincount(self.ends[is_best], minlength=self.size) == 1
        return np.where(is_best & alone[self.ends], second[self.ends], best)


def rivalry(graph: Graph, log_odds: np.ndarray) -> Evidence:
    """Features of each pair's place in the graph. Those of its ends come in order of the stronger rival."""
    log_odds = np.clip(log_odds, NO_RIVAL, 10).astype(np.float32)
    chances, rival = sigmoid(log_odds), graph.best_other(log_odds)
    if graph.linking and graph.cardinality in ("1:n", "n:1"):
        # Where several counterparts are expected, only a far better one speaks against a pair.
        end = graph.cardinality.index("1") // 2
        rival[end] = np.maximum(rival[end] - TOLERATED_LEAD, NO_RIVAL)
    of_ends = {
        "rival": rival,
        "lead": np.clip(log_odds - rival, -6, 6),
        "close lead": np.clip(log_odds - rival, -1, 1),
        "other partners": np.log1p(np.maximum(graph.totals(chances)[graph.ends] - chances, 0)).clip(max=3),
    }
    found, more = _between(graph, log_odds) if graph.linking else _within(graph, chances)
    swap = rival[1] > rival[0]
    for name, values in (of_ends | more).items():
        found[f"{name}, first"], found[f"{name}, second"] = np.where(swap, values[::-1], values)
    job = {
        f"job.{name}": np.full(len(chances), value, np.float32)
        for name, value in _overall(graph, log_odds, rival).items()
    }
    return found | job | {"log-odds": log_odds, "chance": chances}


def _overall(graph: Graph, log_odds: np.ndarray, rival: np.ndarray) -> dict[str, float]:
    """How many entities have a likely match, or a clear favourite. That tells how to take a doubtful pair."""
    sides = graph.ends if graph.linking else graph.ends.reshape(1, -1)
    counts = np.array([np.count_nonzero(np.bincount(side)) for side in sides])

    def share(pairs: np.ndarray) -> np.ndarray:
        held = [group_max(side, np.resize(pairs, len(side)), graph.size).sum() for side in sides]
        return (np.array(held) + 1) / (counts + 2)

    chances = sigmoid(log_odds)
    matched, clear = share(chances), share(sigmoid(log_odds - rival.max(axis=0) - 2) * sigmoid(log_odds + 5))
    return {
        "size": min(np.log(counts.max() + 20), 8),
        "matched, less": matched.min(),
        "matched, more": matched.max(),
        "nearly matched": share(sigmoid(log_odds + 3)).max(),
        "clear favourites": clear.max(),
        "partners": np.log((2 * chances.sum() + 5) / ((matched * counts).sum() + 5)),
    }


def _between(graph: Graph, log_odds: np.ndarray) -> tuple[Evidence, Evidence]:
    """Belief propagation, under the cardinality. For n:m it is under 1:1, which most such jobs nearly obey."""
    odds = np.exp(log_odds.astype(float) + 1)
    free = np.ones((2, len(odds)))
    limited = np.array([graph.cardinality[2] == "1", graph.cardinality[0] == "1"])
    for _ in range(ROUNDS):
        for end in np.flatnonzero(limited) if limited.any() else (0, 1):
            claims, entity = odds * free[1 - end], graph.ends[end]
            free[end] = 1 / (1 + np.maximum(np.bincount(entity, claims)[entity] - claims, 0))
    exclusive = np.clip(np.log(odds * free[0] * free[1]), -10, 10)
    of_ends = {"free": np.log(free).clip(-10), "limited": np.repeat(limited[:, None], len(odds), axis=1)}
    return {"exclusive": exclusive, "exclusive chance": sigmoid(exclusive)}, of_ends


def _within(graph: Graph, chances: np.ndarray) -> tuple[Evidence, Evidence]:
    """A third entity that matches both ends supports a pair. One that matches just one of them speaks against it."""
    own, other, chance = graph.ends.ravel(), graph.ends[::-1].ravel(), np.tile(chances, 2)
    order = np.argsort(own - chance.astype(float) / 2, kind="stable")
    kept = order[
        np.arange(len(order)) - np.searchsorted(own[order], np.arange(graph.size))[own[order]] < MAX_COMPANIONS
    ]
    places, shape = (own[kept].astype(np.int32), other[kept].astype(np.int32)), (graph.size, graph.size)
    matches = csr_array((chance[kept], places), shape=shape)
    compared = csr_array((np.ones(len(kept), np.float32), places), shape=shape)
    a, b = graph.ends
    common, either = cosines(matches, a, b), np.maximum(matches.sum(axis=1)[graph.ends] - chances, 0)
    judged = np.stack([_products(matches, compared, a, b), _products(matches, compared, b, a)])
    of_ends = {
        "companions shared": common / (either + 0.2),
        "companions refused": (judged - common) / (judged + 0.2),
        "companions compared": judged / (either + 0.2),
    }
    return {
        "companions": np.log1p(common),
        "best chain": logit(common / (judged.mean(axis=0) + 0.1)).clip(-6, 6),
    }, of_ends


def _products(left: csr_array, right: csr_array, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.concatenate([(left[a[part]] * right[b[part]]).sum(axis=1) for part in slices(len(a))])
