import itertools
from datetime import date, timedelta

import polars as pl
import pytest

import kgstem
from kgstem import KgstemError, sources
from kgstem.publishing import prepare_kb, published_kb
from kgstem.rdf.terms import literal, term
from kgstem.rdf.triples import SPO
from kgstem.sparql import open_store
from kgstem.sparql.ledger import companion_of
from tests.support.links import as_turtle, entity, killed_after, made_links, made_triples

GRAPH = "urn:clean"
TYPED = {
    "double": ["43.696123456789012345", "41.952970", "4.5e1", "NaN", "43,7"],
    "float": ["112.3730747"],
    "integer": ["007", "abc"],
    "int": ["8"],
    "decimal": ["1.50", "43.12345678901234567890123"],
    "boolean": ["1"],
    "dateTime": ["2024-05-01T20:00:00.000+02:00", "2024-05-01T20:00:00.123456+00:00", "2024-05-02T20:00", "2024-05-03"],
    "date": ["2024-05-01", "2024-05-01T20:00:00", "2024-05-04+00:00", "2024-02-31", ""],
    "time": ["20:00:00.0"],
    "duration": ["PT60M"],
    "gYear": ["-0044", "2024"],
    "anyURI": ["http://example.org/é%20"],
}
SHAPES = ["Point (7.123456789 43.5)", "<http://www.opengis.net/def/crs/OGC/1.3/CRS84> POLYGON((0 0, 1 0, 1 1, 0 0))"]
VALUES = [
    *(f'"{text}"^^{term("xsd:" + name)}' for name, texts in TYPED.items() for text in texts),
    *(f'"{text}"^^{term("geosparql:wktLiteral")}' for text in SHAPES),
    *map(literal, ["", 'é "} 100%41 +\n\r\t\\u0022 \\ 𠀀', "_:text", "<urn:text>", "long " * 3000]),
    '"colour"@en-GB',
]


def kb(rows):
    return pl.DataFrame(list(rows), dict.fromkeys(SPO, pl.String), orient="row")


def places(numbers, name="Place"):
    return kb((f"<{entity(n)}>", f"<urn:p{part}>", literal(f"{name} {n}")) for n in numbers for part in range(3))


def in_graph(triples):
    return {tuple(part[1:-1] for part in row) for row in triples.rows()}


def publish(server, triples, **options):
    with prepare_kb(triples, server.url, GRAPH, **options) as publication:
        return publication.apply()


def test_values_that_stores_respell_are_sent_once_and_taken_back(engine, proxy):
    triples = kb((f"<urn:s{number}>", "<urn:p>", value) for number, value in enumerate(VALUES))
    for some in (triples.filter(pl.col("o").str.contains("#time|#wkt")), triples[:5], triples):
        publish(engine, some, allow_removal=True)
        assert len(engine.triples(GRAPH)) == len(some)
    watched = proxy(engine.url)
    assert publish(watched, triples).added == 0
    assert not any(request.update for request in watched.requests)
    assert sorted(published_kb(engine.url, GRAPH).rows()) == sorted(triples.rows())
    kgstem.unpublish(engine.url, graph=GRAPH)
    assert engine.triples(GRAPH) == engine.triples(companion_of(GRAPH)) == set()


def test_a_value_survives_its_respelling_and_a_foreign_one_its_withdrawal(server):
    server.load("<urn:a> <urn:theirs> 2.5 .", GRAPH)
    for ours in ("1.50", "1.5"):
        values = {"<urn:ours>": ours, "<urn:theirs>": "2.50"}
        publish(server, kb(("<urn:a>", p, f'"{text}"^^{term("xsd:decimal")}') for p, text in values.items()))
        assert server.triples(GRAPH) == {("urn:a", "urn:ours", "1.5"), ("urn:a", "urn:theirs", "2.5")}
    kgstem.unpublish(server.url, graph=GRAPH)
    assert server.triples(GRAPH) == {("urn:a", "urn:theirs", "2.5")}


def test_only_the_difference_is_sent(oxigraph, proxy):
    publish(oxigraph, places(range(200)))
    watched, edited = proxy(oxigraph.url), pl.concat([places(range(199)), places([199], "Hall")])
    report = publish(watched, edited)
    assert (report.added, report.removed) == (3, 3) and oxigraph.triples(GRAPH) == in_graph(edited)
    assert sum(len(request.update) for request in watched.requests) < 12_000


def test_a_cut_is_healed(oxigraph):
    theirs = {(entity(1), "urn:p0", "Place 1"), (entity(1), "urn:p0", "Theirs")}
    oxigraph.load("".join(f'<{s}> <{p}> "{o}" .' for s, p, o in theirs), GRAPH)
    for cut in itertools.count(1):
        publish(oxigraph, places(range(10)))
        if not killed_after(cut, lambda: publish(oxigraph, places(range(2, 12), "Hall"))):
            break
        assert oxigraph.triples(GRAPH) >= theirs
        publish(oxigraph, places(range(1, 11)), allow_removal=True)
        assert oxigraph.triples(GRAPH) == theirs | in_graph(places(range(1, 11)))
        kgstem.unpublish(oxigraph.url, graph=GRAPH)
        assert oxigraph.triples(GRAPH) == theirs
    assert cut > 5


def test_losing_entities_stops_it_unless_they_are_past(oxigraph):
    days = [date.today() - timedelta(2)] * 10 + [None] * 10
    entities = pl.DataFrame({"s": [f"<{entity(n)}>" for n in range(20)], "until": days})
    publish(oxigraph, places(range(20)), entities=entities)
    with pytest.raises(KgstemError, match=r"(?s)entities.*--allow-removal"):
        publish(oxigraph, places(range(20), "Gone"), entities=entities[:10])
    assert oxigraph.triples(GRAPH) == in_graph(places(range(20)))
    assert publish(oxigraph, places(range(10, 20))).removed == 30


def test_a_triple_that_a_link_set_holds_too_stays_until_both_drop_it(oxigraph):
    kgstem.publish(made_links([1, 2]), oxigraph.url, graph=GRAPH, name="links")
    publish(oxigraph, kb(line.split()[:3] for line in as_turtle(made_triples([2, 3])).splitlines()))
    kgstem.unpublish(oxigraph.url, graph=GRAPH, name="links")
    assert oxigraph.triples(GRAPH) == made_triples([2, 3])
    kgstem.unpublish(oxigraph.url, graph=GRAPH)
    assert oxigraph.triples(GRAPH) == set()


def test_it_is_a_source_like_any_other_unless_hidden(server):
    publish(server, places(range(4)))
    assert len(sources.read_triples(server.url)) == 12
    assert sources.read_triples(open_store(server.url, hidden=[GRAPH])).is_empty()


def test_blank_nodes_are_refused(oxigraph):
    with pytest.raises(KgstemError, match="1 blank nodes"):
        publish(oxigraph, kb([("<urn:a>", "<urn:p>", "_:b")]))
