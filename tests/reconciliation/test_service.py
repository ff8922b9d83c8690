import json

import numpy as np
import polars as pl
import pytest

from kgstem import KgstemError
from kgstem.files import bundled
from kgstem.reconciliation import read_queries
from kgstem.verbs.serve import open_service

GOLD = bundled("gold")
THEATRE = {"lat": 44.2082, "lon": -12.3934, "address": "48 Candlewick Road"}


def query(name=None, **properties):
    return {"query": name, "properties": [{"pid": pid, "v": value} for pid, value in properties.items()]}


def ask(service, *queries):
    return [
        answer["result"] for answer in service.reconcile(read_queries(json.dumps(dict(enumerate(queries))))).values()
    ]


def best(service, asked):
    first = ask(service, asked)[0][0]
    return first["id"], first["match"]


@pytest.fixture(scope="module")
def venues():
    return open_service(GOLD / "venues.csv", "place")


@pytest.mark.parametrize(
    "name", ["Lantren Theater", "lantern", "THEATRE, LANTERN", "Kantern Theatrr", "LanternTheatre"]
)
def test_a_misspelt_name_finds_but_is_not_sure(venues, name):
    assert best(venues, query(name)) == ("v2", False)


def test_sure_matches(venues):
    for asked in (query("lantern théatre"), query("v2"), query("Lantern Theater", **THEATRE)):
        assert best(venues, asked) == ("v2", True)


def test_contrary_or_unknown_properties_are_unsafe(venues):
    assert best(venues, query("Lantern Theatre", lat=45.0, lon=-12.0)) == ("v2", False)
    assert best(venues, query("Lantern Theatre", country="Peru")) == ("v2", False)
    assert best(venues, query("Lantern Theatre", country="", address=[])) == ("v2", True)


def test_properties_have_the_names_of_columns_and_predicates(venues):
    spellings = [
        {
            "Latitude": "44,2082",
            "lng": [-12.3934],
            "http://schema.org/streetAddress": {"id": "x", "name": "48 Candlewick Road"},
        },
        {"geo": "POINT(-12.3934 44.2082)", "street": "48 Candlewick Road"},
    ]
    expected, *others = ask(venues, *(query("Lantern", **properties) for properties in (THEATRE, *spellings)))
    assert others == [expected] * 2
    assert best(venues, query(**THEATRE))[0] == "v2"


def test_nothing_is_found_for_nothing(venues):
    assert ask(venues, query(""), query("?!"), query("zzqqxx"), query(lat=1.0)) == [[]] * 4
    assert ask(venues) == []


def test_position_picks_one_of_many_namesakes():
    size = 3000
    lat, lon = np.random.default_rng(0).uniform(10, 12, (2, size))
    branches = pl.DataFrame({"id": [f"b{n}" for n in range(size)], "label": "Drift Coffee", "lat": lat, "lon": lon})
    service = open_service(branches, "place")
    found = ask(service, *(query("Drift Cofee", lat=lat[n] + 1e-4, lon=lon[n]) for n in range(0, size, 50)))
    assert [result[0]["id"] for result in found] == [f"b{n}" for n in range(0, size, 50)]
    namesakes = ask(service, query("Drift Coffee") | {"limit": 7})[0]
    assert len(namesakes) == 7 and not any(candidate["match"] for candidate in namesakes)


def test_a_name_alone_is_unsafe_where_names_repeat():
    names = ["Red Lion", "Red Lion", "White Hart", "White Hart", "Kings Arms"]
    service = open_service(pl.DataFrame({"id": list("abcde"), "label": names}), "place")
    assert best(service, query("Kings Arms")) == ("e", False)


def test_queries_do_not_affect_each_other():
    service = open_service(GOLD / "city", "event")
    queries = [
        query("The Tempest", start="2026-06-06T19:30"),
        query("The Tempest", start="2026-06-06T19:30"),
        query("Tempest", start="6 June 2026 14:00", venue="Lantern Theatre"),
        query("Toska"),
        query("Tosca", start="25/06/2026"),
    ]
    together = ask(service, *queries)
    assert together == [ask(service, asked)[0] for asked in queries]
    assert "tosca" in together[3][0]["name"].lower() and together[0][0]["id"] != together[2][0]["id"]
    with pytest.raises(KgstemError, match="--date-order"):
        ask(service, queries[-1], query("Tosca", start="05/06/2026"))


def test_any_table_can_be_served():
    titles = ["Collected Poems", "Collected Poems", "Emma"]
    books = pl.DataFrame(
        {"id": list("abc"), "title": titles, "author": ["Philip Larkin", "Sylvia Plath", "Jane Austen"]}
    )
    assert best(open_service(books), query("Colected Poems", author="Plath, Sylvia"))[0] == "b"
    with pytest.raises(KgstemError, match="kind `name`"):
        open_service(pl.DataFrame({"id": ["a"], "lat": [1.5], "lon": [2.5]}), "place")
