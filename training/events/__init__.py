"""Made-up event listings whose duplicates are all known: series, matinees, festivals, rooms, and publishers' habits."""

from random import Random

import polars as pl

from training.events.city import City
from training.events.publishers import Publisher

COLUMNS = ("label", "start", "end", "venue", "address", "lat", "lon", "publisher")


def make_listings(seed: int, size: int) -> pl.DataFrame:
    """A table for the `event` mapping, of about `size` events. Listings of one event have the same `event`."""
    random = Random(seed)
    city = City(random, size)
    has = {
        "start": 0.95,
        "end": random.choice((0, 0.6, 1, 1)),
        "venue": random.choice((0, 0.7, 0.7, 0.9, 1, 1, 1)),
        "address": random.choice((0, 0, 0.5, 0.9)),
        "geo": random.choice((0, 0, 0, 0.6, 1)),
    }
    clock = random.choice((None, None, None, None, "zoned", "zoned", "utc", "no zone"))
    publishers = [Publisher(city, random, has, clock) for _ in range(random.choice((2, 2, 3, 4, 6, 10, 25)))]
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
    random.shuffle(listings)
    table = pl.DataFrame(listings, schema={"event": pl.Int64, **dict.fromkeys(COLUMNS, pl.String)})
    table = table.with_columns(id=pl.format("http://example.org/listing/{}", pl.int_range(pl.len())))
    return table.drop("publisher") if random.random() < 0.35 else table


def duplicates(listings: pl.DataFrame) -> pl.DataFrame:
    """Every pair of listings of one event, as `source` and `target`."""
    pairs = listings.select("event", source="id").join(listings.select("event", target="id"), on="event")
    return pairs.filter(pl.col("source") < pl.col("target")).drop("event").sort("source", "target")
