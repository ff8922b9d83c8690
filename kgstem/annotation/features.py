"""A candidate's evidence as the numbers that the learned scorer reads. A model lists its inputs by name."""

from collections.abc import Iterable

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
_SUBJECT = ("shares_category", "category_linked", "category_unlinked", "linker_linked", "linker_unlinked")
Features = dict[str, pl.Expr]


def ranking_features() -> Features:
    """For choosing among a form's senses, so most evidence also comes as the gap to the best rival."""
    compared = _transformed("log", "commonness") | _transformed("log1p", "support") | _plain(*_FIT)
    margins = {f"{name}_margin": value - value.max().over("use") for name, value in compared.items()}
    return _sense() | margins | {"senses": pl.len().over("use").log(), "capitalised": _has(r"^\p{Lu}")}


def pruning_features() -> Features:
    """For deciding whether a form, in the sense chosen, deserves a link."""
    same_entity = pl.col("text").cast(pl.Int64) * 2**32 + pl.col("entity")
    clear_prior = pl.col("prior") * (1 - pl.col("overlapped"))
    return {
        **_sense(),
        **_plain(*_SURROUNDINGS),
        **_transformed("log1p", "repeats", "earlier", "position"),
        **_plain("sense_probability"),
        "characters": pl.col("exact").str.len_chars().log(),
        "digits": _has(r"\d"),
        "forms_of_entity": pl.len().over(same_entity).log(),
        "mean_prior": 5 * pl.col("prior").mean().over("text"),
        "total_prior": pl.col("prior").sum().over("text").log1p(),
        "prior_margin": clear_prior.max().over(same_entity) - clear_prior,
        **_plain(*_SUBJECT, "previous_pull", "next_pull"),
        "year": _has(r"^\d{4}$"),
        "plural": _has(r"s$"),
        "participle": _has(r"(?:ed|ing)$"),
    }


def as_matrix(frame: pl.DataFrame, features: Features, inputs: Iterable[str]) -> np.ndarray:
    frame = frame.with_columns(use=pl.struct(USE).rle_id())
    return frame.select(features[name].cast(pl.Float32).alias(name) for name in inputs).to_numpy()


def _sense() -> Features:
    values = _plain(*_FIT, *_SETTING, "commonness", "prior") | _transformed(
        "log", "commonness", "link_probability", "words"
    )
    values |= _transformed("log1p", "support", "anchored") | {"topical": pl.col("topic") * pl.col("topic_share")}
    for level in LEVELS:
        counts = [f"{level}_{name}" for name in ("links", "total", "pages", "alone")]
        links, total, _, alone = map(pl.col, counts)
        values |= _transformed("log1p", *counts)
        values[f"{level}_rate"] = ((links + 0.2) / (alone + 1)).clip(0, 1).sqrt()
        values[f"{level}_share"] = (links + 0.1) / (total + 0.5)
        values |= _plain(*(f"{level}_{kind}" for kind in KINDS))
    return values


def _plain(*names: str) -> Features:
    return {name: pl.col(name) for name in names}


def _transformed(function: str, *names: str) -> Features:
    return {f"{function}_{name}": getattr(pl.col(name), function)() for name in names}


def _has(pattern: str) -> pl.Expr:
    return pl.col("exact").str.contains(pattern)
