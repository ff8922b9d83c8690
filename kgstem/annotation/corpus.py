"""What a knowledge base's own descriptions teach: how forms are used, and where they were links."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from kgstem import arrays, progress
from kgstem.annotation.knowledge import KnowledgeBase
from kgstem.annotation.spotting import Spotter, spot
from kgstem.annotation.tokens import LEVELS, spell, tokenize

NAMES = ("label", "alias", "short")
KINDS = (*NAMES, "surname")
"""How a form comes from an entity's names."""
_BATCH_BYTES = 1_000_000
_BYTES_PER_TEXT = 100
_BALANCING_ROUNDS = 6


@dataclass(frozen=True)
class Corpus:
    """The descriptions are read when they are first needed, which for linking by labels may be never."""

    knowledge: KnowledgeBase
    given_anchors: pl.DataFrame | None

    @cached_property
    def senses(self) -> pl.DataFrame:
        """A form at each level, an `entity` that it may mean, the number of `links` that say so, and its kinds."""
        if self.given_anchors is None:
            return _senses(self.knowledge.names, self.anchors.drop("page"))
        return self._given_senses

    @property
    def uses(self) -> pl.DataFrame:
        """Each form in each `page`, and whether it ever stands `alone`, outside a longer form."""
        return self._read[0]

    @property
    def terms(self) -> pl.DataFrame:
        """`page`, `stem`, `count`."""
        return self._read[1]

    @cached_property
    def anchors(self) -> pl.DataFrame:
        """`page`, `exact`, `entity`, `links`: our estimate of which words carried each of a page's links."""
        return _place_links(self.uses, self._given_senses, self.knowledge.links, counted=self.given_anchors is not None)

    @cached_property
    def _given_senses(self) -> pl.DataFrame:
        return _senses(self.knowledge.names, self.given_anchors)

    @cached_property
    def _read(self) -> list[pl.DataFrame]:
        spotter, entities = Spotter(self._given_senses["stem"]), self.knowledge.entities

        def read(batch: slice) -> tuple[pl.DataFrame, pl.DataFrame]:
            texts = entities["description"][batch]
            tokens, context = tokenize(texts), tokenize(entities["context"][batch])
            page = (pl.col("text") + batch.start).alias("page")
            uses = spot(spotter, texts, tokens).group_by(page, *LEVELS).agg(alone=~pl.col("nested").all())
            return uses, count_terms(pl.concat([tokens, context])).select(page, "stem", "count")

        with progress.stage("Reading descriptions"):
            parts = arrays.in_threads(read, text_batches(entities["description"]))
            return [pl.concat(part) for part in zip(*parts, strict=True)]


def text_batches(texts: pl.Series) -> list[slice]:
    return arrays.batches(texts.str.len_bytes().to_numpy().astype(np.int64) + _BYTES_PER_TEXT, _BATCH_BYTES)


def count_terms(tokens: pl.DataFrame) -> pl.DataFrame:
    return tokens.filter("word").group_by("text", "stem").len("count")


def _senses(names: pl.DataFrame, anchors: pl.DataFrame | None) -> pl.DataFrame:
    name = pl.col("name")
    unqualified = name.str.replace(r"\s*(\(.*\)|,\s.*|\s[-–|]\s.*)$", "")
    derived = [
        ("label", pl.when(~pl.col("alias")).then(name)),
        ("alias", pl.when("alias").then(name)),
        ("short", pl.when(unqualified != name).then(unqualified)),
        ("short", pl.when(name.str.contains(r"\.")).then(name.str.replace_all(r"\.", ""))),
        ("short", name.str.extract(r"^(?:The |Les? |La |L['’])(.+)")),
        ("surname", unqualified.str.extract(r"^\p{Lu}.* (\p{Lu}\p{Ll}{2,})$")),
    ]
    forms = [names.select("entity", exact=form, links=pl.lit(0, pl.Int64), kind=pl.lit(kind)) for kind, form in derived]
    if anchors is not None:
        forms.append(anchors.select("entity", pl.col("exact").str.strip_chars('"“”'), "links", kind=pl.lit("anchor")))
    senses = (
        pl.concat(forms)
        .drop_nulls()
        .group_by("exact", "entity")
        .agg(pl.col("links").sum(), *((pl.col("kind") == kind).any().alias(kind) for kind in KINDS))
    )
    return senses.join(spell(senses["exact"]), on="exact").sort("stem", "exact", "entity")


def _place_links(uses: pl.DataFrame, senses: pl.DataFrame, links: pl.DataFrame, counted: bool) -> pl.DataFrame:
    """A KB says that a page links to an entity, but not with which words, nor whether in its running text.

    Each link is shared among the page's forms for that entity so that the totals agree with the anchors' counts,
    and then drawn. Without counts, any name of the entity that the page holds is taken for the link.
    """
    if counted:
        options = uses.join(senses.filter(pl.col("links") > 0).select("exact", "entity", "links"), on="exact")
    else:
        named = senses.filter(~pl.col("surname")).select("stem", "entity").unique()
        options = uses.join(named, on="stem").with_columns(links=pl.lit(1, pl.Int64))
    options = options.join(links, on=["page", "entity"], how="semi").sort("page", "entity", "exact")
    link = options.select(pl.struct("page", "entity").rle_id()).to_series().to_numpy()
    share = np.where(options["alone"], 1.0, 0.1)
    if counted:
        anchor = options.select(pl.struct("exact", "entity").rank("dense")).to_series().to_numpy()
        for _ in range(_BALANCING_ROUNDS):
            share *= options["links"].to_numpy() / np.bincount(anchor, share)[anchor]
            share /= np.maximum(np.bincount(link, share)[link], 1)
    else:
        share /= np.bincount(link, share)[link]
    drawn = np.random.default_rng(0).random(len(options))[link]
    reached = pl.col("share").cum_sum().over("page", "entity")
    repeats = (pl.col("links") // pl.len().over("exact", "entity")).clip(1)
    return (
        options.with_columns(share=share, drawn=drawn, links=repeats)
        .filter(pl.col("drawn").is_between(reached - pl.col("share"), reached, closed="left"))
        .select("page", "exact", "entity", "links")
    )
