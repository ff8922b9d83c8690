"""Linking text to Simple English Wikipedia: quality, what topic filters do, and speed.

    python -m benchmarks.text [--split dev] [--part whole|topics]

A topic's documents, for the text filters, are the texts of its dev split.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.common import DATA, print_table
from kgstem.annotation.anchors import read_anchors
from kgstem.annotation.building import build_model
from kgstem.annotation.candidates import USE, find_candidates
from kgstem.annotation.corpus import Corpus
from kgstem.annotation.documents import Document, json_lines
from kgstem.annotation.evaluation import ENTITY, score_annotations
from kgstem.annotation.filters import Filters, score_entities
from kgstem.annotation.judgements import KEY
from kgstem.annotation.knowledge import KnowledgeBase, read_knowledge
from kgstem.annotation.linking import link_documents
from kgstem.annotation.model import TopicModel, load_model
from kgstem.annotation.scorers import Tagme
from kgstem.evaluation import Counts

FOLDER = DATA / "simplewiki"
KB, ANCHORS = FOLDER / "kb.nt.gz", FOLDER / "anchors.tsv.gz"
TOPICS = ("computing", "mathematics", "music", "philosophy")
COMBINED = ("category", "cosine", "kl")


class HeldOut:
    """Articles that the KB lacks, with the links that their editors made."""

    def __init__(self, split: str, *topics: str) -> None:
        lines = (record for topic in topics for _, record in json_lines(FOLDER / f"heldout-{topic}.jsonl.gz"))
        self.records = [record for record in lines if record["split"] == split]
        self.texts = pl.Series([record["text"] for record in self.records])
        links = [{**link, "id": record["id"]} for record in self.records for link in record["annotations"]]
        self.gold = pl.DataFrame(links).select(*KEY, good=True)

    def annotate(self, model: TopicModel, confidence: float | None = None, given: bool = False) -> pl.DataFrame:
        documents = [
            Document(r["id"], r["text"], [(a["start"], a["end"]) for a in r["annotations"]] if given else None)
            for r in self.records
        ]
        ids = pl.Series([record["id"] for record in self.records])
        found = link_documents(model, documents, confidence)
        return found.select("start", "end", "confidence", entity="iri", id=ids[found["document"]])

    def score(self, found: pl.DataFrame) -> Counts:
        return score_annotations(found, self.gold, "closed", len(self.records))

    def accuracy(self, model: TopicModel, among: pl.Series | None = None) -> float:
        """On the editors' spans; with `among`, only on those that link to these entities."""
        gold = self.gold if among is None else self.gold.filter(pl.col("entity").is_in(among.implode()))
        return len(gold.join(self.annotate(model, given=True), on=KEY, how="semi")) / len(gold)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--part", choices=("whole", "topics"))
    arguments = parser.parse_args()
    knowledge = read_knowledge(KB, None, {})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "whole.model"
        print_table("Text: speed, as whole processes", ["Job", "Seconds", "Words a second"], _speed(knowledge, path))
        whole = load_model(path)
    if arguments.part != "topics":
        _whole(knowledge, whole, HeldOut(arguments.split, *TOPICS), arguments.split)
    if arguments.part != "whole":
        _topics(knowledge, whole, arguments.split)


def _speed(knowledge: KnowledgeBase, model: Path) -> Iterator[tuple[str, str, str]]:
    def run(*arguments: object) -> float:
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "kgstem", *map(str, arguments)], check=True, capture_output=True)
        return time.perf_counter() - started

    yield (
        f"Build the model of {len(knowledge.entities):,} entities",
        f"{run('topic', KB, '--anchors', ANCHORS, '-o', model):.1f}",
        "",
    )
    articles = knowledge.entities["description"].to_list()
    shapes = {
        "articles": articles,
        "document of them all": ["\n\n".join(articles)],
        "sentences": [sentence for article in articles[::2] for sentence in article.split(". ")],
    }
    for name, texts in shapes.items():
        path, words = model.with_name("documents.jsonl"), sum(len(text.split()) for text in texts)
        path.write_text("".join(json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(texts)))
        seconds = run("annotate", model, path, "-o", model.with_name("annotations.jsonl"))
        yield f"Annotate {len(texts):,} {name}, {words:,} words", f"{seconds:.1f}", f"{words / seconds:,.0f}"


def _whole(knowledge: KnowledgeBase, whole: TopicModel, held: HeldOut, split: str) -> None:
    def rows() -> Iterator[tuple[Any, ...]]:
        no_anchors = build_model(Corpus(knowledge, None), whole.scores, Filters(()), False, None, held.texts.clear())
        models = {
            "Learned (default)": whole,
            "TAGME": replace(whole, scorer=Tagme()),
            "Learned, no anchors": no_anchors,
        }
        for name, model in models.items():
            counts = held.score(held.annotate(model))
            interval = "{:.3f} to {:.3f}".format(*counts.intervals["f1"])
            yield name, counts.precision, counts.recall, counts.f1, interval, held.accuracy(model)

    header = ["Method", "Precision", "Recall", "Entity-set F1", "95% interval", "Accuracy on given mentions"]
    print_table(f"Text: the whole KB, {split} split", header, rows())
    entities = _by_entity(held, held.annotate(whole, 0.1))
    bins = entities.group_by(bin=(pl.col("confidence") * 5).floor().clip(0, 4) / 5).agg(
        pl.len(), pl.col("confidence", "good").mean()
    )
    header = ["Confidence from", "Entities", "Mean confidence", "Precision"]
    print_table("Text: calibration", header, bins.sort("bin").with_columns(pl.col("bin").clip(0.1)).iter_rows())


def _topics(knowledge: KnowledgeBase, whole: TopicModel, split: str) -> None:
    corpus = study(knowledge, read_anchors(ANCHORS, knowledge))
    header = [
        *("KB", "Entities", "Spots a document", "Senses a spot", "Support", "Precision", "Mean confidence", "Recall"),
        *("F1", "Precision: whole KB, cut afterwards", "Accuracy", "Accuracy: whole KB", "TAGME's confidence, change"),
    ]
    for topic in TOPICS:
        held = HeldOut(split, topic)
        models = _filtered(knowledge, corpus, whole, topic)
        print_table(
            f"Text: {topic}, {split} split", header, ((name, *_row(held, model, whole)) for name, model in models)
        )


def _filtered(
    knowledge: KnowledgeBase, corpus: Corpus, whole: TopicModel, topic: str
) -> Iterator[tuple[str, TopicModel]]:
    yield "Whole", whole
    scores = score_entities(knowledge, corpus, (*COMBINED, "js"), [topic], HeldOut("dev", topic).texts)
    choices = {"Category": ("category",), "Cosine": ("cosine",), "KL": ("kl",), "JS": ("js",), "Combined": COMBINED}
    for name, names in choices.items():
        yield name, build_model(knowledge, corpus, scores, Filters(names), False, None)
    yield "Combined, as a prior", build_model(knowledge, corpus, scores, Filters(COMBINED), True, None)


def _row(held: HeldOut, model: TopicModel, whole: TopicModel) -> tuple[Any, ...]:
    """The whole KB's figures are for this model's entities only, to tell better linking from an easier task."""
    spots, candidates = find_candidates(model.index, held.texts)
    senses = spots.join(candidates.group_by(USE).len(), on=USE)["len"]
    found, iris = held.annotate(model), model.entities["iri"]
    counts, entities = held.score(found), _by_entity(held, found)
    cut = held.annotate(whole).filter(pl.col("entity").is_in(iris.implode()))
    before, after = (held.annotate(replace(each, scorer=Tagme()), 0) for each in (whole, model))
    both = before.filter(pl.col("confidence") >= Tagme.threshold).join(after, on=KEY)
    return (
        *(f"{len(iris):,}", f"{len(spots) / len(held.texts):.1f}", f"{senses.mean():.2f}", len(entities)),
        *(counts.precision, entities["confidence"].mean(), counts.recall, counts.f1, held.score(cut).precision),
        *(
            held.accuracy(model, iris),
            held.accuracy(whole, iris),
            f"{(both['confidence_right'] - both['confidence']).mean():+.3f}",
        ),
    )


def _by_entity(held: HeldOut, found: pl.DataFrame) -> pl.DataFrame:
    gold = held.gold.select(*ENTITY, "good").unique()
    return found.group_by(ENTITY).agg(pl.col("confidence").max()).join(gold, on=ENTITY, how="left").fill_null(False)


if __name__ == "__main__":
    main()
