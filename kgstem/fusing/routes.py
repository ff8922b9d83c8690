"""What hangs off each record: its triples, the parts that only it refers to, and the values that fields reach."""

from collections.abc import Callable, Sequence

import polars as pl

from kgstem.mapping.paths import Alternatives, AnyExcept, Chain, Predicate, PropertyPath, Repeat
from kgstem.rdf.terms import is_literal, term

MAX_DEPTH = 12
_STRUCTURE = r"[/#](Point|Geometry|GeoCoordinates|(Postal)?Address|(Proper|DateTime)?Interval|Instant)>$"
_NAMING = [term(name) for name in ("rdfs:label", "schema:name", "skos:prefLabel", "foaf:name", "dc:title", "dct:title")]


def ends(path: PropertyPath, route: Sequence[str], start: int = 0) -> set[int]:
    """How far along a route of predicates the path can get. One past its length means that the path goes on."""
    if start > len(route):
        return {start}
    match path:
        case Predicate(iri):
            return {start + 1} if start == len(route) or route[start] == iri else set()
        case AnyExcept(iris):
            return {start + 1} if start == len(route) or route[start] not in iris else set()
        case Alternatives(options):
            return {end for option in options for end in ends(option, route, start)}
        case Chain(steps):
            reached = {start}
            for step in steps:
                reached = {end for place in reached for end in ends(step, route, place)}
            return reached
        case Repeat(inner, modifier):
            reached = new = ends(inner, route, start)
            while new and modifier != "?":
                new = {end for place in new for end in ends(inner, route, place)} - reached
                reached = reached | new
            return reached if modifier == "+" else reached | {start}
    return set()  # What refers to a record is not the record's to choose.


def walk(triples: pl.DataFrame, members: pl.Series, leads_on: Callable[[str], bool]) -> pl.DataFrame:
    """One row for each triple `t` that a `member` reaches, by a `route` of predicates with spaces between.

    A triple is `own` if its subject is the member or one of its parts. `trail` lists the own triples on the way, itself
    included. Nodes that are not parts are entered only where `leads_on` says that a field does.
    """
    nodes = _described_nodes(triples, members)
    found = triples.filter(pl.col("s").is_in(members.implode()))
    found = found.select("t", "s", "p", "o", member="s", route="key", own=True, trail=pl.concat_list("t"))
    levels = []
    for _ in range(MAX_DEPTH):
        found = found.join(nodes, on="o", how="left").with_columns(pl.col("described", "part").fill_null(False))
        # A class is a name for a sort of thing, even if the data describes it and uses it once.
        found = found.with_columns(part=pl.col("part") & pl.col("own") & (pl.col("p") != term("rdf:type")))
        levels.append(found)
        open_routes = [
            route for route in found.filter("described", ~pl.col("part"))["route"].unique() if leads_on(route)
        ]
        onward = found.filter(pl.col("part") | (pl.col("described") & pl.col("route").is_in(open_routes)))
        if onward.is_empty():
            break
        found = onward.select("member", "route", "trail", s="o", own="part").join(
            triples.select("t", "s", "p", "o", "key"), on="s"
        )
        found = found.select(
            "t",
            "s",
            "p",
            "o",
            "member",
            route=pl.col("route") + " " + pl.col("key"),
            own="own",
            trail=pl.when("own").then(pl.concat_list("trail", "t")).otherwise("trail"),
        )
    return pl.concat(levels)


def _described_nodes(triples: pl.DataFrame, members: pl.Series) -> pl.DataFrame:
    """The objects that have triples of their own, and whether each is a `part`, which may be dropped with its value.

    A part has one reference. It is blank, or else has no name and is an address, point or time by its class, or has
    an IRI below its owner's. So a venue with an IRI is never one.
    """
    nodes = triples.filter(~is_literal(pl.col("o"))).join(triples.select(o="s"), on="o", how="semi")
    nodes = nodes.group_by("o").agg(references=pl.len(), owner=pl.col("s").first().str.strip_suffix(">"))
    named = triples.filter(pl.col("key").is_in(_NAMING))["s"]
    structures = triples.filter(p=term("rdf:type")).filter(pl.col("o").str.contains(_STRUCTURE))["s"]
    node = pl.col("o")
    is_below = node.str.starts_with(pl.col("owner")) & node.str.strip_prefix(pl.col("owner")).str.contains("^[/#_-]")
    is_detail = ~node.is_in(named.implode()) & (is_below | node.is_in(structures.implode()))
    is_part = (pl.col("references") == 1) & ~node.is_in(members.implode()) & (node.str.starts_with("_:") | is_detail)
    return nodes.select("o", described=True, part=is_part)
