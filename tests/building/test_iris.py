"""IRIs that last."""

import shutil
from pathlib import Path
from random import Random

import pytest
from rdflib import DCTERMS, OWL, Literal, URIRef

import kgstem
from benchmarks.nights import BASE, GRAPH, City, Tally
from kgstem.building.job_file import read_job_file
from kgstem.building.reviewing import job_to_review
from kgstem.reviewing import Session

PLACES = {"Ritz": 43.1, "Savoy": 43.2, "Negresco": 43.3}


def hotels(suffix="", **ids):
    """Each keyword is a hotel, and its letters are the ids of its records."""
    lines = (
        f':{own} a s:Place ; s:name "Hotel {name}{suffix}" ; s:geo [ s:latitude {PLACES[name]} ; s:longitude 7.2 ] .'
        for name, letters in ids.items()
        for own in letters
    )
    return "\n".join(lines)


def iris(built):
    return {record.rpartition("/")[2]: entity for record, entity in built.members.select("record", "entity").rows()}


def changed(built):
    return {change: count for change, count in built.counts.items() if count}


def test_an_iri_outlives_its_records_and_waits_for_them(build):
    first = iris(build(hotels(Ritz="ab", Savoy="c")))
    assert first["a"] == first["b"] != first["c"] and first["c"].startswith(BASE)
    second = build(hotels(Ritz="bd", Negresco="e"))
    assert iris(second)["d"] == first["a"] and iris(second)["e"] not in first.values()
    assert changed(second) == {"new": 1, "gone": 1}
    assert (URIRef(first["c"]), OWL.deprecated, Literal(True)) in second.to_graph()
    third = build(hotels("s", Ritz="x", Savoy="y", Negresco="z"))
    assert iris(third) == {"x": first["a"], "y": first["c"], "z": iris(second)["e"]}
    assert changed(third) == {"new": 1, "changed": 2}
    assert "gone" not in Path("job.kgstem/changes.csv").read_text()


def test_merges_and_splits(build):
    first = iris(build(hotels(Ritz="abc", Savoy="d")))
    merged = build(hotels(Ritz="abcd"))
    assert (set(iris(merged).values()), changed(merged)) == ({first["a"]}, {"merged": 1})
    split = build(hotels(Negresco="a", Ritz="bcd"))
    assert iris(split)["b"] == first["a"] and iris(split)["a"] not in first.values()
    assert split.changes.select("change", "other").rows() == [("split", first["a"])]
    assert split.to_graph().value(URIRef(first["d"]), DCTERMS.isReplacedBy) == URIRef(first["a"])
    undone = iris(build(hotels(Negresco="a", Ritz="bc", Savoy="d")))
    assert (undone["b"], undone["d"]) == (first["a"], first["d"])


def test_a_feed_that_numbers_its_records_anew(build):
    first = iris(build(hotels(Ritz="a", Savoy="b")))
    second = iris(build(hotels(Savoy="a", Negresco="b")))
    assert second["a"] == first["b"] and second["b"] not in first.values()


def test_a_recrawled_event_keeps_its_iri_and_its_blank_venue(build):
    def crawl(own, venue):
        show = f"""a s:Event ; s:name "Nora Quill Trio" ; s:startDate "2026-11-21T20:00:00" ;
            s:location [ a s:Place ; s:name "{venue}" ; s:address "1 Quay Street" ]"""
        return build(f":{own} {show} ; s:url :{own} . :e1 {show} .", prefer="http://a.example/crawl")

    first, second = crawl("crawl1", "Harbour Theatre"), crawl("crawl2", "Harbour Theater")
    assert set(first.members["entity"]) == set(second.members["entity"])
    [venue], graph = second.members.filter(mapping="place")["entity"], second.to_graph()
    event = URIRef(iris(second)["e1"])
    assert graph.value(event, URIRef("http://schema.org/location")) == URIRef(venue)
    assert graph.value(event, URIRef("http://schema.org/url")) == URIRef("http://a.example/crawl2")


def test_decisions_follow_records_that_no_build_has_seen(build, job):
    def feed(a, b):
        return hotels(Ritz=a) + hotels(Ritz=b) + f':{b} s:telephone "111" .' + hotels(Savoy="yz")

    assert build(feed("a", "b")).members["entity"].n_unique() == 2
    Path("feed.ttl").write_text(Path("feed.ttl").read_text().replace(":a ", ":c ").replace(":b ", ":d "))
    read = read_job_file(job())
    Session(job_to_review(read, None), read.decisions).decide(0, 1, False)
    for ids in ("ef", "gh"):
        found = iris(build(feed(*ids)))
        assert found[ids[0]] != found[ids[1]] and found["y"] == found["z"]


@pytest.mark.parametrize("source", ["output", "stale"])
def test_the_register_is_rebuilt_from_the_kb(build, source):
    keys = {} if source == "output" else {"publish": {"to": "store", "graph": GRAPH}}
    build(hotels(Ritz="a"), **keys)
    shutil.copy("job.kgstem/register.zip", "old.zip")
    first = iris(build(hotels(Ritz="ab", Savoy="c", Negresco="d"), **keys))
    build(hotels(Ritz="bc"), **keys)
    shutil.rmtree("job.kgstem")
    if source == "stale":
        Path("job.kgstem").mkdir()
        shutil.copy("old.zip", "job.kgstem/register.zip")
    if keys:
        Path("clean.nt").unlink()
    rebuilt = build(hotels(Ritz="xy", Negresco="d"), **keys)
    assert set(iris(rebuilt).values()) == {first["a"], first["d"]}
    assert rebuilt.to_graph().value(URIRef(first["c"]), DCTERMS.isReplacedBy) is not None


def test_nights_of_changes_and_cut_builds(oxigraph, monkeypatch):
    """A build is cut between two of its files, or before it publishes."""
    city, tally, replace, random = City(Path(), 40), Tally(), Path.replace, Random(1)
    job = city.job(oxigraph.url)
    for night in range(4):
        truth, steps = city.write(), iter(range(random.randint(1, 4) if night % 3 == 1 else 99))
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", lambda *paths, steps=steps: (next(steps), replace(*paths))[1])
            try:
                kgstem.build(job)
            except (StopIteration, RuntimeError):
                assert night % 3 == 1
            else:
                tally.judge(oxigraph.select(f"SELECT ?s ?p ?o {{ GRAPH <{GRAPH}> {{ ?s ?p ?o }} }}"), truth)
        city.advance()
    assert tally.kept >= tally.surviving - 1 > 120
    assert not tally.lost and not tally.misleading
