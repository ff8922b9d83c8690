"""The built-in event model, with no labels."""

from statistics import median

import polars as pl
import pytest

import kgstem
from benchmarks.events import one_venue
from kgstem.evaluation import score_links
from kgstem.links import read_gold
from training.events import duplicates, make_listings

SHOW = {"label": "The Glass Menagerie", "start": "2025-03-08T19:30:00-05:00", "venue": "Alder Street Playhouse"}


def linked(*changes):
    rows = [SHOW | change | {"id": str(number)} for number, change in enumerate(changes)]
    links = kgstem.dedupe(pl.DataFrame(rows), mapping="event").to_frame()
    return {frozenset(map(int, pair)) for pair in links.select("source", "target").rows()}


SAME = {
    "identical": {},
    "in UTC": {"start": "2025-03-09T00:30:00Z"},
    "no zone": {"start": "March 8, 2025 7:30 PM"},
    "only a date": {"start": "2025-03-08"},
    "midnight for an unknown time": {"start": "2025-03-08T00:00:00-05:00"},
    "doors open earlier": {"start": "2025-03-08T19:00:00-05:00"},
    "decorated title": {"label": "SOLD OUT: Glass Menagerie by Tennessee Williams"},
    "venue in the title": {"label": "The Glass Menagerie at Alder Street Playhouse", "venue": None},
    "venue with its address": {"venue": "Alder St Playhouse, 12 Alder St, Dover"},
}
DIFFERENT = {
    "matinee": {"start": "2025-03-08T14:00:00-05:00"},
    "next day": {"start": "2025-03-09T19:30:00-05:00"},
    "next day's date": {"start": "2025-03-09"},
    "next week": {"start": "2025-03-15T19:30:00-04:00"},
    "next year": {"start": "2026-03-08T19:30:00-05:00"},
    "something else elsewhere": {"label": "Salsa for Beginners", "venue": "Kingsway Dance Hall"},
    "something else in the building": {"label": "Salsa for Beginners"},
    "another theatre": {"venue": "Kingsway Playhouse"},
    "the late show": {"start": "2025-03-08T22:00:00-05:00"},
    "a matinee one UTC offset earlier": {"start": "2025-03-08T14:30:00-05:00"},
    "the same hour in another zone": {"start": "2025-03-08T19:30:00-08:00"},
}


@pytest.mark.parametrize("case", SAME)
def test_two_listings_of_one_event(case):
    assert linked({}, SAME[case]) == {frozenset((0, 1))}


@pytest.mark.parametrize("case", DIFFERENT)
def test_two_different_events(case):
    assert linked({}, DIFFERENT[case]) == set()


def test_a_listing_with_only_a_date_does_not_join_matinee_and_evening():
    assert frozenset((0, 1)) not in linked({}, DIFFERENT["matinee"], SAME["only a date"])


@pytest.mark.parametrize(
    "bridge, other",
    [
        ("2025-03-08", "2025-03-08T14:00:00-05:00"),
        ("2025-03-01/2025-03-30", "2025-03-15T19:30:00-04:00"),
        (None, "2025-03-15T19:30:00-04:00"),
    ],
)
def test_a_vague_listing_matches_one_occurrence_at_most(bridge, other):
    vague = pl.DataFrame([SHOW | {"id": "vague", "start": bridge}])
    dates = pl.DataFrame([SHOW | {"id": "one"}, SHOW | {"id": "other", "start": other}])
    options = {"mapping": "event", "threshold": 0.1}
    assert len(kgstem.link(vague, dates, **options)) == 1
    clusters = kgstem.dedupe(pl.concat([dates, vague], how="vertical_relaxed"), **options).clusters()
    assert clusters in ([["one", "vague"]], [["other", "vague"]])


def test_numbered_siblings():
    assert linked({"label": "Salsa Level 1"}, {"label": "Salsa Level 2"}) == set()


def test_a_busy_venue():
    listings = one_venue(3000)
    links = kgstem.dedupe(listings.drop("event"), mapping="event")
    assert len(links.run.scored.pairs) < 10 * len(listings)
    assert score_links(links.to_frame(), duplicates(listings).with_columns(match=True)).f1 > 0.97


def test_a_listing_with_no_time_does_not_join_a_series():
    found = linked({"start": None}, *({"start": f"2025-03-{day:02}T19:30:00-05:00"} for day in (1, 8, 15, 22)))
    assert all(0 in pair for pair in found)


def test_one_class_at_several_branches():
    branches = [{"label": "Story Time", "venue": f"{name} Library"} for name in ("Northgate", "Fairview", "Oakdale")]
    assert linked(*branches, branches[0]) == {frozenset((0, 3))}


def test_made_cities_that_the_model_was_not_trained_on():
    scores = []
    for seed in range(1_000_000, 1_000_008):  # one city's publishers may all be careful, or all careless
        listings = make_listings(seed, size=200)
        links = kgstem.dedupe(listings.drop("event"), mapping="event").to_frame()
        scores.append(score_links(links, duplicates(listings).with_columns(match=True)).f1)
    assert median(scores) > 0.75


def test_seattle(shared_data):
    folder = shared_data / "events" / "seattle"
    links = kgstem.dedupe(folder / "events.ttl", mapping="event").to_frame()
    assert score_links(links, read_gold(folder / "labels.csv")).f1 >= 0.9
