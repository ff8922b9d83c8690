"""Blank nodes, venues that are text, and rows without ids."""

import io

import pandas as pd
import polars as pl
import pytest
import rdflib

import kgstem
from kgstem import KgstemError
from kgstem.vocabulary import MINTED

HALL = '[ a schema:Place; schema:name "Harbour Theatre"; schema:geo [ schema:latitude {}; schema:longitude 8.1 ] ]'
FEED = f"""
    :e1 a schema:Event; schema:location {HALL.format("50.10")} .
    :e2 a schema:Event; schema:location {HALL.format("50.1")} .
    :e3 a schema:Event; schema:location {HALL.format("50.1001")} .
    :e4 a schema:Event; schema:location "Old Dock, 1 Quay Street" .
    :e5 a schema:Event; schema:location [ schema:name "Attic" ] .
    :shop a schema:Organization; schema:location "2 High Street" ."""


def test_blank_nodes_and_written_venues_are_places(write, entities, read):
    path = write("a.ttl", FEED)
    found = entities(path)
    assert sorted(own["label"] for own in found.values()) == [["Attic"], *[["Harbour Theatre"]] * 2, ["Old Dock"]]
    assert {"label": ["Old Dock"], "address": ["1 Quay Street"]} in found.values()
    assert (read(path).made_ids, read(path).skipped) == ({"made from content": 4, "exact copies merged": 1}, {})
    [link] = kgstem.dedupe(path, "place")
    assert found[link.source]["label"] == found[link.target]["label"] == ["Harbour Theatre"]


def test_ids_are_the_same_in_any_syntax_and_mapping(write, read):
    path = write("a.ttl", FEED)
    graph, ids = rdflib.Graph().parse(path), read(path).ids.to_list()
    for source in (graph, write("a.jsonld", graph.serialize(format="json-ld"))):
        assert read(source).ids.to_list() == ids
    assert read(path, {"class": "schema:Place", "fields": {"all": {"kind": "description"}}}).ids.to_list() == ids
    fused = kgstem.fuse(path, links=kgstem.dedupe(path, "place")).to_graph()
    venues = set(fused.objects(None, rdflib.URIRef("http://schema.org/location"))) - {rdflib.Literal("2 High Street")}
    assert len(venues) == 3 and set(map(str, venues)) < set(ids)


def test_ids_never_change(write, read):
    """They are in users' links and labels."""
    assert read(write("a.ttl", FEED)).ids.str.strip_prefix(MINTED).to_list() == [
        "4e4b09e942163e134dac",
        "59c4e2c21910109396cb",
        "b297f946489a75874436",
        "cba8b1ee7cde15edd8e0",
    ]
    assert read(write("a.csv", "name,lat,lon\nA,1.5,2\n")).ids.to_list() == [MINTED + "58057e3ba5d62ae06fb9"]


def test_blank_nodes_in_a_cycle_are_told_apart(write, read):
    cycles = (f'_:p{n} a dul:Place; :near _:q{n} . _:q{n} :near _:p{n}; rdfs:label "{n % 2}" .' for n in range(3))
    assert len(read(write("a.ttl", "".join(cycles))).ids) == 2


def test_links_between_blank_places_help_their_events(write):
    event = ':e{} a schema:Event; schema:name "Trio"; schema:location {} .'
    path = write("a.ttl", event.format(1, HALL.format(50.1)) + event.format(2, '"The Dock"'))
    a, b = kgstem.extract(path, path.with_name("a.parquet"), "place").ids
    links = kgstem.dedupe(path, "event", place_links=pl.DataFrame({"source": [a], "target": [b]}))
    assert links.run.job.entities.shown(0)["venue"] == links.run.job.entities.shown(1)["venue"]


ROWS = ["Harbour Theatre,50.1,8.1", "Old Dock,51.5,7", "The Harbour Theatre,50.1,8.1", "Old Dock,51.5,7"]


def test_rows_get_ids_from_their_content_and_links_lead_back(write, read, cli):
    path = write("a.csv", "\n".join(["name,lat,lon", *ROWS]))
    numbered = write("b.csv", pd.read_csv(path)[::-1].reset_index(drop=True)[["lon", "lat", "name"]].to_csv())
    assert read(path).ids.to_list() == read(numbered).ids.to_list()
    assert read(path).made_ids == {"made from content": 3, "exact copies merged": 1}
    outcome = cli("dedupe", path, "--show", "label")
    [link] = pl.read_csv(io.StringIO(outcome.out)).to_dicts()
    rows = {link[f"{end}_row"]: link[f"{end}_label"] for end in ("source", "target")}
    assert rows == {2: "Harbour Theatre", 4: "The Harbour Theatre"}
    assert len(kgstem.fuse(path, links=write("links.csv", outcome.out)).frame) == 2


def test_rows_that_share_an_id_are_told_apart_and_reported(write, entities, cli):
    path = write("a.csv", "id,name,lat,lon\n" + "\n".join(f"{n},{row}" for n, row in zip("1213", ROWS, strict=True)))
    assert [name[:2] for name in entities(path)] == ["1~", "1~", "2", "3"]
    outcome = cli("dedupe", path)
    assert "`1` on line 2 and line 4" in outcome.err and "repeated 2" in outcome.err


def test_show_takes_fields_columns_and_paths(write):
    table = pl.DataFrame({"id": ["a"], "name": "Harbour Theatre", "lat": 50.1, "lon": 8.1, "seats": 300})
    path = write("a.ttl", ':b a dul:Place; rdfs:label "=Harbour Theatre"; geo:lat 50.1; geo:long 8.1; dc:creator "X" .')
    links = kgstem.link(table, path, "place", show="name")
    assert links.to_frame(show=["seats", "dc:creator"]).row(0)[4:] == ("300", None, None, "X")
    links.write(path.with_name("links.csv"))
    assert path.with_name("links.csv").read_text().endswith(",Harbour Theatre,'=Harbour Theatre\n")
    with pytest.raises(KgstemError, match="Did you mean `label`"):
        kgstem.link(table, path, "place", show="lable")


def test_pandas_frames_serve_as_gold_and_links():
    table = pd.DataFrame({"id": [1, 2, 3], "name": "Harbour Theatre", "lat": 50.1, "lon": 8.1})
    gold = pd.DataFrame({"source": [1, 1], "target": [2, 3], "match": [True, False]})
    assert [(source, target) for source, target, *_ in kgstem.dedupe(table, gold=gold)] == [("1", "2")]
    assert kgstem.evaluate(gold.iloc[:, :2], gold).precision == 0.5
    assert len(kgstem.fuse(table, links=gold).frame) == 2
