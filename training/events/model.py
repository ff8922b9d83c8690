"""Fitting the event model, on made listings and on the training split of the real ones."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.domains.event.matcher import ROLES, EventMatcher, evidence_on
from kgstem.domains.event.schedule import Schedule
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.matching import Comparison
from kgstem.matching.learners import Classifier, Network, Trees
from kgstem.matching.roles import fields_of, find_roles
from kgstem.pipeline.job import read_job
from kgstem.pipeline.settings import settle
from training.events import make_close_calls, make_fair_lists, make_listings, real

CITIES, CLOSE_CALLS, FAIR_LISTS, RELISTINGS = 90, 70, 24, 12
SIZES = (30, 100, 200, 200, 400)
PAIRS_PER_JOB = 700
LABELLED_WEIGHT = 4.0


@dataclass(frozen=True)
class Sample:
    evidence: Evidence
    labels: np.ndarray
    weights: np.ndarray


def _candidates(sources: list) -> tuple[Comparison, dict[str, str]]:
    entities = read_job(settle(sources, "event", "n:m", {})).entities
    statistics, fields = entities.statistics(), find_roles(ROLES, fields_of(entities))
    comparison = Comparison(entities, statistics, EventMatcher(ROLES, []).candidates(entities, statistics).pairs)
    return comparison[Schedule(comparison, fields).possible()], fields


def from_listings(listings: pl.DataFrame, seed: int, most: int = PAIRS_PER_JOB) -> Sample:
    """Rows with the same `event` are one."""
    comparison, fields = _candidates([listings.drop("event")])
    comparison = comparison[np.random.default_rng(seed).permutation(len(comparison)) < most]
    event = comparison.entities.ids.replace_strict(listings["id"], listings["event"]).to_numpy()
    labels, evidence = event[comparison.pairs.left] == event[comparison.pairs.right], evidence_on(comparison, fields)
    return Sample(evidence, labels, _weights(evidence, labels))


def _weights(evidence: Evidence, labels: np.ndarray) -> np.ndarray:
    """Where a pair's evidence cannot decide it, the made cities' mix of events would. These weights decide instead."""
    is_timed, same_venue = evidence["time.dates_only"] == 0, evidence["place.name_found_max"]
    untimed = ~evidence["time.known"] | (evidence["time.together"] & ~is_timed)
    untold = untimed & (evidence["title.found_min"] > 0.9) & ~(same_venue < 0.9)
    clues = "title.subject_described_max", "details.performer_named_max", "details.description_found_max"
    retitled = ~np.any([evidence[clue] > 0.4 for clue in clues], axis=0)
    is_near = (evidence["place.address_found_max"] > 0.5) | (evidence["place.log_metres"] < 6)
    other_venue = (same_venue < 0.5) & (evidence["place.names_a_building_min"] | is_timed) & ~is_near
    other_town = (evidence["place.same_town_max"] == 0) & is_timed & ~is_near
    weighted = [
        (~labels & untold, 0.15),  # another date of the series, which only its rivals give away
        (labels & retitled & (evidence["page.same"] > 0), 6),  # seldom made, but sure
        (labels & other_town, 0.15),  # this and the next two: a false link costs more than a missed one
        (labels & retitled & (evidence["pair.same_publisher"] < 0) & (same_venue > 0.9), 0.85),
        (labels & (retitled | other_venue), 0.35),
    ]
    return np.select(*map(list, zip(*weighted, strict=True)), 1)


def from_labels(source: object, gold: pl.DataFrame) -> Sample:
    comparison, fields = _candidates([source])
    labels = _labels_of(comparison.entities, comparison, gold)
    known = ~np.isnan(labels)
    return Sample(evidence_on(comparison[known], fields), labels[known], np.full(known.sum(), LABELLED_WEIGHT))


def _labels_of(entities: Entities, comparison: Comparison, gold: pl.DataFrame) -> np.ndarray:
    at = comparison.pairs.find(entities.rows_of(gold["source"]), entities.rows_of(gold["target"]))
    labels = np.full(len(comparison), np.nan)
    labels[at[at >= 0]] = gold["match"].to_numpy()[at >= 0]
    return labels


def made() -> Iterator[Sample]:
    yield from (from_listings(make_listings(seed, SIZES[seed % len(SIZES)]), seed) for seed in range(CITIES))
    yield from (from_listings(make_close_calls(1000 + seed, 900), seed) for seed in range(CLOSE_CALLS))
    yield from (from_listings(make_fair_lists(2000 + seed, 300), seed) for seed in range(FAIR_LISTS))


def relisted() -> Iterator[Sample]:
    for seed in range(RELISTINGS):
        yield from_listings(real.relisted(real.REGIONS["train"][seed % 4 == 3], seed), seed, 2 * PAIRS_PER_JOB)


def labelled() -> Iterator[Sample]:
    gold = real.labels("train")
    yield from (from_labels(real.calendar(region), gold) for region in real.REGIONS["train"])
    with tempfile.TemporaryDirectory() as folder:
        for feed in real.feeds("train"):
            shutil.copy(feed, folder)
        yield from_labels(folder, gold)


def fit(samples: list[Sample]) -> EventMatcher:
    evidence = {name: np.concatenate([sample.evidence[name] for sample in samples]) for name in samples[0].evidence}
    labels = np.concatenate([sample.labels for sample in samples]).astype(float)
    weights = np.concatenate([sample.weights for sample in samples])
    network = Classifier.fit(
        Network, evidence, labels, weights=weights, hidden=(48,), members=3, epochs=12, penalty=0.1
    )
    return EventMatcher(ROLES, [network, Classifier.fit(Trees, evidence, labels, weights=weights, trees=200, rate=0.1)])
