"""From passages to candidates: each form that a passage uses, each entity that it may mean, and the evidence."""

import numpy as np
import polars as pl

from kgstem.annotation.coherence import coherence
from kgstem.annotation.context import context
from kgstem.annotation.corpus import KINDS, NAMES
from kgstem.annotation.index import MIN_PRIOR, TextIndex
from kgstem.annotation.spotting import spot
from kgstem.annotation.subject import around_subject
from kgstem.annotation.tokens import LEVELS, spell, tokenize

USE = ["text", "exact"]
"""A form has one sense within a passage, so all its occurrences there are decided together."""
_MIN_LIKENESS = 80


def find_candidates(
    index: TextIndex, texts: pl.Series, given: pl.DataFrame | None = None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The spots (`text`, `start`, `end`, `exact`) and their candidates. Spots may be `given` instead."""
    tokens = tokenize(texts)
    spots = spot(index.spotter, texts, tokens)
    senses = _senses(index, spots.select(LEVELS).unique("exact")).filter(pl.col("prior") >= MIN_PRIOR)
    spots = spots.join(senses["exact", "link_probability"].unique("exact"), on="exact", maintain_order="left")
    spots = spots.with_columns(_surroundings(spots, tokens))
    candidates = found = _uses(spots).join(senses, on="exact").join(_style(tokens), on="text")
    if given is not None:
        spots = given.join(spell(given["exact"]), on="exact", maintain_order="left")
        senses = _senses(index, _nearest(index, spots.select(LEVELS).unique("exact")))
        candidates = spots.select(USE).unique().join(senses, on="exact")
    candidates = candidates.sort(*USE, "entity")
    if len(candidates):
        candidates = candidates.hstack(coherence(index, candidates, found, len(texts)))
        candidates = candidates.hstack(context(index, candidates, tokens, len(texts)))
    if len(candidates) and given is None:
        candidates = candidates.hstack(around_subject(index, candidates, len(texts)))
    return spots.select("text", "start", "end", "exact"), candidates


def _senses(index: TextIndex, forms: pl.DataFrame) -> pl.DataFrame:
    """What the KB says of each form and each entity that it may mean, at every level."""
    known = index.senses.join(forms, on="stem", how="semi")
    senses = forms.join(known.select("stem", "entity").unique(), on="stem")
    for level in LEVELS:
        usage = index.usage.filter(pl.col("level") == level).drop("level")
        pairs = known.group_by("entity", form=level).agg(pl.col("links").sum(), pl.col(KINDS).any())
        for table, keys in ((usage, []), (pairs, ["entity"])):
            table = table.rename(lambda name, level=level: name if name in ("form", "entity") else f"{level}_{name}")  # type: ignore[misc]
            senses = senses.join(table, left_on=[level, *keys], right_on=["form", *keys], how="left")
    senses = senses.fill_null(0).fill_null(False)
    named = pl.any_horizontal(f"folded_{kind}" for kind in NAMES).cast(pl.Float64)
    weight = pl.col("folded_links") + named + 0.1 * pl.col("stem_links") + 0.1
    outside = (pl.col("folded_total") + 0.1 * pl.col("stem_total") - (weight - named - 0.1).sum().over("exact")).clip(0)
    stem_rate = (pl.col("stem_total") + 0.5) / (pl.col("stem_pages") + 1)
    return (
        senses.sort("exact", "entity")
        .with_columns(
            commonness=weight / (weight.sum().over("exact") + outside),
            link_probability=(
                (pl.col("folded_total") + stem_rate + 0.5 * named.max().over("exact")) / (pl.col("folded_pages") + 1)
            ).clip(0, 1),
            words=pl.col("stem").str.count_matches(" ", literal=True) + 1,
        )
        .with_columns(pl.lit(index.entities[name]).gather("entity") for name in ("support", "anchored", "topic"))
        .with_columns(prior=pl.col("commonness") * pl.col("link_probability"))
    )


def _surroundings(spots: pl.DataFrame, tokens: pl.DataFrame) -> pl.DataFrame:
    first, last = spots["first"].to_numpy(), spots["last"].to_numpy()
    likely = spots["link_probability"].to_numpy()
    overlapped, inner = np.zeros((2, len(spots)))
    lengths = np.unique(last - first)
    for result, order in ((overlapped, lengths[::-1]), (inner, lengths)):
        cover = np.zeros(len(tokens))
        for length in order:
            chosen = np.flatnonzero(last - first == length)
            places = first[chosen, None] + np.arange(length + 1)
            result[chosen] = cover[places].max(axis=1)
            np.maximum.at(cover, places.ravel(), np.repeat(likely[chosen], length + 1))

    inside_name = pl.col("capital") & ~pl.col("opens")
    folded = pl.col("folded")
    flags = (
        tokens.with_columns(sentence=pl.col("opens").cum_sum())
        .select(
            "capital",
            "opens",
            position=pl.int_range(pl.len()).over("text"),
            after_capital=inside_name.shift() & ~pl.col("opens"),
            after_mark=~pl.col("word").shift(),
            glued=~pl.col("spaced") & ~pl.col("opens"),
            before_capital=inside_name.shift(-1),
            before_mark=~pl.col("word").shift(-1),
            before_bracket=folded.shift(-1) == "(",
            sentence_length=pl.len().over("sentence").log(),
            sentence_number=(pl.col("sentence") - pl.col("sentence").first().over("text")).log1p(),
            sentence_capitals=2 * pl.col("capital").mean().over("sentence"),
            bracketed=((folded == "(").cum_sum() > (folded == ")").cum_sum()).over("sentence"),
        )
        .fill_null(False)
    )
    starts_text = pl.col("text") != pl.col("text").shift()
    flags = flags.hstack(
        tokens.select(
            previous=pl.when(~starts_text).then(folded.shift()).fill_null(""),
            next=pl.when(~starts_text.shift(-1)).then(folded.shift(-1)).fill_null(""),
        )
    )
    before = pl.selectors.starts_with("before_", "next")
    return pl.concat([flags.select(~before)[first], flags.select(before)[last]], how="horizontal").with_columns(
        overlapped=overlapped, inner=inner
    )


def _style(tokens: pl.DataFrame) -> pl.DataFrame:
    """Plain texts link plain words, and dense ones only names."""
    return tokens.group_by("text").agg(
        text_length=pl.len().log(),
        text_capitals=5 * pl.col("capital").mean(),
        text_sentences=pl.col("opens").mean().log(),
        text_words=5 * pl.col("word").mean(),
        text_word_length=pl.col("folded").str.len_chars().mean(),
        text_brackets=5 * (pl.col("folded") == "(").mean().sqrt(),
        text_commas=5 * (pl.col("folded") == ",").mean().sqrt(),
    )


def _uses(spots: pl.DataFrame) -> pl.DataFrame:
    """One row for each form of a passage, described by its first occurrence that stands clear of longer forms."""
    return (
        spots.with_columns(
            repeats=pl.len().over("text", "stem"),
            earlier=pl.col("first").cum_count().over("text", "stem") - 1,
        )
        .sort(pl.col("overlapped") > 0.1, maintain_order=True)
        .unique(USE, keep="first")
        .drop("first", "last", "start", "end", "folded", "stem", "link_probability")
    )


def _nearest(index: TextIndex, forms: pl.DataFrame) -> pl.DataFrame:
    """Give each form that the dictionary lacks the stem of the most similar one."""
    from rapidfuzz import fuzz, process

    unknown = forms.join(index.senses, on="stem", how="anti")["stem"].unique()
    stems = index.senses["stem"].unique(maintain_order=True).to_list() if len(unknown) else []
    matches = {stem: process.extractOne(stem, stems, scorer=fuzz.ratio, score_cutoff=_MIN_LIKENESS) for stem in unknown}
    found = {stem: match for stem, match in matches.items() if match}
    likeness = {stem: match[1] / 100 for stem, match in found.items()}
    return forms.with_columns(
        pl.col("stem").replace({stem: match[0] for stem, match in found.items()}),
        likeness=pl.col("stem").replace_strict(likeness, default=1.0, return_dtype=pl.Float64),
    )
