import random
import tempfile

import pyoxigraph
import pytest

from kgstem import KgstemError, sources
from kgstem.mapping import load_mapping
from kgstem.mapping.paths import parse_path, to_sparql
from kgstem.sources import index
from kgstem.sources.extraction import records_from_stream
from kgstem.sparql import ledger

POINT = ["43.5 7.25"]


@pytest.mark.parametrize(
    ("turtle", "expected"),
    [
        ('a <http://www.ontologydesignpatterns.org/ont/dul/DUL.owl#Place>; rdfs:label "A", " ", ""', {"label": ["A"]}),
        ('a <https://schema.org/Bakery>; <https://schema.org/name> "A"; rdfs:label "A"@en', {"label": ["A"]}),
        ('a dbo:Place; foaf:name "A"; geo:lat 43.5; geo:long 7.25', {"label": ["A"], "geo": POINT}),
        ("a schema:Place; schema:geo [schema:latitude 43.5; schema:longitude 7.25]", {"geo": POINT}),
        ('a dul:Place; geo:location [geo:lat 43.5; geo:long 7.25; locn:geometry "POINT(43.5 7.25)"]', {"geo": POINT}),
        ('a geosparql:Feature; geosparql:hasGeometry [geosparql:asWKT "POINT(7 43)"]', {"geo": ["POINT(7 43)"]}),
        ('a dul:Place; schema:location "1 Main St"', {"address": ["1 Main St"]}),
        ("a dul:Place; schema:location :nowhere; rdfs:label :thing; schema:url :a; schema:category []", {}),
        ('a dul:Place; locn:address [locn:fullAddress "1 X"; locn:postCode "06"]',
         {"address": ["1 X"], "postcode": ["06"]}),
        ("a dul:Place; schema:url <http://x.org>; locationOnt:businessType :bar",
         {"website": ["http://x.org"], "category": ["http://e.org/bar"]}),
        (
            """a vcard:Location; vcard:fn "A"; vcard:hasGeo <geo:43.5,7.25;u=3>;
               vcard:hasTelephone [vcard:hasValue <tel:+33>]; vcard:hasAddress [vcard:street-address "1 X"]""",
            {"label": ["A"], "geo": ["43.5, 7.25"], "address": ["1 X"], "phone": ["tel:+33"]},
        ),
    ],
)  # fmt: skip
def test_places_in_each_vocabulary(write, entities, turtle, expected):
    assert entities(write("a.ttl", f":a {turtle} .")) == {"a": expected}


@pytest.mark.parametrize(
    "turtle",
    [
        """a lode:Event; dc:title "Gig"; lode:inSpace [geo:lat 43.5; geo:long 7.25];
           lode:atPlace [rdfs:label "Hall"; schema:location [schema:streetAddress "1 X"]];
           lode:atTime [time:hasBeginning [time:inXSDDateTime "20:00"]; time:hasEnd [time:inXSDDateTime "22:00"]]""",
        """a schema:MusicEvent; schema:name "Gig"; schema:startDate "20:00"; schema:endDate "22:00";
           schema:location :h .
           :h schema:name "Hall"; schema:address "1 X"; schema:geo [schema:latitude 43.5; schema:longitude 7.25]""",
        """a schema:Event; schema:name "Gig"; schema:startDate "20:00"; schema:endDate "22:00"; geo:lat 43.5;
           geo:long 7.25; schema:location "Hall", [a schema:PostalAddress; schema:streetAddress "1 X"]""",
    ],
)
def test_events_in_each_vocabulary(write, entities, turtle):
    expected = {
        "label": ["Gig"],
        "geo": POINT,
        "venue": ["Hall"],
        "address": ["1 X"],
        "start": ["20:00"],
        "end": ["22:00"],
    }
    assert entities(write("a.ttl", f":a {turtle} ."), "event") == {"a": expected}


def test_two_points_never_mix(write, entities, read):
    path = write(
        "a.ttl",
        """:a a dul:Place; geo:location [geo:lat 1; geo:long 2], [geo:lat 3; geo:long 4], [geo:lat 5], [geo:long 6] .
           :b a dul:Place; geo:lat 1, 3; geo:long 2, 4 .
           :c a dul:Place; geo:lat 1.5, 1.50; geo:long 2.5, 2.50 .""",
    )
    assert entities(path) == {"a": {"geo": ["1 2", "3 4"]}, "b": {}, "c": {"geo": ["1.5 2.5"]}}
    assert read(path).skipped == {"nodes with several latitudes and longitudes": 1}


@pytest.mark.parametrize("on_disk", [False, True])
def test_paths_agree_with_a_sparql_engine(write, entities, monkeypatch, on_disk):
    if on_disk:
        monkeypatch.setattr(index, "BASE_BYTES", 0)
        monkeypatch.setattr(index, "BYTES_PER_ENTITY", 0)
    pick = random.Random(1).choice
    nodes = [f":n{n}" for n in range(9)] + ["_:x", "_:y"]
    facts = [f"{pick(nodes)} :{pick('pqr')} {pick([*nodes, '1', '2'])} ." for _ in range(45)]
    path = write("a.ttl", " ".join(facts) + ":n0 a :C . :n1 a :C . :n2 a :C . :n3 a :C .")
    store = pyoxigraph.Store()
    store.load(path=path)
    texts = [
        ":p/:q",
        "^:p/:r",
        ":p|:q/:r?",
        "(:p|^:q)+",
        ":p*/:q",
        "^(:p/:q?)",
        "!(:p|a)/!^:r",
        "(:p/:q)*/:absent?",
        ":absent/:p",
    ]
    found = entities(path, {"class": ":C", "fields": {text: {"kind": "category", "path": text} for text in texts}})
    for text in texts:
        sparql = to_sparql(parse_path(text, {"": "http://e.org/"}))
        query = f"SELECT ?s ?o {{ ?s a <http://e.org/C>; {sparql} ?o FILTER(!isBlank(?o) && !sameTerm(?s, ?o)) }}"
        expected = {(s.value[-2:], o.value) for s, o in store.query(query)}
        assert {(name, value) for name, fields in found.items() for value in fields.get(text, [])} == expected, text


def test_classes_by_local_name_prefix_or_not_at_all(write, entities):
    path = write(
        "a.ttl", '@prefix my: <http://e.org/> . :a a :Shop; rdfs:label "A" . :b a schema:Bakery . :c rdfs:label "C" .'
    )
    assert list(entities(path, classes="shop")) == list(entities(path, classes=["my:Shop"])) == ["a"]
    assert list(entities(path, classes="FoodEstablishment")) == ["b"]
    assert list(entities(path, {"fields": {"label": {"kind": "name", "path": "rdfs:label"}}})) == ["a", "c"]
    with pytest.raises(
        KgstemError, match=r"(?s)no entity of class Shops.*mean `Shop`.*Shop \(1\).*schema:Bakery \(1\)"
    ):
        entities(path, classes="Shops")


def test_where_bbox_and_type_path_narrow_a_side(write, entities):
    path = write(
        "a.ttl",
        """:Museum :sub :Sight . :a wdt:P31 :Museum; :in [:name "Nice"@fr]; geo:lat 43.7; geo:long 7.2 .
           :b wdt:P31 :Sight; :in :suva; geosparql:asWKT "POINT(179.5 -18)" . :c wdt:P31 :Sight . :d a :Sight .""",
    )
    mapping = {"extends": "place", "class": ":Sight", "type_path": "wdt:P31/:sub*"}
    assert list(entities(path, mapping)) == ["a", "b", "c"]
    assert list(entities(path, mapping | {"where": {":in/:name": "Nice"}})) == ["a"]
    assert list(entities(path, mapping | {"where": {":in": ":suva"}})) == ["b"]
    assert entities(path, mapping, bbox="179,-20,-179,0") == {"b": {"geo": ["POINT(179.5 -18)"]}}
    with pytest.raises(KgstemError, match="no entity with coordinates in the bbox"):
        entities(path, mapping, bbox=(43, 7, 44, 8))
    with pytest.raises(KgstemError, match="no entity that meets"):
        entities(path, mapping | {"where": {":in": "Rome"}})


def test_graphs_by_iri_or_prefix(write, entities):
    path = write(
        "a.trig",
        """:g1 { :a a :Bar; rdfs:label "A" } :g10 { :b a dul:Place . :a rdfs:label "Other" }
           :c a dul:Place . :terms { :Bar rdfs:subClassOf dul:Place }""",
    )
    assert list(entities(path)) == ["a", "b", "c"]
    assert entities(path, from_graphs="http://e.org/g1") == {"a": {"label": ["A"]}}
    assert list(entities(path, from_graphs="http://e.org/g")) == ["a", "b"]
    with pytest.raises(KgstemError, match=r"Its graphs: http://e\.org/g1, "):
        entities(path, from_graphs="urn:none")
    flat = write("b.ttl", ":c a dul:Place .")
    assert list(entities(flat, {"extends": "place", "graphs": "urn:g"})) == ["c"]
    with pytest.raises(KgstemError, match="no named graphs"):
        entities(flat, from_graphs="urn:g")


@pytest.mark.parametrize("apart", [False, True])
def test_axioms_widen_extraction_and_bring_evidence(write, entities, read, apart, capfd):
    axioms = """:Pub rdfs:subClassOf :Bar, [a owl:Restriction] . :Bar rdfs:subClassOf :Pub, :Site .
        <https://schema.org/Place> owl:equivalentClass :Site . :Park rdfs:subClassOf :Site; owl:disjointWith :Bar .
        [a owl:AllDisjointClasses; owl:members (:Park :Road)] .
        :nick rdfs:subPropertyOf :title . rdfs:label owl:equivalentProperty :title .
        :addressOf owl:inverseOf schema:address . :vat a owl:InverseFunctionalProperty ."""
    data = ':a a :Pub; :nick "A"; :vat "7" . :b a :Park . [:addressOf :b; schema:streetAddress "1 X"] .'
    options = {"ontologies": write("o.ttl", axioms)} if apart else {}
    path = write("a.ttl", data if apart else data + axioms)
    assert entities(path, **options) == {"a": {"label": ["A"]}, "b": {"address": ["1 X"]}}
    records = read(path, **options)
    assert sorted(records.types.rows()) == [(0, "http://e.org/Bar"), (1, "http://e.org/Park")]
    assert [(a[13:], b[13:]) for a, b in records.disjoint_classes.rows()] == [("Bar", "Park"), ("Park", "Road")]
    assert records.unique_keys.rows() == [(0, "http://e.org/vat", "7")]
    assert capfd.readouterr() == ("", "")


def test_other_peoples_links_are_read_and_ours_are_not(write, read):
    link_set = ledger.set_iri("urn:links", "default")
    path = write(
        "a.trig",
        f""":a a dul:Place . :b a dul:Place . :x owl:sameAs :y . :far owl:sameAs :away . :y owl:differentFrom :b .
            <urn:links> {{ :a owl:sameAs :b, :x }}
            <{ledger.companion_of("urn:links")}> {{
                <{link_set}> <{ledger.LAYOUT_VERSION}> 1; <{ledger.ADDED}> <{link_set}:1> .
                <{link_set}:1> rdf:subject :a; rdf:predicate owl:sameAs; rdf:object :b }}""",
    )
    records = read(path)
    assert sorted(a[-1] + b[-1] for a, b in records.same_as.rows()) == ["ax", "xy"]
    assert records.different_from.rows() == [("http://e.org/y", "http://e.org/b")]


def test_no_spill_folder_stays_when_reading_stops(write, read, monkeypatch, tmp_path):
    monkeypatch.setattr(index, "BASE_BYTES", -1_000_000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def stream(predicates):
        yield sources.read_triples(write("a.ttl", ':a a dul:Place; rdfs:label "A" .'))
        assert list(tmp_path.glob("kgstem-*"))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as held:
        records_from_stream(stream, load_mapping("place").source, {}, "a.ttl")
    assert held.traceback and not list(tmp_path.glob("kgstem-*"))
