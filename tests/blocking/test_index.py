from itertools import combinations
from random import Random

import polars as pl
import pytest
from geopy.distance import great_circle
from hypothesis import given
from hypothesis import strategies as st

from kgstem import KgstemError
from kgstem.blocking import Index
from kgstem.pipeline.job import read_job
from kgstem.pipeline.settings import settle
from training.places import make_records

CORNERS = [(43.7, 7.27), (0.5, 180), (89.9995, 30), (-90, 0), (-33.9, -70.6)]


def candidates(rows, mapping):
    table = pl.DataFrame(rows, infer_schema_length=None)
    table = table if "id" in table else table.with_columns(id=pl.int_range(pl.len()).cast(pl.String))
    entities = read_job(settle([table], mapping, "n:m", {})).entities
    found = Index(entities, entities.statistics()).candidates()
    ids = entities.ids.to_list()
    return {frozenset((ids[a], ids[b])) for a, b in zip(found.pairs.left, found.pairs.right, strict=True)}, found.capped


def accepted(values, close):
    return {frozenset((str(i), str(j))) for (i, a), (j, b) in combinations(enumerate(values), 2) if close(a, b)}


def crowd(size=150):
    """Enough unrelated places for the index to be used."""
    random = Random(1)
    return [
        {"id": f"x{n}", "label": f"{random.getrandbits(48):x}", "lat": 10 + random.random(), "lon": random.random()}
        for n in range(size)
    ]


@given(st.randoms(use_true_random=True), st.sampled_from(CORNERS), st.sampled_from([5, 60, 400]))
def test_a_distance_in_metres_loses_no_pair(random, corner, limit):
    points = [
        (min(max(corner[0] + random.gauss(0, 0.002), -90), 90), (corner[1] + random.gauss(0, 0.002) + 180) % 360 - 180)
        for _ in range(105)
    ]
    mapping = {"fields": {"geo": {"kind": "geo", "lat": "geo:lat", "lon": "geo:long", "max_distance": limit}}}
    found, _ = candidates([{"lat": lat, "lon": lon} for lat, lon in points], mapping)
    assert found == accepted(points, lambda a, b: great_circle(a, b).m <= limit)


@given(st.lists(st.integers(-500, 500), min_size=105, max_size=120), st.integers(1, 40))
def test_a_distance_between_numbers_loses_no_pair(numbers, limit):
    mapping = {"fields": {"size": {"kind": "number", "path": "rdf:value", "max_distance": limit}}}
    found, _ = candidates([{"size": number} for number in numbers], mapping)
    assert found == accepted(numbers, lambda a, b: abs(a - b) <= limit)


@given(st.lists(st.tuples(st.integers(0, 71), st.sampled_from([-5, 0, 2])), min_size=105, max_size=120))
def test_a_distance_in_time_loses_no_pair(times):
    rows = [{"start": f"2024-03-{1 + hour // 24:02}T{hour % 24:02}:30:00{zone:+03}:00"} for hour, zone in times]
    mapping = {"fields": {"start": {"kind": "time", "path": "schema:startDate", "max_distance": 7500}}}
    found, _ = candidates(rows, mapping)
    assert found == accepted([hour - zone for hour, zone in times], lambda a, b: abs(a - b) <= 2)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ({"lat": 0.5, "lon": 179.9999}, {"lat": 0.5, "lon": -179.9999}),
        ({"lat": 89.9999, "lon": 10.0}, {"lat": 89.9999, "lon": -170.0}),
        ({"lat": 45.0, "lon": 7.0}, {}),
        ({"lat": 45.0, "lon": 7.0}, {"label": "Zanzbar", "lat": 45.001, "lon": 7.0}),
        ({"label": "Zanzibar", "phone": "+33 4 93 12 34 56"}, {"label": "Sansibar", "phone": "04 93 12 34 56"}),
    ],
    ids=["longitude 180", "pole", "no position", "typing error", "identifier"],
)
def test_a_pair_is_found_through_whatever_it_shares(a, b):
    rows = [{"id": "a", "label": "Zanzibar"} | a, {"id": "b", "label": "Zanzibar"} | b, *crowd()]
    assert frozenset("ab") in candidates(rows, "place")[0]


def test_a_chain_is_split_by_position():
    branches = [{"label": "Burger Hut", "lat": 40 + n // 50 * 0.05, "lon": 3 + n % 50 * 0.05} for n in range(2000)]
    found, capped = candidates([*branches, branches[7] | {"lat": 40.0001}], "place")
    assert frozenset(("7", "2000")) in found
    assert len(found) < 100
    assert not capped


def test_a_block_that_cannot_be_split_is_capped_and_reported():
    found, capped = candidates([{"label": "Hotel", "lat": 45.0, "lon": 7.0}] * 20_000, "place")
    assert len(found) < 100_000
    assert max(map(len, capped)) == 20_000


def test_a_distance_that_takes_in_too_many_pairs_is_refused():
    mapping = {"fields": {"size": {"kind": "number", "path": "rdf:value", "max_distance": 1}}}
    with pytest.raises(KgstemError, match="Lower its max_distance"):
        candidates([{"size": 1}] * 11_000, mapping)


def test_nearly_every_duplicate_of_a_made_city_is_a_candidate():
    records = make_records(1_000_005, 2000)
    found, _ = candidates(records.drop("place", "side").to_dicts(), "place")
    true = {frozenset(p) for ids in records.group_by("place").agg("id")["id"] for p in combinations(ids, 2)}
    assert len(true) > 100
    assert len(true & found) >= 0.98 * len(true)
    assert len(found) < 0.02 * len(records) ** 2
