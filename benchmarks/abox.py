"""Aligning ABoxes with no mapping and no labels: `python -m benchmarks.abox [LARGEST]`."""

import random
import sys
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import polars as pl
import pyoxigraph

import kgstem
from benchmarks.catalogues import as_ntriples, make_catalogues
from benchmarks.common import DATA, print_table
from kgstem.evaluation import Counts
from kgstem.links import read_gold
from kgstem.sources import read_triples

Pairs = set[tuple[str, str]]
WORKS = ["Self_Contained_Expression"]
TASKS = {
    "doremus/9-het": (WORKS, "1:1"),
    "doremus/4-het": (WORKS, "1:1"),
    "doremus/dht": (["F22_Self-Contained_Expression"], "1:1"),
    "oaei/persons1": (["Person"], "1:1"),
    "oaei/persons2": (["Person"], "1:n"),
    "oaei/spimbench": (["BlogPost", "NewsItem", "Programme", "CreativeWork"], "1:1"),
}
DRAWS = 10


def files_of(task: str) -> list[Path]:
    return [next((DATA / task).glob(f"{side}.[tn]*")) for side in ("source", "target")]


def reference_of(task: str) -> Pairs:
    return set(read_gold(DATA / task / "reference.rdf").select("source", "target").rows())


def align(sources: Sequence[Path], reference: Pairs, **options: Any) -> tuple[Counts, float]:
    started = time.perf_counter()
    links = set(kgstem.link(*sources, **options).to_frame().select("source", "target").rows())
    return Counts(len(links & reference), len(links - reference), len(reference - links)), time.perf_counter() - started


def write_triples(triples: pl.DataFrame, path: Path) -> Path:
    def node(text: str) -> Any:
        return pyoxigraph.BlankNode(text[2:].encode().hex()) if text.startswith("_:") else pyoxigraph.NamedNode(text)

    rows = triples.select("subject", "predicate", "object", "literal").rows()
    path.write_text(
        "".join(f"{node(s)} <{p}> {pyoxigraph.Literal(o) if literal else node(o)} .\n" for s, p, o, literal in rows)
    )
    return path


def disguised(task: str, folder: Path) -> tuple[list[Path], Pairs]:
    """With random IRIs for the entities, and the triples in random order."""
    chance, paths, names = random.Random(0), [], []
    for side, path in enumerate(files_of(task)):
        triples = read_triples(path)
        typed = triples.filter(pl.col("predicate").str.ends_with("#type"))
        entities = typed.filter(pl.col("object").str.extract(r"([^/#]+)$").is_in(TASKS[task][0]))["subject"]
        names.append({iri: uuid.UUID(int=chance.getrandbits(128)).urn for iri in entities.unique().sort()})
        renamed = triples.with_columns(pl.col("subject", "object").replace(names[-1]))
        paths.append(write_triples(renamed.sample(fraction=1, shuffle=True, seed=side), folder / f"{side}.nt"))
    return paths, {(names[0][a], names[1][b]) for a, b in reference_of(task)}


def quartered(task: str, folder: Path, seed: int) -> tuple[list[Path], Pairs]:
    """With a different quarter of the linked entities removed from each side."""
    pairs = sorted(reference_of(task))
    random.Random(seed).shuffle(pairs)
    quarter, paths = len(pairs) // 4, []
    for side, path in enumerate(files_of(task)):
        gone = [pair[side] for pair in pairs[side * quarter : (side + 1) * quarter]]
        kept = read_triples(path).filter(~pl.col("subject").is_in(gone), ~pl.col("object").is_in(gone))
        paths.append(write_triples(kept, folder / f"{side}.nt"))
    return paths, set(pairs[2 * quarter :])


def left_out(tasks: Iterable[str]) -> Iterator[str]:
    """While each task is in turn, the prior is one trained without it."""
    from training.general import without  # which reads these tasks

    for task in tasks:
        with without(task):
            yield task


def public_rows(folder: Path) -> Iterator[Sequence[object]]:
    for task in left_out(TASKS):
        classes, cardinality = TASKS[task]
        options = {"classes": classes, "cardinality": cardinality}
        counts, seconds = align(files_of(task), reference_of(task), **options)
        hidden, _ = align(*disguised(task, folder), **options)
        free, _ = align(files_of(task), reference_of(task), classes=classes)
        yield task, counts.precision, counts.recall, f"{counts.f1:.4f}", f"{hidden.f1:.4f}", free.f1, f"{seconds:.1f}"


def variant_rows(folder: Path) -> Iterator[Sequence[object]]:
    for task in left_out(("doremus/4-het", "doremus/dht")):
        options = {"classes": TASKS[task][0], "cardinality": "1:1"}
        scores = [align(*quartered(task, folder, seed), **options)[0].f1 for seed in range(DRAWS)]
        yield (
            f"{task}, a quarter removed from each side",
            f"{mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})",
        )
    for task in left_out(["oaei/spimbench"]):
        options = {"classes": TASKS[task][0], "cardinality": "1:1", "ontologies": DATA / task / "source-ontology.nt.gz"}
        yield f"{task} with `--ontology`", align(files_of(task), reference_of(task), **options)[0].f1
    for task in left_out(list(TASKS)[:3]):
        counts, _ = align(files_of(task), reference_of(task), mapping="doremus", cardinality="1:1")
        yield f"{task} with `-m doremus`", counts.f1


def made_rows(folder: Path, largest: int) -> Iterator[Sequence[object]]:
    for size, alone in ((40, 0.1), (1000, 0.1), (1000, 0.4), (largest // 10, 0.1), (largest, 0.1)):
        made = make_catalogues(size, alone, seed=100)
        paths = [folder / "library.nt", folder / "hall.nt"]
        for path, triples in zip(paths, (made.source, made.target), strict=True):
            path.write_text(as_ntriples(triples))
        counts, seconds = align(paths, made.links, cardinality="1:1")
        yield f"{size:,}", f"{len(made.links):,}", counts.precision, counts.recall, counts.f1, f"{seconds:.1f}"


def main(largest: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        header = "Task", "Precision", "Recall", "F1", "F1, random IRIs and order", "F1, n:m", "Seconds"
        print_table("ABoxes, given only the class and the cardinality", header, public_rows(folder))
        print_table(f"ABox variants (removal: mean and range of {DRAWS} draws)", ("Task", "F1"), variant_rows(folder))
        header = "Entities a side", "True links", "Precision", "Recall", "F1", "Seconds"
        print_table("Made catalogues of siblings, 1:1", header, made_rows(folder, largest))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
