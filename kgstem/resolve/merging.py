"""Growing clusters link by link, strongest first, where a chain could be weak or break a constraint."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from kgstem.blocking import Pairs
from kgstem.resolve.constraints import Constraints

Start = tuple[int, float, float]
"""A component, and from when until when."""


@dataclass(eq=False)
class _Group:
    members: list[int]
    enemies: dict[int, int] = field(default_factory=dict)
    """What a member is known to differ from, and that member."""
    tags: dict[str, int] = field(default_factory=dict)
    starts: set[Start] = field(default_factory=set)
    targets: int = 0
    capped: int = 0
    support: dict["_Group", float] = field(default_factory=dict)
    """The sum of scores with each other group; in a sample, of what they have above the threshold."""


class _Partition:
    def __init__(self, nodes: list[int], constraints: Constraints) -> None:
        self.of = {node: _Group([node]) for node in nodes}
        for a, b in zip(constraints.different.left.tolist(), constraints.different.right.tolist(), strict=True):
            if a in self.of and b in self.of:
                self.of[a].enemies[b], self.of[b].enemies[a] = a, b
        for row, tag in constraints.tags.filter(constraints.tags["row"].is_in(nodes)).sort("tag").iter_rows():
            self.of[row].tags[tag] = row
        self.clashing = defaultdict(list)
        for tag, other in constraints.clashing_tags.sort("tag", "other").iter_rows():
            self.clashing[tag].append(other)

    def clash(self, a: int, b: int) -> tuple[int, int] | None:
        """Two things known to differ that joining these two would make the same."""
        small, large = sorted((self.of[a], self.of[b]), key=lambda group: len(group.members))
        if small is large:
            return None
        for enemy, member in small.enemies.items():
            if self.of[enemy] is large:
                return member, enemy
        for tag, member in small.tags.items():
            for other in self.clashing[tag]:
                if other in large.tags:
                    return member, large.tags[other]
        return None

    def join(self, a: int, b: int) -> None:
        small, large = sorted((self.of[a], self.of[b]), key=lambda group: len(group.members))
        if small is large:
            return
        for member in small.members:
            self.of[member] = large
        large.members += small.members
        large.enemies |= small.enemies
        large.tags |= small.tags
        large.starts |= small.starts
        large.targets += small.targets
        large.capped += small.capped
        for other, total in small.support.items():
            del other.support[small]
            if other is not large:
                other.support[large] = large.support[other] = large.support.get(other, 0) + total


class Merger:
    def __init__(
        self,
        nodes: np.ndarray,
        scored: Pairs,
        scores: np.ndarray,
        constraints: Constraints,
        threshold: float,
        is_target: np.ndarray | None,
        capped: np.ndarray | None,
    ) -> None:
        """`is_target` is given in a link job, where only pairs across the sides have scores.

        `capped` is None if the scored pairs are a sample, so that those that were never compared do not count.
        """
        self.linking, self.sampled, self.threshold = is_target is not None, capped is None, threshold
        self.ours = _Partition(nodes.tolist(), constraints)
        self.everyones = _Partition(nodes.tolist(), constraints) if len(constraints.same) else None
        self.linked_starts: set[frozenset[Start | None]] = set()
        groups = self.ours.of
        for a, b in zip(constraints.same.left.tolist(), constraints.same.right.tolist(), strict=True):
            if self.everyones and a in groups:
                self.everyones.join(a, b)
        for row in np.intersect1d(nodes, np.flatnonzero(capped)).tolist() if capped is not None else []:
            groups[row].capped = 1
        for row in np.intersect1d(nodes, np.flatnonzero(is_target)).tolist() if is_target is not None else []:
            groups[row].targets = 1
        scores = scores - threshold * self.sampled
        for a, b, score in zip(scored.left.tolist(), scored.right.tolist(), scores.tolist(), strict=True):
            groups[a].support[groups[b]] = groups[b].support[groups[a]] = score

    def note_starts(self, starts: np.ndarray, links: Pairs, component: np.ndarray) -> None:
        """Before any join."""
        rows = np.union1d(links.left, links.right)
        rows = rows[~np.isnan(starts[rows, 0])]
        found = zip(component[rows].tolist(), starts[rows, 0].tolist(), starts[rows, 1].tolist(), strict=True)
        start_of = dict(zip(rows.tolist(), found, strict=True))
        for row, start in start_of.items():
            self.ours.of[row].starts = {start}
        ends = zip(links.left.tolist(), links.right.tolist(), strict=True)
        self.linked_starts = {frozenset((start_of.get(a), start_of.get(b))) for a, b in ends}

    def straddles(self, a: int, b: int) -> bool:
        """Whether the two clusters are two occurrences: they hold starts that lie apart and that no link joins."""
        return not self.together(a, b) and any(
            (one[2] <= two[1] or two[2] <= one[1]) and frozenset((one, two)) not in self.linked_starts
            for one in self.ours.of[a].starts
            for two in self.ours.of[b].starts
        )

    def clash(self, a: int, b: int) -> tuple[int, int] | None:
        return self.ours.clash(a, b) or (self.everyones.clash(a, b) if self.everyones else None)

    def supports(self, a: int, b: int) -> bool:
        """Whether the mean score between the two clusters passes. A pair never compared counts as 0, unless capped."""
        one, two = self.ours.of[a], self.ours.of[b]
        if one is two or self.sampled:
            return one is two or one.support[two] >= 0
        possible = len(one.members) * len(two.members)
        if self.linking:
            possible = one.targets * (len(two.members) - two.targets) + two.targets * (len(one.members) - one.targets)
        return one.support[two] / max(possible - one.capped * two.capped, 1) >= self.threshold

    def join(self, a: int, b: int) -> None:
        self.ours.join(a, b)
        if self.everyones:
            self.everyones.join(a, b)

    def together(self, a: int, b: int) -> bool:
        return self.ours.of[a] is self.ours.of[b]
