"""From texts to links, by a lexicon."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import polars as pl

from kgstem.annotation.labels import scoring
from kgstem.annotation.labels.abbreviations import expand, find_definitions
from kgstem.annotation.labels.antecedents import short_mentions
from kgstem.annotation.labels.lexicon import Lexicon, with_anchors
from kgstem.annotation.labels.matches import SPAN, match_forms
from kgstem.annotation.labels.nearest import NearestLabels
from kgstem.annotation.labels.support import with_support, word_numbers
from kgstem.annotation.labels.words import close_hyphens, read_words
from kgstem.annotation.spotting import without_overlaps
from kgstem.arrays import spans

_SURE = 0.5
_SHORT_MENTION = 0.85
"""The chance that a part of a name stands for it, and also that part's likeness to the name."""
_UNEXPLAINED = 0.7
_MIN_DEFINED = 0.6


@dataclass(frozen=True)
class LabelLinker:
    method: ClassVar = "names"
    threshold: ClassVar = 0.35
    passage_characters: ClassVar = 100_000
    """A definition or a full name holds to the end of an article."""
    lexicon: Lexicon

    @property
    def names(self) -> pl.DataFrame:
        return self.lexicon.forms.filter(~pl.col("shortened"), likeness=1).select("entity", "name")

    def taught(self, anchors: pl.DataFrame) -> "LabelLinker":
        return LabelLinker(with_anchors(self.lexicon, anchors))

    def spot(self, texts: pl.Series, threshold: float) -> pl.DataFrame:
        reading = _Reading(self.lexicon, texts)
        # A label of its own outranks a part of another's, but a KB's abbreviation does not.
        is_own = ~pl.col("abbreviation") & ~pl.col("shortened") & (pl.col("confidence") >= self.threshold)
        short = reading.short_mentions.filter("looks_named").join(reading.links.filter(is_own), on=SPAN, how="anti")
        short = short.sort(-pl.col("confidence"), "entity").unique(SPAN, keep="first")
        short = short.with_columns(pl.col("confidence") * _SHORT_MENTION, runner_up=0.0, claim=_SURE * pl.col("words"))
        columns = *SPAN, "exact", "entity", "confidence", "runner_up", "claim"
        both = pl.concat([short.select(columns), reading.links.select(columns)], how="vertical_relaxed")
        return without_overlaps(
            both.sort("confidence", descending=True, maintain_order=True).unique(SPAN, keep="first")
        )

    def disambiguate(self, texts: pl.Series, mentions: pl.DataFrame) -> pl.DataFrame:
        reading = _Reading(self.lexicon, texts)
        mentions = mentions.select(*SPAN, "exact").unique(SPAN)
        snapped = _snap(mentions, reading.words).rename({"start": "from", "end": "to"})
        snapped = snapped.rename({"word_start": "start", "word_end": "end"}).drop("exact", "keys")

        def of_mentions(found: pl.DataFrame) -> pl.DataFrame:
            ends = found.with_columns(end=pl.col("word_end") if "word_end" in found else pl.col("end"))
            return ends.join(snapped, on=SPAN).with_columns(start="from", end="to").drop("from", "to")

        exact = of_mentions(reading.candidates.filter(~pl.col("partial")))
        settled = exact.filter(~pl.col("abbreviation"), ~pl.col("shortened"), likeness=1)
        unsettled = _snap(mentions.join(settled, on=SPAN, how="anti"), reading.expanded)
        asked = unsettled.select("keys").unique(maintain_order=True).with_row_index("mention")
        near = unsettled.join(asked, on="keys").join(self._nearest.find(asked["keys"]), on="mention")
        is_abbreviation = pl.col("exact").str.contains(r"^\p{Lu}[\p{Lu}\d]{1,4}$") & ~pl.col("rewritten")
        near = near.select(*SPAN, "entity", "alias", "likeness", abbreviation=is_abbreviation)
        short = of_mentions(reading.short_mentions).join(settled, on=SPAN, how="anti")
        short = short.select(*SPAN, "entity", alias=False, likeness=_SHORT_MENTION, abbreviation=False)
        # An abbreviation that nothing explains is likeliest to stand for something that the text names.
        unexplained = unsettled.filter(is_abbreviation).join(reading.named.filter(share=1), on="text")
        unexplained = unexplained.select(*SPAN, "entity", alias=True, likeness=_UNEXPLAINED, abbreviation=True)
        guesses = pl.concat([short, near, unexplained], how="vertical_relaxed").join(
            exact, on=[*SPAN, "entity"], how="anti"
        )
        guesses = guesses.sort("abbreviation", -pl.col("likeness")).unique([*SPAN, "entity"], keep="first")
        guesses = guesses.with_columns(respelled=True, listed=1.0, key=pl.lit(""))
        candidates = pl.concat([exact, guesses], how="diagonal_relaxed").fill_null(0).fill_null(False)
        chosen = reading.choose(candidates).drop("exact").join(mentions, on=SPAN)
        return chosen.with_columns(confidence=pl.col("share") * scoring.chance_of_label())

    @cached_property
    def _nearest(self) -> NearestLabels:
        return NearestLabels(self.lexicon)


class _Reading:
    """Some texts, and what the lexicon finds in them."""

    def __init__(self, lexicon: Lexicon, texts: pl.Series) -> None:
        self.lexicon, self.texts = lexicon, texts.to_list()
        self.words = read_words(texts).with_columns(rewritten=False)
        self.definitions = find_definitions(texts)
        self.expanded = expand(self.words, self.texts, self.definitions)
        self.candidates = self._candidates()
        longest = self.candidates.select(*SPAN, "words").unique(SPAN).with_columns(claim="words").pipe(without_overlaps)
        full = self.candidates.join(longest, on=SPAN, how="semi").filter(~pl.col("abbreviation"), ~pl.col("shortened"))
        full = full.filter(~pl.col("proper") | (pl.col("text_capitals") > 0) | (pl.col("capitals") == 0))
        self.named = full.select("text", "bag", "entity", share=1 / pl.len().over(SPAN)).unique()
        self.named = self.named.group_by("text", "bag", "entity").agg(pl.col("share").max())

    @cached_property
    def links(self) -> pl.DataFrame:
        style = self.words.group_by("text").agg(
            careful=pl.col("capital").any(), shouting=pl.col("shouted").mean() > 0.5
        )
        chosen = self.choose(self.candidates).join(style, on="text")
        chosen = chosen.join(self.lexicon.vocabulary.select("key", "labels", "lower", "capital"), on="key", how="left")
        chosen = chosen.fill_null(0).with_columns(
            size=len(self.lexicon.entities), repeated=pl.len().over("text", "entity") > 1
        )
        chosen = chosen.with_columns(chance=scoring.chance_of_mention())
        # The longest wins unless it is doubtful, and a name that many share still hides the shorter ones inside it.
        claim = pl.col("chance").clip(0, _SURE) * (pl.col("words") + (pl.col("end") - pl.col("start")) / 100)
        return chosen.with_columns(confidence=pl.col("chance") * pl.col("share"), claim=claim)

    @cached_property
    def short_mentions(self) -> pl.DataFrame:
        full = without_overlaps(self.links).filter(pl.col("confidence") >= _SURE, pl.col("words") > 1)
        found = short_mentions(self.lexicon, full.filter(~pl.col("rewritten")), self.words, self.texts)
        return found.join(self.definitions, left_on=["text", "exact"], right_on=["text", "short"], how="anti")

    def choose(self, candidates: pl.DataFrame) -> pl.DataFrame:
        candidates = candidates.join(self.lexicon.entities, on="entity")
        return scoring.choose(with_support(self.lexicon, candidates, self.named, self.words))

    def _candidates(self) -> pl.DataFrame:
        """A row for each span and entity, by the form that fits it best."""
        rewritten = close_hyphens(self.expanded, self.lexicon.vocabulary.filter("in_forms")["key"])
        further = match_forms(self.lexicon, rewritten.filter(pl.col("rewritten").any().over("text")), self.texts)
        plain = self._agreeing(match_forms(self.lexicon, self.words, self.texts))
        found = pl.concat([plain, further.filter("rewritten").with_columns(defined=False)])
        letters = (
            pl.col(name).str.to_lowercase().str.normalize("NFKD").str.replace_all(r"[^\p{L}\d]", "")
            for name in ("exact", "name")
        )
        found = found.with_columns(
            respelled=next(letters) != next(letters), links=pl.col("links").sum().over(*SPAN, "entity")
        )
        worse = "partial", "shortened", -pl.col("likeness"), "reordered", "abbreviation", "respelled", "alias"
        return found.sort(*worse, "name", "bag").unique([*SPAN, "entity"], keep="first")

    def _agreeing(self, found: pl.DataFrame) -> pl.DataFrame:
        """The text's own definition of an abbreviation overrules the KB's, unless they share most words."""
        longs = read_words(self.definitions["long"]).filter(~pl.col("function"))
        longs = self.definitions[longs["text"]].select("text", exact="short").with_columns(longs["key"])
        keys = ["text", "exact", "entity"]
        agreed = (
            found.select(keys)
            .unique()
            .join(longs, on=["text", "exact"])
            .join(self.lexicon.profiles.with_columns(known=True), on=["entity", "key"], how="left")
            .group_by(keys)
            .agg(defined=pl.col("known").count() >= _MIN_DEFINED * pl.len())
        )
        found = found.join(agreed, on=keys, how="left").filter(pl.col("defined").fill_null(True))
        return found.with_columns(pl.col("defined").fill_null(False))


def _snap(mentions: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Add the `keys` of the words that each mention touches, and where those start and end."""
    first = word_numbers(words, mentions.with_columns(pl.col("start") + 1), "start", "end")
    owner, word = spans(first, (word_numbers(words, mentions, "end") - first).clip(0))
    touched = (
        words[word]
        .group_by(pl.Series("owner", owner), maintain_order=True)
        .agg(pl.col("rewritten").any(), keys="key", word_start=pl.col("start").min(), word_end=pl.col("end").max())
    )
    return mentions[touched["owner"]].hstack(touched.drop("owner"))
