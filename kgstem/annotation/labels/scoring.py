"""Candidates' evidence as chances. The weights are log-odds that are set by hand."""

import polars as pl

from kgstem.annotation.labels.matches import SPAN

_proper, _words, _exact = pl.col("proper"), pl.col("words"), pl.col("exact")
_as_written = _exact == pl.col("name")
_looks_proper = (pl.col("inner_capitals") > 0) | _exact.str.contains(r"^\S+\p{Lu}")
_lost_capitals = (1 - pl.col("text_capitals") / pl.col("capitals").clip(1)).clip(0) * (pl.col("capitals") > 0)
_elsewhere, _related = pl.col("elsewhere").clip(0, 1), pl.col("related").clip(0, 2)


def choose(candidates: pl.DataFrame) -> pl.DataFrame:
    """Each span's best candidate, its `share` of the chance, and the `runner_up`'s as a part of that."""
    score = (
        30 * pl.col("likeness")
        + 1.5 * ~pl.col("alias")
        + 0.7 * ~pl.col("respelled")
        - 1.5 * pl.col("shortened")
        - 1.0 * pl.col("reordered")
        - 3.0 * pl.col("abbreviation")
        - 3.0 * _proper * _lost_capitals
        + 1.5 * _proper * (pl.col("inner_capitals") > 0)
        # A concept with many labels is a common one.
        + 0.7 * ~_proper * pl.col("names").log()
        + 1.0 * pl.col("general")
        + 2.0 * _elsewhere
        + 1.5 * _related
        + 1.0 * pl.col("context").log1p()
        + 4.0 * _proper * pl.col("nearby").clip(0, 1.5)
        + 1.0 * ~_proper * pl.col("nearby").clip(0, 1.5)
        + 2.0 * pl.col("links").log1p()
        + 1.5 * pl.col("topic")
        + 0.7 * pl.col("seen").log1p()
    )
    weight = (pl.col("score") - pl.col("score").max().over("span")).exp()
    return (
        candidates.with_columns(score=score.round(6))
        .sort(*SPAN, -pl.col("score"), "entity")
        .with_columns(span=pl.struct(SPAN).rle_id())
        .with_columns(weight=weight)
        .with_columns(
            share=pl.col("listed") / pl.col("weight").sum().over("span"),
            runner_up=pl.when(pl.col("span") == pl.col("span").shift(-1)).then(pl.col("weight").shift(-1)).otherwise(0),
        )
        .filter(pl.col("span").is_first_distinct())
    )


def chance_of_mention() -> pl.Expr:
    """That a span which reads like a label is a mention of one of the entities that have it."""
    is_ordinary = (_words == 1) * ((pl.col("lower") + 1) / (pl.col("capital") + 1)).log().clip(-2, 3)
    name = (
        1.5 * _words.clip(1, 3)
        - 2.5
        + 2.0 * (_looks_proper | (_as_written & (pl.col("capitals") == 0) & pl.col("cased")))
        + 1.0 * ~pl.col("cased")
        - pl.when(_looks_proper).then(1.5).when("careful").then(4.0).otherwise(1.0) * _lost_capitals
        - 2.5 * ((_words <= 2) & (pl.col("after_capital") | pl.col("before_capital")))
        - 1.5 * ((_words == 1) & (pl.col("after_hyphen") | pl.col("before_hyphen")))
        - 1.5 * (pl.col("respelled") & (_words == 1))
        - 1.0 * (pl.col("between") != pl.col("between_form"))
        - 0.7 * is_ordinary
    )
    # The head of many labels, as "disease" is, says little alone.
    is_generic = (_words == 1) * (pl.col("labels") / (0.02 * pl.col("size") + 20)).log().clip(0)
    # A thesaurus chose its terms, but an encyclopedia also has the words that every page uses.
    described = (pl.col("describes") - pl.col("labels")) / (0.001 * pl.col("size") + 3)
    is_everyday = ((_words == 1) & ~pl.col("concept")) * described.clip(1).log()
    term = (
        0.4 * _words.clip(1, 3)
        + 0.2
        - 1.0 * pl.col("reordered")
        + 1.0 * pl.col("repeated")
        - 1.5 * is_generic
        - 0.7 * is_everyday
        - 1.5 * ((_words == 1) & (_exact.str.len_chars() <= 3) & pl.col("cased"))
        - 1.5 * ((_words == 1) & (pl.col("inner_capitals") > 0) & (pl.col("after_capital") | pl.col("before_capital")))
    )
    is_own_name = ~pl.col("alias") | (_proper & (_exact.str.len_chars() > 3))
    abbreviation = (
        -2.0
        + 3.0 * is_own_name
        + 3.0 * pl.col("defined")
        + 1.0 * _related
        + 1.5 * pl.col("context").clip(0, 1.5)
        - 1.0 * (_exact.str.len_chars() <= 2)
        - 2.0 * (pl.col("after_hyphen") | pl.col("before_hyphen"))
        - 2.0 * pl.col("shouting")
    )
    is_junk = (_words == 0) | ~_exact.str.contains(r"(?s)\p{L}.*[\p{L}\d+#]") | _exact.str.contains(r"^\p{L}?\p{Ll}$")
    odds = (
        pl.when("abbreviation").then(abbreviation).when(_proper).then(name).otherwise(term)
        + 8.0 * (pl.col("likeness") - 1)
        - 1.0 * pl.col("shortened")
        - 1.0 * pl.col("partial")
        + pl.when("abbreviation").then(3.0).when(_proper).then(1.5).otherwise(0.5) * _elsewhere
        + 1.0 * pl.col("links").log1p().clip(0, 2)
        - 0.7 * (1 - pl.col("topic"))
        - 5.0 * is_junk
    )
    return 1 / (1 + (-odds).exp())


def chance_of_label() -> pl.Expr:
    """That a span which is known to be a mention means one of the entities whose labels are this like it."""
    is_unsupported = pl.col("abbreviation") * (1 - _elsewhere) * ~pl.col("defined")
    return 0.97 * pl.col("likeness") ** 2 * (1 - 0.25 * is_unsupported)
