"""Learning to rank and prune from the KB's own pages, each seen as a document that the KB does not hold."""

from dataclasses import replace

import numpy as np
import polars as pl

from kgstem import progress
from kgstem.annotation.candidates import USE, find_candidates
from kgstem.annotation.corpus import Corpus
from kgstem.annotation.features import Features, as_matrix, pruning_features, ranking_features
from kgstem.annotation.index import TextIndex, without_pages
from kgstem.annotation.knowledge import KnowledgeBase
from kgstem.annotation.passages import passage_spans
from kgstem.annotation.scorers import Learned, choose_by, with_pulls
from kgstem.arrays import in_threads
from kgstem.matching.learners import Classifier, Network, fit_logistic, to_lists

MIN_PAGES = 200
MAX_PAGES = 6000
_MIN_LINKS = 3
_MIN_EXAMPLES = 30
_MAX_FOLDS = 10
_PULL_FOLDS = 5
_HELD_SHARE = 0.07
_CALIBRATION_PAGES = 300


def learn(knowledge: KnowledgeBase, corpus: Corpus, index: TextIndex) -> Learned | None:
    """None when the KB's descriptions hold too few links."""
    pages = _pages(knowledge, corpus, index)
    if len(pages) < MIN_PAGES:
        return None
    topical = pages.filter(pl.col("topic") == pl.col("topic").max())["page"]
    is_reserved = pl.col("text").is_in(topical.head(min(_CALIBRATION_PAGES, len(topical) // 3)).implode())
    with progress.stage("Gathering examples"):
        candidates = _examples(knowledge, corpus, index, pages["page"])
    if candidates.is_empty():
        return None
    # A page never links to itself, which says nothing about other documents.
    is_other = pl.col("entity") != pl.col("text")
    anchors = corpus.anchors.select("exact", "entity", text="page")

    with progress.stage("Learning to rank and prune"):
        linked = candidates.filter(is_other, ~is_reserved).join(anchors, on=USE, how="semi", maintain_order="left")
        ranker = _fit(linked, ranking_features(), _among(linked, anchors, [*USE, "entity"]), hidden=32, members=2)
        if ranker is None:
            return None
        chosen = choose_by(ranker, candidates).filter(is_other)
        chosen = chosen.with_columns(linked=_among(chosen, anchors, ["text", "entity"]))
        # A page's own links must not count towards the pulls that it is learned with.
        folds = chosen.with_columns(fold=pl.col("text") % _PULL_FOLDS).partition_by("fold", include_key=False)
        others = (chosen.join(fold, on="text", how="anti") for fold in folds)
        examples = pl.concat(with_pulls(fold, _pulls(rest)) for fold, rest in zip(folds, others, strict=True))
        taught = examples.filter(~is_reserved)
        pruner = _fit(taught, pruning_features(), taught["linked"].to_numpy(), hidden=48, members=4)
    if pruner is None:
        return None
    features, labels = as_matrix(examples, pruning_features(), pruner.inputs), examples["linked"].to_numpy()
    bounds = to_lists(np.array([features.min(axis=0), features.max(axis=0)]))
    reserved = examples.select(is_reserved).to_series().to_numpy()
    return _calibrated(Learned(ranker, pruner, _pulls(chosen), bounds), features[reserved], labels[reserved])


def _pulls(chosen: pl.DataFrame) -> dict[str, dict[str, float]]:
    surplus = (pl.col("linked") - pl.col("link_rate").cast(pl.Float64)).sum()
    pull = (3 * surplus / (pl.len() + 15)).round(3)
    by_token = {side: chosen.group_by(side).agg(pull=pull, uses=pl.len()) for side in ("previous", "next")}
    return {
        side: dict(rows.filter(pl.col("uses") > 2).sort(side)[side, "pull"].rows()) for side, rows in by_token.items()
    }


def _pages(knowledge: KnowledgeBase, corpus: Corpus, index: TextIndex) -> pl.DataFrame:
    """The topic's pages first. Those whose links are mostly outside their text, in boxes and tables, come last."""
    placed = corpus.anchors.group_by("page").len("placed").filter(pl.col("placed") >= _MIN_LINKS)
    return (
        placed.join(knowledge.links.group_by("page").len("all"), on="page")
        .sort("page")
        .pipe(lambda pages: pages[np.random.default_rng(0).permutation(len(pages))])
        .with_columns(topic=pl.lit(index.entities["topic"]).gather("page") > 0)
        .sort(~pl.col("topic"), 2 * pl.col("placed") < pl.col("all"), maintain_order=True)
        .head(MAX_PAGES)
    )


def _examples(knowledge: KnowledgeBase, corpus: Corpus, index: TextIndex, pages: pl.Series) -> pl.DataFrame:
    """The candidates in each page's first passage, with `text` as the page's number."""
    folds = min(_MAX_FOLDS, int(len(pages) / (_HELD_SHARE * len(knowledge.entities))) + 2)

    def gather(fold: int) -> pl.DataFrame:
        held = pages.gather_every(folds, fold)
        texts = pl.Series([text[: next(passage_spans(text))[1]] for text in knowledge.entities["description"][held]])
        _, candidates = find_candidates(without_pages(index, corpus, held), texts)
        return candidates.with_columns(text=pl.lit(held).gather("text"))

    found = [part for part in in_threads(gather, range(folds)) if len(part)]
    return pl.concat(found) if found else pl.DataFrame()


def _among(rows: pl.DataFrame, anchors: pl.DataFrame, keys: list[str]) -> np.ndarray:
    known = anchors.select(keys).unique().with_columns(found=True)
    return rows.select(keys).join(known, on=keys, how="left", maintain_order="left")["found"].is_not_null().to_numpy()


def _fit(rows: pl.DataFrame, features: Features, labels: np.ndarray, hidden: int, members: int) -> Classifier | None:
    if min(labels.sum(), (~labels).sum()) < _MIN_EXAMPLES:
        return None
    # Few examples, as after a narrow filter, need more passes to converge and a firmer penalty against overfitting.
    epochs, penalty = int(np.clip(200_000 // len(labels), 4, 60)), min(2.0, 20_000 / len(labels))
    inputs = np.ascontiguousarray(as_matrix(rows, features, features))
    network = Network.fit(inputs, labels, hidden=(hidden,), members=members, epochs=epochs, penalty=penalty)
    return Classifier(list(features), network)


def _calibrated(scorer: Learned, features: np.ndarray, labels: np.ndarray) -> Learned:
    if min(labels.sum(), (~labels).sum()) < _MIN_EXAMPLES:
        return scorer
    odds = scorer.pruner.learner.log_odds(features)
    slope, shift = fit_logistic(np.column_stack([odds, np.ones(len(odds))]), labels, prior=np.array([1.0, 0.0]))
    return replace(scorer, slope=round(float(slope), 4), shift=round(float(shift), 4))
