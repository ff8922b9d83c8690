"""JSON that lists objects: an array, lines, an array within an object, and GeoJSON."""

import json
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

import polars as pl

from kgstem.errors import KgstemError
from kgstem.links.delimited import MAX_COLUMNS
from kgstem.options import ReadOptions
from kgstem.parsing.geometry import from_text, points_as_text, shapes_as_text
from kgstem.sources.files.json_text import json_text, parse_json
from kgstem.sources.limits import MAX_CELLS, MAX_NESTING, too_deep
from kgstem.sources.source import File, NoEntities
from kgstem.sources.tables.table import Table

_WRAPPERS = ("properties", "tags", "fields", "attributes")
"""Keys under which exports put an object's own values."""
_NOTHING: dict[str, Any] = {}


def load(file: File, options: ReadOptions) -> Table:
    document = parse_json(json_text(file, options), file)
    listed = max(_lists(document, 0), key=len, default=[])
    if isinstance(document, dict) and (document.get("type") == "Feature" or file.path.suffix in (".jsonl", ".ndjson")):
        listed = [document]
    objects = [item for item in listed if type(item) is dict]
    if not objects:
        is_empty = document == [] or (isinstance(document, dict) and document.get("features") == [])
        raise (KgstemError if is_empty else NoEntities)(f"{file} holds no list of objects, and no JSON-LD.")
    skipped = {"items that are not objects": len(listed) - len(objects)} if len(objects) < len(listed) else {}
    if not {"geometry", "properties"} <= objects[0].keys() and objects[0].get("type") != "Feature":
        return Table(file.name, pl.DataFrame(_columns(objects, file, 0)), skipped=skipped)
    crs = _declared_crs(document)
    own = _columns([item.get("properties") or _NOTHING for item in objects], file, 0)
    ids = _series([item.get("id") for item in objects])
    columns = ({"id": ids} if ids.count() else {}) | own
    columns["geometry"] = _geometries([item.get("geometry") for item in objects], crs)
    return Table(file.name, pl.DataFrame(columns), geometry="geometry", declares_crs=bool(crs), skipped=skipped)


def _lists(node: Any, depth: int) -> Iterator[list[Any]]:
    if isinstance(node, list) and any(type(item) is dict for item in node):
        yield node
    elif isinstance(node, dict) and depth < 4:
        for child in node.values():
            yield from _lists(child, depth + 1)


def _declared_crs(document: Any) -> str | None:
    """The first GeoJSON standard had this, and GIS programs still write it."""
    match document:
        case {"crs": {"properties": {"name": str(name)}}}:
            return name
        case {"crs": {"properties": {"code": int(code)}}}:
            return f"EPSG:{code}"
    return None


def _columns(objects: list[Any], file: File, depth: int) -> dict[str, pl.Series]:
    """The parts of a nested object are columns such as `address.city`."""
    objects = [item if type(item) is dict else _NOTHING for item in objects]
    keys = dict.fromkeys(chain.from_iterable(objects))
    if depth > MAX_NESTING:
        raise too_deep(file)
    if len(keys) > MAX_COLUMNS or len(keys) * len(objects) > 10 * MAX_CELLS:
        raise KgstemError(f"{file} has {len(keys):,} different keys in {len(objects):,} objects: too many for a table.")
    columns: dict[str, pl.Series] = {}
    for key in keys:
        cells = list(map(dict.get, objects, repeat(key)))
        types = set(map(type, cells))
        if list in types and any(type(cell) is list and cell and type(cell[0]) is dict for cell in cells):
            cells = [_merged(cell) if type(cell) is list else cell for cell in cells]
        elif dict not in types:
            columns[key] = _series(cells, key, types)
            continue
        if any(type(cell) is dict and "coordinates" in cell and "type" in cell for cell in cells):
            columns[key] = _geometries(cells, None)
            continue
        if (plain := _series([None if type(cell) is dict else cell for cell in cells])).count():
            columns[key] = plain
        for name, column in _columns(cells, file, depth + 1).items():
            if key == "center" and name in columns:  # Overpass gives a node's position directly, and a way's here.
                columns[name] = columns[name].fill_null(column)
            else:
                columns[name if key in _WRAPPERS and name not in keys else f"{key}.{name}"] = column
    return columns


def _merged(objects: list[Any]) -> dict[str, list[Any]]:
    """A list of objects as one object of lists."""
    objects = [item for item in objects if type(item) is dict]
    return {key: [item[key] for item in objects if key in item] for key in dict.fromkeys(chain.from_iterable(objects))}


def _series(cells: list[Any], key: str = "", types: set[type] | None = None) -> pl.Series:
    types = (types or set(map(type, cells))) - {type(None)}
    if types <= {str}:
        return pl.Series(cells, dtype=pl.String)
    if float in types and types <= {int, float}:
        return pl.Series(cells, dtype=pl.Float64, strict=int not in types)
    if list not in types:
        return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    if all(cell is None or (type(cell) is list and list(map(type, cell)) == [float, float]) for cell in cells):
        form = "POINT({} {})" if key == "coordinates" else "{}, {}"
        return pl.Series([cell and form.format(*cell) for cell in cells], dtype=pl.String)
    lists = (cell if type(cell) is list else [cell] for cell in cells)
    return pl.Series([[str(item) for item in own if item is not None] for own in lists], dtype=pl.List(pl.String))


def _geometries(cells: list[Any], crs: str | None) -> pl.Series:
    """WKT in degrees."""
    xs, ys, others = [], [], {}
    for place, cell in enumerate(cells):
        position = cell.get("coordinates") if type(cell) is dict and cell.get("type") == "Point" else None
        if type(position) is not list or len(position) < 2:
            position = [None, None]
            if cell is not None:
                others[place] = json.dumps(cell)
        xs.append(position[0])
        ys.append(position[1])
    text = points_as_text(
        pl.Series(xs, dtype=pl.Float64, strict=False), pl.Series(ys, dtype=pl.Float64, strict=False), crs
    )
    if others:
        written = pl.Series(list(others.values()))
        text = text.scatter(list(others), shapes_as_text(from_text(written), crs).fill_null(written))
    return text
