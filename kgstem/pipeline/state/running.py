"""What a run takes from the state, and leaves in it."""

from dataclasses import replace

import polars as pl

from kgstem import files, progress
from kgstem.links.inventory import check_loss
from kgstem.pipeline.inventory import last_days, take_inventory
from kgstem.pipeline.run import Run
from kgstem.pipeline.state.changes import Fingerprints
from kgstem.pipeline.state.folder import StateFolder
from kgstem.pipeline.state.numbering import ClusterNumbers


def record_run(run: Run, folder: StateFolder) -> Run:
    """The run with its clusters' lasting numbers, unless the sources have shrunk since the last."""
    job, until = run.job, last_days(run.job.entities)
    with files.together([folder.path]), progress.stage("Updating the state"):
        folder.claim()
        earlier, before = ClusterNumbers.read(folder.numbers), Fingerprints.read(folder.fingerprints)
        numbering, numbers = earlier.renew(job.entities, run.resolution.cluster)
        fingerprints = Fingerprints.of(job.entities, until)
        if before:
            progress.note(f"Since the last run: {fingerprints.since(before)}.")
        held, now = (own.links(job.settings.linking) for own in (earlier, numbering))
        withdrawn = held.join(now, held.columns, "anti")
        inventory = check_loss(
            files.read_text(folder.inventory) if folder.inventory.exists() else "",
            str(take_inventory(job, until)),
            _last_days(withdrawn, before),
            held=len(held),
            added=len(now) - len(held) + len(withdrawn),
            confirmed=job.settings.options.get("allow_removal", False),
        )
        numbering.write(folder.numbers)
        numbering.export(folder.clusters, job.settings.linking)
        fingerprints.write(folder.fingerprints)
        with files.writing(folder.inventory) as stream:
            stream.write(inventory.encode())
    return replace(run, cluster_numbers=numbers)


def _last_days(links: pl.DataFrame, before: Fingerprints | None) -> pl.Series:
    """A link may go once either of its events has."""
    if before is None:
        return pl.repeat(None, len(links), dtype=pl.Date, eager=True)
    days = before.frame.group_by("id").agg(pl.min("until"))
    links = links.join(days, "id", "left").join(days, left_on="id_right", right_on="id", how="left")
    return links.select(pl.min_horizontal("until", "until_right")).to_series()
