from datetime import date, timedelta

import polars as pl
import pytest

import kgstem
from kgstem import KgstemError
from kgstem.links import write_links
from kgstem.publishing import check_destination
from kgstem.sparql import open_store
from kgstem.sparql.ledger import companion_of, set_iri
from kgstem.vocabulary import MINTED, PREFIXES, SAME_AS
from tests.support.links import as_turtle, entity, made_links, made_triples
from tests.support.made import notes

GRAPH = "http://example.org/links#é"
MENTIONS = "http://schema.org/mentions"


def publish(server, numbers, score=0.9, **options):
    return kgstem.publish(made_links(numbers, score), server.url, graph=GRAPH, **options)


def scores(server):
    query = f"SELECT ?a (STR(?n) AS ?score) {{ GRAPH <{companion_of(GRAPH)}> {{ ?link <urn:kgstem:score> ?n ; "
    rows = server.select(query + "<http://www.w3.org/1999/02/22-rdf-syntax-ns#subject> ?a } FILTER(?n > 0.5) }")
    return sorted((subject, float(score)) for subject, score in rows)


def test_publishing_again_writes_the_difference_and_unpublishing_restores_the_graph(server):
    theirs = made_triples([0, 5, 2000]) | made_triples([1], MENTIONS)
    server.load(as_turtle(theirs), GRAPH)
    first = publish(server, range(1100))
    assert (first.added, first.already_there) == (1098, 2)
    assert server.triples(GRAPH) == theirs | made_triples(range(1100))

    second = publish(server, range(3, 1102))
    assert (second.added, second.removed, second.kept_for_others) == (2, 2, 1)
    assert server.triples(GRAPH) == theirs | made_triples(range(3, 1102))

    kgstem.unpublish(server.url, graph=GRAPH)
    assert server.triples(GRAPH) == theirs
    assert server.triples(companion_of(GRAPH)) == set()


@pytest.mark.parametrize("first_out, last_out", ["ab", "ba"])
def test_removing_one_of_two_sets_leaves_the_other_whole(server, first_out, last_out):
    sets = {"a": range(6), "b": range(3, 9)}
    server.load(as_turtle(made_triples([4])), GRAPH)
    for name, numbers in sets.items():
        publish(server, numbers, name=name)
    kgstem.unpublish(server.url, graph=GRAPH, name=first_out)
    assert server.triples(GRAPH) == made_triples(sets[last_out])
    kgstem.unpublish(server.url, graph=GRAPH, name=last_out)
    assert server.triples(GRAPH) == made_triples([4])


def test_a_link_that_its_author_deleted_and_we_wrote_again_is_ours(oxigraph):
    oxigraph.load(as_turtle(made_triples([1])), GRAPH)
    publish(oxigraph, [1], name="a")
    oxigraph.update(f"CLEAR GRAPH <{GRAPH}>")
    publish(oxigraph, [1], name="b")
    kgstem.unpublish(oxigraph.url, graph=GRAPH, name="b")
    assert oxigraph.triples(GRAPH) == made_triples([1])
    kgstem.unpublish(oxigraph.url, graph=GRAPH, name="a")
    assert oxigraph.triples(GRAPH) == set()


def test_scores_can_be_queried_and_follow_the_latest_run(server):
    for score in (0.987654, 1.0, 0.6, None):
        publish(server, [1, 2], score)
        assert scores(server) == ([(entity(1), score), (entity(2), score)] if score else [])


def test_provenance_is_replaced_and_keeps_text_as_text(server):
    mapping = 'é "} }; DROP ALL #\n\\u0022 \\'
    for numbers in ([1, 2], [1, 2, 3]):
        links = made_links(numbers, provenance={"source": "nice.ttl", "mapping": mapping})
        kgstem.publish(links, server.url, graph=GRAPH, name='nightly "run"')
    assert server.select(f"""
        PREFIX void: <http://rdfs.org/ns/void#> PREFIX prov: <http://www.w3.org/ns/prov#> PREFIX k: <urn:kgstem:>
        SELECT ?name ?count ?mapping ?version ?added {{ GRAPH <{companion_of(GRAPH)}> {{
            ?set a void:Linkset ; k:name ?name ; void:triples ?count ; k:mapping ?mapping ; k:version ?version ;
                prov:wasGeneratedBy [ prov:endedAtTime ?time ; k:linksAdded ?added ] }} }}
    """) == [('nightly "run"', "3", mapping, kgstem.__version__, "1")]


def test_any_predicate_is_published_but_never_a_link_between_equal_iris(oxigraph, tmp_path):
    publish(oxigraph, [1])
    kgstem.publish(made_links([1], predicate=MENTIONS), oxigraph.url, graph=GRAPH, allow_removal=True)
    assert oxigraph.triples(GRAPH) == made_triples([1], MENTIONS)
    (tmp_path / "links.nt").write_text(as_turtle([("urn:a", SAME_AS, "urn:a"), ("urn:a", SAME_AS, "urn:b")]))
    kgstem.publish(tmp_path / "links.nt", oxigraph.url, graph="urn:other")
    assert oxigraph.triples("urn:other") == {("urn:a", SAME_AS, "urn:b")}


def test_removing_over_a_fifth_needs_confirmation(oxigraph):
    publish(oxigraph, range(100))
    with pytest.raises(KgstemError, match=r"(?s)25 of.*100.*--allow-removal.*--name"):
        publish(oxigraph, range(75))
    assert oxigraph.triples(GRAPH) == made_triples(range(100))
    assert publish(oxigraph, range(80)).removed == 20
    publish(oxigraph, [], allow_removal=True)
    assert oxigraph.triples(GRAPH) == set()


def test_links_of_past_events_may_go(server):
    days = [date.today() + timedelta(days=-2 if number < 5 else 9) for number in range(10)]
    kgstem.publish(made_links(range(10), until=pl.Series(days)), server.url, graph=GRAPH)
    with pytest.raises(KgstemError, match="--allow-removal"):
        publish(server, range(5))
    assert publish(server, range(5, 10)).removed == 5
    assert not any("until" in predicate for _, predicate, _ in server.triples(companion_of(GRAPH)))


def test_an_unchanged_set_is_not_read_again_but_is_mended(server, proxy):
    publish(server, range(30))
    watched = proxy(server.url)
    assert publish(watched, range(30)).added == 0
    assert not any("rdf-syntax-ns#object" in request.query for request in watched.requests)
    server.update(f"DELETE DATA {{ GRAPH <{GRAPH}> {{ {as_turtle(made_triples([8]))} }} }}")
    assert publish(server, range(30)).added == 1


def test_every_engine_takes_percent_signs_and_is_left_as_it_began(engine):
    publish(engine, range(8))
    publish(engine, range(1, 9))
    assert engine.triples(GRAPH) == made_triples(range(1, 9))
    kgstem.unpublish(engine.url, graph=GRAPH)
    assert engine.select("SELECT ?s { GRAPH ?g { ?s ?p ?o } FILTER(REGEX(STR(?g), 'kgstem|example')) }") == []


def test_links_to_blank_nodes_are_counted_and_left_out(oxigraph):
    frame = pl.DataFrame({"source": ["urn:a", "urn:a"], "target": ["urn:b", MINTED + "12ab"]})
    with notes() as told:
        kgstem.publish(frame, oxigraph.url, graph=GRAPH)
    assert oxigraph.triples(GRAPH) == {("urn:a", SAME_AS, "urn:b")}
    assert "1 left out" in told[0]


def test_each_link_keeps_its_relation(oxigraph, tmp_path):
    triples = {("urn:a", PREFIXES["skos"] + relation, "urn:b") for relation in ("exactMatch", "broadMatch")}
    (tmp_path / "links.nt").write_text(as_turtle(triples))
    kgstem.publish(tmp_path / "links.nt", oxigraph.url, graph=GRAPH)
    assert oxigraph.triples(GRAPH) == triples


def test_a_dry_run_sends_no_update(oxigraph, proxy):
    publish(oxigraph, range(4))
    watched = proxy(oxigraph.url)
    report = publish(watched, range(3, 5), dry_run=True)
    assert (report.added, report.removed) == (1, 3)
    assert kgstem.unpublish(watched.url, graph=GRAPH, dry_run=True).removed == 4
    assert not any(request.update for request in watched.requests)


def test_a_newer_layout_is_refused(oxigraph):
    oxigraph.load(f"<{set_iri(GRAPH, 'other')}> <urn:kgstem:layoutVersion> 2 .", companion_of(GRAPH))
    with pytest.raises(KgstemError, match=r"layout 2.*Upgrade"):
        publish(oxigraph, [1])


def test_the_commands_on_an_embedded_store(cli, tmp_path):
    file, folder = tmp_path / "links.ttl", tmp_path / "store"
    write_links(made_links([1, 2]), file)
    where = "--to", folder, "--graph", GRAPH
    check_destination(folder, GRAPH)
    assert "would have 2 links: 2 added" in cli("publish", file, *where, "--dry-run").err
    assert not folder.exists()
    assert "2 added" in cli("publish", file, *where).err
    assert open_store(folder).exists(f"GRAPH <{GRAPH}> {{ <{entity(1)}> <{SAME_AS}> <{entity(1, 'b')}> }}")
    assert "Its sets are: default" in cli("unpublish", *where, "--name", "typo").err
    assert "2 removed" in cli("unpublish", *where).err
    assert not open_store(folder).exists("GRAPH ?g { ?s ?p ?o }")


@pytest.mark.parametrize(
    "target, store, graph, message",
    [
        ("http://example.org/a> } }; DROP ALL #", "store", "urn:g", "not an IRI"),
        ("http://example.org/100%", "store", "urn:g", "not an IRI"),
        ("urn:b", "store", "links", "--graph"),
        ("urn:b", "store", companion_of("urn:g"), "own records"),
        ("urn:b", ".", "urn:g", "not an embedded store"),
        ("urn:b", "no/such/store", "urn:g", "does not exist"),
        ("urn:b", "localhost:7878", "urn:g", "starts with http://"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(cli, tmp_path, monkeypatch, target, store, graph, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "links.csv").write_text(f"source,target\nurn:a,{target}\n")
    outcome = cli("publish", "links.csv", "--to", store, "--graph", graph)
    assert outcome.code == 1 and message in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["links.csv"]
