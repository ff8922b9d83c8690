"""Kinds of place that are easy to get wrong, alone and among thousands of unrelated places."""

from functools import cache
from itertools import combinations

import polars as pl
import pytest

import kgstem
from tests.support.made import made_places

WIKIDATA = "http://www.wikidata.org/entity/"
PARK = "POLYGON((7.27 {south}, 7.29 {south}, 7.29 {north}, 7.27 {north}, 7.27 {south}))"


def at(label, metres=0, **fields):
    return {"label": label, "metres": metres, **fields}


def stated(label, metres, sort):
    return at(label, metres, **{"class": f"http://schema.org/{sort}"})


SAME = {
    "one authority id": [at("Old Toll House", wikidata="Q71"), at("Dom Celny", 25, wikidata=WIKIDATA + "Q71")],
    "one authority id, far apart": [at("Wien", geonames="2761369"), at("Vienna", 9000, geonames="2761369")],
    "a city": [stated("Marseille", 0, "City"), stated("Marseille", 4000, "City")],
    "a village in two scripts": [
        at("Долна Липница", category="village"),
        at("Dolna Lipnitsa", 1400, category="village"),
    ],
    "an airport": [at("Valmora Airport"), at("Valmora International Airport", 1400)],
    "a point in a shape's corner": [at("Tervola Park", None, wkt=PARK), at("Tervola Park", 20)],
    "synonyms in compounds": [at("Stadtbibliothek Ulm"), at("Ulmer Stadtbücherei", 20)],
    "characters and letters": [at("東京国立博物館"), at("Tokyo National Museum", 20)],
    "a translation": [at("Museo del Vetro di Altare"), at("Altare Glass Museum", 15)],
    "no coordinates": [
        at("Mairie", None, address="1 place de la Mairie", town="Opio"),
        at("Mairie d'Opio", None, address="1 pl. de la Mairie", town="Opio"),
    ],
    "names only": [at("Le Cormoran", None), at("Le Cormoran", None)],
    "a lake that is also a sight": [stated("Tervo", 0, "LakeBodyOfWater"), stated("Tervo", 30, "TouristAttraction")],
    "third copies": [at("Confiserie Florian"), at("Confiserie Florian", 6), at("Confiserie Florian Nice", 12)],
    "ten copies": [at("Maison Barale", 2 * n) for n in range(10)],
}
DIFFERENT = {
    "two authority ids": [at("Lindau", wikidata="Q505717"), at("Lindau", wikidata="Q68268")],
    "a town and its station": [stated("Bad Saulgau", 0, "City"), stated("Bad Saulgau", 30, "TrainStation")],
    "a fort and its district": [at("Fort Borek"), at("Borek", 60, category="district")],
    "two towns": [at("Mairie", None, address="1 place de la Mairie", town=town) for town in ("Vence", "Biot")],
    "two churches": [at("Kościół pw. św. Anny"), at("Kościół pw. św. Jana", 65)],
    "two pharmacies": [at("Аптека Подорожник"), at("Аптека Конвалія", 10)],
    "a library and a church": [at("Kallion kirjasto"), at("Kallion kirkko", 40)],
    "shared letters": [at("Hard Rock Cafe Helsinki"), at("Harald", 15)],
    "a name within a word": [at("Ines Böckler Hut"), at("Krines", 15)],
    "two small places of one name": [at("Café Brisa", category="cafe"), at("Café Brisa", 4000, category="cafe")],
    "branches at the town's centre": [
        at("Subway", address="259 Elmhurst Ave", postcode="02908", phone="401-555-0101"),
        at("Subway", address="1935 Rockland Dr", postcode="02903", phone="401-555-0177"),
        at("Subway", address="12 Thayer St", postcode="02906", phone="401-555-0190"),
        at("Astra Cinema", address="77 Market St", postcode="02903"),
        at("Blue Heron", address="7 Salt Ln", postcode="02903"),
    ],
}
CASES = SAME | DIFFERENT


def rows_of(name):
    """Each case lies half a degree from the next."""
    south = 20.00123 + list(CASES).index(name) / 2
    for number, place in enumerate(CASES[name]):
        row = {"id": f"{name} {number}"} | place
        if (metres := row.pop("metres")) is not None:
            row |= {"lat": south + metres / 111_195, "lon": 7.27023}
        yield row | ({"wkt": row["wkt"].format(south=south, north=south + 0.02)} if "wkt" in row else {})


def linked(table):
    return set(kgstem.dedupe(table, mapping="place").to_frame().select("source", "target").rows())


@cache
def among_thousands():
    cases = pl.DataFrame([row for name in CASES for row in rows_of(name)], infer_schema_length=None)
    return linked(pl.concat([cases, made_places(2000).drop("thing")], how="diagonal"))


@pytest.mark.parametrize("alone", [True, False], ids=["alone", "among thousands"])
@pytest.mark.parametrize("name", CASES)
def test_a_case(name, alone):
    rows = list(rows_of(name))
    links = linked(pl.DataFrame(rows, infer_schema_length=None)) if alone else among_thousands()
    ids = [row["id"] for row in rows]
    assert {link for link in links if set(link) & set(ids)} == (set(combinations(ids, 2)) if name in SAME else set())


def test_different_places_stay_apart_in_lists_that_are_otherwise_the_same():
    copied = made_places(700).filter(pl.len().over("thing") > 1)
    source, target = (
        pl.concat(
            [
                pl.DataFrame([list(rows_of(name))[side] for name in DIFFERENT], infer_schema_length=None),
                copied.unique("thing", keep=keep, maintain_order=True).drop("thing"),
            ],
            how="diagonal",
        )
        for side, keep in enumerate(("first", "last"))
    )
    links = kgstem.link(source, target, mapping="place").to_frame()
    assert len(links) > 0.9 * len(source)
    assert not links.filter(~pl.col("source").str.starts_with("http")).rows()


def test_museums_of_one_name_go_by_their_towns():
    columns = "id", "name", "lat", "lon", "city"
    source = [
        ("a1", "Musée des Manufactures de Dentelles", 45.2025, 4.0353, "Retournac"),
        ("a3", "Musée des Beaux-Arts", 48.4484, 1.4885, "Chartres"),
        ("a4", "Musée des Beaux-Arts", 47.6244, 4.3375, "Montbard"),
    ]
    target = [(f"b{id[1]}", name, None, None, town) for id, name, _, _, town in source]
    target.append(("b5", "Maison du Sabot", 47.1, 2.1, "Bourges"))
    links = kgstem.link(*(pl.DataFrame(rows, columns, orient="row") for rows in (source, target))).to_frame()
    assert set(links.select("source", "target").rows()) == {("a1", "b1"), ("a3", "b3"), ("a4", "b4")}


def test_thousands_of_branches_at_one_point():
    streets = made_places(2000)["label"].unique(maintain_order=True).head(2000)
    table = (
        pl.DataFrame({"address": streets})
        .with_row_index("id")
        .with_columns(
            pl.format("{} {} Street", pl.col("id") + 1, "address").alias("address"),
            label=pl.lit("Subway"),
            lat=41.824,
            lon=-71.4128,
        )
    )
    assert not linked(table)


@pytest.mark.parametrize("others", [0, 1000])
def test_venues_with_names_only(others):
    names = [
        *("Bistro-bar Le Vent Doux", "Bistro-bar Le Vent Doux (Gratuit)"),
        *("Microbrasserie Le Cormoran", "Le Cormoran - Microbrasserie"),
        *("Théâtre de la Vieille Scierie", "Théâtre de la Vieille Scierie, Valbrune"),
        "Chapelle du Cap",
        *made_places(1000)["label"].unique(maintain_order=True).head(others),
    ]
    links = linked(pl.DataFrame({"id": [f"v{n}" for n in range(len(names))], "name": names}))
    assert {link for link in links if min(int(end[1:]) for end in link) < 7} == {
        ("v0", "v1"),
        ("v2", "v3"),
        ("v4", "v5"),
    }


@pytest.mark.parametrize("same_as", ["owl:sameAs", "schema:sameAs"])
def test_authority_ids_in_rdf(tmp_path, same_as):
    places = [("Old Toll House", 1), ("Dom Celny", 1), ("Lindau", 2), ("Lindau", 3), ("Lindau", None)]
    (tmp_path / "places.ttl").write_text(
        "@prefix schema: <http://schema.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
        + "".join(
            f'<urn:p{n}> a schema:Place; schema:name "{name}"; schema:latitude 47.5461; schema:longitude 9.6842'
            + (f"; {same_as} <{WIKIDATA}Q{item}> .\n" if item else " .\n")
            for n, (name, item) in enumerate(places)
        )
    )
    links = set(kgstem.dedupe(tmp_path / "places.ttl").to_frame().select("source", "target").rows())
    assert ("urn:p0", "urn:p1") in links
    assert ("urn:p2", "urn:p3") not in links  # nor through the record that has no id


def test_a_web_page_that_two_places_share_proves_nothing():
    halls = {"id": [1, 2], "label": ["Astor Theatre", "Harbour Arts Centre"], "lat": [44.0, 45.0], "lon": 7.0}
    assert not len(kgstem.dedupe(pl.DataFrame(halls | {"sameAs": "https://theatre.example/weblink/57/619"}), "place"))
