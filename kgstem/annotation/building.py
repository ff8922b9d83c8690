"""From a knowledge base and its scores to a model."""

from dataclasses import replace

import polars as pl

from kgstem import progress
from kgstem.annotation.corpus import NAMES, Corpus
from kgstem.annotation.filters import Filters, apply_filters
from kgstem.annotation.index import TextIndex, build_index
from kgstem.annotation.knowledge import KnowledgeBase
from kgstem.annotation.model import TopicModel
from kgstem.annotation.scorers import Names, Scorer, Tagme
from kgstem.annotation.training import MIN_PAGES, learn
from kgstem.errors import KgstemError

SUMMARY_CHARACTERS = 600


def build_model(
    knowledge: KnowledgeBase, corpus: Corpus, scores: pl.DataFrame, filters: Filters, prior: bool, method: str | None
) -> TopicModel:
    """With `prior`, entities outside the topic stay, and being inside it is evidence."""
    inside, thresholds = apply_filters(scores, filters)
    if not inside.any():
        raise KgstemError("No entity passes the filters. Raise --depth or --size, or loosen the thresholds.")
    kept = inside | prior
    with progress.stage("Indexing"):
        index = build_index(knowledge, corpus, pl.DataFrame({"kept": kept, "topic": inside.cast(pl.Float32)}))
    text = pl.concat_str("description", "context", separator="\n").str.strip_chars()
    shortened = text.str.head(SUMMARY_CHARACTERS).str.replace(r"\s\S*$", "") + "…"
    description = pl.when(text.str.len_chars() > SUMMARY_CHARACTERS).then(shortened).otherwise(text)
    entities = knowledge.entities.filter(kept).select("entity", "iri", "label", "types", description=description)
    scorer = _scorer(knowledge, corpus, index, method)
    if isinstance(scorer, Names):  # Only links can tell a surname from the last word of a shop's name.
        index = replace(index, senses=index.senses.filter(pl.any_horizontal(NAMES) | (pl.col("links") > 0)))
    return TopicModel(entities, index, scorer, scores.with_columns(topic=inside), thresholds)


def _scorer(knowledge: KnowledgeBase, corpus: Corpus, index: TextIndex, method: str | None) -> Scorer:
    if method == "tagme":
        return Tagme()
    if method != "names" and (learned := learn(knowledge, corpus, index)):
        return learned
    if method == "learned":
        raise KgstemError(
            f"--method learned needs {MIN_PAGES} or more descriptions that name the entities they are related to. "
            "Leave --method out."
        )
    return Names()
