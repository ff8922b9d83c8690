"""A candidate's evidence as the numbers that the learned scorer reads. A change here is a new model version."""

import numpy as np
import polars as pl

from kgstem.annotation.candidates import USE
from kgstem.annotation.corpus import KINDS
from kgstem.annotation.tokens import LEVELS

_FIT = (
    *("vote", "best_vote", "follows", "best_follows", "precedes", "points_at", "pointed_at"),
    *("lead_vote", "lead_follows", "points_at_lead"),
    *("similarity", "link_rate", "near_rate", "near_linked", "near_unlinked", "near_points"),
)
_SETTING = ("lead_known", "voters", "topic", "topic_share", "term_propensity", "name_propensity")
_SURROUNDINGS = (
    *("nested", "overlapped", "inner", "capital", "opens", "glued", "bracketed"),
    *("after_capital", "after_mark", "before_capital", "before_mark", "before_bracket"),
    *("sentence_length", "sentence_number", "sentence_capitals"),
    *("text_length", "text_capitals", "text_sentences", "text_words", "text_word_length"),
    *("text_brackets", "text_commas"),
)


def ranking_features(candidates: pl.DataFrame) -> np.ndarray:
    """For choosing among a form's senses, so most evidence also comes as the gap to the best rival."""
    compared = [pl.col("commonness").log(), pl.col("support").log1p(), *(pl.col(name) for name in _FIT)]
    margins = [value - value.max().over("use") for value in compared]
    return _matrix(
        candidates.with_columns(use=pl.struct(USE).rle_id()),
        [*_sense(), *margins, pl.len().over("use").log(), pl.col("exact").str.contains(r"^\p{Lu}")],
    )


def pruning_features(chosen: pl.DataFrame) -> np.ndarray:
    """For deciding whether a form, in the sense chosen, deserves a link."""
    same_entity = pl.col("text").cast(pl.Int64) * 2**32 + pl.col("entity")
    clear_prior = pl.col("prior") * (1 - pl.col("overlapped"))
    return _matrix(
        chosen,
        [
            *_sense(),
            *(pl.col(name) for name in _SURROUNDINGS),
            *(pl.col(name).log1p() for name in ("repeats", "earlier", "position")),
            pl.col("sense_probability"),
            pl.col("exact").str.len_chars().log(),
            pl.col("exact").str.contains(r"\d"),
            pl.len().over(same_entity).log(),
            5 * pl.col("prior").mean().over("text"),
            pl.col("prior").sum().over("text").log1p(),
            clear_prior.max().over(same_entity) - clear_prior,
        ],
    )


def _sense() -> list[pl.Expr]:
    values = [pl.col(name) for name in (*_FIT, *_SETTING, "commonness", "prior")]
    values += [pl.col(name).log() for name in ("commonness", "link_probability", "words")]
    values += [pl.col("support").log1p(), pl.col("anchored").log1p(), pl.col("topic") * pl.col("topic_share")]
    for level in LEVELS:
        links, total, pages, alone = (pl.col(f"{level}_{name}") for name in ("links", "total", "pages", "alone"))
        values += [count.log1p() for count in (links, total, pages, alone)]
        values += [((links + 0.2) / (alone + 1)).clip(0, 1).sqrt(), (links + 0.1) / (total + 0.5)]
        values += [pl.col(f"{level}_{kind}") for kind in KINDS]
    return values


def _matrix(frame: pl.DataFrame, values: list[pl.Expr]) -> np.ndarray:
    columns = (value.cast(pl.Float32).alias(str(place)) for place, value in enumerate(values))
    return frame.select(columns).to_numpy()
