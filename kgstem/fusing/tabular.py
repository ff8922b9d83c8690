"""A table's records as triples, so that one graph holds sources of any format."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from kgstem.fusing.routes import ends
from kgstem.mapping import Field, Side
from kgstem.mapping.paths import Predicate, any_of, options_of
from kgstem.parsing.coordinates import parse_points
from kgstem.rdf.terms import decimal_text
from kgstem.sources import Records, Source
from kgstem.sources.files.ntriples import TRIPLES
from kgstem.sources.records import VALUES
from kgstem.sources.source import NoEntities
from kgstem.sources.venues import PLACE, has_venue, with_place
from kgstem.vocabulary import MINTED, PREFIXES, SAME_AS, TYPE, WHOLE_IRI

SCHEMA = PREFIXES["schema"]
FIELDS = "urn:kgstem:field:"
"""For the fields whose path is no plain property."""
LOCATION = SCHEMA + "location"
_ROUTES = {
    "label": "name",
    "venue": "name",
    "geo": "geo",
    "address": "address streetAddress",
    "postcode": "address postalCode",
    "town": "address addressLocality",
    "country": "address addressCountry",
    "phone": "telephone",
    "website": "url",
    "url": "url",
    "authority": "sameAs",
    "category": "category",
    "start": "startDate",
    "end": "endDate",
    "performer": "performer",
    "description": "description",
}
_NODES = {LOCATION: "Place", SCHEMA + "address": "PostalAddress", SCHEMA + "geo": "GeoCoordinates"}


def route_of(field: Field) -> tuple[str, ...]:
    """schema.org's properties if the field reads them, else a plain one of its own. An event's may lie on its venue."""
    usual = tuple(SCHEMA + name for name in _ROUTES.get(field.name, "").split())
    path, last = (field.lat, (SCHEMA + "latitude",)) if field.kind == "geo" else (field.path, ())
    for route in (usual, (LOCATION, *usual)) if usual and path else ():
        if len(route + last) in ends(path, route + last):  # type: ignore[arg-type]
            return route
    plain = [option.iri for option in options_of(field.path) if isinstance(option, Predicate)] if field.path else []
    return (next((iri for iri in plain if iri not in (TYPE, SAME_AS)), FIELDS + field.name.replace(" ", "_")),)


def reading_tables(side: Side) -> Side:
    """The side with a path for each field's triples."""

    def widened(field: Field) -> Field:
        own = route_of(field)[0]
        is_lacking = own.startswith(FIELDS) and field.kind != "description"
        return replace(field, path=any_of(filter(None, [field.path, Predicate(own)]))) if is_lacking else field

    return replace(side, fields={name: widened(field) for name, field in side.fields.items()})


def read_table(member: Source, sides: Sequence[Side]) -> tuple[Side, Records]:
    """A table holds one sort of entity: events if it has their times, else that of which it has most fields."""
    member.label = member.label or member.name  # As one of several, a table without times is no table of events.
    read, refusals = [], []
    for side in sorted(sides, key=has_venue, reverse=True):
        try:
            records = member.records(replace(with_place(side) if has_venue(side) else side, base=None))
        except NoEntities as refusal:
            refusals.append(refusal)
            continue
        if has_venue(side):
            return side, records
        read.append((side, records))
    if not read:
        raise refusals[-1]
    return max(read, key=lambda found: sum(len(table) > 0 for table in found[1].values.values()))


def as_triples(tables: Sequence[tuple[Side, Records]], iris: Sequence[pl.Series]) -> list[pl.DataFrame]:
    """TRIPLES for each table, about these IRIs. An event may name its venue by the id that another table gives it."""
    pairs = list(zip(tables, iris, strict=True))
    described = [pl.DataFrame({"value": own.ids, "iri": ids}) for (_, own), ids in pairs if PLACE not in own.values]
    venues = pl.concat([pl.DataFrame(schema={"value": pl.String, "iri": pl.String}), *described]).unique(
        "value", keep="none"
    )
    return [_triples(records, ids, side, venues) for (side, records), ids in pairs]


def _triples(records: Records, ids: pl.Series, side: Side, venues: pl.DataFrame) -> pl.DataFrame:
    at = records.values.get(PLACE, VALUES.to_frame())
    places = at.join(venues, "value").select("row", value="iri")
    minted = at.filter(pl.col("value").str.starts_with(MINTED)).unique("row").select("row", venue="value")
    everyone = pl.DataFrame({"subject": ids})
    kinds = [iri for iri in (SCHEMA + "Event", SCHEMA + "Place") if iri in side.classes] or side.classes
    parts = [_stating(everyone, TYPE, pl.lit(iri), literal=False) for iri in kinds[:1]]
    parts += [
        _stating(everyone, path.iri, pl.lit(values[0])) for path, values in side.where if isinstance(path, Predicate)
    ]

    def about(table: pl.DataFrame) -> pl.DataFrame:
        return table.with_columns(subject=ids.gather(table["row"]))

    parts.append(_stating(about(places), LOCATION, pl.col("value"), literal=False))
    parts.append(_stating(about(records.publishers), PREFIXES["dc"] + "publisher", pl.col("value")))
    for name, field in side.fields.items():
        table, route = about(records.values[name]), route_of(field)
        table = table.join(places, "row", "anti") if route[0] == LOCATION and len(route) > 1 else table
        is_point = route[-1] == SCHEMA + "geo"
        table = _points(table) if field.kind == "geo" else table
        for step in route if is_point else route[:-1]:
            node = "_:" + pl.col("subject").hash().cast(pl.String) + step.removeprefix(SCHEMA)
            node += pl.int_range(pl.len()).over("row").cast(pl.String) if step == SCHEMA + "geo" else pl.lit("")
            if step == LOCATION:
                table, node = table.join(minted, "row", "left"), pl.coalesce("venue", node)
            parts.append(_stating(table, step, node, literal=False))
            table = table.with_columns(subject=node)
            parts.append(_stating(table, TYPE, pl.lit(SCHEMA + _NODES[step]), literal=False))
        parts += _values(table, field, route[-1])
    return pl.concat([TRIPLES.to_frame(), *parts]).unique(maintain_order=True)


def _points(values: pl.DataFrame) -> pl.DataFrame:
    points = parse_points(values)
    values = values.with_columns(
        points.select(decimal_text(pl.col("lat")).alias("lat"), decimal_text(pl.col("lon")).alias("lon"))
    )
    return values.drop_nulls("lat").sort("row", "lat", "lon")


def _values(table: pl.DataFrame, field: Field, predicate: str) -> list[pl.DataFrame]:
    value = pl.col("value")
    if predicate == SCHEMA + "geo":
        shapes = table.filter(value.str.contains(r"(?i)^\s*(multi|polygon|linestring)"))
        return [
            _stating(table, SCHEMA + "latitude", pl.col("lat"), datatype=PREFIXES["xsd"] + "decimal"),
            _stating(table, SCHEMA + "longitude", pl.col("lon"), datatype=PREFIXES["xsd"] + "decimal"),
            _stating(shapes, PREFIXES["geosparql"] + "asWKT", value, datatype=PREFIXES["geosparql"] + "wktLiteral"),
        ]
    if field.kind == "geo":
        return [_stating(table, predicate, pl.format("POINT({} {})", "lon", "lat"))]
    is_iri = value.str.contains(WHOLE_IRI) & value.str.contains("^https?://") & (field.kind == "identifier")
    return [
        _stating(table.filter(is_iri), predicate, value, literal=False),
        _stating(table.filter(~is_iri), predicate, value),
    ]


def _stating(
    table: pl.DataFrame, predicate: str, value: pl.Expr, literal: bool = True, datatype: str | None = None
) -> pl.DataFrame:
    stated = table.with_columns(
        predicate=pl.lit(predicate), object=value, literal=literal, datatype=pl.lit(datatype, pl.String)
    )
    return stated.match_to_schema(TRIPLES, missing_columns="insert", extra_columns="ignore")
