"""Documents in, annotations out."""

from collections.abc import Sequence

import polars as pl

from kgstem import progress
from kgstem.annotation.corpus import text_batches
from kgstem.annotation.documents import Document
from kgstem.annotation.feedback import LEAST_JUDGED
from kgstem.annotation.model import TopicModel
from kgstem.annotation.passages import passage_spans
from kgstem.annotation.spotting import excerpts
from kgstem.arrays import in_threads
from kgstem.errors import KgstemError

_OVERLAP = 200
"""A passage is read this far past its end, so that a name across the cut is found whole."""
_SPANS = pl.Schema({"document": pl.UInt32, "start": pl.Int64, "end": pl.Int64})
_SENSES = pl.Schema({"exact": pl.String, "entity": pl.UInt32, "confidence": pl.Float64, "runner_up": pl.Float64})
_FOUND = pl.Schema(_SPANS | _SENSES)


def link_documents(model: TopicModel, documents: Sequence[Document], confidence: float | None) -> pl.DataFrame:
    """`document` (its number), `start`, `end`, `exact`, `entity`, `iri`, `confidence` and `runner_up`, in text order.

    By default, spotted mentions must reach the method's threshold, and given ones all get their best sense.
    """
    if confidence is not None and not 0 <= confidence <= 1:
        raise KgstemError(f"The confidence must be between 0 and 1, not {confidence}.")
    texts = [document.text for document in documents]
    length = model.linker.passage_characters
    spans = ((number, *span) for number, text in enumerate(texts) for span in passage_spans(text, length))
    passages = pl.DataFrame(spans, _SPANS, orient="row")
    is_given = pl.Series([document.mentions is not None for document in documents], dtype=pl.Boolean)
    passages = passages.with_columns(
        content=excerpts(passages.select("start", pl.col("end") + _OVERLAP, text="document"), texts),
        given=is_given[passages["document"]],
    )
    spans = ((number, *span) for number, document in enumerate(documents) for span in document.mentions or ())
    mentions = pl.DataFrame(spans, _SPANS, orient="row")
    mentions = mentions.with_columns(exact=excerpts(mentions.rename({"document": "text"}), texts))

    def link(batch: pl.DataFrame) -> pl.DataFrame:
        if batch["given"][0]:
            return _disambiguate(model, batch, mentions).filter(pl.col("confidence") >= (confidence or 0))
        return _spot(model, batch, model.threshold if confidence is None else confidence)

    batches = [
        part[batch] for part in passages.partition_by("given") if len(part) for batch in text_batches(part["content"])
    ]
    found = [_FOUND.to_frame()]
    with progress.stage("Annotating") as advance:
        for done, part in enumerate(in_threads(link, batches), 1):
            found.append(part)
            advance(done / len(batches))
    own_id = pl.lit(pl.Series([str(document.id) for document in documents], dtype=pl.String)).gather("document")
    is_clear = (pl.col("start") >= pl.col("end").shift()) | (pl.col("document") != pl.col("document").shift())
    return (
        pl.concat(found)
        .join(model.entities.select("entity", "iri"), on="entity")
        .sort("document", "start", "end")
        .filter(is_clear.fill_null(True) & (pl.col("iri") != own_id) | pl.lit(is_given).gather("document"))
    )


def _spot(model: TopicModel, passages: pl.DataFrame, threshold: float) -> pl.DataFrame:
    # Feedback can raise a confidence, so it has to see those below the threshold too.
    spots = model.linker.spot(passages["content"], min(threshold, LEAST_JUDGED) if model.feedback else threshold)
    if spots.is_empty():
        return _FOUND.to_frame()
    if model.feedback:
        spots = model.feedback.adjust(spots, given=False)
    document, offset, limit = (pl.lit(passages[name]).gather("text") for name in _SPANS)
    spots = spots.with_columns(pl.col("start", "end") + offset, document)
    return _conform(spots.filter(pl.col("start") < limit, pl.col("confidence") >= threshold))


def _disambiguate(model: TopicModel, passages: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    places = passages.with_row_index("text").select("text", "document", "start", offset="start", limit="end")
    placed = mentions.sort("start").join_asof(places.sort("start"), on="start", by="document", check_sortedness=False)
    placed = placed.filter(pl.col("start") < pl.col("limit")).with_columns(pl.col("start", "end") - pl.col("offset"))
    chosen = model.linker.disambiguate(passages["content"], placed.select("text", "start", "end", "exact"))
    if chosen.is_empty():
        return _FOUND.to_frame()
    if model.feedback:
        chosen = model.feedback.adjust(chosen, given=True)
    document, offset = (pl.lit(passages[name]).gather("text") for name in ("document", "start"))
    return _conform(chosen.with_columns(pl.col("start", "end") + offset, document))


def _conform(found: pl.DataFrame) -> pl.DataFrame:
    return found.select(_FOUND.names()).cast(_FOUND).with_columns(pl.col("confidence", "runner_up").round(4))
