"""Made-up places with duplicates, a chain, a crowded spot and gaps, to reach every branch of blocking."""

import itertools
from contextlib import contextmanager
from random import Random

import polars as pl

from kgstem import progress
from training.events import make_listings

_SORTS = ["Cafe", "Hotel", "Bakery", "Museum", "Garage", "Bar"]


def made_places(count, seed=0):
    """Rows with the same `thing` are one place."""
    random = Random(seed)

    def word():
        return "".join(random.choice("bdfgklmnprstv") + random.choice("aeiou") for _ in range(4)).title()

    streets, rows = [word() for _ in range(40)], []
    for thing in range(count):
        spread = 0.0001 if thing % 12 == 0 else 0.04
        place = {
            "thing": thing,
            "label": "Burger Barn" if thing % 10 == 1 else f"{word()} {random.choice(_SORTS)}",
            "lat": 43.7 + random.uniform(0, spread),
            "lon": 7.25 + random.uniform(0, spread),
            "address": f"{random.randint(1, 200)} {random.choice(streets)} Street",
            "postcode": f"0{random.randint(6000, 6003)}",
        }
        rows.append(place | ({"lat": None, "lon": None, "postcode": None} if thing % 20 == 1 else {}))
        for _ in range(random.choice((0, 0, 1, 1, 2))):
            label = random.choice([place["label"], f"The {place['label']}", place["label"][:-1]])
            copy = place | {"label": label, "lat": place["lat"] + random.gauss(0, 0.0001)}
            rows.append(copy | random.choice([{}, {}, {"address": None}, {"postcode": None}]))
    random.shuffle(rows)
    return pl.DataFrame(rows).with_columns(id=pl.format("http://example.org/place/{}", pl.int_range(pl.len())))


def made_events(size, seed=0):
    """The first listings from this seed on that have many duplicates."""
    made = (make_listings(own, size) for own in itertools.count(seed))
    return next(events for events in made if events["event"].n_unique() < 0.8 * len(events)).drop("event")


def as_triples(places):
    paths = {
        "label": "http://www.w3.org/2000/01/rdf-schema#label",
        "lat": "http://www.w3.org/2003/01/geo/wgs84_pos#lat",
        "lon": "http://www.w3.org/2003/01/geo/wgs84_pos#long",
    }
    lines = []
    for row in places.iter_rows(named=True):
        lines.append(f"<{row['id']}> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://schema.org/Place> .\n")
        lines += [f'<{row["id"]}> <{iri}> "{row[name]}" .\n' for name, iri in paths.items() if row[name] is not None]
    return "".join(lines)


def labels_for(places, path, count=150):
    """Matches, and as many namesakes that are none."""
    pairs = places.join(places, pl.col("label").str.head(5), suffix="2").filter(pl.col("id") < pl.col("id2"))
    pairs = pairs.select(source="id", target="id2", match=pl.col("thing") == pl.col("thing2")).sort("source", "target")
    pairs.group_by("match", maintain_order=True).head(count).write_csv(path)
    return path


@contextmanager
def notes():
    """A list that fills with what the user is told."""
    told = []
    with progress.listening(lambda event: told.append(event.text) if event.kind == "note" else None):
        yield told
