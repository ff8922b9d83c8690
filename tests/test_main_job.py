"""From a source to links in a store, through the command line."""

import pytest

import kgstem
from kgstem.vocabulary import SAME_AS
from tests.support.made import as_triples, made_places

GRAPH = "http://example.org/links"


@pytest.fixture
def city(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "city.nt").write_text(as_triples(made_places(150)))
    return tmp_path / "city.nt"


def test_a_store_gives_the_links_of_its_file_and_takes_them_back(cli, server, city):
    from_file = cli("dedupe", city, "-m", "place", "-o", "file.nt")
    assert all(word in from_file.err for word in ("Entities", "With", "Unreadable", "Candidates", "Clusters", "Time"))
    server.load(city, "http://example.org/city")
    for _ in range(2):  # the second run finds the links of the first in the store
        done = cli("dedupe", server.url, "-m", "place", "-o", "store.nt", "--publish", server.url, "--graph", GRAPH)
        assert done.code == 0
        assert city.with_name("store.nt").read_text() == city.with_name("file.nt").read_text()
    stored = server.select(f"SELECT ?a ?b {{ GRAPH <{GRAPH}> {{ ?a <{SAME_AS}> ?b }} }}")
    assert len(stored) > 50
    assert {f"<{a}> <{SAME_AS}> <{b}> ." for a, b in stored} == set(city.with_name("file.nt").read_text().splitlines())


@pytest.mark.parametrize("step", ["prepare_links", "Publication.apply"])
def test_links_are_saved_when_publishing_fails(cli, oxigraph, city, monkeypatch, step):
    def fail(*_):
        raise kgstem.KgstemError("The store is down.")

    with monkeypatch.context() as patch:
        patch.setattr(f"kgstem.publishing.{step}", fail)
        failed = cli("dedupe", city, "-m", "place", "-o", "out.ttl", "--publish", oxigraph.url, "--graph", GRAPH)
    assert failed.code == 1
    assert city.with_name("out.ttl").exists() == (step != "prepare_links")
    assert cli(*failed.err.split("To finish, run: kgstem ")[1].split()).code == 0
    assert len(oxigraph.triples(GRAPH)) == len(kgstem.dedupe(city, mapping="place"))


def test_an_update_url_is_not_taken_for_the_store(cli, city, oxigraph):
    outcome = cli("dedupe", city, "--publish", f"{oxigraph.root}/update", "--graph", GRAPH)
    assert outcome.code == 1
    assert "--update-url" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.ttl", "-m", "place"], "nowhere.ttl"),
        (["broken.ttl", "-m", "place"], "line 2"),
        (["city.nt", "-m", "bad.yaml"], "bad.yaml"),
        (["city.nt", "-m", "event"], "schema:Place"),
        (["city.nt", "-m", "place", "--threshold", "7"], "--threshold"),
        (["city.nt", "-m", "place", "--publish", "store"], "--graph"),
        (["plain.csv", "-m", "place"], "--base"),
        (["plain.csv", "-m", "place", "--base", "tickets"], "--base"),
        (["plain.csv", "-m", "place", "--base", "http://t.example"], "Give http://t.example/"),
        (["city.nt", "broken.ttl"], "broken.ttl, line 2"),
        (["127.0.0.1:7878/query"], "starts with http://"),
        (["city.nt", "--publish", "out.ttl", "--graph", "urn:g"], "with -o"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_earlier_output(cli, city, arguments, message):
    city.with_name("broken.ttl").write_text("<urn:a> <urn:b> <urn:c> .\n<urn:a> <urn:b> .\n")
    city.with_name("bad.yaml").write_text("fields: {label: {kind: nome, path: 'rdfs:label'}}")
    city.with_name("plain.csv").write_text("id,label\n1,Hotel Aston\n2,Hotel Aston\n")
    city.with_name("links.nt").write_text("earlier")
    outcome = cli("dedupe", *arguments, "-o", "links.nt")
    assert outcome.code == 1
    assert outcome.err.count("Error:") == 1
    assert message in outcome.err
    assert city.with_name("links.nt").read_text() == "earlier"
