import csv
import subprocess
import sys

import polars as pl
import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgstem import KgstemError
from kgstem.links import LINKS, Links, check_output, needs_iris, read_links, to_graph, write_links
from kgstem.vocabulary import PREFIXES, SAME_AS

ENDINGS = [".nt", ".ttl", ".csv", ".rdf", ".sssom.tsv"]
ROWS = [
    ("http://a.example/1?x=1&y='2'", "urn:b:東京", 0.987654, "matched"),
    ("http://a.example/2/", "http://b.example/ns#2", 0.000001, "chained"),
    ("http://a.example/3", "http://a.example/3", 1.0, "labelled"),
]


def make(rows=ROWS, **keys):
    return Links(pl.DataFrame(rows, LINKS, orient="row"), **keys)


@pytest.mark.parametrize("ending", [*ENDINGS, ".nt.gz", ".SSSOM.TSV"])
@pytest.mark.parametrize("predicate", [SAME_AS, PREFIXES["skos"] + "closeMatch", "http://a.example/near"])
def test_every_format_is_read_back(tmp_path, ending, predicate):
    write_links(make(predicate=predicate), tmp_path / f"l{ending}")
    links = read_links(tmp_path / f"l{ending}")
    kept = {".nt": 2, ".nt.gz": 2, ".rdf": 3}.get(ending, 4)
    assert [row[:kept] for row in links.frame.rows()] == [row[:kept] for row in ROWS]
    assert links.predicate == predicate


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("rows", [[], [("urn:a:1", "urn:b:1", None, None)]])
def test_no_links_and_no_scores_are_read_back(tmp_path, ending, rows):
    write_links(make(rows), tmp_path / f"l{ending}")
    assert [row[:2] for row in read_links(tmp_path / f"l{ending}").frame.rows()] == [row[:2] for row in rows]


def test_ntriples_hold_one_triple_per_link_and_nothing_else(tmp_path):
    write_links(make(provenance={"source": "a.ttl"}), tmp_path / "l.nt")
    assert (tmp_path / "l.nt").read_text() == "".join(f"<{a}> <{SAME_AS}> <{b}> .\n" for a, b, *_ in ROWS)


def test_turtle_has_scores_and_void_that_sparql_can_query(tmp_path):
    provenance = {"source": 'a "1"\n.ttl', "target": "http://b.example/sparql", "matcher": "stack"}
    write_links(make(provenance=provenance), tmp_path / "l.ttl")
    store = ox.Store()
    store.load(path=tmp_path / "l.ttl")
    assert store.query(
        "ASK { ?set a void:Linkset ; void:triples 3 ; void:linkPredicate owl:sameAs ; void:subjectsTarget ?a ; "
        "void:objectsTarget/void:sparqlEndpoint <http://b.example/sparql> . "
        "[] rdf:object <urn:b:東京> ; <urn:kgstem:score> ?score FILTER(?score > 0.98) }",
        prefixes=PREFIXES,
    )
    assert read_links(tmp_path / "l.ttl").provenance == provenance


def test_a_newer_turtle_file_is_refused(tmp_path):
    (tmp_path / "l.ttl").write_text("[] <urn:kgstem:formatVersion> 2 .")
    with pytest.raises(KgstemError, match="version 2"):
        read_links(tmp_path / "l.ttl")


def test_an_alignment_is_rdf_xml(tmp_path):
    write_links(make(provenance={"source": "a&b.ttl"}), tmp_path / "l.rdf")
    firsts = {
        quad.object.value for quad in ox.parse(path=tmp_path / "l.rdf") if quad.predicate.value.endswith("#entity1")
    }
    assert firsts == {row[0] for row in ROWS}


VALIDATE = """
import sys
from sssom.constants import DEFAULT_VALIDATION_TYPES
from sssom.parsers import parse_sssom_table
from sssom.validators import validate
mappings = parse_sssom_table(sys.argv[1])
validate(mappings, DEFAULT_VALIDATION_TYPES, fail_on_error=True)
print(*(mappings.converter.expand(name) for name in mappings.df["subject_id"]))
"""


def test_sssom_passes_the_reference_validator(tmp_path):
    write_links(make(), tmp_path / "l.sssom.tsv")
    done = subprocess.run([sys.executable, "-c", VALIDATE, tmp_path / "l.sssom.tsv"], capture_output=True, text=True)
    assert done.returncode == 0 and "WARNING" not in done.stderr, done.stderr
    assert set(done.stdout.split()) == {row[0] for row in ROWS}


def test_sssom_prefixes_stay_few_when_each_id_has_its_own_namespace(tmp_path):
    rows = [(f"http://a.example/{n}#id", f"urn:b:{n}:x", 1.0, "matched") for n in range(100)]
    write_links(make(rows), tmp_path / "l.sssom.tsv")
    assert (tmp_path / "l.sssom.tsv").read_text().count("#   ns") == 2
    assert read_links(tmp_path / "l.sssom.tsv").frame.rows() == rows


ids = st.text("=+-@'\",;<>1aé #", min_size=1, max_size=5).filter(lambda text: text == text.strip())


@given(st.lists(st.tuples(ids, ids), min_size=1, max_size=5, unique=True))
def test_csv_holds_no_formula_and_gives_the_ids_back(tmp_path_factory, pairs):
    path = tmp_path_factory.mktemp("csv") / "l.csv"
    write_links(make([(a, b, 0.5, "matched") for a, b in pairs]), path)
    cells = [cell for row in csv.reader(path.read_text().splitlines()) for cell in row]
    assert not [cell for cell in cells if cell[0] in "=+-@" and not cell.removeprefix("-").replace(",", "").isdigit()]
    assert read_links(path).frame.select("source", "target").rows() == pairs


def test_standard_output_gets_triples_or_else_csv(capsys):
    write_links(make(ROWS[2:]), None)
    write_links(make([("1", "2", 0.5, "matched")]), None)
    assert capsys.readouterr().out.splitlines() == [
        f"<http://a.example/3> <{SAME_AS}> <http://a.example/3> .",
        "source,target,score,reason",
        "1,2,0.5,matched",
    ]


@pytest.mark.parametrize("bad", ["17", "http://a.example/x> <urn:p> <urn:o", "http://a.example/x\n"])
def test_rdf_refuses_ids_that_are_not_iris_and_keeps_the_old_file(tmp_path, bad):
    (tmp_path / "l.nt").write_text("old")
    with pytest.raises(KgstemError, match="--base"):
        write_links(make([(bad, "urn:b:1", 1.0, None)]), tmp_path / "l.nt")
    assert (tmp_path / "l.nt").read_text() == "old"


def test_odd_reasons_and_scores_never_reach_rdf(tmp_path):
    (tmp_path / "l.csv").write_text('source,target,score,reason\nurn:a,urn:b,inf,"x"" . <urn:c>"\n')
    assert read_links(tmp_path / "l.csv").frame.rows() == [("urn:a", "urn:b", None, None)]


def test_sssom_is_recognised_however_it_is_saved(tmp_path):
    write_links(make(), tmp_path / "l.sssom.tsv")
    text = (tmp_path / "l.sssom.tsv").read_text().replace("\t", ";").replace("subject_id", "Subject Id")
    (tmp_path / "l.csv").write_bytes(f"Our links\n{text}".replace("\n", "\r").encode())
    assert read_links(tmp_path / "l.csv").frame.rows() == ROWS


def test_endings(tmp_path):
    assert [needs_iris(f"l{ending}") for ending in ENDINGS] == [True, True, False, True, True]
    with pytest.raises(KgstemError, match=r"\.sssom\.tsv"):
        check_output(tmp_path / "l.xlsx")


def test_to_graph():
    assert {tuple(map(str, triple)) for triple in to_graph(make())} == {(a, SAME_AS, b) for a, b, *_ in ROWS}


def test_csv_keeps_cluster_numbers(tmp_path):
    frame = pl.DataFrame({"source": ["urn:a"], "target": ["urn:b"], "score": [0.9], "cluster": [7]})
    for name in ("links.csv", "links.ttl"):
        write_links(Links(frame), tmp_path / name)
        assert read_links(tmp_path / name).frame.select("source", "target", "score").rows() == [("urn:a", "urn:b", 0.9)]
    assert pl.read_csv(tmp_path / "links.csv")["cluster"].to_list() == [7]
