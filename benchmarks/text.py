"""Linking text to Simple English Wikipedia, to a vocabulary of diseases and to venues: quality and speed.

    python -m benchmarks.text [--split dev] [--part wikipedia|diseases|topics|speed|venues]

Every other abstract on diseases, in the order of their ids, is in the dev split.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

import kgstem
from benchmarks.common import DATA, print_table
from kgstem.annotation.documents import json_lines, read_documents
from kgstem.annotation.evaluation import ENTITY, score_annotations
from kgstem.annotation.judgements import KEY
from kgstem.annotation.model import TopicModel
from kgstem.annotation.scorers import IndexLinker, Tagme
from kgstem.evaluation import Counts

WIKI, DISEASES, FEEDS = DATA / "simplewiki", DATA / "diseases", DATA / "events" / "canada"
KB, ANCHORS = WIKI / "kb.nt.gz", WIKI / "anchors.tsv.gz"
TOPICS = ("computing", "mathematics", "music", "philosophy")
HEADER = ["Model", "Precision", "Recall", "Entity-set F1", "95% interval", "Given mentions right"]
GOLD_DOCUMENTS = 50


class HeldOut:
    """Documents with the annotations that their source gave them."""

    def __init__(self, records: list[dict[str, Any]]) -> None:
        self.records = records
        self.documents = [{"id": record["id"], "text": record["text"]} for record in records]
        links = [{**link, "id": record["id"]} for record in records for link in record["annotations"]]
        self.gold = pl.DataFrame(links).select(*KEY, good=True).unique()

    def spotted(self, model: TopicModel, confidence: float | None = None) -> pl.DataFrame:
        return kgstem.annotate(model, self.documents, confidence=confidence).to_frame()

    def given(self, model: TopicModel) -> pl.DataFrame:
        documents = [record | {"mentions": record["annotations"]} for record in self.records]
        return kgstem.annotate(model, documents).to_frame().join(self.gold, on=KEY, how="left").fill_null(False)

    def score(self, found: pl.DataFrame) -> Counts:
        return score_annotations(found, self.gold, "closed", len(self.records))

    def row(self, name: str, model: TopicModel) -> tuple[Any, ...]:
        counts = self.score(self.spotted(model))
        interval = "{:.3f} to {:.3f}".format(*counts.intervals["f1"])
        return (
            name,
            counts.precision,
            counts.recall,
            counts.f1,
            interval,
            self.given(model)["good"].sum() / len(self.gold),
        )

    def calibration(self, name: str, model: TopicModel) -> Iterator[tuple[Any, ...]]:
        entities = self.spotted(model, 0.1).group_by(ENTITY).agg(pl.col("confidence").max())
        entities = entities.join(self.gold.select(*ENTITY, "good").unique(), on=ENTITY, how="left").fill_null(False)
        for sort, found in (("entities", entities), ("given mentions", self.given(model))):
            bins = [found.filter((pl.col("confidence") * 5).floor().clip(0, 4) == step) for step in range(5)]
            yield (
                f"{name}, {sort}",
                *(f"{part['good'].mean():.2f} of {len(part):,}" if len(part) else "" for part in bins),
            )


def articles(split: str, *topics: str) -> HeldOut:
    lines = (record for topic in topics for _, record in json_lines(WIKI / f"heldout-{topic}.jsonl.gz"))
    return HeldOut([record for record in lines if record["split"] == split])


def abstracts() -> list[dict[str, Any]]:
    return sorted(
        (record for _, record in json_lines(DISEASES / "documents.jsonl.gz")), key=lambda record: record["id"]
    )


@cache
def whole_wikipedia() -> TopicModel:
    return kgstem.topic(KB, anchors=ANCHORS)


def wikipedia(split: str, folder: Path) -> None:
    held, whole = articles(split, *TOPICS), whole_wikipedia()
    assert isinstance(whole.linker, IndexLinker)
    models = {
        "Learned (default)": whole,
        "Learned, no anchors": kgstem.topic(KB),
        "TAGME": replace(whole, linker=replace(whole.linker, scorer=Tagme())),
    }
    print_table(f"Text: Wikipedia, {split} split", HEADER, (held.row(*named) for named in models.items()))
    _print_calibration(held.calibration("Wikipedia", whole))


def diseases(split: str, folder: Path) -> None:
    dev, test, kb = abstracts()[::2], abstracts()[1::2], DISEASES / "kb.ttl.gz"
    held = HeldOut(test if split == "test" else dev[GOLD_DOCUMENTS:])
    gold = _write_lines(folder / "gold.jsonl", dev[:GOLD_DOCUMENTS])
    models = {
        "Labels alone": kgstem.topic(kb),
        "With the dev texts as `--docs`": kgstem.topic(kb, docs=HeldOut(dev).documents),
        f"With {GOLD_DOCUMENTS} dev abstracts as `--gold`": kgstem.topic(kb, gold=gold),
    }
    print_table(f"Text: diseases, {split} split", HEADER, (held.row(*named) for named in models.items()))
    plain, _, taught = models.values()
    _print_calibration([*held.calibration("Diseases", plain), *held.calibration("With gold", taught)])


def topics(split: str, folder: Path) -> None:
    """Means over the topics. A topic's documents, for the text filters, are those of its dev split."""
    rows = []
    for topic in TOPICS:
        held, docs = articles(split, topic), articles("dev", topic).documents
        choices: dict[str, dict[str, Any]] = {
            "None": {},
            "Category": {"root": topic},
            "Cosine and KL": {"docs": docs},
            "All three": {"root": topic, "docs": docs},
            "All three, `--prior`": {"root": topic, "docs": docs, "prior": True},
        }
        for name, options in choices.items():
            model = kgstem.topic(KB, anchors=ANCHORS, **options) if options else whole_wikipedia()
            counts = held.score(held.spotted(model))
            cut = held.spotted(whole_wikipedia()).filter(pl.col("entity").is_in(model.entities["iri"].implode()))
            rows.append(
                (name, len(model.entities), counts.precision, counts.recall, counts.f1, held.score(cut).precision)
            )
    header = ["Filter", "Entities", "Precision", "Recall", "F1", "Precision: whole KB, cut afterwards"]
    means = pl.DataFrame(rows, header, orient="row").group_by("Filter", maintain_order=True).mean()
    print_table(f"Text: topic filters, {split} split", header, means.cast({"Entities": pl.Int64}).iter_rows())


def speed(split: str, folder: Path) -> None:
    def run(*arguments: object) -> float:
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "kgstem", *map(str, arguments)], check=True, capture_output=True)
        return time.perf_counter() - started

    def rows(name: str, source: list[object], shapes: dict[str, list[str]]) -> Iterator[tuple[str, str, str]]:
        yield f"{name}: build the model", f"{run('topic', *source, '-o', folder / 'model'):.1f}", ""
        for shape, texts in shapes.items():
            path = _write_lines(folder / "documents.jsonl", [{"id": n, "text": text} for n, text in enumerate(texts)])
            seconds = run("annotate", folder / "model", path, "-o", folder / "annotations.jsonl")
            words = sum(len(text.split()) for text in texts)
            yield (
                f"{name}: annotate {len(texts):,} {shape}, {words:,} words",
                f"{seconds:.1f}",
                f"{words / seconds:,.0f}",
            )

    pages = [document.text for document in read_documents(KB, None, {})]
    sentences = [sentence for page in pages[::2] for sentence in page.split(". ")]
    shapes = {"articles": pages, "document": ["\n\n".join(pages)], "sentences": sentences}
    measured = [
        *rows("Wikipedia", [KB, "--anchors", ANCHORS], shapes),
        *rows("Diseases", [DISEASES / "kb.ttl.gz"], {"abstracts": [record["text"] for record in abstracts()] * 10}),
    ]
    print_table("Text: speed, as whole processes", ["Job", "Seconds", "Words a second"], measured)


def venues(split: str, folder: Path) -> None:
    """Links from the events' descriptions to the feeds' places, sampled for reading. Repeated texts count once."""
    model = kgstem.topic(FEEDS, classes="schema:Place")
    texts = sorted({document.text for document in read_documents(FEEDS, None, {"classes": ("schema:Event",)})})
    found = kgstem.annotate(model, [{"id": str(n), "text": text} for n, text in enumerate(texts)]).to_frame()
    found = found.join(model.entities, left_on="entity", right_on="iri", maintain_order="left")
    rows = []
    for row in found.sample(min(50, len(found)), seed=int(split == "test")).iter_rows(named=True):
        text, start, end = texts[int(row["id"])], row["start"], row["end"]
        quoted = f"{text[max(start - 60, 0) : start]}[{text[start:end]}]{text[end : end + 40]}"
        rows.append(
            (
                " ".join(quoted.split()),
                " ".join(f"{row['label']}, {row['description'][-40:]}".split()),
                row["confidence"],
            )
        )
    title = f"Text: {len(found):,} links to {found['entity'].n_unique()} venues in {len(texts):,} texts"
    print_table(title, ["Mention", "Venue", "Confidence"], rows)


def _print_calibration(rows: Any) -> None:
    print_table(
        "Text: the share that is right, by confidence", ["", "Under 0.2", "0.2", "0.4", "0.6", "0.8 to 1"], rows
    )


def _write_lines(path: Path, records: list[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def main() -> None:
    parts = {part.__name__: part for part in (wikipedia, diseases, topics, speed, venues)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--part", choices=parts, action="append")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.part or parts:
            parts[name](arguments.split, Path(folder))


if __name__ == "__main__":
    main()
