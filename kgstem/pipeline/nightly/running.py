"""A run that starts from the last one's state where that is sound, and leaves its own."""

import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from kgstem import progress
from kgstem.pipeline.job import Job
from kgstem.pipeline.nightly.changes import Changes, fingerprints
from kgstem.pipeline.nightly.conditions import conditions_of
from kgstem.pipeline.nightly.folder import StateFolder
from kgstem.pipeline.nightly.numbering import Register
from kgstem.pipeline.nightly.snapshot import SavedSnapshot, Snapshot
from kgstem.pipeline.nightly.updating import lasting_keys, update
from kgstem.pipeline.run import Run, conclude
from kgstem.pipeline.scoring import capped_rows, first_matcher, is_splittable

MAX_DRIFT = 0.1
"""Unchanged pairs keep assessments made with older statistics, until this share of the entities has changed."""


def run_with_state(job: Job, folder: StateFolder, run_in_full: Callable[[Job], Run]) -> Run:
    register = Register.read(folder.numbers)
    if not is_splittable(job.settings):
        _note_full_run("the self-taught matcher learns from all entities at once")
        run, snapshot = run_in_full(job), None
    else:
        run, snapshot = _run(job, folder.snapshot, run_in_full)
    with progress.stage("Saving the state"):
        register, numbers = register.renew(job.entities, run.resolution.cluster)
        folder.claim()
        register.write(folder.numbers)
        register.export(folder.clusters, job.settings.linking)
        if snapshot:
            snapshot.write(folder.snapshot)
    return replace(run, cluster_numbers=numbers)


def _run(job: Job, path: Path, run_in_full: Callable[[Job], Run]) -> tuple[Run, Snapshot]:
    with progress.stage("Loading the state"):
        conditions = conditions_of(job, first_matcher(job))
        last = _load(path, job, conditions)
    with progress.stage("Comparing"):
        prints = fingerprints(job.entities)
        changes = Changes.between(last.fingerprints if last else prints[:0], prints)
        drift = _drift(job, last, changes) if last else 0
    if last and drift <= MAX_DRIFT:
        scored, counts, keys = update(job, last, changes)
        run = conclude(job, scored)
    else:
        run, drift = run_in_full(job), 0
        with progress.stage("Indexing for the next run"):
            counts = job.entities.count_terms()
            keys = lasting_keys(job.entities, counts)
    scored, found = run.scored, run.scored.blocked.candidates
    results = found.pairs, capped_rows(found), scored.pairs, scored.assessed, run.scores.astype(np.float32)
    return run, Snapshot(conditions, drift, scored.matcher, job.entities, prints, counts, keys, *results)


def _load(path: Path, job: Job, conditions: dict[str, str]) -> Snapshot | None:
    reason = "there is no earlier run"
    if path.exists():
        try:
            with zipfile.ZipFile(path) as archive:
                saved = SavedSnapshot(archive)
                if not (differences := saved.differences(conditions)):
                    return saved.load(job.entities)
                reason = f"{' and '.join(differences)} changed"
        except Exception:  # a broken archive fails in many ways, and a full run answers them all
            reason = f"{path} is damaged"
    _note_full_run(reason)
    return None


def _drift(job: Job, last: Snapshot, changes: Changes) -> float:
    new, changed, gone = changes.count(last.entities, job.entities)
    progress.note(f"Since the last run: {new:,} new, {changed:,} changed, {gone:,} gone.")
    drift = last.drift + (new + changed + gone) / len(job.entities)
    if drift > MAX_DRIFT:
        _note_full_run(f"more than {MAX_DRIFT:.0%} of the entities have changed since the last full run")
    return drift


def _note_full_run(reason: str) -> None:
    progress.note(f"Matching everything: {reason}.")
