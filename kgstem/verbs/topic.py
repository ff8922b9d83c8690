"""Build a model that links text to a knowledge base, or to one topic of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import polars as pl

from kgstem import progress, sources
from kgstem.annotation import report
from kgstem.annotation.anchors import read_anchors
from kgstem.annotation.building import METHODS, build_model, has_links_to_learn
from kgstem.annotation.corpus import Corpus
from kgstem.annotation.documents import read_documents
from kgstem.annotation.filters import Filters, score_entities
from kgstem.annotation.gold import read_gold, teach
from kgstem.annotation.knowledge import read_knowledge
from kgstem.annotation.model import TopicModel
from kgstem.annotation.rdf import check_export, export_topic
from kgstem.arguments import verb
from kgstem.errors import KgstemError
from kgstem.evaluation.charts import check_chart_path, write_charts
from kgstem.files import FilePath, check_writable
from kgstem.mapping import MappingLike
from kgstem.options import ReadOptions, SourceLike


@verb
def topic(
    kb: SourceLike,
    *,
    mapping: MappingLike | None = None,
    root: str | Sequence[str] = (),
    docs: Any = None,
    gold: FilePath | None = None,
    anchors: FilePath | None = None,
    filters: str | Sequence[str] = (),
    depth: int | None = None,
    min_cosine: float | None = None,
    max_divergence: float | None = None,
    size: int | None = None,
    prior: bool = False,
    method: str | None = None,
    output: FilePath | None = None,
    export: FilePath | None = None,
    plots: FilePath | None = None,
    **options: Unpack[ReadOptions],
) -> TopicModel:
    """A model for `annotate`. It learns from the user's unlabelled `docs`, and from `gold` annotations or judgements.

    `root` categories cut the KB down to a topic, and so do `docs` if it has links to learn from or a filter is set.
    `filters` are among `category`, `cosine`, and `kl` or `js`; thresholds that are not given are found from `size`.
    With `prior`, other entities stay and the topic counts as evidence. `export` gets the topical KB as RDF.
    """
    roots, names = ([value] if isinstance(value, str) else list(value) for value in (root, filters))
    chosen = Filters.choose(names, bool(roots), docs is not None, depth, min_cosine, max_divergence, size)
    if method not in (None, *METHODS):
        raise KgstemError(f"--method must be one of {', '.join(METHODS)}, not {method!r}.")
    if not chosen.names and (prior or plots is not None):
        raise KgstemError(f"{'--prior' if prior else '--plots'} needs a topic: give --root or --docs.")
    if output is not None:
        check_writable(output)
    if export is not None:
        check_export(export, kb)
    if plots is not None:
        check_chart_path(plots)
    documents = [] if docs is None else read_documents(docs, None, {})
    texts = pl.Series([document.text for document in documents], dtype=pl.String)
    examples = None if gold is None else read_gold(gold, documents)

    with progress.stage(f"Reading {sources.describe(kb)}"):
        knowledge = read_knowledge(kb, mapping, options)
    is_asked = names or prior or any(value is not None for value in (min_cosine, max_divergence, size, plots, export))
    if not is_asked and (gold is not None or not has_links_to_learn(knowledge)):
        # These documents are to learn from, and a concept that they happen to lack must stay.
        chosen = replace(chosen, names=("category",) if roots else ())
    corpus = Corpus(knowledge, None if anchors is None else read_anchors(anchors, knowledge))
    scores = score_entities(knowledge, corpus, chosen.names, roots, texts)
    model = build_model(corpus, scores, chosen, prior, method, texts)
    if examples is not None:
        with progress.stage(f"Learning from {gold}"):
            model = teach(model, examples, knowledge.numbers)

    progress.note(report.summarise(model))
    if output is not None:
        model.write(output)
    if export is not None:
        export_topic(kb, options, knowledge, model, export)
    if plots is not None:
        write_charts(report.plots(model), plots)
    return model
