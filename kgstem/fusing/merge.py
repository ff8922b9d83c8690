"""From records and their clusters to one entity each."""

from collections.abc import Sequence

import polars as pl

from kgstem.fusing.routes import walk
from kgstem.fusing.rules import Choice, choose
from kgstem.rdf.terms import term
from kgstem.rdf.triples import SPO

Plan = Sequence[Choice]
_ALIASES = (term("skos:altLabel"), term("schema:alternateName"))
_SAME_AS = term("owl:sameAs")


def merge(triples: pl.DataFrame, members: pl.DataFrame, plans: Sequence[Plan]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The fused triples, and for each value of a fused entity the `record` that it came from.

    `triples` are distinct, with each predicate's usual spelling in `key`. A cluster follows the first plan in which it
    has a time, else the last.
    """
    triples = triples.with_row_index("t")
    choices = [choice for plan in plans for choice in plan]
    reached = walk(triples, members["member"], lambda route: any(c.leads_on(_steps(route)) for c in choices))
    reached = reached.join(members.select("member", "cluster", "rank"), on="member")
    values = _values(reached, plans)
    won = _winners(values, choices)
    contested = _trails(values)
    lost = contested.filter(~contested.is_in(_trails(won).implode()))
    own = reached.filter("own").with_columns(
        kept=~pl.col("trail").list.eval(pl.element().is_in(lost.implode())).list.any()
    )
    kept = own.filter("kept")
    renamed = pl.concat([members.select(old="member", new="entity"), _joined_parts(kept, won)]).filter(
        pl.col("old") != pl.col("new")
    )
    moved, points = _separate_points(won, choices)

    def rewritten(frame: pl.DataFrame) -> pl.DataFrame:
        frame = frame.join(moved, on="t", how="left").with_columns(
            s=pl.coalesce("point", "s"), was_loop=pl.col("s") == pl.col("o")
        )
        for end in ("s", "o"):
            frame = (
                frame.join(renamed, left_on=end, right_on="old", how="left")
                .with_columns(pl.coalesce("new", end).alias(end))
                .drop("new")
            )
        return frame.filter((pl.col("s") != pl.col("o")) | pl.col("was_loop"))

    remaining = triples.join(own.filter(~pl.col("kept")), on="t", how="anti").select("t", *SPO)
    aliases = members.filter(pl.col("member") != pl.col("entity")).select(s="entity", p=pl.lit(_SAME_AS), o="member")
    fused = pl.concat([rewritten(pl.concat([remaining, points])).select(SPO), aliases]).pipe(_sorted_set)
    stated = pl.concat([kept.filter(~pl.col("part")).select("t", *SPO, record="member"), _agreeing(values, won)])
    origins = rewritten(stated).select(*SPO, "record").pipe(_sorted_set)
    return fused, origins


def _sorted_set(rows: pl.DataFrame) -> pl.DataFrame:
    """Once rows are sorted, repeats are neighbours, which is cheaper to see than to hash for."""
    return rows.sort(rows.columns).filter(
        pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in rows.columns)
    )


def _steps(route: str) -> list[str]:
    return route[1:-1].split("> <")


def _trails(rows: pl.DataFrame) -> pl.Series:
    return rows["trail"].explode().drop_nulls().unique()


def _values(reached: pl.DataFrame, plans: Sequence[Plan]) -> pl.DataFrame:
    """The rows that hold a field's value, with the field's place among all the plans' choices."""
    leaves = reached.filter(~pl.col("part"))
    routes = [route for route in leaves["route"].unique() if not route.endswith(_ALIASES)]
    table, first = [], 0
    for number, plan in enumerate(plans):
        for route in routes:
            roles = ((first + place, choice, choice.role(_steps(route))) for place, choice in enumerate(plan))
            table += [(route, number, at, role, choice.field.kind == "time") for at, choice, role in roles if role][:1]
        first += len(plan)
    schema = {"route": pl.String, "plan": pl.Int32, "choice": pl.Int32, "role": pl.String, "timed": pl.Boolean}
    values = leaves.join(pl.DataFrame(table, schema, orient="row"), on="route")
    followed = pl.when("timed").then("plan").min().over("cluster").fill_null(len(plans) - 1)
    values = values.filter(pl.col("plan") == followed)
    # A node stands for a field's value only where nothing inside it does.
    inside = values.select("member", "choice", o="s")
    values = values.join(inside, on=["member", "choice", "o"], how="anti")
    return values.with_columns(edge=pl.col("trail").list.first(), direct=pl.col("s") == pl.col("member"))


def _winners(values: pl.DataFrame, choices: list[Choice]) -> pl.DataFrame:
    won = values.clear()
    for place, choice in enumerate(choices):
        offered = values.filter(choice=place)
        if offered.is_empty():
            continue
        kin = [other for other in range(place) if choice.family and choices[other].family == choice.family]
        held = pl.col("edge").is_in(won["edge"].implode()) | pl.col("member").is_in(
            won.filter(pl.col("choice").is_in(kin))["member"].implode()
        )
        won = pl.concat([won, choose(offered.with_columns(held=held), choice).select(values.columns)])
    return won


def _joined_parts(kept: pl.DataFrame, won: pl.DataFrame) -> pl.DataFrame:
    """Where one record's address gave the street and another's the postcode, make them one node."""
    edges = kept.filter("part", pl.col("s") == pl.col("member")).select("cluster", "route", "member", edge="t", old="o")
    edges = edges.join(won.select("edge", "choice").unique(), on="edge")
    group = ["cluster", "route"]
    edges = edges.filter(
        (pl.len() == pl.col("choice").n_unique()).over(group),
        (pl.col("edge").n_unique() == pl.col("member").n_unique()).over(group),
    )
    return edges.select("old", new=pl.col("old").min().over(group)).unique()


def _separate_points(won: pl.DataFrame, choices: list[Choice]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Coordinates that several records state directly would mix on one entity, so each point gets a node."""
    places = [place for place, choice in enumerate(choices) if choice.rule == "all"]
    direct = won.filter(pl.col("choice").is_in(places), pl.col("role") != "value", "direct")
    direct = direct.filter(pl.col("member").n_unique().over("cluster") > 1)
    direct = direct.with_columns(point=pl.format("_:point{}", pl.col("member").rank("dense")))
    edges = direct.select(t=pl.lit(None, pl.UInt32), s="member", p=pl.lit(term("geo:location")), o="point")
    return direct.select("t", "point"), edges


def _agreeing(values: pl.DataFrame, won: pl.DataFrame) -> pl.DataFrame:
    """Winning triples, with each record that has the very same value."""
    same = ["cluster", "choice", "role", "o"]
    # Where several records won with one value, as under `all`, each is already its own origin.
    alone = won.filter("own", pl.col("member").n_unique().over(same) == 1)
    return alone.join(values.select(*same, record="member"), on=same).select("t", *SPO, "record")
