"""What the rest of a text says for each candidate."""

import numpy as np
import polars as pl

from kgstem.annotation.labels.lexicon import Lexicon
from kgstem.annotation.labels.matches import SPAN
from kgstem.arrays import spans

_NEARBY_WORDS = 10
_SUPPORT = ("elsewhere", "related", "context", "nearby", "general")


def with_support(lexicon: Lexicon, candidates: pl.DataFrame, named: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """`named` has the `text`, `bag` and `entity` of each full label in the texts, and the entity's `share` of it."""
    candidates = candidates.with_row_index("row")
    needs = (pl.len().over(SPAN) > 1) | pl.col("abbreviation") | pl.col("shortened") | (pl.col("likeness") < 1)
    doubtful = candidates.filter(needs).select("row", *SPAN, "entity", "bag", "key")
    rivalled = doubtful.filter(pl.len().over(SPAN) > 1)
    profiles = lexicon.profiles.filter(pl.col("entity").is_in(doubtful["entity"].implode()))
    profiles = profiles.join(lexicon.weights.select("key", weight=pl.col("rarity") ** 2), on="key")
    found = (
        _elsewhere(doubtful, named),
        _related(doubtful, named.filter(share=1), lexicon.relations),
        _context(doubtful, profiles, words),
        _nearby(rivalled, profiles, words),
        _general(rivalled, lexicon.relations),
    )
    for name, values in zip(_SUPPORT, found, strict=True):
        totals = np.bincount(values["row"], values["weight"].cast(pl.Float64), len(candidates))
        candidates = candidates.with_columns(pl.Series(name, totals.round(6), pl.Float64))
    return candidates.drop("row")


def _elsewhere(rows: pl.DataFrame, named: pl.DataFrame) -> pl.DataFrame:
    """The text also has another of the entity's labels."""
    return (
        rows.join(named, on=["text", "entity"]).filter(pl.col("bag") != pl.col("bag_right")).rename({"share": "weight"})
    )


def _related(rows: pl.DataFrame, named: pl.DataFrame, relations: pl.DataFrame) -> pl.DataFrame:
    """The text names an entity that it is linked with, that is above or below it, or that shares its parent."""
    named = named.select("text", "entity").unique()
    theirs = named.join(relations, on="entity").select("text", "other", "steps", source="entity")
    own = rows.select("row", "text", "entity").join(relations, on="entity")
    siblings = own.filter(steps=1).join(
        theirs.filter(steps=1).unique(["text", "other"], keep="any"), on=["text", "other"]
    )
    siblings = siblings.join(named, on=["text", "entity"], how="anti")
    direct = [
        rows.join(theirs, left_on=["text", "entity"], right_on=["text", "other"]),
        own.join(named, left_on=["text", "other"], right_on=["text", "entity"]),
    ]
    weight = 1 / pl.col("steps").clip(1)
    return pl.concat([*(part.select("row", weight=weight) for part in direct), siblings.select("row", weight=0.7)])


def _context(rows: pl.DataFrame, profiles: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    uses = rows.select("text", "entity", own="key").unique().join(profiles, on="entity")
    uses = uses.filter(pl.col("key") != pl.col("own")).join(words, on=["text", "key"], how="semi")
    return rows.join(
        uses.group_by("text", "entity", key="own").agg(pl.col("weight").sum()), on=["text", "entity", "key"]
    )


def _nearby(rows: pl.DataFrame, profiles: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Words of its profile in the same sentence, the nearer the better."""
    first, after = (word_numbers(words, rows, name) for name in ("start", "end"))
    starts = np.concatenate([(first - _NEARBY_WORDS).clip(0), after])
    ends = np.concatenate([first, (after + _NEARBY_WORDS).clip(max=len(words))])
    side, word = spans(starts, ends - starts)
    owner = side % max(len(rows), 1)
    distance = np.where(side < len(rows), 2 * (first[owner] - word), word - after[owner])
    around = rows["row", "entity", "text"][owner].with_columns(
        key=words["key"][word], closeness=1 / (1 + distance / _NEARBY_WORDS)
    )
    around = around.filter(pl.col("text") == words["text"][word]).join(profiles, on=["entity", "key"])
    return around.group_by("row", "key").agg((pl.col("weight") * pl.col("closeness")).max())


def _general(rows: pl.DataFrame, relations: pl.DataFrame) -> pl.DataFrame:
    """It is above one of its rivals in the hierarchy."""
    above = rows.join(relations.filter(pl.col("steps") > 0), on="entity").select(*SPAN, entity="other")
    return rows.join(above, on=[*SPAN, "entity"], how="semi").with_columns(weight=1.0)


def word_numbers(words: pl.DataFrame, places: pl.DataFrame, offset: str, edge: str = "start") -> np.ndarray:
    """For each place, the first word whose `edge` is not before its `offset`."""

    def positions(frame: pl.DataFrame, name: str) -> np.ndarray:
        return frame.select(pl.col("text").cast(pl.Int64) * 2**32 + pl.col(name)).to_series().to_numpy()

    return np.searchsorted(positions(words, edge), positions(places, offset))
