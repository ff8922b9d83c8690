"""A worker reads the job. The client gets the ids, and what constrains clusters, but no other value."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, cast

from kgstem import progress, sources
from kgstem.errors import KgstemError
from kgstem.pipeline.deferred import DeferredColumns, Stamps, file_stamps
from kgstem.pipeline.distributed.connection import DaskCluster, Future
from kgstem.pipeline.job import Job, read_job
from kgstem.pipeline.settings import Settings
from kgstem.sources.selection import listed


def workers_can_read(settings: Settings) -> bool:
    """Only files. Logins, a geocoder's limits, an embedded store's lock and objects in memory are the client's."""
    given = [item for source in settings.sources for item in sources.flattened(source.given)]
    files = all(isinstance(item, str | PathLike) and not sources.is_store(item) for item in given)
    return files and "geocoder" not in settings.options


def without_addresses(settings: Settings) -> Settings:
    """What the workers need for matching. No URL is among it, since one may hold a secret."""
    private = ("geocoder", "place_links", "scheduler")
    options: Any = {name: value for name, value in settings.options.items() if name not in private}
    return replace(settings, sources=[None] * len(settings.sources), inputs=[], options=options)


def read_on_worker(cluster: DaskCluster, settings: Settings) -> tuple[Job, Future]:
    """The job without its values, and the whole job on the cluster."""
    paths = [[Path(item).absolute() for item in sources.flattened(source.given)] for source in settings.sources]
    portable = replace(without_addresses(settings), sources=paths, options=_with_absolute_paths(settings))
    stamps = [file_stamps(own) for own in paths]
    with progress.stage("Reading"):
        read = cluster.submit_telling(_read, portable, list(map(_sizes, stamps)))
        [(job, having)] = cluster.gather([cluster.submit(_outline, read)])
    columns = DeferredColumns(portable, stamps, having, job.entities.columns)
    job = replace(job, settings=settings, entities=replace(job.entities, columns=cast(Any, columns)))
    return job, cluster.submit(_unchanged, read, _digest(job))


def _with_absolute_paths(settings: Settings) -> Any:
    """Options that mean the same in a worker's folder."""
    options: Any = without_addresses(settings).options
    contexts = (pair.rpartition("=") for pair in listed(options.get("contexts")))
    return options | {
        "ontologies": [Path(path).absolute() for path in listed(options.get("ontologies"))],
        "contexts": [f"{url}={Path(file).absolute()}" if url and file else url + file for url, _, file in contexts],
    }


def _sizes(stamps: Stamps) -> list[int]:
    """What a worker's own copy has in common with the original."""
    return [size for size, _ in stamps]


def _read(settings: Settings, sizes: list[list[int]]) -> Job:
    for paths, expected in zip(settings.sources, sizes, strict=True):
        if _sizes(file_stamps(paths)) != expected:
            raise KgstemError(
                f"A worker does not see {sources.describe(paths)} as this machine does. "
                "Each needs the same files at that path."
            )
    job = read_job(replace(settings, sources=sources.open_sides(settings.sources, settings.options)))
    return replace(job, settings=settings)


def _outline(job: Job) -> tuple[Job, dict[str, int]]:
    entities, recognised = job.entities, job.recognised
    names = [name for role, name in recognised.fields.items() if role in recognised.domain.constraining]
    kept = replace(entities, columns={name: entities.columns[name] for name in names})
    return replace(job, entities=kept), entities.having()


def _digest(job: Job) -> int:
    return int(job.entities.ids.hash().to_numpy().sum())


def _unchanged(job: Job, digest: int) -> Job:
    if _digest(job) != digest:  # read again after a worker was lost
        raise KgstemError("A source changed while the cluster was matching it. Match it again.")
    return job
