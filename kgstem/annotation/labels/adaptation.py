"""What a user's unlabelled documents teach: their abbreviations, and which entities they are about."""

from dataclasses import replace

import polars as pl

from kgstem.annotation.corpus import text_batches
from kgstem.annotation.labels.abbreviations import find_definitions
from kgstem.annotation.labels.lexicon import Lexicon, with_anchors
from kgstem.annotation.labels.linker import LabelLinker
from kgstem.annotation.passages import passage_spans
from kgstem.arrays import in_threads

_SURE = 0.6


def adapt(lexicon: Lexicon, texts: pl.Series) -> Lexicon:
    linker = LabelLinker(lexicon)
    passages = pl.Series(
        [text[slice(*span)] for text in texts for span in passage_spans(text, linker.passage_characters)]
    )

    def read(batch: slice) -> tuple[pl.DataFrame, pl.DataFrame]:
        found = linker.spot(passages[batch], _SURE).filter(pl.col("confidence") >= _SURE)
        defined = find_definitions(passages[batch]).select("text", exact="short")
        meanings = defined.join(found.select("text", "exact", "entity").unique(), on=["text", "exact"], how="left")
        return found.filter(pl.col("runner_up") < 0.1).select("text", "entity").unique(), meanings

    named, defined = (pl.concat(part) for part in zip(*in_threads(read, text_batches(passages)), strict=True))
    seen = lexicon.entities.join(named.group_by("entity").len(), on="entity", how="left", maintain_order="left")
    seen = seen.with_columns(pl.col("seen") + pl.col("len").fill_null(0)).drop("len")
    meanings = defined.group_by("entity", "exact").agg(links=pl.len().cast(pl.Int64))
    usual = meanings.filter(2 * pl.col("links") > pl.col("links").sum().over("exact")).drop_nulls()
    return with_anchors(replace(lexicon, entities=seen), usual)
