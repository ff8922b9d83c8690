"""A file, the embedded store, Oxigraph, Virtuoso, rdflib-endpoint and Jena give the same Records."""

import functools
import itertools
import json
import time
from dataclasses import fields

import polars as pl
import pyoxigraph
import pytest

import kgstem
from kgstem import KgstemError, sources
from kgstem.links import Links
from kgstem.mapping import load_mapping
from kgstem.sources.stores import neighbours as store_neighbours
from kgstem.sources.stores import ontology as store_ontology
from kgstem.sources.stores import reading as store_source
from kgstem.sources.stores import scan
from kgstem.sparql import endpoint, open_store, paging
from kgstem.vocabulary import MINTED, PREFIXES, SAME_AS, TYPE
from tests.support.links import entity
from tests.support.proxy import Reply

EX = "http://example.org/"
HEAD = "".join(
    f"@prefix {name}: <{iri}> .\n" for name, iri in (PREFIXES | {"ex": EX, "s": "https://schema.org/"}).items()
)
CITY = """
<urn:g1> {
  ex:café a dul:Place ; rdfs:label "Café \\"Été\\"\\n北京"@fr, "Cafe, Ete", "", "_:text" ; dc:publisher ex:yelp ;
    geo:location [ geo:lat 43.6961234e0 ; geo:long 112.3730747e0 ], [ geo:lat "10.5" ; geo:long "20.5" ] ;
    locn:geometry "POINT(43.6961234 112.3730747)"^^geosparql:wktLiteral ;
    schema:location [ schema:address [ schema:streetAddress "1 rue A" ; schema:addressLocality "Nice"@fr ] ] ;
    owl:sameAs ex:far ; ex:code "007" ; ex:in ex:oldtown ; ex:née "-0038"^^xsd:gYear .
  ex:far owl:sameAs ex:farther . ex:elsewhere owl:differentFrom ex:farther .
  ex:bar a s:Restaurant ; s:name "Bar" ; s:geo [ s:latitude "43,70" ; s:longitude "7,27" ] ;
    s:url <http://bar.example/> ;
    s:address [ s:streetAddress "2 rue B" ; s:postalCode "06000" ; s:addressLocality "Nîmes" ] ; ex:in ex:côte .
  ex:oldtown ex:in ex:nice ; rdfs:label "Old town" . ex:nice ex:in ex:côte . ex:côte ex:in ex:nice .
}
<urn:g10> {
  ex:kiosk a ex:Kiosk ; ex:title "Kiosk" ; schema:location ex:address ; ex:code "007" ;
    geosparql:hasGeometry [ geosparql:asWKT "POINT(7.26 43.69)"^^geosparql:wktLiteral ] ;
    ex:next [ ex:next [ ex:next _:loop ; rdfs:label "two" ] ] . _:loop ex:next _:loop ; rdfs:label "loop" .
  ex:fiji a dul:Place ; rdfs:label "Fiji" ; geo:lat -17.5 ; geo:long 179.5 ; wdt:P31 wd:Q2 .
  ex:ship a dul:Place ; rdfs:label "Ship" ; locn:geometry "POINT(-179.5 -17.25)"^^geosparql:wktLiteral .
  ex:gig a lode:Event ; rdfs:label "Gig" ; lode:atPlace ex:café ; wdt:P31 wd:Q1 ;
    lode:atTime [ time:hasBeginning [ time:inXSDDateTime "2024-05-01T20:00:00+02:00"^^xsd:dateTime ] ] .
  [] ex:reviews ex:bar ; rdfs:comment "Loud" .
}
<urn:é/other> {
  ex:address schema:streetAddress "3 rue C" . ex:bar rdfs:label "Le Bar" . ex:stall a dul:Place ; rdfs:label "Stall" .
  ex:Kiosk rdfs:subClassOf ex:Shop . ex:Shop rdfs:subClassOf dul:Place . ex:title rdfs:subPropertyOf rdfs:label .
  ex:code a owl:InverseFunctionalProperty . wd:Q2 wdt:P279 wd:Q1 . wd:Q1 wdt:P279 wd:Q0 .
  [] a owl:AllDisjointClasses ; owl:members (ex:Shop schema:Restaurant) .
}
"""
NAMELESS = """
<urn:g1> {
  [] a dul:Place ; rdfs:label "Nameless" ; ex:unmapped [ ex:height 1.50 ] ; geo:lat 43.5e0 ; geo:long 7.5e0 .
  [] a dul:Place ; rdfs:label "Nameless" ; ex:unmapped [ ex:height 2 ] .
  ex:gig schema:location "Old Mill, 4 rue D", [ schema:name "Untyped hall" ] .
}
"""
PLACES = {"café", "bar", "kiosk", "fiji", "ship", "stall"}


def mapping(path="rdfs:label|schema:name", kind="name", **keys):
    field = {"kind": kind} | ({"path": path} if path else {})
    return {"prefixes": {"ex": EX}, "class": ["dul:Place", "schema:Place"], "fields": {"value": field}} | keys


CASES = {
    "place": ("place", {}, PLACES),
    "event": ("event", {}, {"gig"}),
    "no class": ("topic", {}, None),
    "one graph": ("place", {"from_graphs": "urn:g1"}, {"café", "bar"}),
    "graph prefix": ("place", {"from_graphs": "urn:g"}, PLACES - {"stall"}),
    "non-ASCII graphs": ("place", {"from_graphs": ["urn:é/", "urn:g10"]}, PLACES - {"café", "bar"}),
    "bare class name": ("place", {"classes": "Shop"}, {"kiosk"}),
    "box": ("place", {"bbox": "7,43,8,44"}, {"bar", "kiosk"}),
    "box over 180": ("place", {"bbox": "179,-18,-179,-17"}, {"fiji", "ship"}),
    "where text": (
        mapping(where={"schema:location?/schema:address/schema:addressLocality": ["Nice", "Nîmes"]}),
        {},
        {"café", "bar"},
    ),
    "where IRI": (mapping(where={"ex:in": "ex:côte"}), {}, {"bar"}),
    "where repeated": (mapping(where={"ex:in/ex:in*": "ex:oldtown"}), {}, {"café"}),
    "where repeated text": (mapping(where={"ex:in+/rdfs:label": "Old town"}), {}, {"café"}),
    "type path": (mapping(type_path="wdt:P31/wdt:P279*") | {"class": "wd:Q0"}, {}, {"fiji", "gig"}),
    "cycle": (mapping("ex:in+", "category"), {}, PLACES),
    "cycle of blank nodes": (mapping("ex:next*/rdfs:label"), {}, PLACES),
    "inverse": (mapping("^ex:reviews/rdfs:comment|^(lode:atPlace/ex:in?)/rdfs:label"), {}, PLACES),
    "join on a literal": (mapping("ex:code/^ex:code/rdfs:label"), {}, PLACES),
    "negated": (mapping("!(a|rdfs:label)/rdfs:label"), {}, PLACES),
    "ancient year": (mapping("ex:née", "time"), {}, PLACES),
    "description": (mapping(None, "description"), {}, PLACES),
}


VARYING = ("counts", "other_classes")
"""These tell how much was read, which depends on the plan."""
LOOSER = {
    # A file also gives the links of entities outside the box.
    "box": ("same_as", "different_from"),
    "box over 180": ("same_as", "different_from"),
}


@pytest.fixture(scope="module")
def city(request, tmp_path_factory):
    file = tmp_path_factory.mktemp("city") / "city.trig"
    file.write_text(HEAD + CITY + getattr(request, "param", NAMELESS), "utf-8")
    return file


@pytest.fixture(params=["embedded", "oxigraph", "virtuoso", "rdflib", "jena"])
def stored(request, city, tmp_path):
    if request.param == "embedded":
        pyoxigraph.Store(str(tmp_path / "store")).load(path=city)
        return tmp_path / "store"
    server = request.getfixturevalue(request.param)
    server.load(city)
    return server.url


def read(source, given, options=None):
    return sources.read(source, load_mapping(given).source, options)


def contents(records):
    def spelled(value):
        # Stores keep a number's value, not its spelling.
        try:
            return str(float(value)) if "." in value else value
        except (TypeError, ValueError):
            return str(value)

    def plain(part):
        if isinstance(part, pl.DataFrame):
            return sorted(tuple(map(spelled, row)) for row in part.rows())
        if isinstance(part, dict):
            return {name: plain(inner) for name, inner in part.items()}
        return part.to_list() if isinstance(part, pl.Series) else part

    return {field.name: plain(getattr(records, field.name)) for field in fields(records) if field.name not in VARYING}


@pytest.fixture
def from_file(city):
    return functools.partial(read_file, city)


@functools.cache
def read_file(file, name):
    return contents(read(file, *CASES[name][:2]))


def check_cases(stored, from_file, names):
    for name in names:
        given, options, ids = CASES[name]
        expected, found = dict(from_file(name)), contents(read(stored, given, options))
        named = {iri for iri in expected["ids"] if not iri.startswith(MINTED)}
        assert ids is None or named == {EX + name for name in ids}, name
        assert any(expected["values"].values()), name
        for part in LOOSER.get(name, ()):
            del expected[part], found[part]
        assert found == expected, name


def cases_for(request, engines, names):
    """These cases on some engines, and on the others the few that blank nodes and graphs may upset."""
    engine = request.node.callspec.params["stored"]
    few = (
        ["cycle of blank nodes", "description"]
        + ["one graph", "ancient year"] * (engine != "rdflib")
        + ["box"] * (engine == "virtuoso")
    )
    return names if engine in engines else few


def test_scans_give_the_records_that_the_file_gives(stored, from_file, request, monkeypatch):
    monkeypatch.setattr(paging, "BULK_ROWS", 0)
    monkeypatch.setattr(store_source, "SCANNED_PER_ENTITY", 1000)
    monkeypatch.setattr(scan, "FEW_TRIPLES", 0)
    check_cases(
        stored,
        from_file,
        cases_for(request, ["embedded"], ["place", "event", "no class", "graph prefix", "inverse", "negated"]),
    )


@pytest.mark.parametrize("city", [""], indirect=True)
def test_look_ups_give_the_records_that_the_file_gives(stored, from_file, request, monkeypatch):
    monkeypatch.setattr(store_source, "SCANNED_PER_ENTITY", 0)
    check_cases(stored, from_file, cases_for(request, ["embedded", "virtuoso"], CASES))


def test_values_behind_blank_nodes_are_kept(engine, tmp_path):
    file = tmp_path / "cafes.ttl"
    cafe = 'ex:{} a s:Place ; s:name "Cafe Roma" ; s:address [ s:streetAddress "{}" ] .'
    file.write_text(HEAD + cafe.format("a", "1 High St") + cafe.format("b", "9 Harbour Rd"))
    engine.load(file, "urn:g")
    values = read(engine.url, mapping("schema:address/schema:streetAddress")).values["value"]
    assert sorted(values.rows()) == [(0, "1 High St"), (1, "9 Harbour Rd")]


@pytest.mark.parametrize("city", [""], indirect=True)
def test_a_large_store_is_walked_instead_of_read_whole(server, city, monkeypatch):
    monkeypatch.setattr(store_source, "SCANNED_PER_ENTITY", 0)
    server.load(city)
    server.load("<urn:needle> <urn:p> 'unrelated' .", "urn:g1")
    monkeypatch.setattr(store_neighbours, "WHOLE_READ_TRIPLES", 5)
    monkeypatch.setattr(store_ontology, "MAX_SUBCLASS_AXIOMS", 1)
    described = mapping(None, "description")
    assert contents(read(server.url, described)) == contents(read(city, described))
    sample = store_source.sample_triples(open_store(server.url), [PREFIXES["dul"] + "Place"], 3, 2, {})
    assert len(sample.filter(object=PREFIXES["dul"] + "Place", predicate=TYPE)) == 3
    assert "urn:needle" not in sample["subject"]


def test_stores_give_the_triples_that_the_file_gives(stored, city):
    def rows(source, *arguments):
        triples = sources.read_triples(source, *arguments)
        numeric = pl.col("datatype").is_in([PREFIXES["xsd"] + "double", PREFIXES["xsd"] + "decimal"]).fill_null(False)
        blank = pl.col("subject", "object").str.replace(r"^_:.*", "_:")
        return triples.filter(~numeric).with_columns(blank).sort(pl.all()).rows(), triples["subject"].n_unique()

    assert rows(stored) == rows(city)
    narrowed = {"from_graphs": "urn:g1"}, [PREFIXES["rdfs"] + "label", SAME_AS]
    assert rows(stored, *narrowed) == rows(city, *narrowed)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"classes": "urn:Nothing"}, r"dul:Place \(6\)"),
        ({"from_graphs": "urn:nothing"}, "Its graphs: urn:g1, urn:g10, urn:é/other[.]"),
        ({"bbox": "1,1,2,2"}, "no entity with coordinates in the bbox"),
    ],
)
def test_finding_nothing_says_what_there_is(server, city, options, message):
    server.load(city)
    kgstem.publish(Links(pl.DataFrame({"source": ["urn:a"], "target": ["urn:b"]})), server.url, graph="urn:g1")
    with pytest.raises(KgstemError, match=message) as failure:
        read(server.url, "place", options)
    assert "virtrdf" not in str(failure.value) and "Linkset" not in str(failure.value)


def test_the_default_graph_is_read_with_the_named_ones(oxigraph, tmp_path):
    file = tmp_path / "mixed.trig"
    file.write_text(
        HEAD + "ex:a a dul:Place ; schema:location ex:at . <urn:g> { ex:at schema:streetAddress '1 rue A' }"
    )
    oxigraph.load(file)
    assert read(oxigraph.url, "place").values["address"].rows() == [(0, "1 rue A")]


@pytest.mark.parametrize("predicate", [SAME_AS, PREFIXES["schema"] + "url"])
def test_links_that_we_published_are_not_read_back(server, city, from_file, predicate):
    server.load(city)
    pairs = pl.DataFrame({"source": [EX + "café", EX + "café"], "target": [EX + "bar", EX + "far"]})
    triples = len(sources.read_triples(server.url))
    for graph in ("urn:g1", "urn:links"):
        kgstem.publish(Links(pairs[: 2 if graph == "urn:g1" else 1], predicate), server.url, graph=graph)
    assert contents(read(server.url, "place")) == from_file("place")
    assert len(sources.read_triples(server.url)) == triples


@pytest.mark.parametrize("engine_name", ["embedded", "oxigraph", "virtuoso", "jena"])
def test_commas_and_escapes_survive_the_compact_formats(engine_name, request, tmp_path, monkeypatch):
    monkeypatch.setattr(paging, "BULK_ROWS", 0)
    text, file = '<a>, "b"\t\\n\r\n"@en', tmp_path / "odd.ttl"
    file.write_text(HEAD + f"<urn:a,b> a dul:Place ; rdfs:label {json.dumps(text)}, <urn:c,d>, '' .")
    if engine_name == "embedded":
        pyoxigraph.Store(source := tmp_path / "store").load(path=file)
    else:
        (server := request.getfixturevalue(engine_name)).load(file)
        source = server.url
    records = read(source, mapping(kind="category"))
    assert records.ids.to_list() == ["urn:a,b"] and set(records.values["value"]["value"]) == {text, "urn:c,d"}


def test_long_literals_arrive_whole(server):
    text = "é, line\n" * 20_000
    server.load(HEAD + "".join(f"ex:{n} a dul:Place ; rdfs:label '{n}' . " for n in range(110)), "urn:g")
    server.load(HEAD + f"ex:0 schema:name {json.dumps(text)} .", "urn:g")
    assert text in read(server.url, mapping(kind="text")).values["value"]["value"]


def many_places(count):
    return HEAD + "\n".join(
        f"<{entity(n)}> a dul:Place ; rdfs:label 'Place {n}' ; ex:town 'town {n % 100}' ; "
        f"geo:location [ geo:lat {n % 80}.25 ; geo:long 7.5 ] ; georss:point '{n % 80}.25 7.5' ."
        for n in range(count)
    )


def test_mixed_script_entities_past_the_row_cap_need_no_offsets(virtuoso, proxy, tmp_path, monkeypatch):
    monkeypatch.setattr(scan, "FEW_TRIPLES", 0)
    file = tmp_path / "many.ttl"
    file.write_text(many_places(1100), "utf-8")
    virtuoso.load(file, "urn:g")
    watched = proxy(virtuoso.url)
    assert contents(read(watched.url, "place"))["values"] == contents(read(file, "place"))["values"]
    assert not any("OFFSET" in request.query for request in watched.requests)


@pytest.mark.parametrize("given, options", [(mapping(where={"ex:town": "town 7"}), {}), ("place", {"bbox": "7,7,8,8"})])
def test_narrowing_happens_on_the_server(server, proxy, given, options):
    server.load(many_places(80), "urn:g")
    replies = []
    watched = proxy(server.url, lambda request: replies.append(request.forward()) or replies[-1])
    assert read(watched.url, given, options).ids.to_list() == [entity(7)]
    assert not any(entity(8).encode() in reply.body.replace(b"\\/", b"/") for reply in replies)


def capped(rows, request):
    """Oxigraph as Fuseki with a row limit: blank nodes start again at b0 in each reply."""
    reply = request.forward(accept="application/sparql-results+json")
    result, labels = json.loads(reply.body), {}
    del result["results"]["bindings"][rows:]
    for term in (term for row in result["results"]["bindings"] for term in row.values() if term["type"] == "bnode"):
        term["value"] = labels.setdefault(term["value"], f"b{len(labels)}")
    return Reply(200, json.dumps(result).encode(), reply.headers)


def test_blank_nodes_that_do_not_fit_one_reply_are_looked_up(oxigraph, proxy, tmp_path):
    (file := tmp_path / "many.ttl").write_text(many_places(60), "utf-8")
    oxigraph.load(file)
    front = proxy(oxigraph.url, functools.partial(capped, 100))
    assert contents(read(front.url, "place")) == contents(read(file, "place"))


@pytest.mark.parametrize("is_local", [True, False])
def test_only_a_local_server_gets_several_requests_at_once(oxigraph, proxy, monkeypatch, is_local):
    oxigraph.load(many_places(5))
    monkeypatch.setattr(scan, "FEW_TRIPLES", 0)
    monkeypatch.setattr(endpoint, "is_local", lambda url: is_local)
    running, overlaps = [], []

    def linger(request):
        running.append(request)
        time.sleep(0.05 * ("isLiteral" in request.query))
        overlaps.append(len(running) > 1)
        running.remove(request)
        return request.forward()

    read(proxy(oxigraph.url, linger).url, "place")
    assert any(overlaps) == is_local


def test_a_store_that_changes_during_the_read_is_an_error(oxigraph, proxy):
    oxigraph.load(many_places(3))
    numbers = itertools.count(10)

    def keep_loading(request):
        reply = request.forward()
        if "AS ?literal" in request.query:
            oxigraph.load(HEAD + f"<{entity(next(numbers))}> a dul:Place .")
        return reply

    with pytest.raises(KgstemError, match="changed while"):
        read(proxy(oxigraph.url, keep_loading).url, "place")


def test_an_invalid_iri_is_named_or_skipped(virtuoso):
    virtuoso.load(many_places(2), "urn:g")
    virtuoso.sql(f"DB.DBA.RDF_QUAD_URI('urn:g', 'http://x/a b', '{PREFIXES['rdf']}type', '{PREFIXES['dul']}Place')")
    with pytest.raises(KgstemError, match=r"http://x/a b.*--skip-invalid"):
        read(virtuoso.url, "place")
    records = read(virtuoso.url, "place", {"skip_invalid": True})
    assert (len(records.ids), records.skipped) == (2, {"invalid IRIs": 1})
