"""Each query's candidates, scored, and whether the best is safe to take unseen."""

from dataclasses import dataclass, replace

import numpy as np

from kgstem.arrays import logit, runs, spans
from kgstem.blocking import Pairs
from kgstem.blocking.pruning import Pruner
from kgstem.blocking.thresholds import too_far
from kgstem.explanation.effects import decide_apart
from kgstem.fields.entities import Column, Entities
from kgstem.fields.statistics import Statistics
from kgstem.matching.comparison import Comparison
from kgstem.matching.matcher import Matcher, in_chunks
from kgstem.reconciliation.lookup import Lookup

CANDIDATES = 25
SURE = 0.95
"""The matcher's least probability for a sure match."""
PLAUSIBLE = 0.5
"""A second candidate this probable makes the first unsafe."""
CLOSE_NAME = 0.8
"""The same for the similarity of names, when a name is all there is."""
UNIQUE_NAMES = 0.9
"""A name alone is sure only where this share of names is unique, among those that occur once or twice."""
LEAST_LIKENESS = 0.2


@dataclass(frozen=True)
class Ranked:
    rows: np.ndarray
    scores: np.ndarray
    """From 0 to 1, the highest first."""
    is_sure: bool


class Ranker:
    def __init__(self, entities: Entities, statistics: Statistics, matcher: Matcher, name_field: str, sure: float):
        self.entities, self.statistics, self.matcher = entities, statistics, matcher
        self.name_field, self.sure = name_field, sure
        self.lookup = Lookup(entities, statistics, name_field)
        self.names_identify = _names_identify(entities.columns[name_field])

    def rank(self, asked: Entities) -> list[Ranked]:
        shortlists = [np.sort(rows) for rows in self.lookup.shortlists(asked)]
        queries, rows = np.repeat(np.arange(len(asked)), list(map(len, shortlists))), np.concatenate(shortlists)
        if not len(rows):
            return [Ranked(rows, np.zeros(0), False)] * len(asked)
        both, pairs = self._paired(asked, queries, rows)
        promise = Pruner(both, self.statistics).promise(pairs)
        order = np.lexsort((-promise, queries))
        order = order[~too_far(both, pairs)[order]]
        starts, lengths = runs(queries[order])
        kept = np.sort(order[spans(starts, lengths.clip(max=CANDIDATES))[1]])
        queries, rows, pairs = queries[kept], rows[kept], pairs[kept]

        others = [column.lengths for name, column in asked.columns.items() if name != self.name_field]
        by_name = ~np.any([np.zeros(len(asked)), *others], axis=0)
        likeness = in_chunks(self._likeness, both, self.statistics, pairs)
        scores, full = np.nan_to_num(likeness).astype(np.float64), ~by_name[queries]
        if full.any():
            assessed = in_chunks(self.matcher.assess, both, self.statistics, pairs[full])
            scores[full] = decide_apart(self.matcher, both, pairs[full], assessed)
        # Rounded, so that the last bits of arithmetic, which vary with the batch, decide no tie.
        scores, strengths = scores.round(4), logit(scores).round(3)

        def ranked(query: int) -> Ranked:
            own = np.flatnonzero((queries == query) & ~((likeness < LEAST_LIKENESS) & (scores < LEAST_LIKENESS)))
            own = own[np.lexsort((-likeness[own], -strengths[own], -scores[own]))]
            best, second = np.append(scores[own], [0, 0])[:2]
            if by_name[query]:
                is_sure = self.names_identify and best == 1 and second < CLOSE_NAME
            else:
                is_sure = best >= self.sure and second < min(PLAUSIBLE, self.sure)
            return Ranked(rows[own], scores[own], bool(is_sure))

        return list(map(ranked, range(len(asked))))

    def _paired(self, asked: Entities, queries: np.ndarray, rows: np.ndarray) -> tuple[Entities, Pairs]:
        """A link job in which each query has its own copies of its candidates, so that queries never compete."""
        copies = replace(self.entities.take(rows), is_target=np.ones(len(rows), bool))
        return Entities.concat([asked, copies]), Pairs.of(queries, len(asked) + np.arange(len(rows)))

    def _likeness(self, comparison: Comparison) -> np.ndarray:
        """NaN where either has no name."""
        return comparison.field(self.name_field).get("similarity", np.full(len(comparison.pairs), np.nan))


def _names_identify(names: Column) -> bool:
    """The more names occur twice, the likelier it is that a name found once is a namesake's (after Good and Turing)."""
    counts = names.lines.select("row", "norm").unique()["norm"].unique_counts().to_numpy()
    once, twice = (counts == 1).sum(), 2 * (counts == 2).sum()
    return bool(once >= UNIQUE_NAMES * (once + twice))
