"""Made-up places whose duplicates are all known: chains, malls, numbered siblings, namesakes, publishers' habits."""

from random import Random

import polars as pl

from training.places.city import City
from training.places.publishers import Publisher
from training.places.words import CHINESE, ENGLISH

COLUMNS = ("label", "lat", "lon", "address", "postcode", "category", "publisher")


def make_records(seed: int, size: int, only_complexes: bool = False) -> pl.DataFrame:
    """A table for the `place` mapping, of about `size` places. Records of one place have the same `place`.

    `side` splits it in two for a link job.
    """
    random = Random(seed)
    language = CHINESE if random.random() < 0.2 else ENGLISH
    has = {
        "geo": random.choice((1, 1, 1, 0.97, 0.9, 0.9, 0.5, 0)),
        "address": random.choice((0, 0.5, 0.9, 0.9, 1)),
        "postcode": random.choice((0, 0.5, 0.9, 1)),
        "category": random.choice((0, 0, 1)),
    }
    has["address"] = has["address"] or float(not has["geo"])
    publishers = [Publisher(language, random, has) for _ in range(random.choice((2, 2, 3, 4, 6)))]
    overlap = random.choice((0, 0.05, 0.1, 0.15, 0.3, 0.3, 0.6))
    records = []
    city = City(language, random, size, has["category"] > 0)
    for number, place in enumerate(city.complexes(size) if only_complexes else city.places(size)):
        owner = random.randrange(len(publishers))
        sides = [side for side in range(len(publishers)) if side == owner or random.random() < overlap]
        sides += [owner] * (random.random() < overlap / 10)
        records += [
            {"place": number, "side": side % 2, "publisher": str(side), **publishers[side].record(place)}
            for side in sides
        ]
    random.shuffle(records)
    table = pl.DataFrame(records, schema={"place": pl.Int64, "side": pl.Int64, **dict.fromkeys(COLUMNS, pl.String)})
    table = table.drop("publisher") if random.random() < 0.5 else table
    return table.with_columns(id=pl.format("http://example.org/record/{}", pl.int_range(pl.len())))
