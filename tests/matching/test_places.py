"""The built-in place model, on files too small for statistics and on a made city."""

import unicodedata
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import kgstem
from kgstem.evaluation import score_links
from training.places import make_records

PREFIXES = """
@prefix : <http://example.org/> . @prefix schema: <http://schema.org/> .
@prefix geo: <http://www.w3.org/2003/01/geo/wgs84_pos#> .
"""


def place(label, metres=0, **fields):
    position = {} if metres is None else {"lat": 43.7 + metres / 111_195, "lon": 7.27}
    return {"label": label, **position, **fields}


def score(*places):
    """Of the first two."""
    table = pl.DataFrame(places).with_columns(id=pl.int_range(pl.len()).cast(pl.String))
    links = kgstem.dedupe(table, mapping="place", threshold=0.001).to_frame().filter(source="0", target="1")
    return links["score"].sum()


SAME = {
    "equal": (place("Hotel Negresco"), place("Hotel Negresco", 30)),
    "word order": (place("Hotel Negresco"), place("Negresco Hotel", 15)),
    "typing error": (place("Chez Palmyre"), place("Chez Palmire", 12)),
    "generic word": (place("Acchiardo"), place("Restaurant Acchiardo", 10)),
    "short form": (place("Saint Mark's Church"), place("St. Marks Church", 25)),
    "spacing": (place("Blue Bird Bakery"), place("Bluebird Bakery", 10)),
    "branch name": (
        place("Drift Coffee", address="14 Market Street"),
        place("Drift Coffee Market Street", 8, address="14 Market St"),
    ),
    "no position": (
        place("Maison Auer", None, address="7 rue Saint-François de Paule", postcode="06300"),
        place("Maison Auer", address="7 Rue St Francois de Paule", postcode="06300"),
    ),
    "decomposed accents": (place("Café Désiré"), place(unicodedata.normalize("NFD", "CAFÉ DÉSIRÉ"), 10)),
    "Greek": (place("Ταβέρνα Πλάτανος"), place("ΤΑΒΕΡΝΑ ΠΛΑΤΑΝΟΣ", 10)),
    "transliteration": (place("Кафе Пушкин"), place("Kafe Pushkin", 10)),
    "Chinese": (place("南京大牌档"), place("南京大牌档(德基广场店)", 15)),
    "Chinese brackets": (place("肯德基（新街口店）"), place("肯德基(新街口店)", 40)),
}
DIFFERENT = {
    "neighbours": (place("Pharmacie Centrale"), place("Boulangerie Jeannot", 5)),
    "one trade": (place("Hotel Suisse"), place("Hotel Aston", 20)),
    "branches": (place("Starbucks", address="1 Harbour Road"), place("Starbucks", 900, address="80 King Street")),
    "another town": (place("Hotel Negresco"), place("Hotel Negresco", 40_000)),
    "numbered": (place("Gate 1"), place("Gate 2", 20)),
    "numbered, longer": (place("Riverside Airport Terminal 1"), place("Riverside Airport Terminal 2", 60)),
    "north and south": (place("Elm Park North"), place("Elm Park South", 80)),
    "café in a museum": (place("Matisse Museum"), place("Matisse Museum Café", 10)),
    "car park": (place("Westgate Mall"), place("Westgate Mall Car Park", 30)),
    "tenant": (place("Westgate Mall"), place("Zara @ Westgate Mall", 20)),
    "stop": (place("City Library", category="library"), place("City Library", 40, category="bus stop")),
    "no names": (place("", address="1 High Street"), place("", 30, address="9 High Street")),
    "Chinese": (place("海底捞火锅"), place("小龙坎火锅", 20)),
    "Chinese gates": (place("玄武湖公园东门"), place("玄武湖公园西门", 100)),
    "Chinese branches": (place("肯德基(新街口店)"), place("肯德基(珠江路店)", 700)),
}


@pytest.mark.parametrize("pair", SAME.values(), ids=SAME)
def test_two_records_of_one_place(pair):
    assert score(*pair) >= 0.5
    assert score(*pair) == pytest.approx(score(*pair[::-1]), abs=1e-3)


@pytest.mark.parametrize("pair", DIFFERENT.values(), ids=DIFFERENT)
def test_two_places(pair):
    assert score(*pair) < 0.5


def test_sparse_scores_below_complete():
    full = place("Maison Auer", address="7 Market Street", postcode="06300")
    assert score(full, place("Maison Auer", None)) < score(full, full)


@pytest.mark.parametrize("field", ["phone", "website"])
def test_a_shared_identifier_adds_to_the_score(field):
    one, two = {"phone": ("+33 4 93 85 77 98", "0493857798"), "website": ("https://auer.example/", "www.auer.example")}[
        field
    ]
    a, b = place("Maison Auer"), place("Confiserie Auer", 60)
    assert score(a | {field: one}, b | {field: two}) > score(a, b)


def test_the_order_of_values_changes_nothing(tmp_path):
    def run(names):
        (tmp_path / "a.ttl").write_text(
            f"""{PREFIXES} :a a schema:Place; schema:name {names}; geo:lat 19.07; geo:long 72.87 .
            :b a schema:Place; schema:name "Mumbai"@en; geo:lat 19.07; geo:long 72.8701 ."""
        )
        return kgstem.dedupe(tmp_path / "a.ttl", mapping="place").to_frame()

    assert len(run('"Bombay", "Mumbai"')) == 1
    assert run('"Bombay", "Mumbai"').equals(run('"Mumbai", "Bombay"'))


@pytest.fixture(scope="module")
def city():
    records = make_records(1_000_005, 1500)
    pairs = [pair for ids in records.group_by("place").agg("id")["id"] for pair in combinations(ids, 2)]
    gold = pl.DataFrame(sorted(pairs), ["source", "target"], orient="row").with_columns(match=True)
    return records.drop("place", "side"), gold


def test_a_city_that_the_model_was_not_trained_on(city):
    table, gold = city
    links = kgstem.dedupe(table, mapping="place").to_frame()
    assert score_links(links, gold).f1 > 0.85
    assert links.equals(kgstem.dedupe(table.reverse(), mapping="place").to_frame())


@pytest.mark.parametrize("count", [20, 100])
def test_gold_with_matches_only_does_no_harm(city, tmp_path, count):
    table, gold = city
    gold.sample(count, seed=0).select("source", "target").write_csv(tmp_path / "gold.csv")
    plain, taught = (kgstem.dedupe(table, mapping="place", gold=g).to_frame() for g in (None, tmp_path / "gold.csv"))
    assert score_links(taught, gold).f1 >= score_links(plain, gold).f1 - 0.01 * (count > 20)


def test_labels_teach_what_a_word_means_here(tmp_path):
    """In this city "X Depot" is another place than "X", and "X Official" is the same."""
    random, rows, labels = np.random.default_rng(0), [], []
    for n in range(400):
        name, word = "".join(random.choice(list("bcdfgklmnprstaeiou"), 9)), ("Depot", "Official")[n % 2]
        rows += [place(name, 500 * n, id=f"a{n}"), place(f"{name} {word}", 500 * n + 20, id=f"b{n}")]
        labels.append(f"{'-+'[n % 2]},a{n},b{n},1.0\n")
    (tmp_path / "gold.csv").write_text("".join(labels[:200]))
    links = kgstem.dedupe(pl.DataFrame(rows), mapping="place", gold=tmp_path / "gold.csv").to_frame()
    assert set(links["source"]) == {f"a{n}" for n in range(1, 400, 2)}
