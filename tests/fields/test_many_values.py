"""Entities with very many values: the work is linear in them, and the closest two are still found."""

import tracemalloc
from random import Random

import pytest

import kgstem
from kgstem.fields.name import Name

HEAD = """@prefix : <http://example.org/> . @prefix schema: <http://schema.org/> .
@prefix geo: <http://www.opengis.net/ont/geosparql#> .
"""


def names(random, count):
    return [" ".join("".join(random.choices("abdefgiklmnoprstu", k=7)) for _ in "12") for _ in range(count)]


def dedupe(folder, places, mapping="place"):
    def statements(number, labels, points):
        shapes = ", ".join(f'"POINT({lon:.6f} {lat:.6f})"' for lat, lon in points)
        return f":p{number} a schema:Place; schema:name {', '.join(map(repr, labels))}; geo:asWKT {shapes} .\n"

    (folder / "places.ttl").write_text(HEAD + "".join(statements(n, *place) for n, place in enumerate(places)))
    return kgstem.dedupe(folder / "places.ttl", mapping=mapping).to_frame()


@pytest.fixture
def compared(monkeypatch):
    sizes, compare = [], Name.compare
    monkeypatch.setattr(Name, "compare", lambda self, a, *rest: sizes.append(len(a)) or compare(self, a, *rest))
    return sizes


def test_two_places_with_999_labels(tmp_path, compared):
    random = Random(0)
    places = [([*names(random, 998), "Maison Auer"], [(43.7, 7.27)]) for _ in "ab"]
    assert len(dedupe(tmp_path, places)) == 1
    assert 0 < sum(compared) < 10 * 999


def test_two_places_with_thousands_of_points(tmp_path):
    random = Random(0)
    places = [
        (["Maison Auer"], [(43.7, 7.27), *((lat + random.random(), random.random()) for _ in range(2000))])
        for lat in (10, 20)
    ]
    dedupe(tmp_path, [(labels, points[:20]) for labels, points in places])  # imports are not to be counted
    tracemalloc.start()
    try:
        links, peak = dedupe(tmp_path, places), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(links) == 1
    assert peak < 30e6


def test_400_places_with_30_names_each(tmp_path, compared):
    random = Random(0)
    places = [(names(random, 30), [(40 + n / 100, 7.27)]) for n in range(200)]
    links = dedupe(tmp_path, places + [([labels[0], *names(random, 29)], points) for labels, points in places])
    assert len(links) == 200
    assert 0 < sum(compared) < 400 * 30
