"""Cutting a knowledge base down to a topic, by its categories and by its words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from rapidfuzz import process

from kgstem.annotation.corpus import Corpus, count_terms, text_batches
from kgstem.annotation.index import inverse_frequencies, weigh
from kgstem.annotation.knowledge import KnowledgeBase
from kgstem.annotation.tokens import tokenize
from kgstem.errors import KgstemError
from kgstem.vocabulary import PREFIXES

DIVERGENCES = ("kl", "js")
DEFAULT_DEPTH = 3
DEFAULT_SHARE = 0.1
_TOPIC_BACKGROUND, _ENTITY_BACKGROUND = 0.1, 0.98
"""The whole KB's weight in each smoothed distribution. With less, long descriptions win whatever they are about."""


@dataclass(frozen=True)
class Filters:
    """Which filters run, and their thresholds. A threshold of None is found from `size`."""

    names: tuple[str, ...]
    depth: int | None = None
    min_cosine: float | None = None
    max_divergence: float | None = None
    size: int | None = None

    @classmethod
    def choose(
        cls,
        names: Sequence[str],
        has_roots: bool,
        has_documents: bool,
        depth: int | None,
        min_cosine: float | None,
        max_divergence: float | None,
        size: int | None,
    ) -> "Filters":
        """By default, every filter that has its input; of the text filters, those with a threshold if any has one."""
        if unknown := set(names) - {"category", "cosine", *DIVERGENCES}:
            raise KgstemError(f"--filter must be category, cosine, kl or js, not {min(unknown)!r}.")
        if set(DIVERGENCES) <= set(names):
            raise KgstemError("--filter takes kl or js, not both.")
        if not names:
            names = (
                ["category"] * has_roots + ["cosine"] * (min_cosine is not None) + ["kl"] * (max_divergence is not None)
            )
            if has_documents and min_cosine is None and max_divergence is None:
                names += ["cosine", "kl"]
        by_category, by_text = "category" in names, bool(set(names) - {"category"})
        for is_wrong, message in (
            (by_category and not has_roots, "The category filter needs --root."),
            (by_text and not has_documents, "The text filters need the topic's documents: give --docs."),
            (depth is not None and not by_category, "--depth needs the category filter and --root."),
            (min_cosine is not None and "cosine" not in names, "--min-cosine needs --filter cosine."),
            (
                max_divergence is not None and not set(names) & set(DIVERGENCES),
                "--max-divergence needs --filter kl or js.",
            ),
            (size is not None and not names, "--size needs a filter: give --root or --docs."),
            (size is not None and size < 1, "--size must be 1 or more."),
            (depth is not None and depth < 0, "--depth must be 0 or more."),
        ):
            if is_wrong:
                raise KgstemError(message)
        return cls(tuple(dict.fromkeys(names)), depth, min_cosine, max_divergence, size)


def score_entities(
    knowledge: KnowledgeBase, corpus: Corpus, names: Sequence[str], roots: Sequence[str], texts: pl.Series
) -> pl.DataFrame:
    """Each entity's `iri` and its score under each filter, null where it has no category path or no description."""
    scores = knowledge.entities.select("iri", page="entity")
    if set(names) - {"category"}:
        counts = pl.concat(
            count_terms(tokenize(texts[batch])).select("stem", "count", page=pl.col("text") + batch.start)
            for batch in text_batches(texts)
        ).join(corpus.terms, on="stem", how="semi")
        if counts.is_empty():
            raise KgstemError("--docs share no word with the knowledge base's descriptions.")
    for name in names:
        if name == "category":
            found = _depths(knowledge, roots)
        else:
            found = (
                _cosines(corpus.terms, counts, len(scores))
                if name == "cosine"
                else _divergences(corpus.terms, counts, name)
            )
            found = found.with_columns(pl.col("score").cast(pl.Float64).round(6))
        scores = scores.join(found.rename({"score": name}), on="page", how="left", maintain_order="left")
    return scores.drop("page")


def apply_filters(scores: pl.DataFrame, filters: Filters) -> tuple[pl.Series, dict[str, float]]:
    """Which entities are the topic's, and the threshold of each filter."""
    thresholds: dict[str, float] = {}
    inside = pl.repeat(not filters.names, len(scores), eager=True)
    if "category" in filters.names:
        thresholds["category"] = _depth(scores["category"], filters)
        inside = (scores["category"] <= thresholds["category"]).fill_null(False)
    given = {name: filters.min_cosine if name == "cosine" else filters.max_divergence for name in filters.names}
    given.pop("category", None)
    if not given:
        return inside, thresholds
    thresholds |= {name: limit for name, limit in given.items() if limit is not None}
    if open_names := [name for name, limit in given.items() if limit is None]:
        # The open filters are loosened in step, rank by rank, until enough entities pass them all.
        ranks = (pl.col(name).rank("min", descending=name == "cosine") for name in open_names)
        others = (
            scores.with_columns(rank=pl.max_horizontal(ranks))
            .filter(~inside, *_passes(thresholds))
            .drop_nulls(open_names)
        )
        wanted = (
            max(1, round(DEFAULT_SHARE * len(scores))) if filters.size is None else filters.size - int(inside.sum())
        )
        best = others.sort("rank", "iri").head(max(wanted, 0))
        if best.is_empty():
            return inside, thresholds
        thresholds |= {name: best[name].sort()[0 if name == "cosine" else -1] for name in open_names}
    return inside | scores.select(pl.all_horizontal(_passes(thresholds)).fill_null(False)).to_series(), thresholds


def _passes(thresholds: dict[str, float]) -> list[pl.Expr]:
    limits = {name: limit for name, limit in thresholds.items() if name != "category"}
    return [pl.col(name) >= limit if name == "cosine" else pl.col(name) <= limit for name, limit in limits.items()]


def _depth(depths: pl.Series, filters: Filters) -> int:
    if filters.depth is not None:
        return filters.depth
    if filters.size is None:
        return DEFAULT_DEPTH
    sizes = np.bincount(depths.drop_nulls(), minlength=1).cumsum()
    if len(filters.names) == 1:
        return int(np.abs(sizes - filters.size).argmin())
    return int(np.clip((sizes <= filters.size).sum() - 1, 0, DEFAULT_DEPTH))


def _depths(knowledge: KnowledgeBase, roots: Sequence[str]) -> pl.DataFrame:
    """Breadth first from the roots, which are at 0. An entity is as near as its nearest category."""
    reached = level = pl.concat(_find_category(knowledge, root) for root in roots).unique().with_columns(score=0)
    while len(level):
        below = knowledge.broader.join(level, left_on="parent", right_on="category").select(
            "category", pl.col("score") + 1
        )
        level = below.unique().join(reached, on="category", how="anti")
        reached = pl.concat([reached, level])
    return knowledge.categories.join(reached, on="category").group_by(page="entity").agg(pl.col("score").min())


def _find_category(knowledge: KnowledgeBase, root: str) -> pl.DataFrame:
    """By IRI, prefixed name, label, or the end of its IRI."""
    columns = knowledge.categories["category"], knowledge.broader["category"], knowledge.broader["parent"]
    known = pl.concat(columns).unique().to_frame("category")
    if known.is_empty():
        raise KgstemError("--root: the knowledge base has no categories. Give the path of the field category with -m.")
    prefix, _, local = root.partition(":")
    if len(found := known.filter(pl.col("category").is_in([root, root.strip("<>"), PREFIXES.get(prefix, "") + local]))):
        return found
    endings = [known.with_columns(name=pl.col("category").str.extract(f"([^{cut}]*)$")) for cut in ("/#", "/#:")]
    names = pl.concat([knowledge.category_names, *endings]).with_columns(pl.col("name").str.replace_all("_", " "))
    if len(found := names.filter(pl.col("name").str.to_lowercase() == root.replace("_", " ").strip().lower())):
        return found.select("category")
    similar = ", ".join(name for name, *_ in process.extract(root, names["name"].unique().sort().to_list(), limit=3))
    raise KgstemError(f"--root: there is no category {root!r}. The nearest names are {similar}.")


def _cosines(terms: pl.DataFrame, documents: pl.DataFrame, pages: int) -> pl.DataFrame:
    """The mean of the cosines to each document, which is the product with the mean of their unit vectors."""
    idf = inverse_frequencies(terms, pages)
    centre = weigh(documents, idf).group_by("term").agg(mean=pl.col("weight").sum() / documents["page"].n_unique())
    products = weigh(terms, idf).join(centre, on="term", how="left", maintain_order="left")
    return products.group_by("page").agg(score=(pl.col("weight").cast(pl.Float64) * pl.col("mean")).sum())


def _divergences(terms: pl.DataFrame, documents: pl.DataFrame, name: str) -> pl.DataFrame:
    """Of the topic's distribution from each entity's, in nats. Both are smoothed with the whole KB's."""

    def shares(counts: pl.DataFrame, column: str) -> pl.DataFrame:
        return counts.group_by("stem").agg((pl.col("count").sum() / counts["count"].sum()).alias(column))

    def term(entity: pl.Expr) -> pl.Expr:
        p = (1 - _TOPIC_BACKGROUND) * pl.col("topic") + _TOPIC_BACKGROUND * pl.col("whole")
        q = (1 - _ENTITY_BACKGROUND) * entity + _ENTITY_BACKGROUND * pl.col("whole")
        return p * (p / q).log() if name == "kl" else (p * (2 * p / (p + q)).log() + q * (2 * q / (p + q)).log()) / 2

    words = shares(terms, "whole").join(shares(documents, "topic"), on="stem", how="left").fill_null(0)
    # The sum over the whole vocabulary for an empty description, corrected for the words that each one has.
    words = words.with_columns(absent=term(pl.lit(0.0)))
    present = terms.join(words, on="stem").with_columns(share=pl.col("count") / pl.col("count").sum().over("page"))
    return present.group_by("page").agg(score=(term(pl.col("share")) - pl.col("absent")).sum() + words["absent"].sum())
