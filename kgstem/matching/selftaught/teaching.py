"""The whole method: find candidates, pair the paths, learn, and go again with the links that are now sure."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem import progress
from kgstem.matching.selftaught.bags import Bags, build_bags
from kgstem.matching.selftaught.candidates import cosines, find_candidates
from kgstem.matching.selftaught.channels import Channel, pair_paths, trust_namesakes
from kgstem.matching.selftaught.competition import Contest
from kgstem.matching.selftaught.evidence import collect_evidence
from kgstem.matching.selftaught.learning import learn_weights
from kgstem.matching.selftaught.model import Model
from kgstem.matching.selftaught.neighbours import ANCHORS, has_neighbours, name_neighbours
from kgstem.matching.selftaught.values import Described
from kgstem.sources.description import REFERENCE

CONFIDENT = 0.7
ENOUGH_LINKS = 15
"""Fewer confident links than this say less about the paths than the most similar pairs do."""
MAX_PASSES = 4
"""Support travels one step between related entities in each pass."""


@dataclass(frozen=True)
class Taught:
    pairs: pl.DataFrame
    """`a` and `b`, rows of the first and the last side, with `score`, and the `log_odds` of the pair alone."""
    model: Model
    capped: np.ndarray
    """For each entity, side after side, whether it had only terms too common to look up."""


def teach(sides: list[Described], cardinality: str = "n:m") -> Taught:
    """Score the likely pairs between two sides, or within one."""
    related = all(has_neighbours(side) for side in sides)
    anchors, sure = ANCHORS.to_frame(), pl.DataFrame(schema={"a": pl.UInt32, "b": pl.UInt32})
    with progress.stage("Learning what matters") as advance:
        for done in range(MAX_PASSES):
            if related or not done:
                bags = build_bags(name_neighbours(sides, anchors))
                contest, capped = _contest(bags, sides, cardinality)
            enough = len(sure) >= ENOUGH_LINKS
            channels = pair_paths(bags, *sure.to_numpy().T) if enough else _first_channels(bags, contest)
            if enough and related:
                channels += _relations(bags, contest, sides[0], channels)
            if len(sides) == 1 or not enough:
                channels = trust_namesakes(channels, bags)
            pairs, weights = _score(bags, channels, contest)
            model, before = Model(bags.vocabulary, channels, weights, anchors), len(sure)
            sure = pairs.filter(pl.col("score") >= CONFIDENT).sort("log_odds", maintain_order=True).select("a", "b")
            settled = len(sure) <= 1.05 * before if related else done or len(sure) < ENOUGH_LINKS
            if settled:
                break
            if related:
                anchors = pl.DataFrame({"source": sides[0].ids[sure["a"]], "target": sides[-1].ids[sure["b"]]})
            advance((done + 1) / MAX_PASSES)
    return Taught(pairs, model, capped)


def guess_channels(sides: list[Described]) -> list[Channel]:
    """The paths that agree in the most similar pairs, without learning."""
    bags = build_bags(name_neighbours(sides, ANCHORS.to_frame()))
    return _first_channels(bags, _contest(bags, sides, "n:m")[0])


def _contest(bags: Bags, sides: list[Described], cardinality: str) -> tuple[Contest, np.ndarray]:
    a, b, capped = find_candidates(bags)
    return Contest(a, b, tuple(len(side.ids) for side in sides), cardinality), capped


def _first_channels(bags: Bags, contest: Contest) -> list[Channel]:
    leaders = contest.leaders(cosines(bags.source.profile, bags.target.profile, contest.a, contest.b))
    return pair_paths(bags, contest.a[leaders], contest.b[leaders])


def _relations(bags: Bags, contest: Contest, side: Described, known: list[Channel]) -> list[Channel]:
    """Paths to neighbours that agree in the most similar pairs. Entities that have only those are not sure yet."""
    paths = set(side.values.filter(pl.col("value").str.contains(REFERENCE))["path"]) - {c.source for c in known}
    return [channel for channel in _first_channels(bags, contest) if channel.source in paths] if paths else []


def _score(bags: Bags, channels: list[Channel], contest: Contest) -> tuple[pl.DataFrame, np.ndarray]:
    evidence = collect_evidence(bags, channels, contest.a, contest.b)
    weights, lift = learn_weights(evidence, contest)
    log_odds = evidence @ weights.astype(np.float32)
    scores = contest.scores(log_odds, lift).astype(float)
    return pl.DataFrame({"a": contest.a, "b": contest.b, "score": scores, "log_odds": log_odds}), weights
