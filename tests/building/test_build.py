"""From a job file to a published KB."""

import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest
from rdflib import OWL, RDF, BNode, Namespace, URIRef

import kgstem
from benchmarks.nights import BASE, GRAPH
from kgstem import KgstemError
from kgstem.files import bundled

S = Namespace("http://schema.org/")
INN = ':inn a s:Place ; s:name "Old Inn" ; s:geo [ s:latitude 43.2 ; s:longitude 7.2 ] .\n'


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*") if "store" not in path.parts}


def shows(days, first=None):
    start = first or date.today() + timedelta(5)
    return "".join(
        f""":show{day} a s:Event ; s:name "Show {day}" ; s:startDate "{start + timedelta(day)}T20:00" ;
        s:location [ a s:Place ; s:name "Hall {day}" ; s:geo [ s:latitude 4{day}.5 ; s:longitude 7.5 ] ] .\n"""
        for day in days
    )


def test_the_city_is_published_once_and_never_read_back(server, proxy, cli, job):
    shutil.copytree(bundled("gold") / "city", "city")
    server.load("<urn:x> <urn:says> 1 .", GRAPH)
    server.load(Path("city/guide.nt"), "urn:guide")
    Path("city/guide.nt").unlink()
    watched = proxy(server.url)
    job(sources=["city/", watched.url], publish={"to": watched.url, "graph": GRAPH})
    first = cli("build", "job.yaml")
    assert first.code == 0 and "from 81 records" in first.err
    assert len(server.triples(GRAPH)) == len(Path("clean.nt").read_text().splitlines()) + 1
    assert kgstem.validate("clean.nt").conforms
    assert "Maritime Museum" in Path("job.kgstem/report.html").read_text()
    written, sent = Path("clean.nt").read_text(), len(watched.requests)
    assert "0 new, 0 merged, 0 split, 0 changed, 0 gone" in cli("build", "job.yaml").err
    assert not any(request.update for request in watched.requests[sent:])
    assert sorted(Path("clean.nt").read_text().splitlines()) == sorted(written.splitlines())


def test_tables_calendars_and_rdf_meet_in_one_graph(build):
    Path("council.csv").write_text("id;name;lat;lon;phone\n7;The Old Inn;43,2;7,2;111\n")
    Path("shows.csv").write_text("title,start,venue id\nQuiz,13/02/2030 20:00,7\n")
    Path("town.ics").write_text(
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Open mic\nDTSTART:20300201T200000\nLOCATION:Town Hall\n"
        "END:VEVENT\nEND:VCALENDAR\n"
    )
    graph = build(INN, sources=["feed.ttl", "council.csv", "shows.csv", "town.ics"], prefer="council.csv").to_graph()
    events = list(graph.subjects(RDF.type, S.Event))
    said = {
        tuple(str(graph.value(event, path)) for path in (S.name, S.startDate, S.location / S.name)) for event in events
    }
    assert said == {("Quiz", "2030-02-13T20:00:00", "The Old Inn"), ("Open mic", "2030-02-01T20:00:00", "Town Hall")}
    assert all(node.startswith(BASE) for event in events for node in (event, graph.value(event, S.location)))
    assert not any(isinstance(node, BNode) for node in graph.all_nodes())


def test_any_mapping_and_its_table(build):
    Path("people.yaml").write_text(
        "class: foaf:Person\nfields: {name: {kind: name, path: foaf:name}, born: {kind: time}}"
    )
    Path("people.csv").write_text("id,name,born\n1,Ada Lovelace,1815-12-10\n2,Alan Turing,1912-06-23\n")
    keys = {"sources": ["people.csv"], "match": ["people.yaml"]}
    first = build("", **keys)
    Path("people.csv").write_text("id,name,born\n3,Ada Lovelace,1815-12-10\n4,Alan M. Turing,1912-06-23\n")
    assert build("", **keys).members["entity"].to_list() == first.members["entity"].to_list()
    assert "1815-12-10" in Path("clean.nt").read_text()


def test_what_violates_the_shapes_is_left_out_and_listed(build):
    feed = (
        shows(range(5))
        + """
        :show0 s:endDate "soon" . :undated a s:Event ; s:name "Some day" ; s:offers [ s:price 5 ] .
        :half a s:Place ; s:name "Half" ; s:latitude 43.9 . :hall a s:Place ; s:address "Town Hall" ."""
    )
    built = build(feed, allow_removal=False)
    assert sorted(built.violations.select("left out", "records").rows()) == [
        ("entity", "http://a.example/undated"),
        ("value", "http://a.example/half"),
        ("value", "http://a.example/show0"),
    ]
    assert kgstem.validate("clean.nt").conforms
    graph = built.to_graph()
    assert {"Half", "Town Hall", "Show 0"} <= set(map(str, graph.objects(None, S.name)))
    assert (None, S.price, None) not in graph and "entity 1, value 2" in str(built)
    with pytest.raises(KgstemError, match=r"violate the shapes.*needs a start"):
        build(feed.replace("startDate", "doorTime"), allow_removal=False)


def test_a_box_leaves_the_rest_out(build):
    built = build(INN + shows([8]), bbox=[7, 43, 8, 44])
    assert set(built.to_graph().objects(None, OWL.sameAs)) == {URIRef("http://a.example/inn")}
    assert "Show" not in Path("clean.nt").read_text()


def test_a_listing_may_lose_its_past_events_with_their_venues_but_no_others(build):
    first = date.today() - timedelta(5)
    build(shows(range(9), first))
    assert build(shows(range(4, 9), first), allow_removal=False).counts["gone"] == 8
    before = Path("clean.nt").read_text()
    with pytest.raises(KgstemError, match="4 of the 10 entities"):
        build(shows(range(4, 7), first), allow_removal=False)
    assert Path("clean.nt").read_text() == before


def test_a_file_that_is_gone_stops_the_build(build):
    Path("more").mkdir()
    for name in ("Bar", "Pub"):
        Path(f"more/{name}.csv").write_text(f"id,name,lat,lon\n1,{name},{40 + ord(name[0]) / 10},7\n")
    keys = {"sources": ["feed.ttl", "more/"], "origins": "origins.nt"}
    build(shows(range(5)) + INN + INN.replace(":inn", ":inn2"), **keys)
    assert "<http://a.example/inn2> ." in Path("origins.nt").read_text()
    Path("more/Pub.csv").unlink()
    with pytest.raises(KgstemError, match=r"since the last run: more/Pub\.csv\."):
        build(shows(range(5)) + INN, allow_removal=False, **keys)


def test_a_dry_run_and_a_source_that_is_down_change_nothing(build, job, cli, oxigraph, proxy, monkeypatch):
    keys = {"publish": {"to": oxigraph.url, "graph": GRAPH}}
    build(INN, **keys)
    Path("more.ttl").write_text('<urn:bar> a <http://schema.org/Place> ; <http://schema.org/name> "Bar" .')
    for sources, said in ((["feed.ttl", "more.ttl"], "1 new"), (["feed.ttl", f"{oxigraph.root}/nowhere"], "Error")):
        job(sources=sources, **keys)
        before = contents(), oxigraph.triples(GRAPH)
        assert said in cli("build", "job.yaml", *["--dry-run"] * (said != "Error")).err
        assert (contents(), oxigraph.triples(GRAPH)) == before


def test_all_mistakes_are_told_at_once(cli):
    Path("feeds").mkdir()
    Path("job.yaml").write_text(
        "sources: [feeds/, absent.ttl, {source: feeds, seperator: x}]\nmatch: [place, evnt]\nbase: http://a.example/id\n"
        "treshold: 0.6\nmax_cluster: many\noutput: feeds/clean.nt\npublish: {to: store}\nshapes: [none.ttl]\n"
    )
    before, outcome = contents(), cli("build", "job.yaml")
    assert outcome.code == 1 and "The job has 9 errors" in outcome.err
    for said in ("absent.ttl", "separator", "evnt", "id/", "threshold", "whole number", "part of the input", "line 7"):
        assert said in outcome.err
    assert contents() == before


def test_another_namespace_is_refused(build):
    build(INN)
    with pytest.raises(KgstemError, match="Put `base` back"):
        build(INN, base="http://b.example/")


def test_the_kb_spells_schema_org_one_way(build):
    build('@prefix t: <https://schema.org/> . :a a t:Place; t:name "Ritz" . :b a s:Place; s:name "Savoy" .')
    written = Path("clean.nt").read_text()
    assert "https://schema.org" not in written and written.count("<http://schema.org/name>") == 2
