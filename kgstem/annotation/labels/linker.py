"""From texts to links, by a lexicon."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import polars as pl

from kgstem.annotation.labels import scoring
from kgstem.annotation.labels.lexicon import Lexicon, with_anchors
from kgstem.annotation.labels.matches import SPAN
from kgstem.annotation.labels.nearest import NearestLabels
from kgstem.annotation.labels.reading import SURE, LabelledTexts
from kgstem.annotation.labels.support import word_numbers
from kgstem.annotation.spotting import without_overlaps
from kgstem.arrays import spans

_SHORT_MENTION = 0.85
"""The chance that a part of a name stands for it, and also that part's likeness to the name."""
_UNEXPLAINED = 0.7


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
        reading = LabelledTexts(self.lexicon, texts)
        # A label of its own outranks a part of another's, but a KB's abbreviation does not.
        is_own = ~pl.col("abbreviation") & ~pl.col("shortened") & (pl.col("confidence") >= self.threshold)
        short = reading.short_mentions.filter("looks_named").join(reading.links.filter(is_own), on=SPAN, how="anti")
        short = short.sort(-pl.col("confidence"), "entity").unique(SPAN, keep="first")
        short = short.with_columns(pl.col("confidence") * _SHORT_MENTION, runner_up=0.0, claim=SURE * pl.col("words"))
        columns = *SPAN, "exact", "entity", "confidence", "runner_up", "claim"
        both = pl.concat([short.select(columns), reading.links.select(columns)], how="vertical_relaxed")
        return without_overlaps(
            both.sort("confidence", descending=True, maintain_order=True).unique(SPAN, keep="first")
        )

    def disambiguate(self, texts: pl.Series, mentions: pl.DataFrame) -> pl.DataFrame:
        reading = LabelledTexts(self.lexicon, texts)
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
