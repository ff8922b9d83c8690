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
UNTOLD_WEIGHT = 0.15
"""Of another occurrence that nothing tells from the right one. Rivals settle these, and the pair's evidence cannot."""
UNSUPPORTED_WEIGHT = 0.35
"""Of a match under another title, or at another building, with nothing to show for it. A false link costs more."""
BY_PAGE_WEIGHT = 6.0
"""Of a match that only its page gives away, which made publishers seldom produce."""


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
    untimed = ~evidence["time.known"] | (evidence["time.together"] & (evidence["time.dates_only"] > 0))
    untold = untimed & (evidence["title.found_min"] > 0.9) & ~(evidence["place.name_found_max"] < 0.9)
    has_clue = evidence["page.same"] > 0
    for clue in ("title.subject_described_max", "details.performer_named_max", "details.description_found_max"):
        has_clue |= evidence[clue] > 0.4
    is_near = (evidence["place.address_found_max"] > 0.5) | (evidence["place.log_metres"] < 6)
    elsewhere = (evidence["place.name_found_max"] < 0.5) & ~is_near
    elsewhere &= evidence["place.names_a_building_min"] | (evidence["time.dates_only"] == 0)
    has_clue |= (evidence["pair.same_publisher"] < 0) & (evidence["place.name_found_max"] > 0.9)
    by_page = (evidence["page.same"] > 0) & ~(evidence["title.subject_found_max"] > 0.4)
    cases = [untold & ~labels, labels & by_page, labels & (~has_clue | elsewhere)]
    return np.select(cases, [UNTOLD_WEIGHT, BY_PAGE_WEIGHT, UNSUPPORTED_WEIGHT], 1)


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
