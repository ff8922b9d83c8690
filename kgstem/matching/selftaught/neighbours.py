"""Related entities within one source: two works whose parents are duplicates share a value."""

from dataclasses import replace

import numpy as np
import polars as pl

from kgstem.arrays import in_threads, slices
from kgstem.matching.selftaught.encoding import Encoding
from kgstem.matching.selftaught.prior import Prior
from kgstem.matching.selftaught.rivals import Graph
from kgstem.matching.selftaught.values import ANCHORS, Described
from kgstem.sources.description import REFERENCE

CONFIDENT = 0.7
MAX_PASSES = 4
"""Support travels one step between related entities in each pass."""


def teach_with_neighbours(described: Described, prior: Prior, cardinality: str) -> Encoding:
    """Where entities refer to one another, teach again for as long as the confident links grow."""
    anchors = ANCHORS.to_frame()
    related = described.is_target is None and described.values["value"].str.contains(REFERENCE).any()
    for passes in range(1, MAX_PASSES + 1):
        encoding = Encoding.taught(described.naming(anchors), prior, cardinality)
        if passes == MAX_PASSES or not related:
            break
        found = _confident(encoding, described, prior, cardinality)
        if len(found) <= 1.05 * len(anchors):
            break
        anchors = found
    return replace(encoding, adaptation=replace(encoding.adaptation, anchors=anchors))


def _confident(encoding: Encoding, described: Described, prior: Prior, cardinality: str) -> pl.DataFrame:
    pairs, scorer = encoding.candidates.pairs, prior.final

    def assess(part: slice) -> np.ndarray:
        return scorer.log_odds(encoding.comparer.compare(pairs.left[part], pairs.right[part]))

    log_odds = np.concatenate(list(in_threads(assess, slices(len(pairs), 20_000))))
    graph = Graph(pairs, len(described.ids), False, cardinality)
    sure = pairs[scorer.scores(graph, log_odds) >= CONFIDENT]
    return pl.DataFrame({"source": described.ids.gather(sure.left), "target": described.ids.gather(sure.right)})
