"""Scores to clusters and links."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from kgstem.arrays import group_max, runs, spans
from kgstem.blocking import Pairs
from kgstem.links.components import components
from kgstem.resolve.assignment import assign, assign_by_publisher
from kgstem.resolve.constraints import Constraints
from kgstem.resolve.merging import Merger

ROUNDS = 3
"""A link that is assigned and then forbidden frees its entities for others, up to this many times."""
LARGE, LARGEST, COHESIVE = 100, 2000, 0.75
"""A large cluster is a runaway, unless its pairs were sampled and have this mean score. Links grow with the square of
its size, so there is a largest."""
_CONFIRMED = 10
"""What a label adds to the gain of a link: more than any links that it displaces."""


class Outcome(IntEnum):
    LINKED = 0
    BELOW_THRESHOLD = 1
    BEATEN = 2
    FORBIDDEN = 3
    WEAK_BRIDGE = 4
    HELD_BACK = 5


@dataclass(frozen=True)
class Policy:
    threshold: float = 0.5
    cardinality: str = "n:m"
    max_cluster: int | None = None
    """None holds back the clusters that look like runaways."""


@dataclass(frozen=True)
class Resolution:
    outcomes: np.ndarray
    """For each scored pair. In a dedupe, a chain can still join a pair that is not itself linked."""
    clashes: dict[int, tuple[int, int]]
    """For a scored pair forbidden through a chain, by its position: the two things known to differ."""
    cluster: np.ndarray
    """For each entity. One that has no link is alone in its cluster."""
    held_back: list[int]
    """The sizes of the clusters that were too large."""
    links: Pairs
    scores: np.ndarray
    """For each link. One that a chain implies has the score of its cluster's weakest link."""
    chained: np.ndarray


def _components(size: int, *edges: Pairs) -> np.ndarray:
    joined = Pairs(np.concatenate([pairs.codes for pairs in edges]))
    return components(size, joined.left, joined.right)


def resolve(
    pairs: Pairs,
    scores: np.ndarray,
    constraints: Constraints,
    policy: Policy,
    size: int,
    is_target: np.ndarray | None = None,
    capped: np.ndarray | None = None,
    sampled: bool = False,
) -> Resolution:
    """`is_target` is given in a link job. `pairs` includes the confirmed ones. `sampled` is that of `Candidates`."""
    confirmed = constraints.confirmed.find(pairs.left, pairs.right) >= 0
    # Among labels that contradict each other, the score says which to believe.
    gains = np.where(confirmed, _CONFIRMED + scores, scores - policy.threshold + 1e-6)
    scores = np.where(confirmed, 1, scores)
    possible = np.where(scores >= policy.threshold, Outcome.LINKED, Outcome.BELOW_THRESHOLD).astype(np.int8)
    possible[constraints.forbid(pairs)] = Outcome.FORBIDDEN

    capped = np.zeros(size, bool) if capped is None else capped
    clashes: dict[int, tuple[int, int]] = {}
    for _ in range(ROUNDS):
        outcomes, accepted = possible.copy(), np.flatnonzero(possible == Outcome.LINKED)
        beaten = accepted[~assign(pairs[accepted], gains[accepted], policy.cardinality)]
        outcomes[beaten] = Outcome.BEATEN
        found = _cut_chains(pairs, scores, gains, outcomes, constraints, policy, is_target, None if sampled else capped)
        clashes |= found
        if not found or not len(beaten):
            break
        possible[list(found)] = Outcome.FORBIDDEN

    cluster = _components(size, pairs[outcomes == Outcome.LINKED])
    sizes = np.bincount(cluster)
    is_runaway = (
        _runaways(pairs, scores, cluster, sampled) if policy.max_cluster is None else sizes > policy.max_cluster
    )
    too_large = is_runaway[cluster]
    outcomes[(outcomes == Outcome.LINKED) & too_large[pairs.left]] = Outcome.HELD_BACK
    cluster[too_large] = np.flatnonzero(too_large)

    linked = outcomes == Outcome.LINKED
    direct = pairs[linked]
    links = direct if is_target is not None else _all_within(cluster)
    at = direct.find(links.left, links.right)
    weakest = -group_max(cluster[direct.left], -scores[linked], int(cluster.max(initial=0)) + 1, -1)
    link_scores = np.where(at >= 0, np.append(scores[linked], 0)[at], weakest[cluster[links.left]])
    held_back = sorted(sizes[is_runaway].tolist(), reverse=True)
    return Resolution(outcomes, clashes, cluster, held_back, links, link_scores, at < 0)


def _runaways(pairs: Pairs, scores: np.ndarray, cluster: np.ndarray, sampled: bool) -> np.ndarray:
    sizes, inside = np.bincount(cluster), cluster[pairs.left] == cluster[pairs.right]
    cohesive = np.bincount(cluster[pairs.left[inside]], scores[inside] - COHESIVE, len(sizes)) >= 0
    return sizes > np.where(cohesive & sampled, LARGEST, LARGE)


def _cut_chains(
    pairs: Pairs,
    scores: np.ndarray,
    gains: np.ndarray,
    outcomes: np.ndarray,
    constraints: Constraints,
    policy: Policy,
    is_target: np.ndarray | None,
    capped: np.ndarray | None,
) -> dict[int, tuple[int, int]]:
    """Mark the links that would join known differences, two occurrences, or weakly supported clusters.

    `capped` is None if the pairs are a sample.
    """
    linked = outcomes == Outcome.LINKED
    component = _components(constraints.size, pairs[linked], constraints.same)
    sizes = np.bincount(component)
    possible = sizes * (sizes - 1) // 2
    if capped is None:
        left = component[pairs.left]
        possible = np.bincount(left[left == component[pairs.right]], minlength=len(sizes))
    elif is_target is not None:
        targets = np.bincount(component[: len(is_target)][is_target], minlength=len(sizes))
        possible = targets * (sizes - targets)
    # Most clusters have every link that they could have, and nothing to check.
    links = np.bincount(component[pairs.left[linked]], minlength=len(sizes))
    doubtful = links < possible
    doubtful[constraints.troubled(component)] = True
    doubtful &= links > 0

    inside = doubtful[component[pairs.left]] & (component[pairs.left] == component[pairs.right])
    nodes = np.flatnonzero(doubtful[component])
    merger = Merger(nodes, pairs[inside], scores[inside], constraints, policy.threshold, is_target, capped)
    queue = np.flatnonzero(inside & linked)
    if constraints.starts is not None:
        merger.note_starts(constraints.starts, pairs[queue], component)
    preferred = assign_by_publisher(pairs[queue], gains[queue], constraints.clean_publishers())
    queue = queue[np.lexsort((-gains[queue], ~preferred, gains[queue] < _CONFIRMED))]
    clashes, weak = {}, []
    for at, a, b in zip(queue.tolist(), pairs.left[queue].tolist(), pairs.right[queue].tolist(), strict=True):
        if clash := merger.clash(a, b):
            outcomes[at], clashes[at] = Outcome.FORBIDDEN, clash
        elif gains[at] >= _CONFIRMED or (merger.supports(a, b) and not merger.straddles(a, b)):
            merger.join(a, b)
        else:
            weak.append((at, a, b))
    outcomes[[at for at, a, b in weak if not merger.together(a, b)]] = Outcome.WEAK_BRIDGE
    return clashes


def _all_within(cluster: np.ndarray) -> Pairs:
    rows = np.flatnonzero(np.bincount(cluster)[cluster] > 1)
    rows = rows[np.argsort(cluster[rows])]
    starts, lengths = runs(cluster[rows])
    following = np.arange(1, len(rows) + 1)
    first, second = spans(following, np.repeat(starts + lengths, lengths) - following)
    return Pairs.of(rows[first], rows[second])
