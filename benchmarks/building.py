"""`kgstem build`: real feeds, thirty nights of changes and kills, and its time beside `dedupe` and `fuse`.

usage: python -m benchmarks.building [feeds] [nights] [speed]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

import kgstem
from benchmarks.common import DATA, made_city, print_table
from benchmarks.nights import BASE, GRAPH, City, Tally
from tests.support.programs import find_program
from tests.support.stores import LOGIN, Server, running_oxigraph, running_virtuoso

KGSTEM = [sys.executable, "-m", "kgstem"]
SERVERS = {"oxigraph": running_oxigraph, "virtuoso-t": running_virtuoso}
NIGHTS, SIZE, KILLED = 30, 500, 0.33
PLAYHOUSE = {"name": "Fredericton Playhouse", "address": "686 Queen Street", "city": "Fredericton"}
CALENDAR = """BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//benchmark//EN\nBEGIN:VEVENT\nUID:1@town.example\nSUMMARY:Open mic
DTSTART:20270201T200000\nRRULE:FREQ=WEEKLY;COUNT=4\nLOCATION:Fredericton Playhouse\\, 686 Queen Street\nEND:VEVENT
END:VCALENDAR\n"""


@contextmanager
def server(program: str, folder: Path) -> Iterator[Server]:
    (folder / program).mkdir()
    with SERVERS[program](find_program(program) or sys.exit(f"Install {program}."), folder / program) as running:
        yield running


def feeds(folder: Path) -> None:
    point = {"type": "Point", "coordinates": [-66.6365, 45.96]}
    features = [{"type": "Feature", "id": 1, "properties": PLAYHOUSE, "geometry": point}]
    (folder / "council.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    (folder / "town.ics").write_text(CALENDAR)
    sources = [*(str(DATA / "events" / name) for name in ("canada", "quebec")), "council.geojson", "town.ics"]
    rows = []
    for program in SERVERS:
        with server(program, folder) as store:
            job = {"sources": sources, "base": BASE, "output": "clean.nt", "publish": {"to": store.url, "graph": GRAPH}}
            (folder / "job.yaml").write_text(json.dumps(job))
            first, second = (kgstem.build(folder / "job.yaml") for _ in range(2))
            sent = second.published.added + second.published.removed
            rows.append((program, first.published.added, sent, sum(second.counts.values())))
    print_table("Real feeds, published", ("Store", "Triples", "Sent by a second build", "Its changes"), rows)
    places, events = ("<" + first.members.filter(mapping=name)["entity"].unique() + ">" for name in ("place", "event"))
    at = first.triples.filter(pl.col("s").is_in(events.implode()), pl.col("p").str.ends_with("/location>"))
    facts = {
        "Records": len(first.members),
        "Places": len(places),
        "Events": len(events),
        "Events that name a location": at["s"].n_unique(),
        "Events at a fused place": at.filter(pl.col("o").is_in(places.implode()))["s"].n_unique(),
        "Entities left out": first.violations.filter(pl.col("left out") == "entity")["node"].n_unique(),
        "Violations that `validate` finds": kgstem.validate(folder / "clean.nt").count("Violation"),
    }
    print_table("Real feeds, built", ("Measure", "Count"), facts.items())


def nights(folder: Path) -> None:
    """A killed build is not run again: the next night's has to cope."""
    city, tally, chance, truth = City(folder, SIZE), Tally(), random.Random(0), {}
    kills, seconds = 0, 0.0
    with server("oxigraph", folder) as store:
        job = city.job(store.url)
        for night in range(NIGHTS + 1):
            today = city.write()
            truth |= today
            started, is_doomed = time.perf_counter(), 0 < night < NIGHTS and chance.random() < KILLED
            with subprocess.Popen([*KGSTEM, "build", job], stderr=subprocess.PIPE, text=True) as build:
                try:
                    told = build.communicate(timeout=seconds * chance.uniform(0.5, 1) if is_doomed else None)[1]
                except subprocess.TimeoutExpired:
                    build.kill()
            triples = store.select(f"SELECT ?s ?p ?o {{ GRAPH <{GRAPH}> {{ ?s ?p ?o }} }}")
            if build.returncode > 0:
                sys.exit(told)
            elif build.returncode:
                kills += 1
                tally.note(triples, truth)
            else:
                tally.judge(triples, today)
                seconds = seconds if "Waiting" in told else time.perf_counter() - started
            city.advance()
    facts = {
        "Builds killed": kills,
        "Entities that survived a night": tally.surviving,
        "Share that kept their IRI": f"{tally.kept / tally.surviving:.4f}",
        "IRIs ever published": len(tally.meant),
        "Those that lead nowhere": len(tally.lost),
        "Those that lead to another thing": len(tally.misleading),
    }
    print_table(f"{NIGHTS} nights of a city of {2 * SIZE:,} places and events", ("Measure", "Value"), facts.items())


def speed(folder: Path) -> None:
    def timed(*words: object) -> tuple[float, float, int]:
        started = time.perf_counter()
        child = subprocess.Popen([*KGSTEM, *map(str, words)], stderr=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            sys.exit(f"{words} failed.")
        return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10

    source, links, job = made_city() / "places.nt", folder / "links.nt", folder / "job.yaml"
    job.write_text(json.dumps({"sources": [str(source)], "match": ["place"], "base": BASE, "output": "clean.nt"}))
    runs = {
        "dedupe": timed("dedupe", source, "-m", "place", "-o", links),
        "fuse": timed("fuse", source, "--links", links, "-o", folder / "fused.nt"),
        "build, the first": timed("build", job),
        "build, again": timed("build", job),
    }
    rows = ((name, *own, own[0] / runs["dedupe"][0], own[1] / runs["dedupe"][1]) for name, own in runs.items())
    header = ("Command", "Seconds", "CPU seconds", "Peak MB", "Times dedupe", "Times its CPU")
    print_table("The made city of 336,900, from N-Triples", header, rows)


if __name__ == "__main__":
    os.environ.update(LOGIN)
    for part in (speed, feeds, nights):  # A child's peak memory starts from its parent's.
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
