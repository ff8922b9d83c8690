"""Real listings, and the model-labelled hard pairs among them in `labels/`. No feed is in both splits."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

import polars as pl

from benchmarks.common import DATA
from kgstem.links import read_gold
from training.events import COLUMNS
from training.events.city import City, Event
from training.events.publishers import make_publishers

EVENTS = DATA / "events"
LABELS = Path(__file__).with_name("labels")
REGIONS = {"train": ("montclair", "davis"), "test": ("lancaster",)}
FEEDS = {
    "train": "aramusique hector-charland co-motion spec-qc ticketpro-quebec".split(),
    "test": "capitolnb culturegaspesie spectart theplayhouse ticketpro-atlantic".split(),
}


def labels(split: str) -> pl.DataFrame:
    return read_gold(LABELS / f"{split}.csv")


def calendar(region: str) -> pl.DataFrame:
    table = pl.read_csv(EVENTS / "calendars" / "events.csv", infer_schema=False)
    return table.filter(pl.col("id").str.starts_with(region))


def feeds(split: str) -> list[Path]:
    return [path for name in FEEDS[split] for path in EVENTS.glob(f"*/{name}*.jsonld.gz")]


def relisted(region: str, seed: int) -> pl.DataFrame:
    """A training calendar in which made-up publishers list some events again, for copies among real look-alikes."""
    random, table = Random(seed), calendar(region)
    # What may have a real duplicate is left out, so that `event` is the whole truth.
    read = pl.read_csv(LABELS / "train.csv", has_header=False, comment_prefix="#").filter(pl.nth(0) != "-")
    doubtful = table.filter(pl.col("id").is_in(read[:, 1].implode()))["label"]
    table = table.filter(~pl.col("label").is_in(doubtful.implode()))
    table = table.filter(pl.int_range(pl.len()).shuffle(seed).over("label") < 4).with_row_index("event")
    city = City(random, 10)
    city.name, city.offset = region.title(), datetime.fromisoformat(table["start"][0]).utcoffset() or timedelta()
    publishers, copies = make_publishers(city, random), []
    for row in table.filter(pl.col("venue").is_not_null()).iter_rows(named=True):
        habit = Random(f"{seed} {row['label']}")
        if habit.random() < 0.15:
            copy = habit.choice(publishers).listing(_as_event(row, city, habit))
            copies.append({"event": row["event"], "id": f"{row['id']} again", **copy})
    schema = {"event": pl.UInt32, **dict.fromkeys(("id", *COLUMNS, "publisher"), pl.String)}
    return pl.concat([table, pl.DataFrame(copies, schema).select(table.columns)])


def _as_event(row: dict[str, Any], city: City, habit: Random) -> Event:
    start = datetime.fromisoformat(row["start"])
    minutes = (datetime.fromisoformat(row["end"]) - start) // timedelta(minutes=1) if row["end"] else 0
    words, parts = row["label"].split(), re.split(r" [-–—|] |: | \(", row["label"])
    titles = [row["label"], max(parts, key=len), " ".join(words[len(words) // 3 :]), " ".join(words[:5])]
    titles += [f"{row['label']} - {' '.join(city.vocabulary.words())}"]
    places = [part.strip() for part in row["venue"].split(",")]
    street = next((part for part in places if part[:1].isdigit()), places[0])
    venue = replace(city.venues["hall"][0], names=[places[0], ", ".join(places[:2])], addresses=[street])
    local = (start - start.utcoffset() + city.offset).replace(tzinfo=None)
    return Event(titles, venue, local, minutes or 90, habit.getrandbits(32))
