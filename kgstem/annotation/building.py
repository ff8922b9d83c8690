"""From a knowledge base and its scores to a model."""

import numpy as np
import polars as pl

from kgstem import progress
from kgstem.annotation.corpus import Corpus
from kgstem.annotation.filters import Filters, apply_filters
from kgstem.annotation.index import build_index
from kgstem.annotation.knowledge import KnowledgeBase
from kgstem.annotation.labels.adaptation import adapt
from kgstem.annotation.labels.lexicon import build_lexicon
from kgstem.annotation.labels.linker import LabelLinker
from kgstem.annotation.model import Linker, TopicModel
from kgstem.annotation.scorers import IndexLinker, Tagme
from kgstem.annotation.training import MIN_PAGES, learn
from kgstem.errors import KgstemError

METHODS = ("learned", "tagme", "names")
SUMMARY_CHARACTERS = 600


def build_model(
    corpus: Corpus, scores: pl.DataFrame, filters: Filters, prior: bool, method: str | None, texts: pl.Series
) -> TopicModel:
    """With `prior`, entities outside the topic stay, and being inside it is evidence. `texts` are the user's."""
    knowledge = corpus.knowledge
    inside, thresholds = apply_filters(scores, filters)
    if not inside.any():
        raise KgstemError("No entity passes the filters. Raise --depth or --size, or loosen the thresholds.")
    topic = pl.DataFrame({"kept": inside | prior, "topic": inside.cast(pl.Float32)})
    text = pl.concat_str("description", "context", separator="\n").str.strip_chars()
    shortened = text.str.head(SUMMARY_CHARACTERS).str.replace(r"\s\S*$", "") + "…"
    description = pl.when(text.str.len_chars() > SUMMARY_CHARACTERS).then(shortened).otherwise(text)
    support = pl.Series(np.bincount(knowledge.links["entity"], minlength=len(topic)))
    entities = knowledge.entities.select("entity", "iri", "label", "types", description=description, support=support)
    linker = _by_links(corpus, topic, method) or _by_labels(knowledge, corpus.given_anchors, topic, texts)
    return TopicModel(entities.filter(topic["kept"]), linker, scores.with_columns(topic=inside), thresholds)


def has_links_to_learn(knowledge: KnowledgeBase) -> bool:
    described = knowledge.entities.filter(pl.col("description") != "").select(page="entity")
    return (
        knowledge.links.join(described, on="page").group_by("page").len().filter(pl.col("len") >= 3).height >= MIN_PAGES
    )


def _by_links(corpus: Corpus, topic: pl.DataFrame, method: str | None) -> Linker | None:
    if method == "tagme" or (method != "names" and has_links_to_learn(corpus.knowledge)):
        with progress.stage("Indexing"):
            index = build_index(corpus.knowledge, corpus, topic)
        if scorer := Tagme() if method == "tagme" else learn(corpus.knowledge, corpus, index):
            return IndexLinker(index, scorer)
    if method == "learned":
        raise KgstemError(
            f"--method learned needs {MIN_PAGES} or more descriptions that name the entities they are related to. "
            "Leave --method out."
        )
    return None


def _by_labels(knowledge: KnowledgeBase, anchors: pl.DataFrame | None, topic: pl.DataFrame, texts: pl.Series) -> Linker:
    is_kept = pl.col("entity").is_in(topic["kept"].arg_true().implode())
    names = knowledge.names.with_columns(links=pl.lit(0, pl.Int64))
    if anchors is not None:
        names = pl.concat([names, anchors.select("entity", name="exact", alias=True, links="links")])
    concepts = knowledge.numbers.rename({"iri": "category"})
    broader = knowledge.broader.join(concepts, on="category").join(concepts, left_on="parent", right_on="category")
    uses = pl.concat([knowledge.numbers["entity"], knowledge.links["entity"]])
    with progress.stage("Indexing labels"):
        lexicon = build_lexicon(
            names.filter(is_kept),
            knowledge.entities.with_columns(topic["topic"], seen=np.bincount(uses) - 1).filter(is_kept),
            knowledge.links.select(entity="page", other="entity"),
            broader.select("entity", other="entity_right"),
            texts,
        )
    if len(texts):
        with progress.stage("Learning from the documents"):
            lexicon = adapt(lexicon, texts)
    return LabelLinker(lexicon)
