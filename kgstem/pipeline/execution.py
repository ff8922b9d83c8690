"""The ways to run a job: here or on a Dask cluster, with or without a state."""

from contextlib import ExitStack

from kgstem.pipeline.job import read_job
from kgstem.pipeline.run import Run, execute, run_job
from kgstem.pipeline.settings import Settings


def execute_as_asked(settings: Settings, need_iris: bool = False) -> Run:
    """`execute`, but for the options `state` and `scheduler`."""
    options = settings.options
    if "state" not in options and "scheduler" not in options:
        return execute(settings, need_iris)
    from kgstem.pipeline.state import StateFolder, record_run

    folder = StateFolder.checked(options["state"], settings.inputs) if "state" in options else None
    with ExitStack() as stack:
        read, run = read_job, run_job
        if "scheduler" in options:
            from kgstem.pipeline.distributed import on_cluster

            cluster = stack.enter_context(on_cluster(options["scheduler"]))
            read, run = cluster.read_job, cluster.run_job
        job = read(settings)
        if need_iris:
            job.require_iris()
        return record_run(run(job), folder) if folder else run(job)
