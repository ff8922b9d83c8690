"""The matching stages for only what changed."""

import numpy as np
import polars as pl

from kgstem import progress
from kgstem.arrays import find, logit, sigmoid
from kgstem.blocking import Candidates, Pairs, index_keys
from kgstem.fields.entities import Entities
from kgstem.fields.statistics import Statistics, TermCounts
from kgstem.matching.matcher import in_chunks
from kgstem.pipeline.job import Job
from kgstem.pipeline.nightly.changes import Changes
from kgstem.pipeline.nightly.recounting import map_counts, recount
from kgstem.pipeline.nightly.snapshot import Snapshot
from kgstem.pipeline.scoring import Blocked, Scored, examples_of

CLOSE_CALL = 0.5
"""A pair whose log-odds lay this close to the threshold's is assessed again, since other counts could tip it."""


def lasting_keys(entities: Entities, counts: Statistics) -> pl.DataFrame:
    """Today's index keys, and those that the entities will have when another comes that shares a unique word."""
    hopeful = map_counts(lambda own: TermCounts(own.terms, np.maximum(own.counts, 2)), counts)
    return pl.concat([index_keys(entities, statistics) for statistics in (counts, hopeful)]).unique()


def update(job: Job, last: Snapshot, changes: Changes) -> tuple[Scored, Statistics, pl.DataFrame]:
    """Today's scored pairs, with the counts and keys to save."""
    entities, rows = job.entities, np.flatnonzero(changes.fresh)
    with progress.stage("Counting"):
        came, went = entities.take(rows), last.entities.take(np.flatnonzero(changes.moved < 0))
        counts = recount(last.counts, went.count_terms(), came.count_terms())
        statistics = map_counts(TermCounts.repeated, counts)
    with progress.stage("Blocking"):
        keys = pl.concat([_renumbered(last.keys, changes.moved), _renumbered(lasting_keys(came, counts), rows)])
        blocked = Blocked(statistics, last.matcher, _candidates(entities, statistics, keys, last, changes))
    with progress.stage("Scoring") as advance:
        pairs = examples_of(job, blocked).pairs
        assessed, due = _reused(pairs, last, changes, job.settings.policy.threshold)
        assessed[due] = in_chunks(last.matcher.assess, entities, statistics, pairs[due], advance)
    return Scored(blocked, last.matcher, pairs, assessed), counts, keys


def _renumbered(keys: pl.DataFrame, rows: np.ndarray) -> pl.DataFrame:
    """Without the keys whose new row is -1."""
    return keys.with_columns(row=pl.Series(rows).cast(pl.UInt32, strict=False).gather(keys["row"])).drop_nulls()


def _candidates(
    entities: Entities, statistics: Statistics, keys: pl.DataFrame, last: Snapshot, changes: Changes
) -> Candidates:
    """In a capped block, who meets whom depends on who else is there, so its members are blocked afresh too.

    Those of a block that is capped for the first time keep their wider choice of partners for one more run.
    """
    wanted, capped = changes.fresh.copy(), changes.moved[last.capped]
    wanted[capped[capped >= 0]] = True
    own = keys["key"].filter(wanted.take(keys["row"].to_numpy()))
    shared = keys.filter(pl.col("key").is_in(own.implode()))
    found = last.matcher.index(entities, statistics, wanted).candidates(shared)
    carried = changes.carry(last.candidates)[0]
    return Candidates.union([Candidates(carried[~(wanted[carried.left] | wanted[carried.right])]), found])


def _reused(pairs: Pairs, last: Snapshot, changes: Changes, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """The pairs' assessments, and which of these are yet to be made."""
    carried, earlier = changes.carry(last.pairs)
    low, high = sigmoid(logit(np.array(threshold)) + np.array([-CLOSE_CALL, CLOSE_CALL]))
    at, scores = find(pairs.codes, carried.codes), last.scores[earlier]
    settled = (at >= 0) & ((scores < low) | (scores > high))
    origin = np.full(len(pairs), -1)
    origin[at[settled]] = earlier[settled]
    known = last.assessed if len(last.assessed) else np.zeros((1, last.assessed.shape[1]), np.float32)
    return known.take(origin, axis=0), origin < 0
