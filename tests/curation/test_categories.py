import pytest
import rdflib

import kgstem

PIVOT = """
:food a skos:Concept ; skos:prefLabel "Food" .
:restaurant a skos:Concept ; skos:prefLabel "Restaurant" ; skos:broader :food .
:museum a skos:Concept ; skos:prefLabel "Museum"@en, "Musée"@fr ; skos:closeMatch :pub-collection .
:gallery a skos:Concept ; skos:prefLabel "Art gallery" .
"""
ALIGNMENT = """
:pub-pizzeria skos:broadMatch :restaurant . :pub-napoli skos:broader :pub-pizzeria .
[] skos:prefLabel "Fine Dining" ; skos:closeMatch :restaurant .
:pub-zoo skos:relatedMatch :museum .
"""
CITY = """
:a locationOnt:businessType :pub-pizzeria . :b schema:category "fine dining" . :c lode:hasCategory :pub-collection .
:d locationOnt:businessType :pub-napoli . :e schema:category "Art Galleries", "Sushi restaurant", "musee" .
:f locationOnt:businessType :pub-zoo . :g locationOnt:businessType :museum .
"""


def short(rows):
    return [tuple(cell and cell.removeprefix("http://x.example/") for cell in row) for row in rows]


@pytest.fixture
def files(turtle):
    return turtle("city.ttl", CITY), turtle("alignment.ttl", ALIGNMENT), turtle("pivot.ttl", PIVOT)


def test_an_alignment_gives_pivot_categories(files):
    result = kgstem.categories(files[0], alignment=files[1], pivot=files[2])
    assert short(result.frame.rows()) == [
        ("a", "restaurant"),
        ("b", "restaurant"),
        ("c", "museum"),
        ("d", "restaurant"),
        ("g", "museum"),
    ]
    assert ("a", "food") in short(
        kgstem.categories(files[0], alignment=files[1], pivot=files[2], broader=True).frame.rows()
    )


def test_proposals_can_be_passed_back(files, tmp_path):
    result = kgstem.categories(files[0], alignment=files[1], pivot=files[2], proposals=tmp_path / "new.ttl")
    assert short(result.unaligned.select("category", "relation", "concept").rows()) == [
        ("Art Galleries", "closeMatch", "gallery"),
        ("Sushi restaurant", "broadMatch", "restaurant"),
        ("pub-zoo", None, None),
        ("musee", "closeMatch", "museum"),
    ]
    again = kgstem.categories(files[0], alignment=[files[1], tmp_path / "new.ttl"], pivot=files[2])
    assert short(again.unaligned.select("category").rows()) == [("pub-zoo",)]


def test_tables_serve_as_source_and_alignment(cli, tmp_path):
    (tmp_path / "t.csv").write_text("id,label,category\n1,Inn,Fine dining\n2,Zoo,zoo\n")
    (tmp_path / "a.csv").write_text(
        "category;pivot\nfine dining;http://x.example/restaurant\npizza;http://x.example/restaurant\n"
    )
    outcome = cli("categories", tmp_path / "t.csv", "--alignment", tmp_path / "a.csv", "--base", "urn:t:")
    assert outcome.out == "<urn:t:1> <http://schema.org/category> <http://x.example/restaurant> .\n"
    assert "zoo (1): no proposal" in outcome.err


def test_the_source_can_come_along(files, tmp_path):
    kgstem.categories(files[0], alignment=files[1], with_source=True, output=tmp_path / "o.nt")
    assert set(rdflib.Graph().parse(files[0])) < set(rdflib.Graph().parse(tmp_path / "o.nt"))


def test_pivot_categories_are_evidence_in_matching(turtle, tmp_path):
    place = ':{} a dul:Place ; rdfs:label "{}" ; geo:lat {} ; geo:long 7.1 ; schema:category "{}" .'
    turtle("city/a.ttl", place.format("a", "Bellavista", 43.1, "k17"))
    turtle("city/b.ttl", place.format("b", "Bellavista Mare", 43.1004, "q4"))
    alignment = turtle(
        "m.ttl",
        '[] skos:notation "k17" ; skos:closeMatch :restaurant . [] skos:notation "q4" ; skos:broadMatch :restaurant .',
    )

    def score():
        return kgstem.dedupe(tmp_path / "city", mapping="place", threshold=0.001).links.frame["score"].item()

    before = score()
    kgstem.categories(tmp_path / "city", alignment=alignment, output=tmp_path / "pivot.nt")
    (tmp_path / "pivot.nt").rename(tmp_path / "city" / "pivot.nt")
    assert score() > before


def test_refusals(cli, files, turtle):
    assert "--pivot" in cli("categories", files[0]).err
    assert "no pivot concept" in cli("categories", files[0], "--alignment", turtle("e.ttl", "")).err
    assert cli("categories", files[0], "--alignment", files[1], "-o", files[1]).code == 1
