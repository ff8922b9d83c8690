"""Workers read and normalise a part of each source. The client gets the ids, and the facts that constrain clusters."""

from collections import Counter
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from kgstem import progress, sources
from kgstem.errors import KgstemError
from kgstem.mapping import Side
from kgstem.options import ReadOptions
from kgstem.pipeline.deferred import Stamps, file_stamps
from kgstem.pipeline.distributed.connection import DaskCluster, Future
from kgstem.pipeline.distributed.normalising import context_of, normalise, whole_context
from kgstem.pipeline.distributed.outline import outline
from kgstem.pipeline.job import Job
from kgstem.pipeline.recognition import recognise
from kgstem.pipeline.settings import Settings
from kgstem.pipeline.summary import having
from kgstem.sources import Records
from kgstem.sources.records import BY_ROW, COUNTS
from kgstem.sources.selection import listed
from kgstem.sources.values import sorted_order


def workers_can_read(settings: Settings) -> bool:
    """Only files. Logins, a geocoder's limits, an embedded store's lock and objects in memory are the client's.

    Links between places rewrite values by what the whole source says.
    """
    files = all(_path(source) and not sources.is_store(source) for source in settings.sources)
    return files and not {"geocoder", "by_source"} & settings.options.keys() and settings.place_links is None


def read_on_workers(cluster: DaskCluster, settings: Settings) -> tuple[Job, list[Future]]:
    """The job without its values, and the Parts that hold them."""
    paths, options = [_path(source) for source in settings.sources], _portable(settings.options)
    count, stamps = cluster.workers(), list(map(file_stamps, paths))
    with progress.stage("Reading"):
        jobs = [
            (path, side, options, _sizes(own)) for path, side, own in zip(paths, settings.sides, stamps, strict=True)
        ]
        read = [[cluster.submit(_read, *job, (k, count)) for k in range(count)] for job in jobs]
        facts = [cluster.gather([cluster.submit(_facts, part) for part in parts]) for parts in read]
        for job, found in zip(jobs, facts, strict=True):
            if not any(len(part.records.ids) for part in found):
                cluster.gather([cluster.submit(_read, *job, None)])  # which refuses, and says why
        for note in dict.fromkeys(note for found in facts for part in found for note in part.notes):
            progress.note(note)
        records, places = zip(*(_whole([part.records for part in found]) for found in facts), strict=True)
    with progress.stage("Normalising"):
        keyed, parts = all(len(own.unique_keys) for own in records), []
        for number, side in enumerate(settings.sides):
            context = cluster.submit(whole_context, [cluster.submit(_context, part, side) for part in read[number]])
            role = side, options, keyed, number == 1, settings.linking
            for part, known, rows in zip(read[number], facts[number], places[number], strict=True):
                rows = rows + number * len(records[0].ids)
                parts.append(cluster.submit(_normalise, part, _digest(known.records), context, rows, *role))
        here = replace(settings, sources=paths, options=settings.options | options)
        entities = outline(cluster, parts, here, stamps, records)
    recognised = recognise(settings.mapping, having(entities))
    return Job(settings, list(records), entities, pl.DataFrame(), recognised).with_gold(settings.gold), parts


@dataclass(frozen=True)
class _Read:
    records: Records
    notes: list[str]

    def __sizeof__(self) -> int:
        return int(
            self.records.ids.estimated_size() + sum(own.estimated_size() for own in self.records.values.values())
        )


def _path(source: Any) -> Any:
    source = source.given if isinstance(source, sources.Source) else source
    return Path(source).absolute() if isinstance(source, str | PathLike) else None


def _portable(options: Any) -> Any:
    """The options for reading and no others, with paths that mean the same in a worker's folder."""
    contexts = (pair.rpartition("=") for pair in listed(options.get("contexts")))
    return {name: value for name, value in options.items() if name in ReadOptions.__optional_keys__} | {
        "ontologies": [Path(path).absolute() for path in listed(options.get("ontologies"))],
        "contexts": [f"{url}={Path(file).absolute()}" if url and file else url + file for url, _, file in contexts],
    }


def _sizes(stamps: Stamps) -> list[int]:
    """What a worker's own copy has in common with the original."""
    return [size for size, _ in stamps]


def _read(path: Path, side: Side, options: ReadOptions, sizes: list[int], part: tuple[int, int] | None) -> _Read:
    if _sizes(file_stamps(path)) != sizes:
        raise KgstemError(f"A worker does not see {path} as this machine does. Each needs the same files at that path.")
    events: list[progress.Event] = []
    with progress.listening(events.append):
        records = sources.read(path, side, options, part)
    return _Read(records, [event.text for event in events if event.kind == "note"])


def _facts(read: _Read) -> _Read:
    return replace(read, records=replace(read.records, values={}))


def _context(read: _Read, side: Side) -> dict[str, pl.Series]:
    return context_of(read.records, side)


def _digest(records: Records) -> int:
    return int(records.ids.hash().to_numpy().sum())


def _normalise(read: _Read, digest: int, *arguments: Any) -> Any:
    if _digest(read.records) != digest:  # read again after a worker was lost
        raise KgstemError("A source changed while the cluster was matching it. Match it again.")
    return normalise(read.records, *arguments)


def _whole(parts: list[Records]) -> tuple[Records, list[np.ndarray]]:
    """The facts of a whole source, and for each part the rows of its entities there."""
    ids = pl.concat([part.ids for part in parts], rechunk=True)
    order, rows = sorted_order(ids).to_numpy(), np.empty(len(ids), np.int64)
    rows[order] = np.arange(len(ids))
    places = np.split(rows, np.cumsum([len(part.ids) for part in parts])[:-1])
    tables: dict[str, Any] = {
        name: dict(sum((Counter(getattr(part, name)) for part in parts), Counter[str]())) for name in COUNTS
    }
    for name in BY_ROW:
        own = ((getattr(part, name), place.astype(np.uint32)) for part, place in zip(parts, places, strict=True))
        tables[name] = pl.concat(table.with_columns(row=place[table["row"].to_numpy()]) for table, place in own)
    for name in ("disjoint_classes", "same_as", "different_from"):
        tables[name] = pl.concat(getattr(part, name) for part in parts).unique()
    return Records(ids.gather(order), {}, **tables), places
