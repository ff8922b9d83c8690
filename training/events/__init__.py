"""Made-up event listings whose duplicates are all known: series, matinees, festivals, rooms, and publishers' habits."""

from datetime import timedelta
from itertools import combinations, groupby
from random import Random

import polars as pl

from training.events.city import City
from training.events.publishers import make_publishers

COLUMNS = ("label", "start", "end", "venue", "address", "lat", "lon", "publisher")


def make_listings(seed: int, size: int) -> pl.DataFrame:
    """A table for the `event` mapping, of about `size` events. Listings of one event have the same `event`."""
    random = Random(seed)
    city = City(random, size)
    publishers = make_publishers(city, random)
    overlap = random.choice((0.03, 0.1, 0.3, 0.6, 0.9)) * min(1, 3 / len(publishers))
    # A venue's own calendar is copied by the few listing sites that cover it, and by no other venue.
    local = random.random() < 0.5
    relisted = random.choice((0, 0.01, 0.03, 0.1))
    listings = []
    for number, event in enumerate(city.events(size)):
        habit = Random(f"{seed} {event.series}")
        owner = (Random(f"{seed} {event.venue.names[0]}") if local else habit).choice(publishers)
        others = [
            other
            for other in publishers
            if other is not owner and habit.random() < overlap * (owner.affinity(other) if local else 1)
        ]
        listed = [publisher for publisher in (owner, *others) if random.random() < 0.85]
        again = [publisher.listing(event, random.randint(0, 1)) for publisher in listed if random.random() < relisted]
        listings += [{"event": number, **row} for row in (*(publisher.listing(event) for publisher in listed), *again)]
    return _table(listings, random)


def make_close_calls(seed: int, size: int) -> pl.DataFrame:
    """Two listings from each series, on days of their own: of one event, or of two that are easily confused.

    In a file of two or three, a look-alike has no rival to give it away.
    """
    random = Random(seed)
    city = City(random, size)
    city.days = 2000
    publishers = make_publishers(city, random)
    listings = []
    for _, series in groupby(enumerate(city.events(size)), lambda numbered: numbered[1].series):
        events = list(series)
        close = [(a, b) for a, b in combinations(events, 2) if abs(a[1].start - b[1].start) < timedelta(hours=9)]
        if close or random.random() < 0.5:
            chosen = random.choice(close) if close and random.random() < 0.75 else [random.choice(events)] * 2
            authors = random.sample(publishers, 2)
            if chosen[0] != chosen[1] and random.random() < 0.4:
                authors[1] = authors[0]
            listings += [{"event": n, **by.listing(event)} for (n, event), by in zip(chosen, authors, strict=True)]
    return _table(listings, random)


def _table(listings: list[dict], random: Random) -> pl.DataFrame:
    random.shuffle(listings)
    table = pl.DataFrame(listings, schema={"event": pl.Int64, **dict.fromkeys(COLUMNS, pl.String)})
    table = table.with_columns(id=pl.format("http://example.org/listing/{}", pl.int_range(pl.len())))
    return table.drop("publisher") if random.random() < 0.35 else table


def duplicates(listings: pl.DataFrame) -> pl.DataFrame:
    """Every pair of listings of one event, as `source` and `target`."""
    pairs = listings.select("event", source="id").join(listings.select("event", target="id"), on="event")
    return pairs.filter(pl.col("source") < pl.col("target")).drop("event").sort("source", "target")
