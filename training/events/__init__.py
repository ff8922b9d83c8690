"""Made-up event listings whose duplicates are all known: series, matinees, festivals, rooms, and publishers' habits."""

from dataclasses import replace
from datetime import timedelta
from itertools import combinations, groupby
from random import Random

import polars as pl

from training.events.city import City, Event
from training.events.fairs import fair_listings
from training.events.publishers import Listing, make_publishers

COLUMNS = ("label", "start", "end", "venue", "address", "lat", "lon", "town", "url", "performer", "description")


def make_listings(seed: int, size: int) -> pl.DataFrame:
    """A table for the `event` mapping, of about `size` events. Listings of one event have the same `event`."""
    random = Random(seed)
    city = City(random, size)
    publishers = make_publishers(city, random, is_rich=random.random() < 0.45)
    overlap = random.choice((0.03, 0.1, 0.3, 0.6, 0.9)) * min(1, 3 / len(publishers))
    # A venue's own calendar is copied by the few listing sites that cover it, and by no other venue.
    local = random.random() < 0.5
    relisted = random.choice((0, 0.02, 0.05, 0.15))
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
        again = [publisher.listing_again(event) for publisher in listed if random.random() < relisted]
        listings += [{"event": number, **row} for row in (*(publisher.listing(event) for publisher in listed), *again)]
    return _table(listings, random)


def make_close_calls(seed: int, size: int) -> pl.DataFrame:
    """Two or three listings of each series, on days of their own: of one event, or of two that look alike.

    In a file of two or three, a look-alike has no rival to give it away.
    """
    random = Random(seed)
    city = City(random, size)
    city.days = 2000
    publishers = make_publishers(city, random, is_rich=seed % 2 == 0)
    listings = []
    for number, (_, series) in enumerate(groupby(city.events(size), lambda event: event.series)):
        first, second = _close_call(list(series), city, random)
        authors = random.sample(publishers, 2)
        if first != second and random.random() < 0.4:
            authors[1] = authors[0]
        one, two = authors[0].listing(first), authors[1].listing(second)
        if first.venue.town != second.venue.town or (first == second and random.random() < 0.1):
            one["town"], two["town"] = first.venue.town, second.venue.town
        if first == second and random.random() < 0.08:  # undated, and as often as not elsewhere on its tour
            second = replace(first, venue=random.choice((first.venue, *city.venues["stage"][:2])))
            two = authors[1].listing(second) | {"start": None, "end": None}
        elif first == second and first.other_title and random.random() < 0.4:
            retitled = authors[1].listing(replace(first, titles=[first.other_title]))
            has_clue = (one["url"] and one["url"] == two["url"]) or (first.performer and two["performer"])
            two = retitled if has_clue or (first.performer and one["performer"]) else two
        # Look-alikes that nothing tells apart would only teach the model to distrust a missing value.
        untimed = first.start != second.start and (_is_whole_day(one) or _is_whole_day(two))
        telling = ("address", "lat", "town" if first.venue.names == second.venue.names else "venue")
        unplaced = first.venue != second.venue and not any(one[key] and two[key] for key in telling)
        if not untimed and not unplaced:
            listings += [{"event": 2 * number, **one}, {"event": 2 * number + (first != second), **two}]
            if random.random() < 0.45:
                listings.append({"event": 2 * number, **random.choice(publishers).listing(first)})
    return _table(listings, random)


def _close_call(series: list[Event], city: City, random: Random) -> tuple[Event, Event]:
    if len(series) > 1 and series[0].minutes > 1440 and random.random() < 0.7:
        return series[0], series[1]
    close = [(a, b) for a, b in combinations(series, 2) if abs(a.start - b.start) < timedelta(hours=9)]
    if close and random.random() < 0.75:
        return random.choice(close)
    event = random.choice(series)
    if random.random() < 0.16:
        return event, city.in_another_room(event)
    if random.random() < 0.08:
        return event, city.in_another_town(event)
    return event, city.at_another_branch(event) if random.random() < 0.4 else event


def _is_whole_day(listing: Listing) -> bool:
    start = listing["start"]
    return start is not None and ("T" not in start or "T00:00" in start)


def make_fair_lists(seed: int, size: int) -> pl.DataFrame:
    """The same, of conferences, fairs and festivals in many towns."""
    random = Random(seed)
    return _table(list(fair_listings(random, size)), random)


def _table(listings: list[dict], random: Random) -> pl.DataFrame:
    random.shuffle(listings)
    table = pl.DataFrame(listings, schema={"event": pl.Int64, **dict.fromkeys((*COLUMNS, "publisher"), pl.String)})
    table = table.with_columns(id=pl.format("http://example.org/listing/{}", pl.int_range(pl.len())))
    return table.drop("publisher") if random.random() < 0.35 else table


def duplicates(listings: pl.DataFrame) -> pl.DataFrame:
    """Every pair of listings of one event, as `source` and `target`."""
    pairs = listings.select("event", source="id").join(listings.select("event", target="id"), on="event")
    return pairs.filter(pl.col("source") < pl.col("target")).drop("event").sort("source", "target")
