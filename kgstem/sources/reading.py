"""Any source in; records or triples out. Each function takes what `open_source` takes, or gives."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import polars as pl

from kgstem.mapping import Side
from kgstem.options import ReadOptions
from kgstem.sources.formats import open_source
from kgstem.sources.records import Records
from kgstem.sources.selection import apply_options, within_bbox
from kgstem.sources.source import NoEntities


def is_table(source: Any) -> bool:
    """Whether it has columns rather than triples. An extract is a table too."""
    return open_source(source).is_table


def stored_mapping(source: Any) -> str | None:
    """The YAML of the mapping that an extract was made with, or None for any other source."""
    return open_source(source).mapping


def declared_prefixes(sources: Iterable[Any]) -> dict[str, str]:
    """The prefixes at the top of the sources' files, or bound in their graphs."""
    return {prefix: iri for source in reversed(list(sources)) for prefix, iri in open_source(source).prefixes().items()}


def read(source: Any, side: Side, options: ReadOptions | None = None) -> Records:
    """The side's entities and their values."""
    options = options or {}
    opened = open_source(source, options)
    if options.get("classes"):
        side = replace(side, prefixes=opened.prefixes() | side.prefixes)
    side = apply_options(side, options)
    records = opened.records(side)
    if geocoder := options.get("geocoder"):
        from kgstem.sources.geocoding import geocode

        records = geocode(records, side, geocoder)
    records = within_bbox(records, side)
    if records.ids.is_empty():
        raise NoEntities(f"{opened.name} has no entity {_narrowing(side)}.")
    return records


def read_triples(
    source: Any, options: ReadOptions | None = None, predicates: Collection[str] | None = None
) -> pl.DataFrame:
    """The source's TRIPLES in the selected graphs, without the links that kgstem published."""
    return open_source(source, options).triples(predicates)


def _narrowing(side: Side) -> str:
    reasons = ["that meets the mapping's `where`"] * bool(side.where)
    if side.bbox:
        reasons.append(f"with coordinates in the bbox {','.join(f'{edge:g}' for edge in side.bbox)} (W,S,E,N)")
    return " and ".join(reasons) or "with an id and a value for any field of the mapping"
