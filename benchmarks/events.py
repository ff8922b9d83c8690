"""Events with no labels: real labelled pairs, series in real calendars, made cities, and one busy venue."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

import polars as pl

import kgstem
from benchmarks.common import print_table
from benchmarks.tfidf import tfidf_links
from kgstem.evaluation import Counts, score_links
from kgstem.links import read_gold
from kgstem.mapping import load_mapping
from kgstem.parsing.times import DAY, parse_times
from kgstem.sources import read
from training.events import duplicates, make_listings, real
from training.events.real import EVENTS
from training.events.words import ENGLISH, phrases

SEATTLE = EVENTS / "seattle"
UNSEEN_SEEDS = range(1_000_000, 1_000_020)
HEADER = ("Data", "Precision", "Recall", "F1")


def links_of(source: Path | pl.DataFrame) -> pl.DataFrame:
    return kgstem.dedupe(source, mapping="event").to_frame()


def with_seconds_apart(pairs: pl.DataFrame, source: Path) -> pl.DataFrame:
    records = read(source, load_mapping("event").source, {})
    values = records.values["start"]
    starts = pl.DataFrame({"id": records.ids.gather(values["row"]), "start": parse_times(values["value"])["start"]})
    for side in ("source", "target"):
        pairs = pairs.join(starts.group_by("id").min().rename({"id": side, "start": f"{side}_start"}), on=side)
    return pairs.with_columns(apart=(pl.col("source_start") - pl.col("target_start")).abs())


def seattle(links: pl.DataFrame) -> Iterator[tuple]:
    labels = read_gold(SEATTLE / "labels.csv")
    score = score_links(links, labels)
    yield f"`labels.csv`, {len(labels)} pairs", score.precision, score.recall, score.f1
    references = with_seconds_apart(read_gold(SEATTLE / "url-links.csv"), SEATTLE / "events.ttl")
    near = references.filter(pl.col("apart") <= DAY).select(labels.columns)
    yield f"`url-links.csv`, {len(near)} pairs that start within a day", "", score_links(links, near).recall, ""


def held_out() -> Iterator[tuple]:
    """The hard pairs of the feeds that the model never saw, beside the general matcher and tf-idf."""
    labels, general = real.labels("test"), {"extends": "event", "domain": "general"}
    with tempfile.TemporaryDirectory() as folder:
        for feed in real.feeds("test"):
            shutil.copy(feed, folder)
        sources = [folder, *map(real.calendar, real.REGIONS["test"])]
        runs = [kgstem.dedupe(source, "event") for source in sources]
        found = {
            "Event model": [run.to_frame() for run in runs],
            "General matcher": [kgstem.dedupe(source, general).to_frame() for source in sources],
            "tf-idf": [tfidf_links(run.run.job.entities) for run in runs],
        }
    for name, parts in found.items():
        links = pl.concat(part.select("source", "target") for part in parts)
        score = score_links(links, labels)
        yield name, score.precision, score.recall, score.f1, len(links)


def series(found: dict[Path, pl.DataFrame]) -> Iterator[tuple]:
    for source, links in found.items():
        apart = with_seconds_apart(links, source)["apart"]
        yield f"`{source.relative_to(EVENTS)}`", len(links), (apart > 7200).sum(), (apart >= DAY).sum()


def made_cities() -> Iterator[tuple]:
    for size in (10, 300):
        cities = [make_listings(seed, size) for seed in UNSEEN_SEEDS]
        scores = [score_links(links_of(c.drop("event")), duplicates(c).with_columns(match=True)) for c in cities]
        pairs = pl.concat(score.judged.select("linked", "match") for score in scores)
        total = Counts(*(len(pairs.filter(linked=a, match=b)) for a, b in ((True, True), (True, False), (False, True))))
        yield f"{len(cities)} cities of {size} events", total.precision, total.recall, total.f1


def one_venue(count: int) -> pl.DataFrame:
    """A cinema with ten screenings a day of forty films. One in ten is listed by a ticket seller too."""
    random, rows = Random(0), []
    films = [phrases(ENGLISH, "shows", random) for _ in range(40)]
    for event in range(count):
        start = datetime(2020, 1, 1, 9) + timedelta(days=event // 10, minutes=90 * (event % 10))
        titles = random.choice(films)
        rows.append((event, titles[0], start.isoformat(), "Riverside Arts Centre"))
        if random.random() < 0.1:
            rows.append((event, random.choice(titles), start.isoformat(), "Riverside Arts Center"))
    listings = pl.DataFrame(rows, ["event", "label", "start", "venue"], orient="row")
    return listings.with_columns(id=pl.int_range(pl.len()).cast(pl.String), lat=pl.lit("51.5"), lon=pl.lit("-0.2"))


def skew() -> Iterator[tuple]:
    for count in (2_000, 20_000):
        listings = one_venue(count)
        started = time.perf_counter()
        links = links_of(listings.drop("event"))
        seconds = time.perf_counter() - started
        score = score_links(links, duplicates(listings).with_columns(match=True))
        yield f"{count:,} events", score.precision, score.recall, score.f1, f"{seconds:.1f}"


def main() -> None:
    found = {path: links_of(path) for path in (SEATTLE / "events.ttl", EVENTS / "calendars" / "events.csv")}
    print_table("Hard pairs of unseen feeds, model-labelled", ("Matcher", *HEADER[1:], "All links"), held_out())
    print_table("Seattle events, no labels", HEADER, seattle(found[SEATTLE / "events.ttl"]))
    print_table("Links across time", ("Data", "Links", "Over two hours apart", "A day or more apart"), series(found))
    print_table("Made listings, from seeds not trained on", HEADER, made_cities())
    print_table("One venue", (*HEADER, "Seconds"), skew())


if __name__ == "__main__":
    main()
