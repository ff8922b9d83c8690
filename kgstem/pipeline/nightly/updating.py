"""The matching stages for only what changed."""

import numpy as np
import polars as pl

from kgstem import progress
from kgstem.arrays import find, logit
from kgstem.blocking import Candidates, index_keys
from kgstem.fields.entities import Entities
from kgstem.fields.statistics import Counts, Statistics
from kgstem.matching.matcher import in_chunks
from kgstem.pipeline.job import Job
from kgstem.pipeline.nightly.changes import Changes
from kgstem.pipeline.nightly.recounting import map_counts, recount
from kgstem.pipeline.nightly.snapshot import Snapshot
from kgstem.pipeline.scoring import Blocked, Scored, capped_rows, examples_of

CLOSE_CALL = 0.5
"""A pair whose log-odds lay this close to the threshold's is assessed again, since other counts could tip it."""


def lasting_keys(entities: Entities, counts: Statistics) -> pl.DataFrame:
    """Today's index keys, and those that the entities will have when another comes that shares a unique word."""
    hopeful = map_counts(lambda own: Counts(own.terms, np.maximum(own.counts, 2)), counts)
    return pl.concat([index_keys(entities, statistics) for statistics in (counts, hopeful)]).unique()


def update(job: Job, last: Snapshot, changes: Changes) -> tuple[Scored, Statistics, pl.DataFrame]:
    """Today's scored pairs, with the counts and keys to save."""
    entities, rows = job.entities, np.flatnonzero(changes.fresh)
    with progress.stage("Counting"):
        came, went = entities.take(rows), last.entities.take(np.flatnonzero(changes.moved < 0))
        counts = recount(last.counts, went.count_terms(), came.count_terms())
        statistics = map_counts(Counts.repeated, counts)
    with progress.stage("Blocking"):
        keys = pl.concat([_renumbered(last.keys, changes.moved), _renumbered(lasting_keys(came, counts), rows)])
        blocked = Blocked(statistics, last.matcher, _candidates(entities, statistics, keys, last, changes))
    with progress.stage("Scoring") as advance:
        pairs = examples_of(job, blocked).pairs
        carried, earlier = changes.carry(last.pairs)
        margins = np.abs(logit(last.scores[earlier]) - logit(np.array(job.settings.policy.threshold)))
        at = find(pairs.codes, carried.codes)
        settled = (margins > CLOSE_CALL) & (at >= 0)
        assessed, due = np.empty((len(pairs), last.assessed.shape[1]), np.float32), np.ones(len(pairs), bool)
        assessed[at[settled]], due[at[settled]] = last.assessed[earlier[settled]], False
        assessed[due] = in_chunks(last.matcher.assess, entities, statistics, pairs[due], advance)
    return Scored(blocked, last.matcher, pairs, assessed), counts, keys


def _renumbered(keys: pl.DataFrame, rows: np.ndarray) -> pl.DataFrame:
    moved = rows[keys["row"].to_numpy()]
    return keys.with_columns(row=moved.astype(np.uint32)).filter(moved >= 0)


def _candidates(
    entities: Entities, statistics: Statistics, keys: pl.DataFrame, last: Snapshot, changes: Changes
) -> Candidates:
    """In a capped block, who meets whom depends on who else is there, so its members are blocked afresh too."""
    wanted, capped = changes.fresh.copy(), changes.moved[last.capped]
    wanted[capped[capped >= 0]] = True
    while True:
        own = keys["key"].filter(wanted[keys["row"].to_numpy()])
        index = last.matcher.index(entities, statistics, wanted)
        found = index.candidates(keys.filter(pl.col("key").is_in(own.implode())))
        if wanted[capped := capped_rows(found)].all():
            break
        wanted[capped] = True
    carried = changes.carry(last.candidates)[0]
    return Candidates.union([Candidates(carried[~(wanted[carried.left] | wanted[carried.right])]), found])
