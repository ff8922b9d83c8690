"""The statistics that annotation looks up: forms, their senses, links and terms."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from kgstem.annotation.corpus import KINDS, NAMES, Corpus
from kgstem.annotation.knowledge import KnowledgeBase
from kgstem.annotation.spotting import Spotter
from kgstem.annotation.tokens import LEVELS, spell

MAX_SENSES = 16
MIN_PRIOR = 0.01
"""The least product of link probability and commonness that a spotted candidate needs."""
TERMS_PER_ENTITY = 50
ENTITIES_PER_TERM = 150
_MAX_GROUP = 300
"""A category with more members, or an entity with more linkers, tells too little of which pages are alike."""


@dataclass(frozen=True)
class TextIndex:
    entities: pl.DataFrame
    """One row for each entity of the whole KB: whether it is `kept`, its `support`, `anchored` links, `topic` score."""
    senses: pl.DataFrame
    usage: pl.DataFrame
    """For each `level` and `form`: the `pages` that hold it, and hold it `alone`, and its `total` links."""
    links: pl.DataFrame
    terms: pl.DataFrame
    """`stem` and `idf`, numbered by `term`."""
    vectors: pl.DataFrame
    """`page`, `term`, `weight`: the heaviest terms of each entity."""
    mentions: pl.DataFrame
    """`page`, `entity`, and whether the page's text `linked` the entity that it names."""
    categories: pl.DataFrame
    """`entity` and the number of its `category`."""

    @cached_property
    def spotter(self) -> Spotter:
        likely = self.usage.filter((pl.col("total") + 1) >= MIN_PRIOR * pl.col("pages"), level="folded")
        return Spotter(self.senses.join(likely, left_on="folded", right_on="form", how="semi")["stem"])

    @cached_property
    def linked_from(self) -> sparse.csr_array:
        """Entities by the pages that link to them."""
        return self.links_to.T.tocsr()

    @cached_property
    def pages_by_term(self) -> sparse.csr_array:
        places = self.vectors["term"], self.vectors["page"]
        return sparse.csr_array((self.vectors["weight"], places), (len(self.terms), len(self.entities)))

    @cached_property
    def links_to(self) -> sparse.csr_array:
        return self._by_page(self.links)

    @cached_property
    def naming(self) -> sparse.csr_array:
        return self._by_page(self.mentions)

    @cached_property
    def linking(self) -> sparse.csr_array:
        return self._by_page(self.mentions.filter("linked"))

    @cached_property
    def link_rate(self) -> np.ndarray:
        """The share of the pages naming each entity that link it."""
        return (self.linking.sum(axis=0) + 0.5) / (self.naming.sum(axis=0) + 1)

    @cached_property
    def link_counts(self) -> np.ndarray:
        """For each page, the links made and then the links expected: to entities seldom linked, and to the others."""
        groups = np.column_stack([self.link_rate < 0.25, self.link_rate >= 0.25]).astype(np.float32)
        return np.hstack([self.linking @ groups, self.naming @ (groups * self.link_rate[:, None])])

    @cached_property
    def memberships(self) -> sparse.csr_array:
        """Entities by categories, the smaller weighing more."""
        weight = pl.len().over("category").pow(-0.25).cast(pl.Float32)
        rows = self.categories.with_columns(weight=weight)
        return sparse.csr_array(
            (rows["weight"], (rows["entity"], rows["category"])), (len(self.entities), len(rows) + 1)
        )

    @cached_property
    def some_linkers(self) -> sparse.csr_array:
        return self._by_page(self.links.filter(pl.len().over("entity") <= _MAX_GROUP)).T.tocsr()

    def _by_page(self, pairs: pl.DataFrame) -> sparse.csr_array:
        ones = np.ones(len(pairs), np.float32)
        return sparse.csr_array((ones, (pairs["page"], pairs["entity"])), (len(self.entities),) * 2)


def build_index(knowledge: KnowledgeBase, corpus: Corpus, topic: pl.DataFrame) -> TextIndex:
    """Keep the entities that `topic` keeps. Totals still count the whole KB, so they mean the same after a filter."""
    kept = topic["kept"].arg_true().implode()
    support = np.bincount(knowledge.links["entity"], minlength=len(topic))
    anchored = np.bincount(corpus.senses["entity"], corpus.senses["links"], minlength=len(topic))
    entity = pl.col("entity")
    standing = pl.struct(
        pl.col("links").sum().over("stem", "entity"),
        (~pl.col("surname")).any().over("stem", "entity"),
        pl.lit(pl.Series("support", support)).gather(entity),
        entity,
    )
    senses = corpus.senses.filter(entity.is_in(kept)).with_columns(standing=standing.rank("dense"))
    senses = senses.filter(pl.col("standing").rank("dense", descending=True).over("stem") <= MAX_SENSES)
    terms = inverse_frequencies(corpus.terms, len(topic))
    vectors = weigh(corpus.terms.filter(pl.col("page").is_in(kept)), terms)
    usage = pl.concat(_usage(corpus, level, senses["stem"]) for level in LEVELS).sort("level", "form")
    return TextIndex(
        entities=topic.select("kept", "topic").with_columns(support=support, anchored=anchored),
        senses=senses.drop("standing"),
        usage=usage,
        links=knowledge.links.filter(entity.is_in(kept)),
        terms=terms,
        vectors=heaviest(heaviest(vectors, "page", TERMS_PER_ENTITY), "term", ENTITIES_PER_TERM),
        mentions=_mentions(corpus, usage).filter(entity.is_in(kept), pl.col("page").is_in(kept)),
        categories=knowledge.categories.filter(pl.len().over("category") <= _MAX_GROUP).with_columns(
            pl.col("category").rank("dense")
        ),
    )


def without_pages(index: TextIndex, corpus: Corpus, pages: pl.Series) -> TextIndex:
    """The index as if these entities had no description and no links of their own, to learn from them fairly."""
    is_held = pl.col("page").is_in(pages.implode())
    own = corpus.anchors.filter(is_held).group_by("exact", "entity").agg(own=pl.col("links").sum())
    own = corpus.senses.join(own, on=["exact", "entity"]).with_columns(links=pl.min_horizontal("links", "own"))
    used = pl.concat(_count(corpus.uses.filter(is_held), own, level) for level in LEVELS)
    usage = index.usage.join(used, on=["level", "form"], how="left", suffix="_held", maintain_order="left")
    senses = index.senses.join(own["exact", "entity", "own"], on=["exact", "entity"], how="left", maintain_order="left")
    senses = senses.with_columns(links=(pl.col("links") - pl.col("own").fill_null(0)).clip(0)).drop("own")
    size = len(index.entities)
    return TextIndex(
        entities=index.entities.with_columns(
            pl.col("support") - np.bincount(index.links.filter(is_held)["entity"], minlength=size),
            pl.col("anchored") - np.bincount(own["entity"], own["links"], minlength=size),
        ),
        senses=senses.filter((pl.col("links") > 0) | pl.any_horizontal(KINDS)),
        usage=usage.with_columns(
            pl.col(name) - pl.col(f"{name}_held").fill_null(0) for name in ("pages", "alone", "total")
        ).select(index.usage.columns),
        links=index.links.filter(~is_held),
        terms=index.terms,
        vectors=index.vectors.filter(~is_held),
        mentions=index.mentions.filter(~is_held),
        categories=index.categories,
    )


def with_anchors(index: TextIndex, anchors: pl.DataFrame) -> TextIndex:
    """The index after as many more pages as each `exact` form has `links` to its `entity`."""
    added = anchors.join(spell(anchors["exact"]), on="exact")
    both = pl.concat([index.senses, added], how="diagonal").group_by(*LEVELS, "entity")
    senses = both.agg(pl.col("links").sum(), pl.col(KINDS).any()).sort("stem", "exact", "entity")
    links = pl.col("links")
    used = (added.select(form=level, level=pl.lit(level), pages=links, alone=links, total=links) for level in LEVELS)
    usage = pl.concat([index.usage, *used], how="diagonal").group_by("level", "form").sum().sort("level", "form")
    return replace(index, senses=senses, usage=usage)


def inverse_frequencies(counts: pl.DataFrame, pages: int) -> pl.DataFrame:
    idf = ((pages + 1) / pl.len()).log().alias("idf")
    return counts.group_by("stem").agg(idf).sort("stem").with_row_index("term")


def weigh(counts: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """Unit tf-idf vectors, as `page`, `term` and `weight`."""
    weight = pl.col("weight")
    return (
        counts.join(terms, on="stem")
        .select("page", "term", weight=(1 + pl.col("count").log()) * pl.col("idf"))
        .sort("page", "term")
        .with_columns((weight / weight.pow(2).sum().over("page").sqrt()).cast(pl.Float32))
    )


def heaviest(vectors: pl.DataFrame, per: str, count: int) -> pl.DataFrame:
    return vectors.filter(pl.col("weight").rank("ordinal", descending=True).over(per) <= count)


def _mentions(corpus: Corpus, usage: pl.DataFrame) -> pl.DataFrame:
    """A page names what it links, and the usual senses of its other forms."""
    weights = corpus.senses.group_by("folded", "entity").agg(
        weight=pl.col("links").sum() + pl.any_horizontal(NAMES).any()
    )
    usual = weights.join(usage.filter(level="folded"), left_on="folded", right_on="form").filter(
        pl.col("weight") > 0.2 * pl.col("weight").sum().over("folded"), pl.col("weight") > 0.01 * pl.col("pages")
    )
    named = corpus.uses.filter("alone").join(usual, on="folded").select("page", "entity", linked=False)
    both = pl.concat([named, corpus.anchors.select("page", "entity", linked=True)])
    return both.group_by("page", "entity").agg(pl.col("linked").any()).sort("page", "entity")


def _usage(corpus: Corpus, level: str, stems: pl.Series) -> pl.DataFrame:
    is_kept = pl.col("stem").is_in(stems.implode())
    senses = corpus.senses.filter(is_kept)
    return _count(corpus.uses.filter(is_kept), senses, level)


def _count(uses: pl.DataFrame, senses: pl.DataFrame, level: str) -> pl.DataFrame:
    pages = uses.group_by("page", form=level).agg(pl.col("alone").any())
    pages = pages.group_by("form").agg(pages=pl.len().cast(pl.Int64), alone=pl.col("alone").sum().cast(pl.Int64))
    links = senses.group_by(form=level).agg(total=pl.col("links").sum())
    return pages.join(links, on="form", how="full", coalesce=True).fill_null(0).with_columns(level=pl.lit(level))
