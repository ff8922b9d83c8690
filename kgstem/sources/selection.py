"""What narrows a side: the user's options, named graphs and a box."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from kgstem.errors import KgstemError
from kgstem.mapping import Side
from kgstem.mapping.bbox import parse_bbox
from kgstem.mapping.names import expand, expand_class
from kgstem.options import ReadOptions
from kgstem.parsing.coordinates import parse_points
from kgstem.sources.records import Records


def listed(option: Any) -> list[Any]:
    """An option that may be absent, one value or several."""
    return [] if option is None else [option] if isinstance(option, str | os.PathLike) else list(option)


def wanted_graphs(options: ReadOptions) -> tuple[str, ...]:
    return tuple(map(expand, listed(options.get("from_graphs"))))


def _base(given: str, side: Side) -> str:
    try:
        base = expand(given, side.prefixes)
    except KgstemError as error:
        raise KgstemError(f"--base: {error} Give one such as http://example.org/venue/.") from error
    if re.fullmatch(r"https?://[^/?#]*", base):
        raise KgstemError(f"--base {base} would make the ids part of the host's name. Give {base}/ instead.")
    return base


def apply_options(side: Side, options: ReadOptions) -> Side:
    """The side with what the options override."""
    side = replace(
        side,
        classes=tuple(expand_class(name, side.prefixes) for name in listed(options.get("classes"))) or side.classes,
        graphs=wanted_graphs(options) or side.graphs,
        bbox=parse_bbox(options["bbox"]) if options.get("bbox") else side.bbox,
        base=_base(options["base"], side) if options.get("base") else side.base,
    )
    if side.bbox and not any(field.kind == "geo" for field in side.fields.values()):
        raise KgstemError("--bbox needs a mapping with a field of kind geo.")
    return side


def selected_graphs(wanted: Sequence[str], present: Collection[str]) -> list[str]:
    """A graph's own IRI selects it alone, so that `urn:g1` leaves out `urn:g10`. Any other name is a prefix."""
    selected = set()
    for name in wanted:
        exact = name in present and not name.endswith(("/", "#", ":"))
        matching = [name] if exact else [graph for graph in present if graph.startswith(name)]
        if not matching:
            graphs = f"Its graphs: {', '.join(sorted(present)[:20])}." if present else "It has no named graphs."
            raise KgstemError(f"--from-graph {name} matches no graph of the source. {graphs}")
        selected.update(matching)
    return sorted(selected)


def within_bbox(records: Records, side: Side) -> Records:
    """The entities with a point in the side's box."""
    if not side.bbox:
        return records
    west, south, east, north = side.bbox
    lon = pl.col("lon")
    along = lon.is_between(west, east) if west <= east else (lon >= west) | (lon <= east)
    values = pl.concat(records.values[field.name] for field in side.fields.values() if field.kind == "geo")
    inside = parse_points(values).select(along & pl.col("lat").is_between(south, north)).to_series()
    return records.only(values["row"].filter(inside))
