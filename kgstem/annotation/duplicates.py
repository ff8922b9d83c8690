"""Records that are one thing. A city that is not yet fused holds many, and they must not count as rival senses."""

import polars as pl

from kgstem.annotation.labels.words import FUNCTION_WORDS
from kgstem.annotation.tokens import spell
from kgstem.links.components import components
from kgstem.parsing.coordinates import parse_points
from kgstem.sources.records import Records
from kgstem.vocabulary import MINTED

_NEAR_DEGREES = 0.002
"""About 200 metres."""
_SHARED_WORDS = 0.7
_MAX_BLOCK = 50


def find_duplicates(
    labels: pl.DataFrame, contexts: pl.DataFrame, types: pl.DataFrame, records: Records
) -> pl.DataFrame:
    """Each `iri` that another stands for, with that one as `value`: by `owl:sameAs`, or by name and whereabouts."""
    # A record's own IRI outlasts one that was made from its content.
    iris = labels.select(pl.col("iri").unique()).sort(pl.col("iri").str.starts_with(MINTED), "iri")["iri"]
    numbers = iris.to_frame().with_row_index("number")

    def first_of(pairs: pl.DataFrame) -> pl.DataFrame:
        pairs = pairs.join(numbers, left_on="a", right_on="iri").join(numbers, left_on="b", right_on="iri")
        first = components(len(iris), pairs["number"].to_numpy(), pairs["number_right"].to_numpy())
        return pl.DataFrame({"iri": iris, "value": iris[first]})

    points = _points(records)
    is_place = pl.col("iri").is_in(types.filter(pl.col("value").str.ends_with("Place"))["iri"].implode())
    is_located = pl.col("iri").is_in(pl.concat([points["iri"], contexts["iri"]]).implode())
    different = pl.concat([records.different_from["a"], records.different_from["b"]]).implode()
    named = _folded(labels.filter(is_place | is_located, ~pl.col("iri").is_in(different))).rename({"folded": "name"})
    named = named.select("iri", "name").unique().filter(pl.len().over("name") > 1)
    pairs = pl.concat([records.same_as, _close(named.join(points, on="iri")), _at_one_address(named, contexts, points)])

    # A place with no whereabouts is its namesake, unless there are several to choose from.
    places = named.filter(is_place).join(first_of(pairs), on="iri")
    places = places.filter(~is_located | (pl.col("value").filter(is_located).n_unique().over("name") == 1))
    pairs = pl.concat([pairs, places.select(a="iri", b=pl.col("iri").min().over("name"))])
    return first_of(pairs).filter(pl.col("iri") != pl.col("value"))


def _points(records: Records) -> pl.DataFrame:
    positions = records.values.get("geo")
    if positions is None or positions.is_empty():
        return pl.DataFrame(schema={"lat": pl.Float64, "lon": pl.Float64, "iri": pl.String})
    return parse_points(positions).select("lat", "lon", iri=records.ids[positions["row"]]).drop_nulls()


def _folded(values: pl.DataFrame) -> pl.DataFrame:
    spelled = values.join(spell(values["value"]), left_on="value", right_on="exact")
    return spelled.select("iri", pl.col("folded").str.replace_all(r" ?\p{P}", "").str.strip_chars())


def _close(placed: pl.DataFrame) -> pl.DataFrame:
    lat, lon, name = pl.col("lat"), pl.col("lon"), pl.col("name")
    east = (lon - lon.shift()) * lat.radians().cos()
    is_close = (name == name.shift()) & ((lat - lat.shift()).pow(2) + east.pow(2) < _NEAR_DEGREES**2)
    ordered = placed.sort("name", "lat", "lon", "iri")
    return ordered.select(a="iri", b=pl.when(is_close).then(pl.col("iri").shift())).drop_nulls()


def _at_one_address(named: pl.DataFrame, contexts: pl.DataFrame, points: pl.DataFrame) -> pl.DataFrame:
    """Namesakes whose addresses are equal, or share a number and most words, unless both have a position."""
    words = (
        _folded(contexts.join(named, on="iri", how="semi")).group_by("iri").agg(words=pl.col("folded").str.join(" "))
    )
    own = pl.col("words").str.split(" ").list.set_difference(pl.col("name").str.split(" "))
    records = named.join(words, on="iri").with_columns(
        own.list.set_difference(list(FUNCTION_WORDS)).list.sort(), placed=pl.col("iri").is_in(points["iri"].implode())
    )
    unplaced = records.filter(~pl.col("placed")).with_columns(first=pl.col("iri").min().over("name", "words"))
    distinct = pl.concat([unplaced.filter(pl.col("iri") == pl.col("first")).drop("first"), records.filter("placed")])
    numbered = distinct.with_columns(number="words").explode("number").filter(pl.col("number").str.contains(r"\d"))
    numbered = numbered.filter(pl.len().over("name", "number") <= _MAX_BLOCK)
    ours, theirs = pl.col("words").list, pl.col("words_right").list
    agree = ours.set_intersection("words_right").list.len() >= _SHARED_WORDS * pl.min_horizontal(
        ours.len(), theirs.len()
    )
    similar = numbered.filter(~pl.col("placed")).join(numbered, on=["name", "number"]).filter(agree)
    return pl.concat([unplaced.select(a="iri", b="first"), similar.select(a="iri", b="iri_right")])
