"""Review: what reviewed pairs are worth against random labels, and how soon the next pair comes."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import httpx
import numpy as np
import polars as pl

from benchmarks.common import made_city, print_table
from benchmarks.places import PLACES, left_out
from benchmarks.suite import read_tasks
from kgstem.blocking.pairs import encode
from kgstem.evaluation import score_links
from kgstem.links import read_gold
from kgstem.pipeline.run import conclude
from kgstem.pipeline.scoring import score
from kgstem.reviewing import Session, open_session
from training.places.labelled import sources_of

SETS = ("pit-osm-fsq", "pit-osm-yelp", "sin-osm-fsq", "sin-osm-yelp")
REVIEWED, RANDOM = (0, 25, 50, 100), (100, 500)
COMPLETE = ("museums-fr", "osm-monaco", "abt-buy")
RETRAIN_EVERY = 25
RUNS, KNOWN_SHARE = 3, 0.8
DECISIONS = 200


def answers_from(gold: pl.DataFrame) -> dict[frozenset[str], bool]:
    return {frozenset(pair): match for *pair, match in gold.rows()}


def simulate(session: Session, known: pl.DataFrame, count: int) -> pl.DataFrame:
    """The first labels of a reviewer who knows only these. The rest get "unsure", which is not counted."""
    answers, ids, given = answers_from(known), session.entities.ids, 0
    while given < count and (question := session.next()):
        same = answers.get(frozenset((ids[question.left], ids[question.right])))
        session.decide(question.left, question.right, same)
        given += same is not None
        if same is not None and given % RETRAIN_EVERY == 0 and given < count:
            session.retrain()
    return session.file.read().drop_nulls("match")


def learning_curve(name: str, folder: Path, split: str, seed: int) -> list[float]:
    train, held_out = (read_gold(PLACES / name / f"{part}.csv") for part in ("train", split))
    with left_out(name.split("-")[0]):
        session = open_session(sources_of(name), "place", folder / f"{name}-{seed}.csv", "n:m", {})

    def f1(labels: pl.DataFrame) -> float:
        job = session.learner.job.with_gold(labels)
        return score_links(conclude(job, score(job, session.learner.blocked)).links.frame, held_out).f1

    # A review is deterministic, so reviewers differ in which answers they know.
    reviewed = simulate(session, train.sample(fraction=KNOWN_SHARE, seed=seed), max(REVIEWED))
    return [*(f1(reviewed.head(n)) for n in REVIEWED), *(f1(train.sample(n, seed=seed)) for n in RANDOM)]


def learning_curves(folder: Path, split: str = "test") -> Iterator[tuple]:
    curves = []
    for name in SETS:
        curves.append(np.mean([learning_curve(name, folder, split, seed) for seed in range(RUNS)], axis=0))
        yield f"`{name}`", *curves[-1]
    yield "Mean", *np.mean(curves, axis=0)


def outlooks(folder: Path) -> Iterator[tuple]:
    """The errors that the page expects among the compared pairs, and the true count, where all matches are known."""
    for task in read_tasks(COMPLETE):
        session = open_session(task.files, None, folder / f"{task.name}.csv", "n:m", {})
        gold = task.reference().filter(mark="+").select("source", "target", match=True)
        matches = session.learner.job.with_gold(gold).labels
        truth, cells = encode(matches["left"].to_numpy(), matches["right"].to_numpy()), []
        for given in range(max(REVIEWED) + 1):
            if given in REVIEWED:
                session.retrain()
                outlook, risks = session.outlook(), session.opinion.risks
                errors = (risks.linked != np.isin(risks.codes, truth)).sum()
                cells.append(f"{outlook.false_links + outlook.missed_links:.0f} / {errors}")
            if question := session.next():
                session.decide(question.left, question.right, bool(question.left << 32 | question.right in truth))
        yield f"`{task.name}`", *cells


def latencies(folder: Path) -> Iterator[tuple]:
    """Over HTTP, from sending a decision to having the next pair, so with the decision's write to disk."""
    city = made_city()
    answers = answers_from(read_gold(city / "gold.csv"))
    arguments = ["review", city / "places.parquet", "-m", "place", "--gold", folder / "city.csv", "--port", "0"]
    with subprocess.Popen([sys.executable, "-m", "kgstem", *arguments], stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"http://127\S+", line)))
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                reply, times = client.get("/api/next").json(), []
                for _ in range(DECISIONS):
                    time.sleep(0.1)
                    pair, started = reply["pair"]["members"], time.perf_counter()
                    same = answers.get(frozenset(member["id"] for member in pair), False)
                    reply = client.post("/api/decision", json={"pair": pair, "same": same}).raise_for_status().json()
                    times.append(round(1000 * (time.perf_counter() - started)))
                started = time.perf_counter()
                while (status := client.get("/api/status").json())["learning"]:
                    time.sleep(0.2)
                assert status["problem"] is None, status["problem"]
        finally:
            server.terminate()
    yield DECISIONS, f"{median(times):.0f} ms", f"{max(times)} ms", f"{time.perf_counter() - started:.0f} s"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        header = ("Data", *(f"{count} reviewed" for count in REVIEWED), *(f"{count} random" for count in RANDOM))
        title = f"Review: F1 by labels, city left out of the built-in model; means of {RUNS} runs"
        print_table(title, header, learning_curves(Path(folder)))
        header = ("Data", *(f"{count} reviewed" for count in REVIEWED))
        print_table("Review: errors left, expected / true", header, outlooks(Path(folder)))
        header = ("Decisions", "Median", "Slowest", "Model up to date after")
        print_table("Review: the next pair on the made city, while retraining", header, latencies(Path(folder)))


if __name__ == "__main__":
    main()
