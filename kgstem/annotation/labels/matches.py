"""Spans of text whose words are a form's, and how each is written."""

import numpy as np
import polars as pl

from kgstem.annotation.labels.lexicon import Lexicon
from kgstem.annotation.labels.phrases import BagSet, LabelPhrases
from kgstem.annotation.spotting import excerpts

SPAN = ["text", "start", "end"]


def find_spans(words: pl.DataFrame, bags: BagSet, usable: pl.Series) -> pl.DataFrame:
    """The runs of `usable` words with one of the `bags`. None ends inside a word or inside an abbreviation."""
    phrases = LabelPhrases(words)
    first, last = phrases.find(bags, usable.to_numpy())
    return describe_spans(words, phrases, first, last).filter(~pl.col("cut"))


def describe_spans(words: pl.DataFrame, phrases: LabelPhrases, first: np.ndarray, last: np.ndarray) -> pl.DataFrame:
    same_text = pl.col("text") == pl.col("text").shift()
    continues = (same_text & (pl.col("start") == pl.col("start").shift())).fill_null(False)
    adjoins = (pl.col("apart") == pl.col("apart").shift()) & (pl.col("marks") == pl.col("marks").shift())
    inner_capital = pl.col("capital") & ~pl.col("opens")
    flags = words.select(
        "text", "start", "end", "marks", "key", "rewritten",
        continues=continues,
        continued=continues.shift(-1),
        after_capital=adjoins & (inner_capital & ~pl.col("function")).shift() & ~pl.col("opens"),
        before_capital=(adjoins & inner_capital).shift(-1),
        after_hyphen="hyphenated",
        before_hyphen=pl.col("hyphenated").shift(-1),
    ).fill_null(False)  # fmt: skip

    def count(flag: pl.Expr) -> np.ndarray:
        running = np.append(0, words.select(flag.cum_sum()).to_series().to_numpy())
        return running[last + 1] - running[first]

    opening, closing = flags[first], flags[last]
    return phrases.describe(first, last).with_columns(
        *opening["text", "start", "key", "after_capital", "after_hyphen"],
        *closing["end", "before_capital", "before_hyphen"],
        punctuated=closing["marks"] > opening["marks"],
        cut=closing["continued"] | (opening["continues"] & ~opening["rewritten"]),
        partial=opening["continues"],
        rewritten=count(pl.col("rewritten")) > 0,
        text_capitals=count(pl.col("capital") & ~continues & ~pl.col("function")),
        inner_capitals=count(inner_capital),
        cased=count(pl.col("capital") | pl.col("lower")) > 0,
    )


def match_forms(lexicon: Lexicon, words: pl.DataFrame, texts: list[str]) -> pl.DataFrame:
    """A row for each span and each form that it may be."""
    known = words["key"].is_in(lexicon.keys.implode()) | words["function"]
    spans = find_spans(words, lexicon.bags, known)
    found = spans.join(lexicon.by_bag, on="bag", suffix="_form").with_columns(
        reordered=pl.col("order") != pl.col("order_form")
    )
    is_exact = pl.col("likeness") == 1
    found = found.filter(is_exact | (pl.col("between") == pl.col("between_form")))
    may_turn = is_exact & ~pl.col("proper") & pl.any_horizontal("between", "between_form", "marked")
    found = found.filter(
        ~pl.col("reordered") | may_turn, ~pl.col("punctuated") | (pl.col("marked") & ~pl.col("reordered"))
    )
    found = found.with_columns(word_end="end")
    # A name may end with more than a word, as "Yahoo!" and "Macy's" do.
    tailed = found.filter(pl.col("tail") != "")
    tails = excerpts(tailed.select("text", start="end", end=pl.col("end") + pl.col("tail").str.len_chars()), texts)
    extra = pl.col("tail").str.len_chars() * (tails.str.replace_all("’", "'") == tailed["tail"])
    found = pl.concat([found.filter(pl.col("tail") == ""), tailed.with_columns(pl.col("end") + extra)])
    found = found.with_columns(exact=excerpts(found, texts))
    stops = (pl.col(name).str.contains(r"[.!?;:]") for name in ("exact", "name"))
    found = found.filter(~pl.col("punctuated") | (next(stops) <= next(stops)))
    keeps_capitals = (pl.col("exact").str.count_matches(r"\p{Lu}") > 1) | (pl.col("exact") == pl.col("name"))
    # Without their endings, "AS" and "A", or "CAS" and "CA", are not the same.
    letters = (pl.col(name).str.replace_all(r"[\W_]|s$", "").str.to_lowercase() for name in ("exact", "name"))
    is_spelled = next(letters) == next(letters)
    return found.filter(~pl.col("abbreviation") | (keeps_capitals & is_spelled))
