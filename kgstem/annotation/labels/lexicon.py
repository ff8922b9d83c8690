"""What linking by labels looks up, and how it is built from a knowledge base."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from kgstem.annotation.corpus import text_batches
from kgstem.annotation.labels.forms import spell_names, with_variants
from kgstem.annotation.labels.phrases import BagSet, LabelPhrases
from kgstem.annotation.labels.style import are_abbreviations, are_concepts, are_proper
from kgstem.annotation.labels.synonyms import find_synonyms
from kgstem.annotation.labels.words import FUNCTION_WORDS, read_words

MAX_NAMESAKES = 50
_PROFILE_WORDS = 50
_ANCESTOR_STEPS = 3


@dataclass(frozen=True)
class Lexicon:
    forms: pl.DataFrame
    """The ways to write each `entity`: the `name` that it comes from, its `keys`, its `likeness` to that name, how
    many `links` use it, and whether it is an `alias`, `shortened`, `proper` or an `abbreviation`."""
    vocabulary: pl.DataFrame
    """For each `key`: how many entities it `labels` and `describes`, its uses in `addresses`, in `lower` case
    and with a `capital` inside a sentence, and whether it is `in_forms`."""
    synonyms: pl.DataFrame
    profiles: pl.DataFrame
    """`entity` and `key`: the rarest words of its labels, its parents' labels and its texts."""
    relations: pl.DataFrame
    """`entity`, `other`, and how many `steps` above it the other is, or 0 for a plain link."""
    entities: pl.DataFrame
    """For each `entity`: its number of `names`, whether it is a `concept` and in the `topic`, and how often it was
    `seen`: as a duplicate, as a link's target or in a user's document."""

    @cached_property
    def by_bag(self) -> pl.DataFrame:
        """The forms with their hashes, which are not stored, and the share of their namesakes that is `listed`."""
        words = self.forms.select(key=pl.col("keys").explode().drop_nulls())
        lengths = self.forms["keys"].list.len().to_numpy().astype(np.int64)
        phrases = LabelPhrases(words.with_columns(function=pl.col("key").is_in(FUNCTION_WORDS)))
        forms = self.forms.drop("keys").hstack(phrases.describe(np.cumsum(lengths) - lengths, np.cumsum(lengths) - 1))
        rank = pl.struct("shortened", -pl.col("likeness"), "entity").rank("dense").over("bag")
        crowded = pl.len().over("bag") > MAX_NAMESAKES
        many = forms.filter(crowded).with_columns(listed=MAX_NAMESAKES / rank.max().over("bag").clip(MAX_NAMESAKES))
        return pl.concat([forms.filter(~crowded).with_columns(listed=1.0), many.filter(rank <= MAX_NAMESAKES)])

    @cached_property
    def bags(self) -> BagSet:
        return BagSet(self.by_bag["bag"].to_numpy())

    @cached_property
    def keys(self) -> pl.Series:
        return self.vocabulary.filter("in_forms")["key"]

    @cached_property
    def weights(self) -> pl.DataFrame:
        """The vocabulary with each word's `idf` in labels, and its `rarity` in profiles, from 0 to 1."""
        size = len(self.entities) + 1
        return self.vocabulary.with_columns(
            idf=((size + 1) / (pl.col("labels") + 1)).log(),
            rarity=(size / pl.col("describes").clip(1)).log() / np.log(size + 1),
        )


def build_lexicon(
    names: pl.DataFrame, entities: pl.DataFrame, links: pl.DataFrame, broader: pl.DataFrame, documents: pl.Series
) -> Lexicon:
    """`names` has `entity`, `name`, `alias` and `links`. `entities` has `entity`, `types`, `description`, `context`,
    `located`, `topic` and `seen`. `links` and `broader` pair an `entity` with an `other`."""
    names = spell_names(names.group_by("entity", "name").agg(pl.col("alias").all(), pl.col("links").sum()))
    labelled = names.select("entity", key="keys").explode("key").drop_nulls().unique()
    described, cases = _read_texts(entities, documents)
    inherited = broader.join(names.filter(~pl.col("alias")), left_on="other", right_on="entity")
    profiles = pl.concat([labelled, described, inherited.select("entity", key="keys").explode("key")]).unique()
    vocabulary = (
        profiles.group_by("key")
        .len("describes")
        .join(labelled.group_by("key").len("labels"), on="key", how="left")
        .join(cases, on="key", how="left")
        .fill_null(0)
    )
    entities = entities.with_columns(concept=are_concepts(entities, broader))
    names = names.with_columns(
        proper=are_proper(names, entities, vocabulary),
        abbreviation=are_abbreviations(names, names),
    )
    synonyms = find_synonyms(names.filter(~pl.col("proper"), ~pl.col("abbreviation")))
    forms = with_variants(names, synonyms)
    keys = forms.select(key=pl.col("keys").explode().drop_nulls().unique(), in_forms=True)
    rarest = profiles.join(vocabulary, on="key").sort("entity", "describes", "key")
    counts = names.group_by("entity").agg(names=pl.col("keys").list.sort().n_unique())
    return Lexicon(
        forms=forms,
        vocabulary=vocabulary.join(keys, on="key", how="full", coalesce=True).fill_null(0).fill_null(False).sort("key"),
        synonyms=synonyms,
        profiles=rarest.filter(pl.int_range(pl.len()).over("entity") < _PROFILE_WORDS).select("entity", "key"),
        relations=_relations(links, broader),
        entities=counts.join(entities["entity", "concept", "topic", "seen"], on="entity").sort("entity"),
    )


def with_anchors(lexicon: Lexicon, anchors: pl.DataFrame) -> Lexicon:
    """Add forms that have been written, as `exact`, in so many `links` to an `entity`."""
    proper = lexicon.forms.group_by("entity").agg(pl.col("proper").all())
    added = spell_names(anchors.rename({"exact": "name"}).join(proper, on="entity")).with_columns(alias=True)
    added = added.with_columns(abbreviation=are_abbreviations(added, added), shortened=False, likeness=1.0)
    keys = added.select(key=pl.col("keys").explode().drop_nulls().unique(), in_forms=True)
    vocabulary = lexicon.vocabulary.update(keys, on="key", how="full").fill_null(0).sort("key")
    return replace(
        lexicon, forms=pl.concat([lexicon.forms, added.select(lexicon.forms.columns)]), vocabulary=vocabulary
    )


def _read_texts(entities: pl.DataFrame, documents: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each entity's words, and how often running text writes each word in lower case and with a capital."""
    described, cases = [], []
    owners = pl.concat([entities["entity"], pl.repeat(None, len(documents), dtype=pl.UInt32, eager=True)])
    for texts, is_prose in ((pl.concat([entities["description"], documents]), True), (entities["context"], False)):
        for batch in text_batches(texts):
            words = read_words(texts[batch]).filter(~pl.col("function"))
            described.append(words.select(entity=owners[batch].gather(words["text"]), key="key").drop_nulls().unique())
            inside = pl.col("lower", "capital") & ~pl.col("opens") & is_prose
            cases.append(words.group_by("key").agg(inside.sum(), addresses=pl.len() * (not is_prose)))
    return pl.concat(described), pl.concat(cases).group_by("key").sum()


def _relations(links: pl.DataFrame, broader: pl.DataFrame) -> pl.DataFrame:
    levels = [links, broader]
    for _ in range(_ANCESTOR_STEPS - 1):
        above = levels[-1].join(broader, left_on="other", right_on="entity")
        levels.append(above.select("entity", other="other_right").unique())
    pairs = pl.concat(level.with_columns(steps=steps) for steps, level in enumerate(levels))
    return (
        pairs.filter(pl.col("entity") != pl.col("other"))
        .sort(pl.all())
        .unique(["entity", "other"], keep="first", maintain_order=True)
    )
