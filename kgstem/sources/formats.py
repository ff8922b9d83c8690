"""Which sort of source a path, a URL or an object is. A new table format is a module in `tables` and a line here."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from kgstem import sparql
from kgstem.errors import KgstemError
from kgstem.files import plain_name
from kgstem.options import ReadOptions, for_source
from kgstem.sources.extracts import Extract, read_header
from kgstem.sources.files import jsonld
from kgstem.sources.files.syntaxes import SYNTAXES
from kgstem.sources.folders import Listing
from kgstem.sources.graphs import RdfFiles, RdflibGraph, is_graph
from kgstem.sources.several import Several
from kgstem.sources.source import File, Source
from kgstem.sources.tables.frames import is_frame
from kgstem.sources.tables.source import TableSource
from kgstem.sparql.urls import refuse_address

Opener = Callable[[File, ReadOptions], Source]


def _rdf(file: File, options: ReadOptions) -> Source:
    return RdfFiles([file], options)


def _table(module: str) -> Callable[[Any, ReadOptions], Source]:
    """The module has `load(file, options) -> Table`, and is imported when that is needed."""
    return lambda given, options: TableSource(
        given, describe(given), options, lambda: import_module(f"kgstem.sources.tables.{module}").load(given, options)
    )


def _json(file: File, options: ReadOptions) -> Source:
    return (_rdf if jsonld.is_linked_data(file) else _table("json_records"))(file, options)


def _parquet(file: File, options: ReadOptions) -> Source:
    return Extract(file, header, options) if (header := read_header(file)) else _table("parquet")(file, options)


FORMATS: dict[str, Opener] = {
    **dict.fromkeys(SYNTAXES, _rdf),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _json),
    **dict.fromkeys((".geojson", ".geojsonl", ".geojsons"), _table("json_records")),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), _table("delimited")),
    **dict.fromkeys((".parquet", ".pq", ".geoparquet"), _parquet),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), _table("spreadsheets")),
    **dict.fromkeys((".shp", ".gpkg"), _table("gis")),
    **dict.fromkeys((".ics", ".ical"), _table("calendars")),
}


def open_source(given: Any, options: ReadOptions | None = None) -> Source:
    """A list is one source of several publishers. Little is read yet."""
    if isinstance(given, Source):
        return given
    options, listing, items = options or {}, Listing(), flattened(given)
    labels = _labels(items) if len(items) > 1 else [None]
    members = [
        member
        for number, (item, label) in enumerate(zip(items, labels, strict=True))
        for member in _members(item, label, for_source(options, number), listing)
    ]
    members = RdfFiles.pooled(members)
    if len(members) == 1 and listing.is_plain:
        if not isinstance(items[0], Source):
            members[0].given, members[0].name = items[0] if len(items) == 1 else given, describe(given)
        return members[0]
    return Several(given, describe(given), options, members, listing)


def open_sides(given: Sequence[Any], options: ReadOptions) -> list[Source]:
    """A job's one source or two. A second value of an option such as --crs is the target's."""
    if len(given) == 1:
        return [open_source(given[0], options)]
    return [open_source(own, for_source(options, number) | {"by_source": {}}) for number, own in enumerate(given)]


def describe(source: Any) -> str:
    """The source's name, safe to print."""
    if isinstance(source, Source | File | sparql.Store):
        return source.name
    if isinstance(source, list | tuple):
        return ", ".join(map(describe, source))
    if isinstance(source, str | os.PathLike):
        return sparql.safe_url(str(source)) if sparql.is_url(source) else os.fspath(source)
    if is_graph(source) or is_frame(source):
        return "the rdflib graph" if is_graph(source) else "the DataFrame"
    raise KgstemError(f"A source is a path, a URL, an rdflib Graph or a DataFrame, not {type(source).__name__}.")


def is_store(source: Any) -> bool:
    given = source.given if isinstance(source, Source) else source
    return isinstance(given, sparql.Store) or sparql.is_store(given)


def flattened(given: Any) -> list[Any]:
    """The sources within lists of them."""
    if isinstance(given, list | tuple) and not given:
        raise KgstemError("The list of sources is empty.")
    return [item for part in given for item in flattened(part)] if isinstance(given, list | tuple) else [given]


def _labels(items: list[Any]) -> list[str]:
    """As short as tells the sources apart, so that a label is the same from any working folder."""
    whole = [describe(item) for item in items]
    short = [name if sparql.is_url(name) else Path(name).name or name for name in whole]
    labels = [name if short.count(name) == 1 else long for name, long in zip(short, whole, strict=True)]
    uses = Counter(labels)
    return [label if uses[label] == 1 else f"{label} {number}" for number, label in enumerate(labels, 1)]


def _members(given: Any, label: str | None, options: ReadOptions, listing: Listing) -> list[Source]:
    name = describe(given)
    if isinstance(given, Source):
        found = list(given.members)
    elif is_store(given):
        from kgstem.sources.stores.source import StoreSource

        found = [StoreSource(given, name, options)]
    elif is_graph(given):
        found = [RdflibGraph(given, name, options)]
    elif is_frame(given):
        found = [_table("frames")(given, options)]
    else:
        files = listing.files(File(Path(given), name, label), lambda file: _ending(file) in FORMATS, options)
        return [_opened(file, options) for file in files]
    for member in found:
        member.label = member.label or label
    return found


def _ending(file: File) -> str:
    return Path(plain_name(file)).suffix


def _opened(file: File, options: ReadOptions) -> Source:
    if not file.path.exists():
        refuse_address(file.name)
        raise KgstemError(f"Cannot read {file}: there is no such file or folder.")
    if _ending(file) not in FORMATS:
        raise KgstemError(
            f"Cannot tell the format of {file} from its ending. The known ones are {', '.join(FORMATS)} and .zip. "
            "Compressed files add .gz, .bz2 or .xz."
        )
    source = FORMATS[_ending(file)](file, options)
    source.label = file.label
    return source
