"""Short mentions of what a text has named in full: "Curie" after "Marie Curie", or its initials."""

import numpy as np
import polars as pl

from kgstem.annotation.labels.lexicon import Lexicon
from kgstem.annotation.labels.matches import SPAN, find_spans
from kgstem.annotation.labels.phrases import BagSet, LabelPhrases
from kgstem.annotation.labels.support import word_numbers
from kgstem.annotation.spotting import excerpts
from kgstem.arrays import spans

_MAX_SHARED = 3
"""The start of a name stands for it only if at most this many entities have one of its words."""


def short_mentions(lexicon: Lexicon, full: pl.DataFrame, words: pl.DataFrame, texts: list[str]) -> pl.DataFrame:
    """SPAN, `exact`, `entity`, `confidence`, and whether the span `looks_named`, given the links of `full` names."""
    full = full.sort(SPAN).unique(["text", "entity", "bag"], keep="first", maintain_order=True)
    first, after = (word_numbers(words, full, name) for name in ("start", "end"))
    full = full.select("text", "entity", "confidence", "proper", named_at="end")
    found = pl.concat([_parts(lexicon, full, first, after, words), _initials(full, first, after, words)])
    found = found.group_by(*SPAN, "entity").agg(pl.col("confidence", "looks_named", "words").max())
    found = found.with_columns(pl.col("confidence") / pl.len().over(SPAN) ** 2)
    return found.with_columns(exact=excerpts(found, texts))


def _parts(
    lexicon: Lexicon, full: pl.DataFrame, first: np.ndarray, after: np.ndarray, words: pl.DataFrame
) -> pl.DataFrame:
    owner, cut = spans(first + 1, (after - first - 1).clip(0))
    phrases, function = LabelPhrases(words), words["function"].to_numpy()
    shared = words.select("key").join(lexicon.vocabulary, on="key", how="left", maintain_order="left")["labels"]
    rare = np.append(0, np.cumsum(shared.fill_null(0).to_numpy() <= _MAX_SHARED))
    # After "of" comes something else's name, as in "Bank of Ireland".
    clean = ~function[cut] & ~function[cut - 1] & (np.diff(words["start"].to_numpy(), prepend=-1)[cut] != 0)
    ends = full[owner].with_columns(bag=phrases.bags(cut, after[owner] - 1))
    starts = full[owner].with_columns(bag=phrases.bags(first[owner], cut - 1))
    is_distinct = (rare[cut] > rare[first[owner]]) & ((cut - first[owner] > 1) | ~starts["proper"].to_numpy())
    parts = pl.concat([ends.filter(clean), starts.filter(clean & is_distinct)])
    inside = (
        words.select("text", "key")
        .with_row_index("row")
        .join(words[spans(first, after - first)[1]], on=["text", "key"], how="semi")
    )
    usable = np.bincount(inside["row"], minlength=len(words)) > 0
    found = find_spans(words, BagSet(parts["bag"].to_numpy()), pl.Series(usable)).join(parts, on=["text", "bag"])
    # "Lyon" after "Opéra Lyon" is the town.
    in_addresses = pl.col("key").is_in(lexicon.vocabulary.filter(pl.col("addresses") > 0)["key"].implode())
    found = found.filter(~in_addresses | (pl.col("words") > 1))
    alone = ~pl.any_horizontal("after_capital", "before_capital", "after_hyphen", "before_hyphen", "punctuated")
    capitalised = (pl.col("text_capitals") >= pl.col("words")) & ((pl.col("inner_capitals") > 0) | pl.col("proper"))
    looks_named = alone & capitalised & (pl.col("start") >= pl.col("named_at")) & (pl.col("end") - pl.col("start") > 3)
    return found.select(*SPAN, "entity", "confidence", "words", looks_named=looks_named)


def _initials(full: pl.DataFrame, first: np.ndarray, after: np.ndarray, words: pl.DataFrame) -> pl.DataFrame:
    owner, word = spans(first, after - first)
    letters = words[word].with_columns(owner=owner).filter(~pl.col("function"), pl.col("key") != "&")
    letters = letters.group_by("owner").agg(letters=pl.col("folded").str.head(1).sort().str.join(""))
    named = full[letters["owner"]].with_columns(letters["letters"])
    short = words.filter("shouted").with_columns(letters=pl.col("folded").str.split("").list.sort().list.join(""))
    found = short.join(named, on=["text", "letters"])
    return found.select(
        *SPAN, "entity", "confidence", words=pl.lit(1, pl.Int64), looks_named=pl.col("letters").str.len_chars() > 2
    )
