"""Any source in; records or triples out."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from kgstem import files, sparql
from kgstem.errors import KgstemError
from kgstem.mapping import Side
from kgstem.options import ReadOptions
from kgstem.sources import extracts, rdflib_graphs
from kgstem.sources.extraction import records_from_stream
from kgstem.sources.files.ntriples import TRIPLES, copied
from kgstem.sources.files.rdf_files import rdf_files, stream_files
from kgstem.sources.records import Records
from kgstem.sources.selection import Part, apply_options, in_part, selected_graphs, wanted_graphs, within_bbox
from kgstem.sources.tables import loading as tables
from kgstem.sources.tables.records import records_from_table
from kgstem.sparql import ledger

KEPT_TRIPLES = 500_000
_PREFIX = re.compile(r"""(?i)(?:prefix\s+|xmlns:)([\w.\-]+)(?::\s*<|=["'])([a-z]+:[^\s<>"']*)""")


class OpenSource:
    """A source that is parsed once however often it is read, if it is small or a table."""

    def __init__(self, source: Any, options: ReadOptions, keep: bool) -> None:
        self.source, self.options = source, options
        self.name = describe(source)
        self.skipped: Counter[str] = Counter()
        self._keep = keep
        self._batches: list[pl.DataFrame] | None = None
        self._table: tables.Table | None = None

    def table(self) -> tables.Table:
        self._table = self._table or tables.load_table(self.source)
        return self._table

    def stream(self, predicates: Collection[str] | None) -> Iterator[pl.DataFrame]:
        if not self._keep:
            yield from self._parse(predicates)
            return
        for batch in self._batches or self._parse_and_keep():
            yield batch if predicates is None else batch.filter(pl.col("predicate").is_in(list(predicates)))

    def _parse(self, predicates: Collection[str] | None) -> Iterator[pl.DataFrame]:
        self.skipped.clear()
        if rdflib_graphs.is_graph(self.source):
            return rdflib_graphs.stream_graph(self.source, self.options, predicates, self.skipped)
        return stream_files(Path(self.source), self.options, predicates, self.skipped)

    def _parse_and_keep(self) -> Iterator[pl.DataFrame]:
        kept: list[pl.DataFrame] = []
        for batch in self._parse(None):
            self._keep = self._keep and sum(map(len, kept)) < KEPT_TRIPLES
            kept = [*kept, batch] if self._keep else []
            yield batch
        self._batches = kept


def open_source(source: Any, options: ReadOptions | None = None) -> OpenSource:
    """For callers that read a source more than once. Every function here accepts the result."""
    return _opened(source, options or {}, keep=True)


def describe(source: Any) -> str:
    """The source's name, safe to print."""
    source = _unwrapped(source)
    if sparql.is_url(source):
        return sparql.safe_url(str(source))
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if isinstance(source, sparql.Store):
        return source.name
    if rdflib_graphs.is_graph(source):
        return "the rdflib graph"
    if tables.is_frame(source):
        return "the DataFrame"
    raise KgstemError(f"A source is a path, a URL, an rdflib Graph or a DataFrame, not {type(source).__name__}.")


def is_store(source: Any) -> bool:
    return isinstance(_unwrapped(source), sparql.Store) or sparql.is_store(_unwrapped(source))


def is_table(source: Any) -> bool:
    """Whether it has columns rather than triples. An extract is a table too."""
    path = _path(source)
    return tables.is_table_file(path) and not path.is_dir() if path else tables.is_frame(_unwrapped(source))


def stored_mapping(source: Any) -> str | None:
    """The YAML of the mapping that an extract was made with, or None for any other source."""
    header = _extract_header(source)
    return header["mapping"] if header else None


def declared_prefixes(sources: Iterable[Any]) -> dict[str, str]:
    """The prefixes at the top of the sources' files, or bound in their graphs."""
    prefixes: dict[str, str] = {}
    for source in map(_unwrapped, sources):
        if rdflib_graphs.is_graph(source):
            prefixes = {prefix: str(namespace) for prefix, namespace in source.namespaces()} | prefixes
        elif (path := _path(source)) and not is_table(path):
            for file in rdf_files(path)[:20]:
                with files.reading(file) as stream:
                    prefixes = dict(_PREFIX.findall(stream.read(1 << 15).decode(errors="ignore"))) | prefixes
    return prefixes


def read(source: Any, side: Side, options: ReadOptions | None = None, part: Part | None = None) -> Records:
    """The side's entities and their values. With `part=(k, n)`, the k-th of n disjoint parts, which may be empty."""
    options = options or {}
    opened = _opened(source, options, keep=False)
    if options.get("classes"):
        side = replace(side, prefixes=declared_prefixes([opened]) | side.prefixes)
    side = apply_options(side, options)
    records = _records(opened, side, options, part)
    if geocoder := options.get("geocoder"):
        from kgstem.sources.geocoding import geocode

        records = geocode(records, side, geocoder)
    records = within_bbox(records, side)
    if records.ids.is_empty() and not part:
        raise KgstemError(f"{opened.name} has no entity {_narrowing(side)}.")
    return replace(records, skipped=dict(opened.skipped + Counter(records.skipped)))


def read_triples(
    source: Any, options: ReadOptions | None = None, predicates: Collection[str] | None = None
) -> pl.DataFrame:
    """The source's TRIPLES in the selected graphs, without the links that kgstem published."""
    options = options or {}
    opened = _opened(source, options, keep=False)
    if is_store(opened):
        from kgstem.sources.stores.reading import read_store_triples

        return read_store_triples(_store(opened), options, predicates)
    if is_table(opened):
        raise KgstemError(f"{opened.name} is a table, and this needs RDF.")
    wanted = None if predicates is None else {*predicates, *ledger.PREDICATES}
    batches = (batch.select(TRIPLES.names()).cast(TRIPLES) for batch in opened.stream(wanted))
    triples = ledger.without_published(
        pl.concat([TRIPLES.to_frame(), *(batches if wanted is None else map(copied, batches))])
    )
    if graphs := wanted_graphs(options):
        present = triples["graph"].drop_nulls().unique().to_list()
        triples = triples.filter(pl.col("graph").is_in(selected_graphs(graphs, present)))
    return triples if predicates is None else triples.filter(pl.col("predicate").is_in(list(predicates)))


def _records(opened: OpenSource, side: Side, options: ReadOptions, part: Part | None) -> Records:
    if is_store(opened):
        from kgstem.sources.stores.reading import read_store

        records = read_store(_store(opened), side, options)
    elif header := _extract_header(opened):
        records = extracts.read_extract(Path(opened.source), header, side)
    elif is_table(opened):
        return records_from_table(opened.table(), side, options, part)
    else:
        return records_from_stream(opened.stream, side, options, opened.name, part)
    return records.only(in_part(records.ids, part).arg_true()) if part else records


def _narrowing(side: Side) -> str:
    reasons = ["that meets the mapping's `where`"] * bool(side.where)
    if side.bbox:
        reasons.append(f"with coordinates in the bbox {','.join(f'{edge:g}' for edge in side.bbox)} (W,S,E,N)")
    return " and ".join(reasons) or "with an id and a value for any field of the mapping"


def _opened(source: Any, options: ReadOptions, keep: bool) -> OpenSource:
    return source if isinstance(source, OpenSource) else OpenSource(source, options, keep)


def _unwrapped(source: Any) -> Any:
    return source.source if isinstance(source, OpenSource) else source


def _path(source: Any) -> Path | None:
    source = _unwrapped(source)
    return Path(source) if isinstance(source, str | os.PathLike) and not is_store(source) else None


def _store(opened: OpenSource) -> sparql.Store:
    return opened.source if isinstance(opened.source, sparql.Store) else sparql.open_store(opened.source)


def _extract_header(source: Any) -> dict[str, Any] | None:
    path = _path(source)
    return extracts.read_header(path) if path else None
