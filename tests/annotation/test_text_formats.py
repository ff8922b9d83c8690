import json

import pytest
import rdflib

import kgstem

NIF = rdflib.Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
ITS = rdflib.Namespace("http://www.w3.org/2005/11/its/rdf#")
TEXT = '😀 e\u0301 "quoted" \\\r\ntrout and pike and trout'


def write_lines(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_json_lines_keep_ids_order_and_empty_documents(cli, wiki, tmp_path):
    docs = write_lines(tmp_path / "d.jsonl", {"id": 7, "text": ""}, {"id": 'é"', "text": TEXT})
    first, second = map(json.loads, cli("annotate", wiki.model, docs).out.splitlines())
    assert first == {"id": 7, "annotations": []}
    assert second["id"] == 'é"'
    assert list(second["annotations"][0]) == ["start", "end", "text", "entity", "confidence"]
    assert [TEXT[a["start"] : a["end"]] for a in second["annotations"]] == ["trout", "pike", "trout"]


def test_nif_from_a_folder_of_text_files(cli, wiki, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a b.txt").write_bytes(TEXT.encode())
    assert "--base" in cli("annotate", wiki.model, "notes", "-o", "out.nif.ttl").err
    assert cli("annotate", wiki.model, "notes", "-o", "out.nif.ttl", "--base", "http://d.example/").code == 0
    graph = rdflib.Graph().parse(tmp_path / "out.nif.ttl")
    context = rdflib.URIRef(f"http://d.example/notes/a%20b.txt#offset_0_{len(TEXT)}")
    assert str(graph.value(context, NIF.isString)) == TEXT
    phrases = list(graph.subjects(NIF.referenceContext, context))
    assert len(phrases) == 3
    for phrase in phrases:
        start, end, anchor = (graph.value(phrase, NIF[name]).value for name in ("beginIndex", "endIndex", "anchorOf"))
        assert TEXT[start:end] == anchor
        assert str(graph.value(phrase, ITS.taIdentRef)) == f"http://kb.example/{anchor}"
        assert 0 < graph.value(phrase, ITS.taConfidence).value <= 1


def test_a_kbs_literals_give_mentions_that_can_be_published(cli, wiki, turtle, tmp_path):
    kb, out = turtle(':pike schema:description "pike and trout and trout" .'), tmp_path / "mentions.nt"
    assert cli("annotate", wiki.model, kb, "-o", out).code == 0
    assert out.read_text() == "<http://kb.example/pike> <http://schema.org/mentions> <http://kb.example/trout> .\n"
    assert cli("publish", out, "--to", tmp_path / "store", "--graph", "urn:g").code == 0
    report = kgstem.annotate(wiki.model, kb).publish(tmp_path / "store", graph="urn:g", dry_run=True)
    assert (report.added, report.already_there) == (0, 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "line 2: not JSON"),
        ("[1]", "line 2: expected an object"),
        ('{"text": "x"}', '"id"'),
        ('{"id": "b", "text": null}', '"text"'),
        ('{"id": "a", "text": "x"}', "2 documents have the id 'a'"),
        ('{"id": "b", "text": "\\ud83d"}', "surrogate"),
        ('{"id": "b", "text": "x", "mentions": [{"start": 0, "end": 2}]}', "outside the text"),
        ('{"id": "b", "text": "x", "mentions": ["x"]}', "whole numbers"),
        ('{"id": "b", "text": "\\ud83d\\ude00ab.", "mentions": [{"start": 2, "end": 4, "text": "ab"}]}', "code points"),
    ],
)
def test_bad_documents_are_named(cli, wiki, tmp_path, line, message):
    (tmp_path / "d.jsonl").write_text('{"id": "a", "text": "x"}\n' + line)
    outcome = cli("annotate", wiki.model, tmp_path / "d.jsonl")
    assert outcome.code == 1
    assert message in outcome.err


def annotation(start, entity, **more):
    return {"start": start, "end": start + 1, "entity": entity, **more}


@pytest.fixture
def found(tmp_path):
    spots = [(0, "x", 0.9), (2, "x", 0.3), (4, "y", 0.6), (6, "z", 0.4)]
    annotations = [annotation(start, entity, confidence=confidence) for start, entity, confidence in spots]
    return write_lines(tmp_path / "found.jsonl", {"id": "a", "annotations": annotations})


def test_evaluation_against_gold(cli, found, tmp_path):
    gold = write_lines(
        tmp_path / "gold.jsonl",
        {"id": "a", "annotations": [annotation(0, "x"), annotation(5, "y"), annotation(8, "v"), annotation(9, "w")]},
        {"id": "b", "annotations": [annotation(0, "x")]},
    )
    scores = json.loads(cli("evaluate", found, "--gold", gold, "--json", "--plots", tmp_path / "p.svg").out)
    assert (scores["precision"], scores["recall"], scores["world"]) == (2 / 3, 0.5, "closed")
    assert (scores["spans"]["precision"], scores["left_out"]) == (0.25, 1)
    assert {"confidence": 0.5, "precision": 1, "support": 2} in scores["curve"]
    assert "Support" in (tmp_path / "p.svg").read_text()


def test_evaluation_against_judgements_ignores_the_unjudged(cli, found, tmp_path):
    verdicts = [(0, "x", False), (0, "x", True), (4, "y", False), (6, "z", True), (6, "z", None)]
    gold = write_lines(
        tmp_path / "j.jsonl", *(annotation(at, entity, id="a", good=good) for at, entity, good in verdicts)
    )
    scores = kgstem.evaluate(found, gold)
    assert (scores.precision, scores.recall, scores.ignored) == (0.5, 1, 2)
    assert "open world" in cli("evaluate", found, "--gold", gold).out
    write_lines(gold, annotation(0, "x", id="a", good=True, version=2))
    assert "Upgrade kgstem" in cli("evaluate", found, "--gold", gold).err
