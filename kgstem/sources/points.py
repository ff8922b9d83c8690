"""Points: a latitude and a longitude belong together when one node holds both."""

from collections import defaultdict
from itertools import takewhile

import polars as pl

from kgstem.mapping import Field
from kgstem.mapping.paths import PropertyPath, any_of, chain_of, options_of, steps_of

_Steps = tuple[PropertyPath, ...]
PointPaths = tuple[PropertyPath | None, PropertyPath, PropertyPath]


def point_paths(field: Field) -> list[PointPaths]:
    """The paths to the nodes that hold a point (None for the entity), and from there to its two coordinates."""
    if field.lat is None or field.lon is None:
        return []
    lats: dict[_Steps, list[PropertyPath]] = defaultdict(list)
    lons: dict[_Steps, list[PropertyPath]] = defaultdict(list)
    for lat in map(steps_of, options_of(field.lat)):
        shared = {lon: _shared_steps(lat, lon) for lon in map(steps_of, options_of(field.lon))}
        length = max(shared.values())
        lats[lat[:length]].append(chain_of(lat[length:]))
        lons[lat[:length]] += [chain_of(lon[length:]) for lon in shared if shared[lon] == length]
    return [(chain_of(steps) if steps else None, any_of(lats[steps]), any_of(lons[steps])) for steps in lats]


def pair_coordinates(lats: pl.DataFrame, lons: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """From two tables of `holder` and `value`: each holder's `lat` and `lon`, and the holders that are ambiguous.

    RDF does not order values, so two latitudes and two longitudes on one node cannot be told apart.
    """
    (lats, many_lats), (lons, many_lons) = _distinct(lats), _distinct(lons)
    ambiguous = many_lats.filter(many_lats.is_in(many_lons.implode()))
    if len(ambiguous):
        lats = lats.filter(~pl.col("holder").is_in(ambiguous.implode()))
    return lats.rename({"value": "lat"}).join(lons.rename({"value": "lon"}), on="holder"), ambiguous


def _distinct(values: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """One spelling of each number, and the holders that still have several."""
    if values["holder"].n_unique() == len(values):
        return values, values["holder"].clear()
    value = pl.col("value")
    number = pl.coalesce(value.cast(pl.Float64, strict=False).round(4).cast(pl.String), value)
    values = values.group_by("holder", number.alias("number")).agg(value.min()).drop("number")
    return values, values["holder"].filter(values["holder"].is_duplicated()).unique()


def _shared_steps(lat: _Steps, lon: _Steps) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(lat[:-1], lon[:-1], strict=False))))
