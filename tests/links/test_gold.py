import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgstem import KgstemError, progress
from kgstem.links import LABELS, DecisionFile, orient, read_gold
from kgstem.links.components import components

A, B, C = "urn:x:a", "urn:x:b", "urn:x:c"
BOTH = [(A, B, True), (A, C, False)]
CELLS = f"""<map><Cell><entity1 rdf:resource="&x;a"/><entity2 rdf:resource="{B}"/><relation>=</relation>
<measure rdf:datatype="xsd:float">1.0</measure></Cell></map>
<map><Cell><entity1 rdf:resource="{A}"/><entity2 rdf:resource="{C}"/><relation>%</relation></Cell></map>
<map><Cell><entity1 rdf:resource="{B}"/><entity2 rdf:resource="{C}"/><relation>&lt;</relation></Cell></map>"""
RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{}">{}</rdf:RDF>'
OWL = "http://www.w3.org/2002/07/owl#"


def gold(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return read_gold(tmp_path / name).rows()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.csv", f"+,{A},{B},1.0\n-,{A},{C},1.0\n?,{B},{C},1.0\n"),
        ("g.txt", f"# checked in May\n+,{A},{B}\n\n-,{A},{C}"),
        ("g.csv", f"\ufeffGold, checked in May\r\n;;;\r\n'+;<{A}>;<{B}>;1,0\r\n'-;<{A}>;<{C}>;1\r\n"),
        ("g.csv", f"Sign,Left thing,Right thing,Conf\n+,{A},{B},1\n-,{A},{C},1\n"),
        ("g.tsv", f"ltable_id\trtable_id\tLabel\n{A}\t{B}\t1\n{A}\t{C}\t0\n{B}\t{C}\t\n"),
        ("g.csv", f"{A},{B},Yes\n{A},{C},no match\n"),
        ("g.csv", f",name,ID 2,ID 1,is match\n0,Inn,{B},{A},TRUE\n1,Bar,{C},{A},FALSE\n"),
        ("g.ttl", f"@prefix owl: <{OWL}> . <{A}> owl:sameAs <{B}>, [] ; owl:differentFrom <{C}> ; a owl:Thing ."),
        (
            "g.rdf",
            RDF.format(
                OWL, f'<Thing rdf:about="{A}"><sameAs rdf:resource="{B}"/><differentFrom rdf:resource="{C}"/></Thing>'
            ),
        ),
        *(
            (
                "g.rdf",
                '<!DOCTYPE r [<!ENTITY x "urn:x:">]>'
                + RDF.format(f"http://knowledgeweb.semanticweb.org/heterogeneity/alignment{end}", CELLS),
            )
            for end in ("", "#")
        ),
        (
            "g.sssom.tsv",
            '#curie_map:\t\t\n"#  x: ""urn:x:"""\t\t\nsubject_id\tpredicate_id\tpredicate_modifier\tobject_id\n'
            "x:a\tskos:exactMatch\t\tx:b\nx:a\tskos:exactMatch\tNot\tx:c\nx:b\tskos:broadMatch\t\tx:c\n",
        ),
    ],
)
def test_every_form_gives_the_same_labels(tmp_path, name, text):
    assert gold(tmp_path, name, text) == BOTH


@pytest.mark.parametrize("header", ["", "source,target\n", "CIK,IDRSSD\n", "Our matches\nid1,id2\n"])
@pytest.mark.parametrize("pairs", [[("1", "0"), ("007", "8")], [("p1", "q2")], [(A, B)]])
def test_two_columns_are_matches(tmp_path, header, pairs):
    assert gold(tmp_path, "g.csv", header + "".join(f"{a},{b}\n" for a, b in pairs)) == [
        (*pair, True) for pair in pairs
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.csv", f"+,{A},{B},1\n\n*,{A},{C},1\n+,{B},{C},1\n", r"line 3: '\*' is no verdict"),
        ("g.csv", f"+,{A},{B},1\n-,{A}\n", "line 2: expected two ids"),
        ("g.csv", "one\ntwo\n", "no pairs"),
        ("g.csv", "id,label,lat,lon\np1,Inn,1.5,2.5\n", "cannot tell"),
        ("g.csv", f"source,target,checked\n{A},{B},yes\n{A},{C},no\n{B},{C},nope\n", "line 4"),
        ("g.csv", "# kgstem labels version 2\n", "version 2"),
        ("g.nt", f"<{A}> <{OWL}sameAs> <{B}> .\n<{A}> oops", "line 2"),
        ("g.ttl", f"<{A}> a <{B}> .", "holds no links"),
        ("g.rdf", "<a><b></a>", "line 1"),
        ("g.rdf", '<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><a>&e;</a>', "entity"),
        ("g.sssom.tsv", "subject_id\tpredicate_id\tobject_id\nx:a\towl:sameAs\tx:b\n", "line 2: subject_id is 'x:a'"),
    ],
)
def test_faults_are_named(tmp_path, name, text, message):
    with pytest.raises(KgstemError, match=message):
        gold(tmp_path, name, text)


def test_a_contradiction_is_reported_and_the_difference_wins(tmp_path):
    events = []
    with progress.listening(events.append):
        assert gold(tmp_path, "g.csv", f"+,{A},{B}\n-,{A},{B}\n+,{A},{B}\n") == [(A, B, False)]
    assert A in events[0].text


numbers = st.integers(0, 9)


@given(
    st.dictionaries(st.tuples(numbers, numbers), st.booleans(), min_size=1),
    st.sampled_from(["urn:x:{}", "e{}", "{}"]),
    st.sampled_from([",", ";", "\t", ", "]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["", "Labels of 3 May\n", "\ufeff"]),
    st.sampled_from(["{}", '"{}"']),
)
def test_stem_lines_however_they_are_saved(tmp_path_factory, labels, spelling, separator, ending, start, quoted):
    rows = [(spelling.format(a), spelling.format(b), same) for (a, b), same in labels.items()]
    lines = (separator.join(map(quoted.format, ("+" if same else "-", a, b, "1.0"))) for a, b, same in rows)
    assert gold(tmp_path_factory.mktemp("gold"), "g.csv", start + ending.join(lines)) == rows


@given(st.text('+-?,;\t"\n\r #a1<>:', max_size=30), st.sampled_from(["g.csv", "g.tsv", "g.nt", "g.rdf"]))
def test_any_text_is_read_or_refused(tmp_path_factory, text, name):
    try:
        assert all(a and b for a, b, _ in gold(tmp_path_factory.mktemp("gold"), name, text))
    except KgstemError as error:
        assert name in str(error)


def oriented(rows, *sides):
    return orient(pl.DataFrame(rows, LABELS, orient="row"), *(pl.Series(list(side)) for side in sides)).rows()


def test_orient_puts_the_source_first_and_drops_strangers():
    assert oriented([("x", "a", True), ("b", "y", False), ("a", "z", True)], "ab", "xy") == [
        ("a", "x", True),
        ("b", "y", False),
    ]


def test_orient_follows_the_majority_where_the_sides_share_ids():
    assert oriented([("x", "a", True), ("1", "2", True), ("1", "1", True)], "a12", "x12") == [
        ("a", "x", True),
        ("2", "1", True),
        ("1", "1", True),
    ]
    assert oriented([("1", "2", True), ("2", "1", False)], "12", "12") == [("1", "2", True), ("2", "1", False)]


def test_orient_within_one_source_finds_contradictions_in_either_order():
    assert oriented([("a", "b", True), ("b", "a", False), ("a", "a", True)], "ab") == [("a", "b", False)]


def test_orient_refuses_gold_of_other_data():
    with pytest.raises(KgstemError, match="No pair of the gold file"):
        oriented([("x", "y", True)], "ab")


def test_decisions_are_on_disk_at_once_and_unsure_is_no_label(tmp_path):
    decisions = DecisionFile(tmp_path / "g.csv")
    decisions.record([(A, B, True), ('=1,"x"', C, False)])
    decisions.record([(B, C, None)])
    assert read_gold(tmp_path / "g.csv").rows() == [(A, B, True), ('=1,"x"', C, False)]
    assert DecisionFile(tmp_path / "g.csv").read().row(-1) == (B, C, None)


def test_a_decision_replaces_an_earlier_one_and_undo_restores_it(tmp_path):
    path, before = tmp_path / "g.csv", f"# mine\n+;{A};{C};1\n-;{A};{B};1\n"
    path.write_text(before)
    decisions = DecisionFile(path)
    decisions.record([(B, A, True)])
    assert read_gold(path).rows() == [(A, C, True), (B, A, True)]
    DecisionFile(path).undo(decisions.steps()[-1])
    assert (path.read_text(), decisions.steps()) == (before, [])


@pytest.mark.parametrize(("name", "text"), [("g.csv", f"{A},{B}\n"), ("g.ttl", "")])
def test_decisions_never_spoil_a_file_of_another_form(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(KgstemError, match="Name a new"):
        DecisionFile(tmp_path / name)


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), max_size=25))
def test_components_are_named_by_their_least_node(edges):
    expected = list(range(20))
    for a, b in edges:
        joined = {expected[a], expected[b]}
        expected = [min(joined) if root in joined else root for root in expected]
    assert components(20, *np.array(edges, int).reshape(-1, 2).T).tolist() == expected


@pytest.mark.parametrize(("column", "noted"), [("source_row", False), ("cluster", False), ("remark", True)])
def test_only_columns_that_kgstem_did_not_write_are_noted_as_unread(tmp_path, column, noted):
    events = []
    with progress.listening(events.append):
        gold(tmp_path, "links.csv", f"source,target,score,reason,{column}\n{A},{B},0.9,matched,7\n")
    assert any(f"Not read: {column}" in event.text for event in events) == noted
