"""Learning from gold annotations or judgements: the mentions that they add, and how far to trust the rest."""

from dataclasses import dataclass, replace

import polars as pl

from kgstem import progress
from kgstem.annotation.documents import Document, json_lines
from kgstem.annotation.feedback import FORM, LEAST_JUDGED, Feedback, fit_weights, inputs
from kgstem.annotation.judgements import holds_judgements, of_documents, read_annotations, read_judgements
from kgstem.annotation.linking import link_documents
from kgstem.annotation.model import TopicModel
from kgstem.annotation.spotting import excerpts
from kgstem.errors import KgstemError
from kgstem.files import FilePath

_FOLDS = 4


@dataclass(frozen=True)
class Gold:
    path: FilePath
    mentions: pl.DataFrame
    """`id`, `start`, `end`, `exact`, `iri`, and whether it is `good`."""
    texts: dict[str, str]
    complete: bool
    """Whether what it lacks is false."""


def read_gold(path: FilePath, documents: list[Document]) -> Gold:
    """The texts come from the file's own lines, or else from `documents`."""
    texts = {str(document.id): document.text for document in documents}
    if complete := not holds_judgements(path):
        ids, mentions = read_annotations(path)
        mentions = mentions.with_columns(good=True)
        texts |= {str(line["id"]): line["text"] for _, line in json_lines(path) if isinstance(line.get("text"), str)}
    else:
        mentions = of_documents(read_judgements(path), texts)
        ids = mentions["id"].unique().to_list()
    texts = {name: texts[name] for name in sorted(ids) if name in texts}
    numbers = pl.col("id").replace_strict(list(texts), range(len(texts)), default=len(texts), return_dtype=pl.Int64)
    written = excerpts(mentions.select("start", "end", text=numbers), [*texts.values(), ""])
    mentions = mentions.with_columns(exact=pl.when(pl.col("id").is_in(list(texts))).then(written).otherwise("text"))
    is_cut = pl.col("exact").str.len_chars() < pl.col("end") - pl.col("start")
    if len(moved := mentions.filter((pl.col("text") != pl.col("exact")) | is_cut)):
        name, start, end = moved["id", "start", "end"].row(0)
        raise KgstemError(f"{path}: the span {start}..{end} does not fit the text of the document {name!r}.")
    if mentions["exact"].drop_nulls().is_empty():
        raise KgstemError(f"{path} has no mention with its text. Give the documents with --docs.")
    if len(texts) < len(ids):
        progress.note(
            f"{len(ids) - len(texts):,} documents of {path} have no text. Give them with --docs to learn more."
        )
    return Gold(
        path, mentions.drop_nulls("exact").select("id", "start", "end", "exact", "good", iri="entity"), texts, complete
    )


def teach(model: TopicModel, gold: Gold, numbers: pl.DataFrame) -> TopicModel:
    """`numbers` gives the `entity` of each `iri`. The calibration sees each document as a model without it would."""
    mentions = gold.mentions.join(numbers, on="iri").join(model.entities, on="entity", how="semi")
    if mentions.is_empty():
        raise KgstemError(f"No entity of {gold.path} is in the model. The first is {gold.mentions['iri'][0]}.")

    def taught(known: pl.DataFrame) -> TopicModel:
        anchors = known.filter("good").group_by("exact", "entity").agg(links=pl.col("id").n_unique().cast(pl.Int64))
        return replace(model, linker=model.linker.taught(anchors.sort("exact", "entity")))

    ids, whole = list(gold.texts), taught(mentions)
    verdicts = mentions.select("id", "exact", "entity", "good")
    if gold.complete and ids:
        verdicts = pl.concat([verdicts, _judged(whole, gold, mentions, ids, given=False).select(verdicts.columns)])
    examples: dict[bool, list[pl.DataFrame]] = {False: [], True: []}
    for held in filter(None, (ids[fold::_FOLDS] for fold in range(_FOLDS))):
        is_other = ~pl.col("id").is_in(held)
        without, counts = taught(mentions.filter(is_other)), _count(verdicts.filter(is_other))
        for given, parts in examples.items():
            found = _judged(without, gold, mentions, held, given)
            parts.append(inputs(found, counts).with_columns(found["good"]))
    weights = {"spotted": fit_weights(examples[False], False), "given": fit_weights(examples[True], True)}
    return replace(whole, feedback=Feedback(_count(verdicts), weights))


def _judged(model: TopicModel, gold: Gold, mentions: pl.DataFrame, ids: list[str], given: bool) -> pl.DataFrame:
    """The model's annotations of these documents, where the gold says whether they are `good`."""
    spans: dict[str, list[tuple[int, int]]] = {name: [] for name in ids}
    for name, start, end in mentions.filter("good", pl.col("id").is_in(ids))["id", "start", "end"].unique().iter_rows():
        spans[name].append((start, end))
    documents = [Document(name, gold.texts[name], sorted(spans[name]) if given else None) for name in ids]
    found = link_documents(model, documents, 0 if given else LEAST_JUDGED)
    found = found.with_columns(id=pl.Series(ids)[found["document"]])
    # Gold often marks only an entity's first mention in a document.
    keys = ["id", "entity"] if gold.complete and not given else ["id", "start", "end", "entity"]
    found = found.join(mentions.group_by(keys).agg(pl.col("good").any()), on=keys, how="left", maintain_order="left")
    found = found.with_columns(pl.col("good").fill_null(False)) if gold.complete or given else found.drop_nulls("good")
    return found.unique(["id", "exact", "entity"], keep="first", maintain_order=True)


def _count(verdicts: pl.DataFrame) -> pl.DataFrame:
    uses = verdicts.select("id", FORM, "entity", "good").unique()
    return uses.group_by("form", "entity").agg(pl.col("good").sum(), bad=(~pl.col("good")).sum()).sort("form", "entity")
