"""Annotations scored against gold annotations or a reviewer's judgements."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from kgstem.annotation.judgements import KEY, holds_judgements, of_annotations, read_annotations, read_judgements
from kgstem.errors import KgstemError
from kgstem.evaluation import Counts, charts
from kgstem.evaluation.measures import WORLDS
from kgstem.files import FilePath
from kgstem.outputs import guarded

ENTITY = ["id", "entity"]
_STEPS = 20


@dataclass(frozen=True)
class AnnotationEvaluation(Counts):
    """Its own counts compare each document's set of entities."""

    spans: Counts
    """Offsets and entity must both be right."""
    world: str
    documents: int
    left_out: int
    """Gold documents that the annotations do not hold."""
    ignored: int
    """Annotations that nobody judged, in an open world."""
    curve: list[dict[str, float]]
    """At each `confidence`: the `support`, which is how many entities reach it, and their `precision`."""

    def to_dict(self) -> dict[str, Any]:
        extra = {name: getattr(self, name) for name in ("world", "documents", "left_out", "ignored", "curve")}
        return super().to_dict() | {"spans": self.spans.to_dict()} | extra

    @guarded
    def write_plots(self, path: FilePath) -> None:
        precision, support = ([(p["confidence"], p[name]) for p in self.curve] for name in ("precision", "support"))
        top = charts.round_up(max((count for _, count in support), default=0))
        drawn = [
            charts.line_chart("Precision", {"precision": precision}, "least confidence", "precision"),
            charts.line_chart("Support", {"support": support}, "least confidence", "entities linked", y_max=top),
        ]
        charts.write_charts(drawn, path)

    def __str__(self) -> str:
        meaning = (
            f"{self.ignored:,} unjudged annotations are ignored"
            if self.world == "open"
            else "what the gold lacks is false"
        )
        lines = [f"{self.documents:,} documents, {self.world} world: {meaning}."]
        if self.left_out:
            lines.append(f"{self.left_out:,} documents of the gold were not annotated, and are left out.")
        lines.append(f"\n{'':12} precision  recall      F1   right   false  missed")
        for name, c in (("Entity sets", self), ("Spans", self.spans)):
            counts = "".join(f"{count:>8,}" for count in (c.true_positives, c.false_positives, c.false_negatives))
            lines.append(f"{name:12} {c.precision:9.3f} {c.recall:7.3f} {c.f1:7.3f}{counts}")
        lines.append("\nConfidence   precision  support")
        lines += [f">= {p['confidence']:<9.1f} {p['precision']:9.3f} {p['support']:8,}" for p in self.curve[::2]]
        return "\n".join(lines)


def evaluate_annotations(annotations: FilePath, gold: FilePath, world: str | None = None) -> AnnotationEvaluation:
    """The world is open by default for judgements, and closed for gold annotations."""
    if world not in (None, *WORLDS):
        raise KgstemError(f"--world must be open or closed, not {world!r}.")
    ids, found = read_annotations(annotations)
    if holds_judgements(gold):
        labels, world = of_annotations(read_judgements(gold), found, annotations), world or "open"
        labelled = labels["id"].unique(maintain_order=True).to_list()
    elif world == "open":
        raise KgstemError(f"--world open needs judgements, and {gold} calls no annotation bad.")
    else:
        labelled, labels = read_annotations(gold)
        labels, world = labels.with_columns(good=True), "closed"
    shared = set(ids) & set(labelled)
    if not shared:
        examples = f" One has {ids[0]!r}, and the other {labelled[0]!r}." if ids and labelled else ""
        raise KgstemError(f"{annotations} and {gold} have no document id in common.{examples}")
    found, labels = (frame.filter(pl.col("id").is_in(list(shared))) for frame in (found, labels))
    return score_annotations(found, labels, world, len(shared), len(labelled) - len(shared))


def score_annotations(
    found: pl.DataFrame, labels: pl.DataFrame, world: str, documents: int, left_out: int = 0
) -> AnnotationEvaluation:
    """Both have the KEY columns; `found` has `confidence` and `labels` has `good`."""
    judged = found.join(labels, on=KEY, how="semi") if world == "open" else found
    spans, _ = _compare(judged, labels, KEY)
    counts, entities = _compare(_of_judged_entities(found, labels) if world == "open" else found, labels, ENTITY)
    curve = []
    for step in range(_STEPS):
        if len(sure := entities.filter(pl.col("confidence") >= step / _STEPS)):
            curve.append(
                {"confidence": step / _STEPS, "precision": int(sure["good"].sum()) / len(sure), "support": len(sure)}
            )
    return AnnotationEvaluation(
        **vars(counts),
        spans=spans,
        world=world,
        documents=documents,
        left_out=left_out,
        ignored=len(found) - len(judged),
        curve=curve,
    )


def _of_judged_entities(found: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """An entity is known to be in a document whatever the span, and known to be wrong only where it was judged."""
    overlaps = (pl.col("start") < pl.col("end_right")) & (pl.col("start_right") < pl.col("end"))
    return found.join(labels.select(*KEY, "good"), on=ENTITY).filter(pl.col("good") | overlaps).select(found.columns)


def _compare(found: pl.DataFrame, labels: pl.DataFrame, key: list[str]) -> tuple[Counts, pl.DataFrame]:
    right = labels.filter("good").select(*key, "good").unique()
    marked = found.group_by(key).agg(pl.col("confidence").max()).join(right, on=key, how="left").fill_null(False)
    hits = int(marked["good"].sum())
    return Counts(hits, len(marked) - hits, len(right) - hits), marked
