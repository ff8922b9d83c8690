import csv
import random

import pytest
import rdflib

import kgstem
from kgstem.files import bundled
from kgstem.vocabulary import PREFIXES

X = rdflib.Namespace("http://x.example/")
NS = {name: rdflib.Namespace(iri) for name, iri in PREFIXES.items()}
RDFS, GEO, SCHEMA, LODE, OWL, RDF = (NS[name] for name in ("rdfs", "geo", "schema", "lode", "owl", "rdf"))
CITY = """
:a a dul:Place ; dc:publisher "A" ; rdfs:label "The \\"Old\\" Inn and Rooms" ; rdfs:comment "Old." ;
  geo:lat 43.1 ; geo:long 7.1 ;
   schema:location [ schema:streetAddress "1 High Street" ] ; schema:telephone "111" .
:b a dul:Place ; dc:publisher "B" ; rdfs:label "Old Inn" ; rdfs:comment "Very old." ; geo:lat 43.2 ; geo:long 7.2 ;
   schema:location :b-address ; schema:telephone "222" .
:b-address schema:streetAddress "1 High" ; schema:postalCode "4100" .
:c a <https://schema.org/Hotel> ; dc:publisher "C" ; <https://schema.org/name> "Old Inn" ;
  geo:location [ geo:lat 43.2 ; geo:long 7.2 ] .
:other a dul:Place ; rdfs:label "Bar", "Pub" ; geo:location [ geo:lat 1.5 ; geo:long 2.5 ] .
:show a lode:Event ; lode:atPlace :c .
"""


@pytest.fixture
def fused(turtle):
    def run(data=CITY, links=":a owl:sameAs :b . :c owl:sameAs :b .", **options):
        return kgstem.fuse(turtle("city.ttl", data), links=turtle("links.ttl", links), **options).to_graph()

    return run


def texts(graph, subject, path):
    return sorted(map(str, graph.objects(subject, path)))


def points(graph, subject):
    nodes = [node for node in (subject, *graph.objects(subject, GEO.location)) if (node, GEO.lat, None) in graph]
    return sorted((texts(graph, node, GEO.lat), texts(graph, node, GEO.long)) for node in nodes)


def test_one_entity_with_the_commonest_values(fused):
    graph = fused()
    assert not {X.b, X.c} & set(graph.subjects())
    assert set(graph.objects(X.a, OWL.sameAs)) == {X.b, X.c}
    assert texts(graph, X.a, RDFS.label | rdflib.URIRef("https://schema.org/name")) == ["Old Inn"]
    assert points(graph, X.a) == [(["43.2"], ["7.2"])]
    assert texts(graph, X.a, SCHEMA.telephone) == ["111", "222"]
    assert texts(graph, X.a, RDFS.comment) == ["Old.", "Very old."]


def test_references_are_rewritten_and_the_rest_is_untouched(fused):
    graph = fused()
    assert graph.value(X.show, LODE.atPlace) == X.a
    assert (texts(graph, X.other, RDFS.label), points(graph, X.other)) == (["Bar", "Pub"], [(["1.5"], ["2.5"])])
    assert len(list(graph.subject_objects(GEO.lat))) == 2


def test_an_address_is_completed_from_another_record(fused):
    graph = fused()
    (address,) = graph.objects(X.a, SCHEMA.location)
    assert texts(graph, address, SCHEMA.streetAddress | SCHEMA.postalCode) == ["1 High Street", "4100"]


def test_each_value_keeps_its_origins(fused):
    graph = fused()
    origins = {
        str(graph.value(node, RDF.object)): set(graph.objects(node, NS["prov"].wasDerivedFrom))
        for node in graph.subjects(RDF.subject)
    }
    assert (origins["Old Inn"], origins["111"], origins["4100"]) == ({X.b, X.c}, {X.a}, {X.b})
    assert all(
        tuple(graph.value(node, part) for part in (RDF.subject, RDF.predicate, RDF.object)) in graph
        for node in graph.subjects(RDF.subject)
    )


def test_rules_per_field_and_property(fused):
    graph = fused(prefer="b", rules={"label": "longest", "phone": "preferred", "rdfs:comment": "longest"})
    assert texts(graph, X.b, RDFS.label | SCHEMA.telephone | RDFS.comment) == [
        "222",
        'The "Old" Inn and Rooms',
        "Very old.",
    ]
    assert texts(graph, X.b, SCHEMA.location / SCHEMA.streetAddress) == ["1 High"]


def test_all_points_stay_whole(fused):
    assert points(fused(rules={"geo": "all"}), X.a) == [(["43.1"], ["7.1"]), (["43.2"], ["7.2"]), (["43.2"], ["7.2"])]


def test_half_a_point_or_a_placeholder_never_wins(fused):
    data = ":a geo:lat 43.12345 . :b geo:lat 0.0 ; geo:long 0.0 . :c geo:lat 1.5 ; geo:long 2.5 ."
    assert points(fused(data, prefer="http://x.example/a"), X.a) == [(["1.5"], ["2.5"])]


def test_each_language_keeps_a_name(fused):
    data = ':a rdfs:label "Inn"@en . :b rdfs:label "Auberge"@fr, "The Inn"@en . :c rdfs:label "Inn" .'
    assert texts(fused(data), X.a, RDFS.label) == ["Auberge", "Inn"]


def test_events_keep_one_time_and_their_venues_survive(fused):
    data = """:a rdfs:label "Gig" ; schema:startDate "2027-05-01T20:00" ; schema:endDate "2027-05-01T22:00" ;
  lode:atPlace :hall .
    :b rdfs:label "Gig" ; schema:startDate "2027-05-01" ; schema:endDate "2027-05-01T19:00:00" ; lode:atPlace :club .
    :hall rdfs:label "Town Hall" . :club rdfs:label "Club" ."""
    graph = fused(data, ":a owl:sameAs :b .")
    assert texts(graph, X.a, SCHEMA.startDate | SCHEMA.endDate) == ["2027-05-01T20:00", "2027-05-01T22:00"]
    assert (list(graph.objects(X.a, LODE.atPlace)), texts(graph, X.club, RDFS.label)) == ([X.hall], ["Club"])


def test_a_node_with_an_iri_of_its_own_is_never_dropped(fused):
    data = """:a schema:startDate "2027" ; lode:atPlace :p . :b schema:startDate "2027" ; lode:atPlace :q .
    :p geo:lat 1.5 ; geo:long 2.5 . :q geo:lat 3.5 ; geo:long 4.5 ."""
    graph = fused(data, ":a owl:sameAs :b .")
    assert (list(graph.objects(X.a, LODE.atPlace)), points(graph, X.q)) == ([X.p], [(["3.5"], ["4.5"])])


def test_declared_differences_and_absent_records(fused):
    graph = fused(
        CITY + ":a owl:differentFrom :c .", ":a owl:sameAs :b . :b owl:sameAs :c . :other owl:sameAs dbr:Bar ."
    )
    assert {X.a, X.b, X.c} <= set(graph.subjects(RDF.type))
    assert graph.value(X.other, OWL.sameAs) == NS["dbr"].Bar


def test_an_earlier_iri_is_kept_when_a_cluster_grows(fused, tmp_path):
    fused(links=":b owl:sameAs :c .", output=tmp_path / "old.nt")
    assert set(fused(previous=tmp_path / "old.nt").objects(X.b, OWL.sameAs)) == {X.a, X.c}


def test_the_order_of_triples_changes_nothing(turtle, tmp_path):
    lines = rdflib.Graph().parse(turtle("c.ttl", CITY)).skolemize().serialize(format="nt").splitlines(True)
    outputs = set()
    for seed in range(3):
        random.Random(seed).shuffle(lines)
        (tmp_path / "c.nt").write_text("".join(lines))
        kgstem.fuse(tmp_path / "c.nt", links=turtle("l.ttl", ":a owl:sameAs :b, :c ."), output=tmp_path / "o.nt")
        outputs.add((tmp_path / "o.nt").read_text())
    assert len(outputs) == 1


def test_two_sources_keep_their_blank_nodes_apart(turtle):
    one, two = (
        turtle(f"{n}.ttl", f':{n} rdfs:label "{n}" ; geo:location _:p . _:p geo:lat {x} ; geo:long {x}1 .')
        for n, x in (("a", 1.5), ("b", 2.5))
    )
    graph = kgstem.fuse(one, two, links=turtle("l.ttl", ":a owl:sameAs :b ."), prefer=str(two)).to_graph()
    assert points(graph, X.b) == [(["2.5"], ["2.51"])]


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["-o", "city.ttl"], "city.ttl"),
        (["-o", "links.ttl"], "links.ttl"),
        (["--rule", "lable=all"], "Did you mean `label`"),
        (["--rule", "label=best"], "most-common"),
        (["--rule", "label"], "FIELD=RULE"),
        (["--rule", "label=preferred"], "--prefer"),
        (["--prefer", "Z"], "A, B, C"),
    ],
)
def test_refusals_leave_the_input_alone(cli, turtle, monkeypatch, tmp_path, extra, message):
    monkeypatch.chdir(tmp_path)
    inputs = [turtle("city.ttl", CITY), turtle("links.ttl", ":a owl:sameAs :b .")]
    before = [path.read_text() for path in inputs]
    outcome = cli("fuse", "city.ttl", "--links", "links.ttl", *extra)
    assert outcome.code == 1 and message in outcome.err
    assert [path.read_text() for path in inputs] == before


def test_two_sources_that_use_one_iri_for_two_things_are_refused(turtle):
    one, two = turtle("one.ttl", ":a a :T ."), turtle("two.ttl", ":a a :T . :b a :T .")
    with pytest.raises(kgstem.KgstemError, match="Both sources"):
        kgstem.fuse(one, two, links=turtle("l.ttl", ":a owl:sameAs :b ."))


def test_a_bad_language_tag_is_written_as_undetermined(fused):
    graph = fused(':a rdfs:label "Inn"@hunengfreeng . :b a :T .')
    assert graph.value(X.a, RDFS.label).language == "und"


def test_links_that_do_not_mean_identity_are_refused(fused):
    with pytest.raises(kgstem.KgstemError, match="closeMatch"):
        fused(links=":a skos:closeMatch :b .")


def test_a_table_gives_a_table(cli, tmp_path):
    (tmp_path / "t.csv").write_text(
        "id,name,lat,lon,phone,note\n1,Inn,43.12345,,111,=1+1\n2,The Inn,43.2,-7.2,222,\n3,Inn,,,111,\n4,Bar,1,2,,\n"
    )
    (tmp_path / "l.csv").write_text("1,2\n2,3\n")
    rows = list(csv.reader(cli("fuse", tmp_path / "t.csv", "--links", tmp_path / "l.csv").out.splitlines()))
    assert rows[0] == ["id", "name", "lat", "lon", "phone", "note", "same as", "value origins"]
    assert rows[1][:7] == ["1", "Inn", "43.2", "-7.2", "111 | 222", "'=1+1", "2 | 3"] and "lat: 2" in rows[1][7]
    assert rows[2] == ["4", "Bar", "1", "2", "", "", "", ""]


def test_the_example_city_fused_by_its_gold_is_valid(cli, tmp_path):
    gold = bundled("gold")
    outcome = cli(
        "fuse", gold / "city", "--links", gold / "places.csv", "--links", gold / "events.csv", "-o", tmp_path / "o.ttl"
    )
    assert outcome.code == 0, outcome.err
    assert kgstem.validate(tmp_path / "o.ttl").count("Violation") <= kgstem.validate(gold / "city").count("Violation")


def test_a_table_is_fused_with_rdf_and_its_blank_venues(turtle, tmp_path):
    shows = turtle(
        "shows.ttl",
        """:show a schema:Event ; schema:name "Gig" ; schema:startDate "2027-05-01" ; schema:location
        [ a schema:Place ; schema:name "Old Inn" ; schema:geo [ schema:latitude 43.2 ; schema:longitude 7.2 ] ] .""",
    )
    (table := tmp_path / "inns.csv").write_text("id,name,lat,lon,phone\n7,Old Inn,43.2,7.2,111\n")
    links = kgstem.dedupe([shows, table], "place", base=str(X))
    graph = kgstem.fuse([shows, table], links=links, base=str(X), prefer="inns.csv").to_graph()
    assert graph.value(X.show, SCHEMA.location) == X["7"]
    assert texts(graph, X["7"], SCHEMA.name | SCHEMA.telephone) == ["111", "Old Inn"]
    with pytest.raises(kgstem.KgstemError, match="--base"):
        kgstem.fuse([shows, table], links=links)


def test_what_is_passed_over_is_counted(tmp_path):
    (tmp_path / "a.nt").write_text('<urn:a> <urn:p> "x" .\nbroken\n')
    (tmp_path / "links.nt").write_text("")
    assert "Skipped invalid lines: 1" in str(
        kgstem.fuse(tmp_path / "a.nt", links=tmp_path / "links.nt", skip_invalid=True)
    )
