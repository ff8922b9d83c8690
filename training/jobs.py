"""Tables with known duplicates as training examples."""

from dataclasses import replace

import numpy as np
import polars as pl

from kgstem.blocking import Index
from kgstem.fields.statistics import Tallies
from kgstem.matching.matcher import Examples
from kgstem.pipeline.job import read_job
from kgstem.pipeline.settings import settle


def examples_from(tables: list[pl.DataFrame], mapping: str, truth: str) -> Examples:
    """One table to deduplicate or two to link. Rows with the same value in the column `truth` are one thing."""
    entities = read_job(settle([table.drop(truth) for table in tables], mapping, "n:m", {})).entities
    statistics = entities.statistics()
    pairs = Index(entities, statistics).candidates().pairs
    known = pl.concat(table.select("id", truth) for table in tables)
    thing = entities.ids.replace_strict(known["id"], known[truth]).to_numpy()
    labels = (thing[pairs.left] == thing[pairs.right]).astype(np.float32)
    return Examples(entities, statistics, pairs, labels)


def in_isolation(examples: Examples, count: int, seed: int) -> Examples:
    """Labelled pairs as if each came in a file of its own: no rivals, and no statistics to speak of."""
    random = np.random.default_rng(seed)
    chosen = np.sort(random.permutation(np.flatnonzero(~np.isnan(examples.labels)))[:count])
    pairs = examples.pairs[chosen]
    entities = examples.entities.take(np.stack([pairs.left, pairs.right], axis=1).ravel())
    statistics = {
        name: Tallies(2, {term: replace(own, counts=own.counts.clip(max=2)) for term, own in tallies.counts.items()})
        for name, tallies in entities.statistics().items()
    }
    rows = np.arange(0, len(entities), 2)
    weights = None if examples.weights is None else examples.weights[chosen]
    return Examples(
        replace(entities, linking=bool(seed % 2)),
        statistics,
        pairs.of(rows, rows + 1),
        examples.labels[chosen],
        weights,
    )
