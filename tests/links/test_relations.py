"""Files that hold more, less or other than plain links."""

import polars as pl
import pytest

from kgstem import KgstemError
from kgstem.links import LINKS, Links, read_gold, read_links, read_publishable, write_links
from kgstem.vocabulary import PREFIXES, SAME_AS

BROAD, CLOSE = PREFIXES["skos"] + "broadMatch", PREFIXES["skos"] + "closeMatch"
CLASS = PREFIXES["owl"] + "equivalentClass"
MIXED = [("urn:c", BROAD, "urn:d"), ("urn:a", SAME_AS, "urn:b"), ("urn:e", CLOSE, "urn:f"), ("urn:g", CLASS, "urn:h")]


def alignment(rows, attributes=""):
    cell = '<map><Cell><entity1 rdf:resource="{}"/><relation>{}</relation><entity2 rdf:resource="{}"/>'
    cells = "".join(cell.format(*row) + "<measure>1</measure></Cell></map>" for row in rows)
    return f'<rdf:RDF xmlns:rdf="{PREFIXES["rdf"]}" {attributes}><Alignment>{cells}</Alignment></rdf:RDF>'


def lines(head, form):
    return lambda rows: head + "".join(form.format(*row) for row in rows)


FORMS = {
    "l.rdf": lambda rows: alignment([(a, p.replace(SAME_AS, "="), b) for a, p, b in rows]),
    "commented.rdf": lambda rows: (
        "<!-- by hand -->" + alignment([(a, p.replace(BROAD, "&lt;"), b) for a, p, b in rows])
    ),
    "l.sssom.tsv": lines("subject_id\tpredicate_id\tobject_id\n", "{}\t{}\t{}\n"),
    "l.csv": lambda rows: lines("source,predicate,target\n", "{},{},{}\n")(rows).replace(BROAD, "skos:broadMatch"),
    "typed.csv": lambda rows: lines("From;Relation;To\n", "{};{};{}\n")(rows).replace(BROAD, "broadmatch"),
    "l.nt": lines("", "<{}> <{}> <{}> .\n"),
    "l.ttl": lines("", "<{}>  <{}> <{}> . "),
}


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", FORMS)
def test_each_link_keeps_its_relation(saved, name):
    path = saved(name, FORMS[name](MIXED))
    assert read_publishable(path).with_predicates().select("source", "predicate", "target").rows() == MIXED
    assert read_gold(path).rows() == [("urn:a", "urn:b", True), ("urn:g", "urn:h", True)]
    assert read_links(path).frame["source"].to_list() == ["urn:a", "urn:g"]


@pytest.mark.parametrize("name", FORMS)
def test_a_broad_match_is_never_gold(saved, name):
    path = saved(name, FORMS[name](MIXED[:1]))
    assert read_gold(path).is_empty()
    assert read_links(path).predicate == BROAD


def test_xml_base_is_applied(saved):
    path = saved("l.rdf", alignment([("#a", "=", "../b"), ("c", "=", "urn:d")], 'xml:base="http://e/x/o"'))
    assert read_gold(path).rows() == [("http://e/x/o#a", "http://e/b", True), ("http://e/x/c", "urn:d", True)]


def test_turtle_that_was_cut_short_is_refused(tmp_path, saved):
    rows = [(f"urn:a:{n}", f"urn:b:{n}", 0.9, "matched") for n in range(67)]
    write_links(Links(pl.DataFrame(rows, LINKS, orient="row")), tmp_path / "l.ttl")
    text = (tmp_path / "l.ttl").read_text()
    assert read_publishable(saved("spaced.ttl", text.replace(" ;", "\n;"))).frame.drop("predicate").rows() == rows
    with pytest.raises(KgstemError, match="declares 67 links and holds 45"):
        read_links(saved("cut.ttl", text[: text.index("<urn:a:45>")]))


def test_a_line_inside_a_long_string_is_no_link(saved):
    text = f'<urn:a> <{SAME_AS}> <urn:b> ; <urn:note> """\n<urn:c> <{SAME_AS}> <urn:d> .\n""" .'
    assert read_gold(saved("l.ttl", text)).rows() == [("urn:a", "urn:b", True)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("l.csv", "id,name,website\nhttp://a/1,Subway,http://subway.example/\n", "records with their website"),
        ("l.csv", "uri;Homepage\nhttp://a/1;http://subway.example/\n", "records with their Homepage"),
        ("l.csv", "id,url\nhttp://a/1,http://subway.example/\n", "table of records"),
        ("l.csv", "Laden,Name,Netz\nhttp://a/1,Subway,http://subway.example/\n", "table of records"),
        ("l.csv", "http://a/1,Subway,http://subway.example/\n", "table of records"),
        ("l.nt", f'<urn:a> <{SAME_AS}> <urn:b> .\n<urn:a> <urn:name> "Inn" .\n', "1 triples that are not links"),
    ],
)
def test_what_is_not_a_file_of_links_is_not_published(saved, name, text, message):
    with pytest.raises(KgstemError, match=message):
        read_publishable(saved(name, text))


@pytest.mark.parametrize("head", ["", "osm,wikidata,score\n"])
def test_two_columns_of_iris_with_scores_are_published(saved, head):
    assert read_publishable(saved("l.csv", head + "urn:a,urn:b,0.9\n")).frame["target"].to_list() == ["urn:b"]


def test_an_empty_column_of_predicates_says_nothing(saved):
    assert read_gold(saved("l.csv", "source,predicate,target\nurn:a,,urn:b\n")).rows() == [("urn:a", "urn:b", True)]
