"""Which classes are matched when the user names none, and what a run says when it goes wrong."""

import polars as pl
import pytest
import rdflib

import kgstem
from kgstem.inference import infer_mapping
from kgstem.mapping.names import local_name

HEAD = """PREFIX : <http://{}.example/> PREFIX crm: <http://www.cidoc-crm.org/cidoc-crm/>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
"""
NAMES = ["Marta Weissling", "Jon Okafor", "Ines Carvalho", "Piet Vandermolen", "Aiko Tanabe", "Lena Brandt"]
TITLES = ["Winter Road", "The Salt Garden", "Nine Bells", "Harbour Lights", "A Far Meadow", "Glass Towers"]


def graph(side, *templates):
    lines = (
        template.format(n=n, name=name, inverted=", ".join(name.split()[::-1]), title=TITLES[n], half=n // 2)
        for n, name in enumerate(NAMES)
        for template in templates
    )
    return rdflib.Graph().parse(data=HEAD.format(side) + "\n".join(lines))


def classes_of(*graphs):
    mapping = infer_mapping(list(graphs), {})
    return [sorted(map(local_name, side.classes)) for side in (mapping.source, mapping.target)][: len(graphs)]


ACTORS = """:{n} a crm:E39_Actor; crm:P131_is_identified_by :name{n}; crm:P92i_was_brought_into_existence_by :birth{n}.
:name{n} a crm:E82_Actor_Appellation; rdfs:label "{inverted}".
:birth{n} a crm:E63_Beginning_of_Existence; crm:P4_has_time-span :span{n}.
:span{n} a crm:E52_Time-Span; rdfs:label "19{n}1-01-01"."""
PEOPLE = ':{n} a :Person; :name "{name}"; :born "19{n}1-01-01".'
BOOKS = ':book{n} a :Book; :title "{title}".'
SHIPS = ':ship{n} a :Ship; :name "MS {title}".'


def test_actors_are_linked_and_never_their_time_spans_or_appellations():
    links = kgstem.link(graph("a", ACTORS), graph("b", PEOPLE)).to_frame()
    assert links.select("source", "target").rows() == [
        (f"http://a.example/{n}", f"http://b.example/{n}") for n in range(6)
    ]


@pytest.mark.parametrize(
    ("templates", "expected"),
    [
        ([ACTORS], ["E39_Actor"]),
        ([BOOKS, ":making{n} a :Creation; :made :book{n}."], ["Book"]),
        ([PEOPLE, ':{n} :home :h{n}. :h{n} a :Home; :name "No. {n}".'], ["Person"]),
        ([BOOKS, ':c{n} a owl:Class. :d{n} a owl:Class; rdfs:label "{name}".'], ["Book"]),
    ],
)
def test_the_main_class_is_chosen(templates, expected):
    assert classes_of(graph("a", *templates)) == [expected]
    assert classes_of(graph("a", *templates), graph("b", *templates)) == [expected, expected]


@pytest.mark.parametrize(
    ("templates", "expected"),
    [
        ([BOOKS, SHIPS], ["Book", "Ship"]),
        ([BOOKS, PEOPLE, ":book{n} :by :{n}."], ["Book", "Person"]),
        ([BOOKS, ':book{n} :in :s{half}. :s{half} a :Series; :name "Series {half}".'], ["Book", "Series"]),
    ],
)
def test_two_graphs_are_aligned_in_all_the_classes_that_they_share(templates, expected):
    assert classes_of(graph("a", *templates), graph("b", *templates)) == [expected, expected]


def test_a_group_that_lists_the_concepts_does_not_own_them():
    concepts = [
        f':{copy}{{n}} a skos:Concept; skos:prefLabel "{{title}}". :g skos:member :{copy}{{n}}.' for copy in "pqrs"
    ]
    groups = ':g a :Group; rdfs:label "all". :h a :Group; rdfs:label "none".'
    assert infer_mapping([graph(side, *concepts, groups) for side in "ab"], {}).domain == "concept"


def test_a_run_that_links_nothing_says_why():
    source, target = pl.DataFrame({"id": list("abcdef"), "name": NAMES}), pl.DataFrame({"id": ["x"], "town": ["Osk"]})
    mapping = {"fields": {"name": {"kind": "name"}, "town": {"kind": "name"}}}
    assert "Nothing is linked. The target has no value for `name`" in kgstem.link(source, target, mapping).summary()
    assert "there may be no duplicates" in kgstem.dedupe(source).summary()
    assert "Check" not in kgstem.link(source, source).summary()


def test_a_run_that_links_nearly_everything_says_why():
    table = pl.DataFrame({"id": range(40), "name": "Valmora Council"})
    summary = kgstem.dedupe(table, {"fields": {"name": {"kind": "name"}}}, matcher="nb").summary()
    assert "40 of the 40 entities look like one thing" in summary
