"""Some texts, and what a lexicon finds in them."""

import polars as pl

from kgstem.annotation.labels import scoring
from kgstem.annotation.labels.abbreviations import expand, find_definitions, spell_out
from kgstem.annotation.labels.antecedents import short_mentions
from kgstem.annotation.labels.lexicon import Lexicon
from kgstem.annotation.labels.matches import SPAN, match_forms
from kgstem.annotation.labels.support import with_support
from kgstem.annotation.labels.words import close_hyphens, read_words
from kgstem.annotation.spotting import without_overlaps

SURE = 0.5
_MIN_DEFINED = 0.6


class LabelledTexts:
    def __init__(self, lexicon: Lexicon, texts: pl.Series) -> None:
        self.lexicon, self.texts = lexicon, texts.to_list()
        self.words = read_words(texts).with_columns(rewritten=False)
        self.definitions = find_definitions(texts)
        self.long_words = spell_out(self.definitions) if len(self.definitions) else None
        self.expanded = self.words if self.long_words is None else expand(self.words, self.texts, self.long_words)
        self.candidates = self._candidates()
        self.named = self._named()
        self.links = self._links()
        """The best candidate of each span, overlapping ones included."""
        full = without_overlaps(self.links).filter(
            pl.col("confidence") >= SURE, pl.col("words") > 1, ~pl.col("rewritten")
        )
        short = short_mentions(lexicon, full, self.words, self.texts)
        self.short_mentions = short.join(
            self.definitions, left_on=["text", "exact"], right_on=["text", "short"], how="anti"
        )

    def choose(self, candidates: pl.DataFrame) -> pl.DataFrame:
        candidates = candidates.join(self.lexicon.entities, on="entity")
        return scoring.choose(with_support(self.lexicon, candidates, self.named, self.words))

    def _candidates(self) -> pl.DataFrame:
        """A row for each span and entity, by the form that fits it best."""
        found = self._agreeing(match_forms(self.lexicon, self.words, self.texts))
        rewritten = close_hyphens(self.expanded, self.lexicon.keys)
        if len(rewritten := rewritten.filter(pl.col("rewritten").any().over("apart"))):
            further = match_forms(self.lexicon, rewritten, self.texts)
            found = pl.concat([found, further.filter("rewritten").with_columns(defined=False)])
        letters = pl.col("exact", "name").str.to_lowercase().str.normalize("NFKD").str.replace_all(r"[^\p{L}\d]", "")
        spelled = found.select(letters)
        found = found.with_columns(
            respelled=spelled["exact"] != spelled["name"], links=pl.col("links").sum().over(*SPAN, "entity")
        )
        worse = "partial", "shortened", -pl.col("likeness"), "reordered", "abbreviation", "respelled", "alias"
        return found.sort(*worse, "name", "bag").unique([*SPAN, "entity"], keep="first")

    def _agreeing(self, found: pl.DataFrame) -> pl.DataFrame:
        """The text's own definition of an abbreviation overrules the KB's, unless they share most words."""
        if self.long_words is None:
            return found.with_columns(defined=False)
        longs = self.long_words.filter(~pl.col("function")).select("text", "key", exact="short")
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

    def _named(self) -> pl.DataFrame:
        """The full labels in each text, with each entity's `share` of them."""
        longest = without_overlaps(self.candidates.select(*SPAN, claim="words").unique(SPAN, keep="first"))
        full = self.candidates.join(longest, on=SPAN, how="semi").filter(~pl.col("abbreviation"), ~pl.col("shortened"))
        full = full.filter(~pl.col("proper") | (pl.col("text_capitals") > 0) | (pl.col("capitals") == 0))
        return (
            full.with_columns(share=1 / pl.len().over(SPAN))
            .group_by("text", "bag", "entity")
            .agg(pl.col("share").max())
        )

    def _links(self) -> pl.DataFrame:
        style = self.words.group_by("text").agg(
            careful=pl.col("capital").any(), shouting=pl.col("shouted").mean() > 0.5
        )
        chosen = self.choose(self.candidates).join(style, on="text")
        chosen = chosen.join(self.lexicon.vocabulary.drop("addresses", "in_forms"), on="key", how="left")
        chosen = chosen.fill_null(0).with_columns(
            size=len(self.lexicon.entities), repeated=pl.len().over("text", "entity") > 1
        )
        chosen = chosen.with_columns(chance=scoring.chance_of_mention())
        # The longest wins unless it is doubtful, and a name that many share still hides the shorter ones inside it.
        claim = pl.col("chance").clip(0, SURE) * (pl.col("words") + (pl.col("end") - pl.col("start")) / 100)
        return chosen.with_columns(confidence=pl.col("chance") * pl.col("share"), claim=claim)
