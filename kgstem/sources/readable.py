"""Points in degrees, and a refusal where a whole field cannot be read."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from kgstem.errors import KgstemError
from kgstem.mapping import Side
from kgstem.parsing.coordinates import as_floats, parse_points
from kgstem.parsing.geometry import GEOMETRY, from_text, is_projected, shapes_as_text, to_degrees
from kgstem.parsing.numbers import parse_numbers
from kgstem.parsing.times import parse_times
from kgstem.sources.records import Records
from kgstem.sources.source import Source

SAMPLE = 200
_PARSERS: dict[str, Callable[[pl.DataFrame], pl.Series]] = {
    "geo": lambda values: parse_points(values)["lat"],
    "time": lambda values: parse_times(values["value"], "dmy")["start"],
    "number": lambda values: parse_numbers(values["value"]),
}
_PAIR = r"^\W*?(-?\d+(?:\.\d+)?)\s*[,; ]\s*(-?\d+(?:\.\d+)?)\W*$"


def checked(records: Records, side: Side, source: Source, declares_crs: bool = False) -> Records:
    values, crs = dict(records.values), "" if declares_crs else str(source.options.get("crs", ""))
    for name, field in side.fields.items():
        if field.kind == "geo" and len(values[name]):
            if crs and (_beyond_degrees(values[name]) or not is_projected(crs)):
                values[name] = _in_degrees(values[name], crs)
            if example := _beyond_degrees(values[name]):
                remedy = f"They do not fit --crs {crs}." if crs else "Name their system, as in --crs EPSG:2154."
                raise KgstemError(f"{source.name} has coordinates that cannot be degrees, such as {example}. {remedy}")
        parse, found = _PARSERS.get(field.kind), values[name]
        forgiven = source.options.get("skip_invalid") or (field.kind == "geo" and source.options.get("geocoder"))
        if parse and len(found) and not forgiven and not parse(_sample(found)).count() and not parse(found).count():
            _refuse(found.drop("row"), name, field.kind, source.name)
    return replace(records, values=values)


def _refuse(values: pl.DataFrame, field: str, kind: str, source: str) -> None:
    if values.n_unique() > 1:  # One value throughout, such as 0 or `unknown`, stands for none.
        example = " ".join(filter(None, values.sort(pl.all()).row(0)))[:80]
        raise KgstemError(
            f"None of the {len(values):,} values of `{field}` in {source} can be read as the kind {kind}. One is "
            f"`{example}`. Correct the data or the mapping, or give --skip-invalid to go on without the field."
        )


def _sample(values: pl.DataFrame) -> pl.DataFrame:
    return values.gather_every(len(values) // SAMPLE + 1)


def _beyond_degrees(values: pl.DataFrame) -> str | None:
    """An example, if most positions are too large. Zero stands for none, and a literal may declare its own system."""
    sample = _sample(values)
    texts = sample["value"].set(sample["value"].str.contains(r"(?i)^\s*(<|SRID=|0[01])"), None)
    written = texts.str.extract_groups(r"(-?\d+(?:\.\d+)?)[,; ]+(-?\d+(?:\.\d+)?)").struct.unnest()
    x, y = (as_floats(sample[axis]).fill_null(as_floats(written[:, k])) for k, axis in enumerate(("lon", "lat")))
    pairs = pl.DataFrame({"x": x, "y": y}).drop_nulls().filter(pl.col("x") != 0)
    beyond = pairs.filter(pl.max_horizontal(pl.all().abs()) > 360)
    return "{:.10g}, {:.10g}".format(*beyond.sort(pl.all()).row(0)) if 2 * len(beyond) > len(pairs) else None


def _in_degrees(values: pl.DataFrame, crs: str) -> pl.DataFrame:
    """Two bare numbers are an easting and a northing. Two zeros stay, since they stand for no position."""
    x, y = as_floats(values["lon"]), as_floats(values["lat"])
    lon, lat = (axis.set(((x == 0) & (y == 0)).fill_null(False), 0) for axis in to_degrees(x, y, crs))
    texts = values["value"].str.replace(_PAIR, "POINT($1 $2)")
    if len(at := texts.str.contains(GEOMETRY).arg_true()):
        texts = texts.scatter(at, shapes_as_text(from_text(texts.gather(at), crs), None).fill_null("unreadable"))
    return values.with_columns(value=texts, lat=lat.cast(pl.String), lon=lon.cast(pl.String))
