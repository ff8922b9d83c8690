"""Scoring in shares: each gets a run of the pairs, with the entities that are in them."""

import numpy as np

from kgstem.blocking import Pairs
from kgstem.fields.statistics import Statistics
from kgstem.matching.matcher import Matcher, in_chunks
from kgstem.pipeline.distributed.connection import DaskCluster, Future
from kgstem.pipeline.distributed.parts import Part


def assess(
    cluster: DaskCluster, parts: list[Future], pairs: Pairs, shares: int, matcher: Future, statistics: Future
) -> list[Future]:
    """The assessments of consecutive runs of the pairs."""
    runs = [cluster.send(codes) for codes in np.array_split(pairs.codes, shares)]
    return [
        cluster.submit(_assess, [cluster.submit(_ends, part, run) for part in parts], run, matcher, statistics)
        for run in runs
    ]


def _ends(part: Part, codes: np.ndarray) -> Part:
    pairs = Pairs(codes)
    return part.only(np.concatenate([pairs.left, pairs.right]))


def _assess(parcels: list[Part], codes: np.ndarray, matcher: Matcher, statistics: Statistics) -> np.ndarray:
    part, pairs = Part.join(parcels), Pairs(codes)
    return in_chunks(matcher.assess, part.entities, statistics, Pairs.of(part.own(pairs.left), part.own(pairs.right)))
