"""Which columns a field reads: those that the mapping names, or else those that seem to hold it."""

import re

from kgstem.mapping import Field
from kgstem.sources.tables.roles import KINDS, column_key
from kgstem.sources.tables.table import Table

_LATITUDES = ("lat", "latitude")
_LONGITUDES = ("lon", "long", "lng", "longitude")
_IN_A_LANGUAGE = r"(?::[a-z]{2,3}(?:[-_]\w+)?|[_ .-](?!id|no|nr)[a-z]{2})"
"""As in `name:fr` and `title_en`."""


def find_columns(table: Table, names: tuple[str, ...]) -> list[str]:
    keyed = [(column_key(column), column) for column in table.frame.columns]
    return [column for key in dict.fromkeys(map(column_key, names)) for own, column in keyed if own == key]


def publisher_columns(table: Table) -> list[str]:
    return find_columns(table, ("publisher",))


def is_named(table: Table, field: Field, column: str) -> bool:
    """Whether reading it takes no guess."""
    names = (field.name, *field.columns, *_LATITUDES, *_LONGITUDES, field.lat_column or "", field.lon_column or "")
    return field.kind == "description" or column in (table.geometry, *find_columns(table, names))


def columns_of(table: Table, field: Field, id_column: str | None) -> list[str]:
    if field.kind == "description" and not field.columns:
        return [column for column in table.frame.columns if column not in (id_column, *publisher_columns(table))]
    named = find_columns(table, (field.name, *field.columns))
    if field.kind == "geo":
        return _chosen(table, field) or ([table.geometry] if table.geometry else named or table.roles.get("geo", []))
    if KINDS.get(field.name) != field.kind:
        return named
    guessed = [column for column in table.roles.get(field.name, []) if column != id_column]
    # A role's further columns complete its first: a time of day, or a house number.
    columns = guessed if set(named) <= set(guessed) else named
    if field.name == "label" and columns:
        stems = (re.escape(re.sub(f"{_IN_A_LANGUAGE}$", "", column)) for column in columns)
        translations = re.compile(f"(?:{'|'.join(stems)}){_IN_A_LANGUAGE}")
        columns = [*columns, *filter(translations.fullmatch, table.frame.columns)]
    return list(dict.fromkeys(columns))


def axes_of(table: Table, field: Field) -> list[str]:
    """The latitude's column and the longitude's, or none."""
    if field.kind != "geo":
        return []
    if field.lat_column and field.lon_column:
        return _pair(table, (field.lat_column,), (field.lon_column,))
    if table.geometry or _chosen(table, field):
        return []
    own = (tuple(field.name + name for name in names) for names in (_LATITUDES, _LONGITUDES))
    if named := _pair(table, *own) or _pair(table, _LATITUDES, _LONGITUDES):
        return named
    degrees, grid = ([table.roles[a][0] for a in axes if a in table.roles] for axes in (("lat", "lon"), ("y", "x")))
    return degrees or ([] if columns_of(table, field, None) else grid)


def _chosen(table: Table, field: Field) -> list[str]:
    """The columns that a mapping singles out, unlike those of the usual names, which yield to `lat` and `lon`."""
    usual = (
        "geo",
        "geometry",
        "geom",
        "thegeom",
        "wkt",
        "point",
        "coords",
        "coordinates",
        "latlon",
        "latlng",
        "latlong",
    )
    return [column for column in find_columns(table, field.columns) if column_key(column) not in usual]


def _pair(table: Table, lats: tuple[str, ...], lons: tuple[str, ...]) -> list[str]:
    pair = find_columns(table, lats)[:1] + find_columns(table, lons)[:1]
    return pair if len(pair) == 2 else []
