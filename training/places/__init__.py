"""Made-up places whose duplicates are all known: chains, malls, numbered siblings, namesakes, sloppy publishers."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

import polars as pl

from training.places.city import City, Place
from training.places.gazetteers import gazetteer_records
from training.places.publishers import Publisher
from training.places.words import CHINESE, ENGLISH, foreign

COLUMNS = "label lat lon wkt address postcode town country phone website category publisher".split()


def make_records(seed: int, size: int, layout: Callable[[City, int], list[Place]] = City.places) -> pl.DataFrame:
    """A table for the `place` mapping, of about `size` places. Records of one place have the same `place`.

    `side` splits it in two for a link job.
    """
    random = Random(seed)
    language = random.choices((ENGLISH, CHINESE, foreign(random)), (5, 2, 3))[0]
    towns = random.choice((1, 1, 1, 1, 3, size // 10 + 2, size // 2 + 2))
    towns = 2 * size if layout is City.hamlets else towns
    contacts = random.choice((0, 0, 0, 0.4, 0.9))
    has = {
        "geo": random.choice((1, 1, 1, 1, 0.97, 0.9, 0.8, 0.5, 0, 0, 0)),
        "address": random.choice((0, 0.5, 0.9, 0.9, 1)),
        "postcode": random.choice((0, 0.5, 0.9, 1)),
        "town": random.choice((0, 1, 1) if towns > 1 else (0, 0, 1)),
        "country": random.choice((0, 0, 1)),
        "phone": contacts,
        "website": contacts * random.choice((0, 1, 1, 1)),
        "category": random.choice((0, 1)),
    }
    has["address"] = has["address"] or float(not has["geo"] and not has["town"])
    publishers = [Publisher(language, random, has) for _ in range(random.choice((2, 2, 3, 4, 6)))]
    overlap = random.choice((0, 0.05, 0.1, 0.15, 0.3, 0.3, 0.6, 0.9))
    records = []
    city = City(language, random, size, has["category"] > 0, towns)
    for number, place in enumerate(layout(city, size)):
        owner = random.randrange(len(publishers))
        sides = [side for side in range(len(publishers)) if side == owner or random.random() < overlap]
        sides += [owner] * (random.random() < overlap / 10)
        records += [
            {"place": number, "side": side % 2, "publisher": str(side), **publishers[side].record(place)}
            for side in sides
        ]
    return _table(records, random)


def make_complexes(seed: int, size: int) -> pl.DataFrame:
    return make_records(seed, max(size, 300), City.complexes)


def make_hamlets(seed: int, size: int) -> pl.DataFrame:
    return make_records(seed, 450, City.hamlets)


def make_registers(seed: int, size: int) -> pl.DataFrame:
    """The same for one trade all over a country, in two lists that each hold a place once."""
    random = Random(seed)
    language = random.choice((ENGLISH, foreign(random)))
    language = replace(language, trades=[random.choice(language.trades)])
    choices = {
        "geo": (1, 1, 0.9, 0.8, 0),
        "address": (0, 0.7, 1),
        "postcode": (0, 0.8, 1),
        "town": (0, 1, 1, 1),
        "phone": (0, 0, 0.5),
    }
    has = dict.fromkeys(("country", "website", "category"), 0.0) | {
        field: random.choice(shares) for field, shares in choices.items()
    }
    has["town"] = has["town"] or float(not has["geo"])
    publishers = [Publisher(language, random, has), Publisher(language, random, has)]
    if random.random() < 0.6:
        publishers[1].grow_careless()
    listed = random.choice((0.99, 0.95, 0.9, 0.7, 0.4)), random.choice((0.95, 0.9, 0.5, 0.25))
    random.shuffle(publishers)
    records = [
        {"place": number, "side": side, "publisher": str(side), **publishers[side].record(place)}
        for number, place in enumerate(City(language, random, size, False, 2 * size).scattered(size))
        for side in range(2)
        if random.random() < listed[side]
    ]
    return _table(records, random)


def make_gazetteers(seed: int, size: int) -> pl.DataFrame:
    """The same for towns, airports or mountains, of which two publishers each list most."""
    random = Random(seed)
    return _table(list(gazetteer_records(random, size)), random)


def _table(records: list[dict], random: Random) -> pl.DataFrame:
    random.shuffle(records)
    table = pl.DataFrame(records, schema={"place": pl.Int64, "side": pl.Int64, **dict.fromkeys(COLUMNS, pl.String)})
    table = table.drop("publisher") if random.random() < 0.5 else table
    return table.with_columns(id=pl.format("http://example.org/record/{}", pl.int_range(pl.len())))
