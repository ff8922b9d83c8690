"""Rounds in which the links so far propose and judge the next. After PARIS (Suchanek, Abiteboul and Senellart).

A pair can be a match in two ways: its values show it, or they cannot, as with names in two scripts, and its
neighbours do. How likely the second way is, each job learns from the pairs that relations alone make sure.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kgstem import progress
from kgstem.arrays import group_max
from kgstem.blocking import Pairs
from kgstem.blocking.neighbours import best_sharing
from kgstem.fields.entities import Entities
from kgstem.matching.matcher import Revision
from kgstem.matching.selftaught.groups import are_apart
from kgstem.matching.selftaught.prior import UNDISPUTED
from kgstem.matching.selftaught.relations.graph import EntityGraph
from kgstem.matching.selftaught.relations.matrices import products, scaled
from kgstem.matching.selftaught.relations.names import Names
from kgstem.matching.selftaught.relations.support import Support

MAX_ROUNDS = 20
SETTLED = 0.01
UNCOMPARED = -12.0
"""The log-odds by values of a pair that they did not propose."""
SUREST_VALUES, SEED = 6.0, 25.0
BY_NEIGHBOURS = -4.5
"""The log-odds from which neighbours start, where values never show a match."""
BOLDNESS, BOLD_ROUNDS = 3.5, 10
"""Log-odds added at first, and less in each round. Few links give little support, and later rounds undo errors."""
TRANSLATING_ROUNDS = (1, 4, 7, 10)
STRONG_SUPPORT = 3.0
WORTH_TRANSLATING, MOSTLY_UNSHOWN = 0.15, 0.4
"""Shares of matches that values do not show: from which names are translated, and neighbours are fully trusted."""
OTHER_CLASS = -8.0


def follow_relations(
    entities: Entities,
    decided: Revision,
    log_odds: np.ndarray,
    known: Callable[[], Pairs],
    assess: Callable[[Pairs], np.ndarray],
) -> Revision:
    """From the pairs that values proposed, with their scores among rivals and their log-odds alone."""
    graph = EntityGraph.of(entities)
    if not len(graph.edges) and graph.classes.shape[1] < 3:
        return decided
    pairs, scores, seeds = decided.pairs, decided.scores, known()
    by_values = _ByValues(pairs, np.minimum(log_odds, SUREST_VALUES), seeds, _tied(graph.size, pairs, log_odds), assess)
    plausible = Pairs.union([pairs[log_odds > -4], seeds])
    before = _exclusive(plausible, by_values.log_odds(plausible))
    rounds, current, chances = _Rounds(graph, by_values, plausible), plausible, before
    with progress.stage("Following relations") as advance:
        for done in range(MAX_ROUNDS):
            linked = chances.sum()
            current, chances = rounds.next(current, chances)
            advance((done + 1) / MAX_ROUNDS)
            if done > 1 and abs(chances.sum() - linked) <= SETTLED * linked and not rounds.is_bold:
                break

    revised = Pairs.union([pairs, current[chances > 0.05]])
    score, was, now = (
        _looked_up(*own, revised, 0) for own in ((pairs, scores), (plausible, before), (current, chances))
    )
    # The scores move as the exclusive chances did, so pairs without neighbours, and duplicates, keep theirs.
    lowered, raised = score * now / np.maximum(was, 1e-9), 1 - (1 - score) * (1 - now) / np.maximum(1 - was, 1e-9)
    moved = np.maximum(np.where(now < was, lowered, raised), now * (now > np.maximum(0.9, was)))
    # Neighbours that are apart have already spoken through their values, unless those fail.
    apart = are_apart(entities)
    described = ~apart & (graph.degrees > 0) & (graph.neighbours @ ~apart == 0)
    share = np.where(described, np.minimum(2 * rounds.trust, 1) ** 2, 1)[revised.left]
    return Revision(revised, score + share * (moved - score), _support(graph, current, chances).shared_neighbours)


@dataclass(frozen=True)
class _ByValues:
    pairs: Pairs
    assessed: np.ndarray
    seeds: Pairs
    tied: np.ndarray
    assess: Callable[[Pairs], np.ndarray]

    def log_odds(self, pairs: Pairs) -> np.ndarray:
        is_seed = self.seeds.find(pairs.left, pairs.right) >= 0
        shown = _looked_up(self.pairs, self.assessed, pairs, UNCOMPARED)
        due = (shown == UNCOMPARED) & (self.tied[pairs.left] | self.tied[pairs.right])
        if due.any():
            shown[due] = np.minimum(self.assess(pairs[due]), SUREST_VALUES)
        return np.where(is_seed, SEED, shown)


def _tied(size: int, pairs: Pairs, log_odds: np.ndarray) -> np.ndarray:
    """The entities that say little, and the same as others. The search proposed only a few of their pairs."""
    tied = pairs[log_odds == UNDISPUTED]
    return np.bincount(np.concatenate([tied.left, tied.right]), minlength=size) > 2


class _Rounds:
    def __init__(self, graph: EntityGraph, by_values: _ByValues, plausible: Pairs) -> None:
        self.graph, self.by_values, self.plausible = graph, by_values, plausible
        self.done = 0
        self.names: Names | None = None
        self.translations: tuple[csr_array, csr_array] | None = None
        self.unshown = np.zeros(graph.size)
        # Entities of one set of classes have values of one sort.
        self.sort = np.unique(
            graph.classes @ np.random.default_rng(0).random(graph.classes.shape[1]), return_inverse=True
        )[1]

    @property
    def trust(self) -> np.ndarray:
        """For each entity, from 0 to 1: how far neighbours alone can make its link."""
        return np.minimum(self.unshown / MOSTLY_UNSHOWN, 1)

    @property
    def is_bold(self) -> bool:
        return self.done < BOLD_ROUNDS and self._unshown_overall() > MOSTLY_UNSHOWN

    def _unshown_overall(self) -> float:
        related = self.unshown[self.graph.degrees > 0]
        return float(related.mean()) if len(related) else 0

    def next(self, pairs: Pairs, chances: np.ndarray) -> tuple[Pairs, np.ndarray]:
        graph, support = self.graph, _support(self.graph, pairs, chances)
        if self.done in TRANSLATING_ROUNDS and self._unshown_overall() > WORTH_TRANSLATING:
            self.names = self.names or Names.of(graph)
            self.translations = self.names.translated(support.links)
        self.done += 1
        proposed = [self.plausible, pairs[chances > 0.02], support.candidates(rivals=self.done % 3 == 0)]
        if self.translations:
            source, target = (scaled(side, support.unsettled) for side in self.translations)
            proposed.append(best_sharing(source, target, 2))
        pairs = Pairs.union(proposed)

        related, shown = support.log_odds(pairs), self.by_values.log_odds(pairs)
        self.unshown = self._unshown_share(pairs, related, shown)
        trust = self.trust[pairs.left]
        hidden = BY_NEIGHBOURS + 3 * np.log(trust) + _scarcity(graph.is_target, support.chances.sum())
        hidden += self.is_bold * trust * BOLDNESS * max(1 - self.done / BOLD_ROUNDS, 0)
        hidden -= np.abs(np.log((graph.degrees[pairs.left] + 2) / (graph.degrees[pairs.right] + 2)))
        if self.names and self.translations:
            alike = 10 * products(self.names.sounds, self.names.sounds, pairs) + 6 * products(*self.translations, pairs)
            hidden += trust * alike
        has_neighbours = (graph.degrees[pairs.left] > 0) & (graph.degrees[pairs.right] > 0)
        log_odds = related + np.logaddexp(
            shown - self._usual_support(pairs, related, shown), np.where(has_neighbours, hidden, -np.inf)
        )
        return pairs, _exclusive(pairs, log_odds + OTHER_CLASS * _classes_differ(graph, support.links, pairs))

    def _usual_support(self, pairs: Pairs, related: np.ndarray, shown: np.ndarray) -> np.ndarray:
        """Siblings share neighbours too. What the near misses of a pair's sort have is no sign of a match."""
        missed = (shown > -6) & (shown < 0)
        sorts, count = self.sort[pairs.left], self.sort.max() + 1
        usual = np.bincount(sorts[missed], related[missed], count) / (np.bincount(sorts[missed], minlength=count) + 1)
        return np.minimum(np.maximum(usual, 0)[sorts] * (1 - self.trust[pairs.left]), np.maximum(related, 0))

    def _unshown_share(self, pairs: Pairs, related: np.ndarray, shown: np.ndarray) -> np.ndarray:
        """For each entity: of its sort's pairs that relations alone make sure, the share that values do not show."""
        sure = (related > STRONG_SUPPORT) & (_exclusive(pairs, 2 * (related - STRONG_SUPPORT)) > 0.7)
        sorts, count = self.sort[pairs.left[sure]], self.sort.max() + 1
        return ((np.bincount(sorts, shown[sure] < 0, count) + 0.3) / (np.bincount(sorts, minlength=count) + 1))[
            self.sort
        ]


def _support(graph: EntityGraph, pairs: Pairs, chances: np.ndarray) -> Support:
    best = group_max(np.concatenate([pairs.left, pairs.right]), np.tile(chances, 2), graph.size)
    linked = (chances > 0.501) & (chances >= np.maximum(best[pairs.left], best[pairs.right]))
    return Support(graph, pairs[linked], chances[linked].astype(np.float32))


def _scarcity(is_target: np.ndarray, links: float) -> float:
    """The fewer entities are left without a counterpart, the likelier it is that two of those belong together."""
    sizes = np.bincount(is_target, minlength=2)
    return float(np.log(sizes / np.maximum(sizes - links, sizes / 12)).sum())


def _classes_differ(graph: EntityGraph, links: Pairs, pairs: Pairs) -> np.ndarray:
    """Whether the classes of both ends have many links, and hardly any with each other."""
    classes = graph.classes
    together = (classes[links.left].T @ classes[links.right]).tocsr()
    source, target = classes[links.left].sum(axis=0), classes[links.right].sum(axis=0)
    cells = together.tocoo()
    together.data = (cells.data > 0.2 * np.minimum(source[cells.row], target[cells.col])).astype(np.float32)
    known = (classes @ source >= 5)[pairs.left] & (classes @ target >= 5)[pairs.right]
    return known & (products(classes @ together, classes, pairs) == 0)


def _exclusive(pairs: Pairs, log_odds: np.ndarray) -> np.ndarray:
    """Each pair's chance if an entity has one counterpart at most, by belief propagation."""
    odds, free = np.exp(np.clip(log_odds, -30, 30).astype(float)), np.ones((2, len(pairs)))
    for _ in range(8):
        for end, entity in enumerate((pairs.left, pairs.right)):
            claims = odds * free[1 - end]
            free[end] = 1 / (1 + np.maximum(np.bincount(entity, claims)[entity] - claims, 0))
    return 1 - 1 / (1 + odds * free[0] * free[1])


def _looked_up(known: Pairs, values: np.ndarray, pairs: Pairs, otherwise: float) -> np.ndarray:
    return np.append(values, otherwise)[known.find(pairs.left, pairs.right)]
