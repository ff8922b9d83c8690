"""Our SHACL engine against pySHACL on random shapes and data, and against the specification where the two part."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgstem
from kgstem.rdf.numbered import NumberedGraph
from kgstem.rdf.terms import term
from kgstem.sources import read_triples
from kgstem.sources.terms import read_terms
from kgstem.validation import columns, general
from kgstem.validation.data import Data
from kgstem.validation.order import in_order
from kgstem.validation.shapes import Shapes
from kgstem.vocabulary import PREFIXES

HEAD = (
    "".join(f"@prefix {name}: <{PREFIXES[name]}> . " for name in ("sh", "xsd", "rdf", "rdfs")) + "@prefix : <urn:x:> . "
)
NODES = [":a", ":b", ":c"]
ORDERED = {
    "integer": ["-3", "2", "9007199254740992", "9007199254740993"],
    "decimal": ["-0.5", "2.0", "2.5"],
    "string": ["", "Zoo", "apple", "é"],
    "boolean": ["false", "true"],
    "date": ["1999-12-31", "2027-01-01"],
    "dateTime": [
        "2027-05-01T20:00:00+02:00",
        "2027-05-01T19:30:00Z",
        "2027-05-01T19:30:00.5Z",
        "2027-05-01T19:10:00-00:30",
    ],
    "time": ["09:00:00", "17:30:00"],
    "gYear": ["1850", "2027"],
    "gYearMonth": ["2026-12", "2027-01"],
    "dayTimeDuration": ["-PT5M", "PT90M", "PT2H", "P1D"],
}
TYPED = {name: [f'"{text}"^^xsd:{name}' for text in texts] for name, texts in ORDERED.items()}
TYPED["string"] = [f'"{text}"' for text in ORDERED["string"]]
# No ill-formed number: pySHACL compares it with a bound as text.
ODD = ['"x\\"y\\n"@en', '"1e3"^^xsd:double', '"INF"^^xsd:double', '"2027-02-30"^^xsd:date', "[]"]
pick = st.sampled_from
constants = pick(NODES + [literal for literals in TYPED.values() for literal in literals])


def filled(form, *parts):
    return st.builds(form.format, *parts)


def listed(items):
    return st.lists(items, min_size=1, max_size=3).map(" ".join)


paths = st.recursive(
    pick([":p", ":q"]),
    lambda inner: st.one_of(
        filled("[ sh:{}Path {} ]", pick(["zeroOrMore", "oneOrMore", "zeroOrOne"]), inner),
        filled("[ sh:inversePath {} ]", pick([":p", ":q"])),
        filled("( {} {} )", inner, inner),
        filled("[ sh:alternativePath ( {} {} ) ]", inner, inner),
    ),
    max_leaves=3,
)
bounds = filled("{}clusive {}", pick(["In", "Ex"]), pick(["2", "2.5", "-1e0"]))
of_a_value = st.one_of(
    filled("sh:datatype {}", pick([f"xsd:{name}" for name in [*list(ORDERED)[:6], "double"]] + ["rdf:langString"])),
    filled("sh:nodeKind sh:{}", pick(["IRI", "Literal", "BlankNode", "BlankNodeOrIRI", "IRIOrLiteral"])),
    filled("sh:class {}", pick([":T", ":U"])),
    filled("sh:{}Length {}", pick(["min", "max"]), st.integers(1, 5)),
    filled("sh:min{}", bounds),
    # pySHACL lets some literals that are no numbers pass an upper bound, so a lower one stands beside it.
    filled("sh:and ( [ sh:minInclusive -9 ] [ sh:max{} ] )", bounds),
    pick(['sh:pattern "^z" ; sh:flags "i"', 'sh:pattern "^[0-9]+$"', 'sh:pattern "x:a"']),
    filled("sh:in ( {} )", listed(constants)),
    filled("sh:hasValue {}", constants),
)
of_a_path = st.one_of(
    of_a_value, filled("sh:{}Count {}", pick(["min", "max"]), st.integers(0, 3)), st.just("sh:disjoint :q")
)
constraints = st.recursive(
    of_a_value | filled("sh:property [ sh:path {} ; {} ]", paths, of_a_path),
    lambda inner: (
        filled("sh:{} [ {} ]", pick(["not", "node"]), inner)
        | filled("sh:{} ( {} )", pick(["and", "or"]), listed(filled("[ {} ]", inner)))
    ),
    max_leaves=3,
)
targets = pick(["sh:targetClass :T", "sh:targetNode :a, :z, 2", "sh:targetSubjectsOf :p", "sh:targetObjectsOf :p"])
shapes = st.lists(filled("[] {} ; {} .", targets, constraints), min_size=4, max_size=8).map("\n".join)
facts = filled("{} {} {} .", pick(NODES), pick([":p", ":q"]), pick(NODES) | constants | pick(ODD))
graphs = st.lists(facts, min_size=5, max_size=15).map("\n".join)


def both_results(folder, shapes, data):
    (folder / "s.ttl").write_text(HEAD + shapes)
    (folder / "d.ttl").write_text(HEAD + ":a a :T . :b a :U . :U rdfs:subClassOf :T . " + data)
    shapes, triples = Shapes(read_terms([folder / "s.ttl"], {}), "s"), NumberedGraph.of(read_triples(folder / "d.ttl"))
    assert columns.needed_predicates(shapes)
    found = columns.check(shapes, Data(triples, list(shapes.text))), general.check(shapes, triples.to_frame())
    return [set(failures.select("shape", "constraint", "focus").rows()) for failures in found]


@settings(max_examples=25)
@given(shapes, graphs)
def test_we_agree_with_pyshacl(tmp_path_factory, shapes, data):
    ours, theirs = both_results(tmp_path_factory.mktemp("shacl"), shapes, data)
    assert ours == theirs


def test_we_order_each_datatype_as_pyshacl_does(tmp_path):
    pairs = [(a, b) for literals in TYPED.values() for a in literals for b in literals]
    data = "".join(f":n{number} :p {a} ; :q {b} . " for number, (a, b) in enumerate(pairs))
    ours, theirs = both_results(tmp_path, "[] sh:targetSubjectsOf :p ; sh:path :p ; sh:lessThan :q .", data)
    assert ours == theirs and len(ours) == (len(pairs) + sum(map(len, TYPED.values()))) / 2


@pytest.mark.parametrize(
    ("datatype", "texts"),
    [
        ("dateTime", ["2024-05-01T23:59:59", "2024-05-01T24:00:00", "2024-05-02T00:00:01"]),
        ("time", ["24:00:00Z", "10:00:00+02:00", "09:00:00Z"]),
        ("date", ["-0044-03-15", "2024-05-01+02:00", "2024-05-01-05:00"]),
        ("gYear", ["-0500", "-0044", "0900", "2024Z"]),
        ("gMonthDay", ["--02-29", "--12-24"]),
        ("gMonth", ["--02", "--11"]),
        ("gDay", ["---02", "---31"]),
        ("duration", ["P20D", "P1M", "P1Y"]),
    ],
)
def test_xml_schema_orders_what_pyshacl_does_not(datatype, texts):
    terms = pl.Series([f'"{text}"^^{term(f"xsd:{datatype}")}' for text in texts])
    assert in_order(terms[:-1], terms[1:], strictly=True).all()
    assert not in_order(terms[1:], terms[:-1], strictly=False).any()
    assert not in_order(terms, pl.Series([f'"1e99"^^{term("xsd:double")}'] * len(terms)), strictly=False).any()


@pytest.mark.parametrize(
    ("start", "end", "conforms"),
    [
        ('"2024-05-01T20:00:00"^^xsd:dateTime', '"2024-05-01T24:00:00"^^xsd:dateTime', True),
        ('"2024-05-01T20:00:00+02:00"', '"2024-05-01T19:30:00Z"', True),
        ('"2024-05-01T20:00"', '"2024-05-01T21:00+02:00"', True),
        ('"2024-05-01T20:00Z"', '"2024-05-01T21:00+02:00"', False),
        ('"2024-05-01T20:00"', '"2024-05-01T19:00:00"^^xsd:dateTime', False),
        ('"2024-05-02"', '"2024-05-01"', False),
    ],
)
def test_an_events_end_is_compared_with_its_start_as_a_time(turtle, start, end, conforms):
    event = f':e a schema:Event ; schema:name "A" ; schema:startDate {start} ; schema:endDate {end} .'
    assert kgstem.validate(turtle("d.ttl", event), "event").conforms == conforms


@pytest.mark.parametrize("more", ["", "; sh:uniqueLang true"], ids=["ours", "with pySHACL"])
def test_years_and_times_of_day_are_ordered_whichever_engine_runs(turtle, more):
    data = """:a :from "1850"^^xsd:gYear ; :to "1900"^^xsd:gYear . :b :from "1900"^^xsd:gYear ; :to "1850"^^xsd:gYear .
    :c :from "09:00:00"^^xsd:time ; :to "17:00:00"^^xsd:time ."""
    shapes = f"[] sh:targetSubjectsOf :from ; sh:property [ sh:path :from ; sh:lessThanOrEquals :to {more} ] ."
    (cause,) = kgstem.validate(turtle("d.ttl", data), turtle("s.ttl", shapes)).causes
    assert [example["node"] for example in cause.examples] == ["<http://x.example/b>"]
