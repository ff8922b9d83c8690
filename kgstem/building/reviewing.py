"""A job's records as a review sees them."""

from dataclasses import replace

import polars as pl

from kgstem import files, progress, sparql
from kgstem.building.following import with_records
from kgstem.building.job import JobFile
from kgstem.building.matching import job_for, read_sources
from kgstem.building.statements import claim_register
from kgstem.errors import KgstemError
from kgstem.pipeline.job import Job
from kgstem.pipeline.run import Run, run_job


def job_to_review(job: JobFile, mapping: object) -> Job:
    """The named mapping's, or the first one's. The register notes the records, so that decisions follow them."""
    names = [step.name for step in job.steps]
    if mapping is not None and mapping not in names:
        raise KgstemError(f"-m names one of the mappings of {job.path}: {', '.join(names)}.")
    with sparql.job(*job.addresses), files.together([job.folder]):
        register = claim_register(job)
        reading = read_sources(job, register)
        earlier = register.records.select(pl.col("entity", "former", "present").gather(reading.followed["before"]))
        seen = reading.today.records.hstack(earlier).with_columns(pl.col("present").fill_null(False))
        noted = with_records(register, seen, reading.followed["before"], reading.today.values)
        replace(noted, aliases=reading.aliases).write(job.register)
    runs: list[Run] = []
    for step in reading.steps:
        if mapping in (None, step.name):
            if others := [name for name in reading.records if name != step.name]:
                progress.note(f"Reviewing the mapping {step.name}. For another, add -m {' or -m '.join(others)}.")
            return job_for(reading, step, runs)
        runs.append(run_job(job_for(reading, step, runs)))
    raise KgstemError(f"The sources hold nothing to review for the mapping {mapping}.")
