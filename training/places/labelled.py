"""The public labelled place sets as training examples. Their test labels are never opened here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import DATA
from kgstem.blocking import Index, Pairs
from kgstem.blocking.pruning import estimate_at
from kgstem.links import read_gold
from kgstem.links.components import components
from kgstem.matching.matcher import Examples
from kgstem.pipeline.job import read_job
from kgstem.pipeline.scoring import block, examples_of
from kgstem.pipeline.settings import settle

SETS = ("pit-osm-fsq", "pit-osm-yelp", "sin-osm-fsq", "sin-osm-yelp", "sea-dedupe", "sin-dedupe")
IMPLIED_WEIGHT = 0.3
MOST_IMPLIED = 6000
UNLIKE = -0.5


def sources_of(name: str) -> list[Path]:
    return sorted((DATA / "places" / name).glob("*.ttl.gz"))


def labelled(name: str, splits: Sequence[str] = ("train", "valid")) -> Iterator[Examples]:
    gold = pl.concat(read_gold(DATA / "places" / name / f"{split}.csv") for split in splits)
    job = read_job(settle(sources_of(name), "place", "n:m", {})).with_gold(gold)
    examples = examples_of(job, block(job))
    yield _with_implied_negatives(examples)
    if job.settings.linking:
        yield _as_one_source(examples)


def _with_implied_negatives(examples: Examples) -> Examples:
    """Labelled non-matches are mostly far apart. Neighbours supply close ones: those that each match
    something else, and those whose names have next to nothing in common.
    """
    pairs, matches = examples.pairs, examples.pairs[examples.labels == 1]
    cluster = components(len(examples.entities), matches.left, matches.right)
    matched = np.bincount(cluster)[cluster] > 1
    names = examples.entities.columns["label"]
    name = np.append(names.lines["norm"].hash().to_numpy(), 0)[names.first]
    unlike = estimate_at(names, names.estimator(examples.statistics["label"]), pairs) < UNLIKE
    implied = np.isnan(examples.labels) & ((matched[pairs.left] & matched[pairs.right]) | unlike)
    implied &= (cluster[pairs.left] != cluster[pairs.right]) & (name[pairs.left] != name[pairs.right])
    implied[np.random.default_rng(0).permutation(np.flatnonzero(implied))[MOST_IMPLIED:]] = False
    labels = np.where(implied, 0, examples.labels)
    return replace(examples, labels=labels, weights=np.where(implied, IMPLIED_WEIGHT, 1))


def _as_one_source(examples: Examples) -> Examples:
    """Two publishers in one graph, which is what a city KB is."""
    entities = replace(examples.entities, linking=False)
    known = ~np.isnan(examples.labels)
    pairs = Pairs.union([Index(entities, examples.statistics).candidates().pairs, examples.pairs[known]])
    labels = np.full(len(pairs), np.nan, np.float32)
    labels[pairs.find(examples.pairs.left[known], examples.pairs.right[known])] = examples.labels[known]
    return Examples(entities, examples.statistics, pairs, labels, np.full(len(pairs), 0.3))
