"""What hangs off each record: its triples, the parts that only it refers to, and the values that fields reach."""

from collections.abc import Callable, Sequence

import polars as pl

from kgstem.curation.terms import is_literal, term
from kgstem.mapping.paths import Alternatives, AnyExcept, Chain, Predicate, PropertyPath, Repeat

MAX_DEPTH = 12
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
    included. A part is a node that nothing else refers to, and that is blank or has no name: an address or a point,
    never a venue. Other nodes are entered only where `leads_on` says that a field does.
    """
    nodes = triples.filter(~is_literal(pl.col("o"))).group_by("o").agg(references=pl.len())
    nodes = nodes.join(triples.select(o="s"), on="o", how="semi").with_columns(described=True)
    named = pl.col("o").is_in(triples.filter(pl.col("key").is_in(_NAMING))["s"].implode())
    is_part = (
        (pl.col("references") == 1)
        & ~pl.col("o").is_in(members.implode())
        & (pl.col("o").str.starts_with("_:") | ~named)
    )
    nodes = nodes.select("o", "described", part=is_part)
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
