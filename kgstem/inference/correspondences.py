"""The classes and properties of two graphs that correspond, as the links between their entities show."""

import polars as pl

from kgstem.fields.language.normalise import normalise
from kgstem.vocabulary import DIFFERENT_FROM, EQUIVALENT_CLASS, EQUIVALENT_PROPERTY, SAME_AS, TYPE

LEAST_SCORE = 0.15


def correspondences(source: pl.DataFrame, target: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """`source`, `target`, `score` and `predicate`, from the TRIPLES of both sides."""
    numbered = links.select("source", "target").with_row_index("link")
    sides = [
        _facts(triples, numbered.select("link", id=end)) for triples, end in ((source, "source"), (target, "target"))
    ]
    is_class = pl.col("value").is_null()
    classes = _agreeing(*(side.filter(is_class).with_columns(value=pl.lit("")) for side in sides))
    properties = _agreeing(*(side.filter(~is_class) for side in sides))
    return pl.concat(
        found.with_columns(predicate=pl.lit(relation))
        for found, relation in ((classes, EQUIVALENT_CLASS), (properties, EQUIVALENT_PROPERTY))
    )


def _facts(triples: pl.DataFrame, linked: pl.DataFrame) -> pl.DataFrame:
    """Each `link` with a `term`: a class, or a property with a `value` that both sides would spell alike."""
    own = triples.filter(~pl.col("predicate").is_in([SAME_AS, DIFFERENT_FROM])).join(
        linked, left_on="subject", right_on="id"
    )
    classes = own.filter(pl.col("predicate") == TYPE, ~pl.col("literal"), ~pl.col("object").str.starts_with("_:"))
    texts = own.filter("literal")
    related = own.filter(pl.col("predicate") != TYPE, ~pl.col("literal"))
    related = related.join(linked, left_on="object", right_on="id")
    parts = [
        classes.select("link", term="object", value=pl.lit(None, pl.String)),
        texts.select("link", term="predicate", value=normalise(texts["object"])),
        related.select("link", term="predicate", value=pl.format("<{}>", "link_right")),
    ]
    return pl.concat(part.cast({"term": pl.String}) for part in parts).unique()


def _agreeing(source: pl.DataFrame, target: pl.DataFrame) -> pl.DataFrame:
    """The terms that are each other's best, by the harmonic mean of the shares of their links in which they agree."""
    source, target = (side.with_columns(uses=pl.col("link").n_unique().over("term")) for side in (source, target))
    score, agreed = pl.col("score"), pl.col("link").n_unique()
    return (
        source.join(target, ["link", "value"])
        .group_by(source="term", target="term_right")
        .agg(score=(2 * agreed / (pl.first("uses") + pl.first("uses_right") + 2)).round(4), agreed=agreed)
        .filter(score == score.max().over("source"), score == score.max().over("target"))
        .filter(score >= LEAST_SCORE, pl.col("agreed") > 1)
        .drop("agreed")
        .sort(-score, "source", "target")
    )
