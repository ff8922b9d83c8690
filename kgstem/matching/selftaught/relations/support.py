"""What the links so far say of other pairs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from kgstem.arrays import crossed
from kgstem.blocking import Pairs
from kgstem.blocking.neighbours import best_sharing
from kgstem.matching.selftaught.relations.graph import EntityGraph
from kgstem.matching.selftaught.relations.matrices import matrix, products, scaled

LEAST_AGREEMENT = 0.03
SETTLED = 0.98
"""An entity that is linked this surely is offered fewer new candidates."""
_TYPICAL_SIZE = 20_000
"""A neighbour's weight falls with its degree, on one scale for graphs of any size."""


@dataclass(frozen=True)
class Support:
    graph: EntityGraph
    links: Pairs
    """One for an entity at most."""
    chances: np.ndarray

    def log_odds(self, pairs: Pairs) -> np.ndarray:
        """Linked neighbours speak for a pair, the more if paired relations lead to them. Those linked elsewhere speak
        against it, more so for the entity that has fewer, since one graph may simply say more."""
        by_relation = products(self._expected_slots, self.graph.in_slots, pairs)
        shared = products(self._expected_neighbours, self.graph.neighbours, pairs)
        fewer, more = np.sort([self._masses[pairs.left], self._masses[pairs.right]], axis=0)
        cosine = shared / np.sqrt((fewer + 0.3) * (more + 0.3))
        unshared = np.log1p(np.maximum(fewer - shared, 0)) + np.log1p(np.maximum(more - shared, 0)) / 2
        # Where the links so far have nearly all their neighbours in common, falling far short of that rules a pair out.
        shortfall = np.minimum(
            -1.5 * np.log1p(-self._overlap) * np.maximum(0.6 * self._overlap * fewer - shared, 0), 10
        )
        return -shortfall + 2 * np.log1p(3 * by_relation) + np.log1p(shared) + 4 * cosine - unshared * (fewer > 0)

    def candidates(self, rivals: bool) -> Pairs:
        """For the entities that are not settled; with `rivals`, also a few that could unseat a link."""
        scale = 1 / np.sqrt(self._masses + 0.3)
        source = scaled(hstack([self._expected_slots, self._expected_neighbours / 2], "csr"), scale)
        target = scaled(hstack([self.graph.in_slots, self.graph.neighbours], "csr"), scale * self.graph.is_target)
        found = [best_sharing(scaled(source, self.unsettled), scaled(target, self.unsettled), 4)]
        return Pairs.union([*found, best_sharing(source, target, 2)] if rivals else found)

    def shared_neighbours(self, left: int, right: int) -> list[tuple[int, int, float]]:
        """The links between the neighbours of two entities, with their weights."""
        around = [self.graph.neighbours[[row]].indices for row in (left, right)]
        shared = np.isin(self.links.left, around[0]) & np.isin(self.links.right, around[1])
        ends = self.links[shared]
        return list(zip(ends.left.tolist(), ends.right.tolist(), self._weights[shared].tolist(), strict=True))

    @cached_property
    def unsettled(self) -> np.ndarray:
        return self._by_entity(self.chances) < SETTLED

    @cached_property
    def _overlap(self) -> float:
        shared = products(self._expected_neighbours, self.graph.neighbours, self.links)
        fewer = np.minimum(self._masses[self.links.left], self._masses[self.links.right])
        return float(min((shared.sum() + 5) / (fewer.sum() + 10), 0.95))

    def _by_entity(self, of_links: np.ndarray) -> np.ndarray:
        found = np.zeros(self.graph.size, np.float32)
        found[self.links.left] = found[self.links.right] = of_links
        return found

    @cached_property
    def _weights(self) -> np.ndarray:
        degree = np.sqrt(self.graph.degrees[self.links.left] * self.graph.degrees[self.links.right])
        return self.chances * (np.log(np.maximum(_TYPICAL_SIZE / (degree + 1), 2)) / 8) ** 2

    @cached_property
    def _masses(self) -> np.ndarray:
        return self.graph.neighbours @ self._by_entity(self._weights)

    @cached_property
    def _expected_neighbours(self) -> csr_array:
        """For a source entity, the counterparts of its neighbours."""
        return self.graph.neighbours @ matrix(self.links.left, self.links.right, self._weights, (self.graph.size,) * 2)

    @cached_property
    def _expected_slots(self) -> csr_array:
        """For a source entity, the slots that its counterpart should fill. A slot that many fill says little, so a
        relation counts by how functional it is there."""
        slots = self.graph.slots
        lengths = np.bincount(slots["neighbour"].to_numpy(), minlength=self.graph.size)
        starts, a, b = np.cumsum(lengths) - lengths, self.links.left, self.links.right
        link, i, j = crossed(starts[a], lengths[a], starts[b], lengths[b])
        relation, fan = slots["relation"].to_numpy(), slots["fan"].to_numpy().astype(np.float32)
        agreement = self._relation_agreement()[relation[i], relation[j]] if len(i) else np.zeros(0)
        kept = agreement > LEAST_AGREEMENT
        weights = self.chances[link] * agreement / (fan[i] * fan[j]) ** 0.25
        return self.graph.in_slots @ matrix(i[kept], j[kept], weights[kept], (len(slots),) * 2)

    def _relation_agreement(self) -> csr_array:
        """Source by target relations: the share of the rarer one's edges between links that the other has too."""
        link = self._by_entity(np.arange(1, len(self.links) + 1)).astype(np.int64)
        row, relation, neighbour = self.graph.edges.to_numpy().T
        edges = pl.DataFrame(
            {"from": link[row], "to": link[neighbour], "relation": relation, "side": self.graph.is_target[row]}
        )
        edges = edges.filter(pl.col("from") > 0, pl.col("to") > 0).with_columns(uses=pl.len().over("relation", "side"))
        both = edges.filter(side=False).join(edges.filter(side=True), ["from", "to"])
        shares = both.group_by("relation", "relation_right").agg(
            share=(pl.len() - 0.5) / (pl.min_horizontal("uses", "uses_right").first() + 1)
        )
        source, target, share = (column.to_numpy() for column in shares)
        return matrix(source, target, share, (relation.max(initial=0) + 1,) * 2)
