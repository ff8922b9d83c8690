"""What a run takes from the state, and leaves in it."""

from dataclasses import replace

from kgstem import progress
from kgstem.pipeline.run import Run
from kgstem.pipeline.state.changes import Fingerprints
from kgstem.pipeline.state.folder import StateFolder
from kgstem.pipeline.state.numbering import Register


def record_run(run: Run, folder: StateFolder) -> Run:
    """The run with its clusters' lasting numbers."""
    with progress.stage("Updating the state"):
        register, numbers = Register.read(folder.numbers).renew(run.job.entities, run.resolution.cluster)
        fingerprints = Fingerprints.of(run.job.entities)
        if before := Fingerprints.read(folder.fingerprints):
            progress.note(f"Since the last run: {fingerprints.since(before)}.")
        folder.claim()
        register.write(folder.numbers)
        register.export(folder.clusters, run.job.settings.linking)
        fingerprints.write(folder.fingerprints)
    return replace(run, cluster_numbers=numbers)
