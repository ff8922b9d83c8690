import json

import polars as pl
import pytest

import kgstem
from kgstem.files import bundled
from kgstem.links import Links, write_links
from kgstem.rdf.numbered import NumberedGraph
from kgstem.sources.files.ntriples import TRIPLES
from kgstem.sources.terms import read_terms
from kgstem.validation import columns, general
from kgstem.validation.data import Data
from kgstem.validation.shapes import Shapes

GOOD = """
:ok a dul:Place ; rdfs:label "Inn" ; geo:location [ geo:lat "43.7" ; geo:long -1.795e2 ] .
:gig a lode:Event ; rdfs:label "Gig" ; lode:atPlace :ok ; schema:startDate "2027-05-01T20:00" ;
  schema:endDate "2027-05-01" .
:zoned a lode:Event ; rdfs:label "Gig" ; lode:atPlace :ok ; lode:atTime [
  time:hasBeginning [ time:inXSDDateTime "2027-05-01T20:00:00+02:00"^^xsd:dateTime ] ;
  time:hasEnd [ time:inXSDDateTime "2027-05-01T19:00:00Z"^^xsd:dateTime ] ] .
"""
BAD = """
:nameless a dul:Place ; geo:lat 95.0 ; geo:long 7.0 .
:blank a dul:Place ; rdfs:label " " ; geo:location [ geo:lat "north" ] .
:nowhere a dul:Place ; rdfs:label "Bar" .
:zero a dul:Place ; rdfs:label "Bar" ; geo:lat 0.0 ; geo:long 0 .
:mixed geo:lat 1, 2 ; geo:long 3, 4 .
:timeless a lode:Event ; rdfs:label "Gig" ; lode:atPlace :ok .
:typed a lode:Event ; rdfs:label "Gig" ; lode:atPlace :ok ; schema:startDate "2027-02-30" .
:back a lode:Event ; rdfs:label "Gig" ; lode:atPlace :ok ; schema:startDate "2027-05-02"^^xsd:date ;
  schema:endDate "2027-05-01"^^xsd:date .
:span lode:atTime [ time:hasBeginning [ time:inXSDDateTime "2027-05-01T20:00:00Z"^^xsd:dateTime ] ;
  time:hasEnd [ time:inXSDDateTime "2027-05-01T19:00:00Z"^^xsd:dateTime ] ] .
:p owl:sameAs :q, "r" ; owl:differentFrom :s . :s owl:sameAs :q .
[] <urn:kgstem:score> 1.5 ; rdf:subject :p ; rdf:predicate owl:sameAs ; rdf:object :q .
"""


def test_sound_data_conforms(cli, turtle):
    outcome = cli("validate", turtle("d.ttl", GOOD))
    assert outcome.code == 0 and "Violations: 0. Warnings: 0." in outcome.out


def test_faults_are_grouped_by_cause_with_examples(cli, turtle):
    outcome = cli("validate", turtle("d.ttl", GOOD + BAD), "--json")
    causes = {" ".join(cause["message"].split()[:5]): cause for cause in json.loads(outcome.out)["causes"]}
    assert outcome.code == 1
    assert {text: cause["count"] for text, cause in causes.items()} == {
        "A place needs a name,": 2,
        "A latitude must be a": 2,
        "A point has a latitude": 1,
        "A point has several latitudes": 1,
        "An event needs a start.": 1,
        "A time must be a": 1,
        "An event ends before it": 1,
        "An interval ends before it": 1,
        "owl:sameAs must lead to an": 1,
        "owl:sameAs joins two things that": 1,
        "A link has at most": 1,
        "A place has neither a": 1,
        "A point is at 0,": 1,
    }
    assert causes["A point has a latitude"]["examples"][0]["part_of"] == "<http://x.example/blank>"


def test_warnings_do_not_fail_and_schema_org_is_known(cli, turtle):
    outcome = cli(
        "validate", turtle("d.ttl", ':a a <https://schema.org/Restaurant> ; <https://schema.org/name> "Inn" .')
    )
    assert outcome.code == 0 and "Warning × 1" in outcome.out


def test_our_link_sets_conform(tmp_path):
    write_links(Links(pl.DataFrame({"source": ["urn:a"], "target": ["urn:b"], "score": [0.5]})), tmp_path / "l.ttl")
    result = kgstem.validate(tmp_path / "l.ttl", "links")
    assert (result.checked, result.causes) == (3, [])


def test_checking_nothing_is_no_success(cli, turtle):
    outcome = cli("validate", turtle("d.ttl", ":a a foaf:Person ."))
    assert outcome.code == 1 and "foaf:Person" in outcome.err


VALUES = """
:a a :T ; :p 1, 2.5, "3", "x\\"y"@en, :b, [], "1e3"^^xsd:double, "one"^^xsd:integer ; :q 2, :b .
:b a :U ; :p "" ; :day "2027-01-01"^^xsd:date, "2027-02-30"^^xsd:date, "2027-01-01" ; :next :c .
:c :next :a ; :p 7 ; :q 7 . :U rdfs:subClassOf :T .
"""
CONSTRAINTS = [
    "sh:minCount 2", "sh:maxCount 2", "sh:minLength 2", "sh:maxLength 1",
    "sh:nodeKind sh:BlankNodeOrIRI", "sh:class :T",
    "sh:datatype xsd:integer", "sh:datatype xsd:string", "sh:datatype rdf:langString",
    "sh:minExclusive 1", "sh:maxInclusive 2.5", 'sh:pattern "^X" ; sh:flags "i"', 'sh:in ( 1 "3" :b )', "sh:hasValue 7",
    "sh:or ( [ sh:class :U ] [ sh:minInclusive 2 ] )", "sh:and ( [ sh:nodeKind sh:Literal ] [ sh:minLength 1 ] )",
    "sh:not [ sh:nodeKind sh:Literal ]", "sh:node [ sh:property [ sh:path :next ; sh:minCount 1 ] ]", "sh:disjoint :q",
    "sh:minCount 99 ; sh:deactivated true",
]  # fmt: skip
PATHS = ["[ sh:oneOrMorePath :next ]", "[ sh:inversePath ( :next :next ) ]", "( [ sh:zeroOrMorePath :next ] :q )"]
OWN_SHAPES = (
    ":S sh:targetClass :T ; sh:targetNode :c, :absent ; sh:property "
    + ", ".join(
        [f"[ sh:path :p ; {constraint} ]" for constraint in CONSTRAINTS]
        + [f"[ sh:path {path} ; sh:in () ]" for path in PATHS]
    )
    + ", [ sh:path :day ; sh:datatype xsd:date ]"
    + " . :R sh:targetNode :c ; sh:path :p ; sh:lessThan :q ; sh:lessThanOrEquals :q ."
)


@pytest.mark.parametrize("built_in", [True, False])
def test_the_columnar_checks_agree_with_pyshacl(turtle, built_in):
    files = sorted(bundled("shapes").glob("*.ttl")) if built_in else [turtle("s.ttl", OWN_SHAPES)]
    shapes = Shapes(read_terms(files, {}), "shapes")
    triples = read_terms([turtle("d.ttl", GOOD + BAD if built_in else VALUES)], {})
    assert columns.needed_predicates(shapes)
    ours, theirs = (
        sorted(found.select("shape", "constraint", "focus").rows())
        for found in (
            columns.check(
                shapes, Data(NumberedGraph.of(pl.DataFrame(schema=TRIPLES)).plus(triples), list(shapes.text))
            ),
            general.check(shapes, triples),
        )
    )
    assert ours == theirs and len(ours) > 10


def test_other_constraints_go_to_pyshacl(turtle):
    shapes = """:S sh:targetClass :T ; sh:closed true ; sh:ignoredProperties ( rdf:type ) ;
      sh:sparql [ sh:message "Too high." ;
  sh:select "SELECT $this { $this <http://x.example/p> ?n FILTER(?n > 1) }" ] ."""
    result = kgstem.validate(turtle("d.ttl", ":a a :T ; :p 2 . :b a :T ; :p 1 ."), turtle("s.ttl", shapes))
    assert [(cause.constraints, cause.count) for cause in result.causes] == [(["closed"], 2), (["sparql"], 1)]
    assert result.causes[1].message == "Too high."


@pytest.mark.parametrize(
    "query",
    [
        "SELECT $this { SERVICE <urn:elsewhere> { $this ?p ?o } }",
        "SELECT $this { FILTER NOT EXISTS { service silent <urn:elsewhere> { $this ?p ?o } } }",
        "SELECT $this FROM <urn:elsewhere> { $this ?p ?o }",
    ],
)
def test_queries_that_would_fetch_are_refused(turtle, query):
    shapes = turtle("s.ttl", f':S sh:targetNode :a ; sh:sparql [ sh:select "{query}" ] .')
    with pytest.raises(kgstem.KgstemError, match="SERVICE or FROM"):
        kgstem.validate(turtle("d.ttl", ":a :p 1 ."), shapes)


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        (":a :p 1 .", "no shape with a target"),
        (':S sh:targetNode :a ; sh:path :p ; sh:minCount "many" .', "not valid SHACL"),
        (':S sh:targetNode :a ; sh:pattern "(" .', "not valid SHACL"),
        (":S sh:targetNode :a ; sh:in :b .", "expected a list"),
    ],
)
def test_bad_shapes(turtle, shapes, message):
    with pytest.raises(kgstem.KgstemError, match=message):
        kgstem.validate(turtle("d.ttl", ":a :p 1 ."), turtle("s.ttl", shapes))
