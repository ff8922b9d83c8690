from collections import Counter

import numpy as np
import pytest
import rdflib
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy

import kgstem

TEXTS = {"a": "drum drum band", "b": "band hook", "c": "hook boat boat fish", "d": "boat fish", "e": "drum band solo"}
DOCS = [{"id": 1, "text": "drum band band"}, {"id": 2, "text": "solo drum unheard"}]
CATEGORIES = """
:Category_Music skos:prefLabel "Music" ; skos:broader :rock .
:rock skos:broader :Category_Music . :punk skos:broader :rock . :far skos:broader :punk .
:a dct:subject :Category_Music, :far ; dbo:wikiPageWikiLink :b, :d ; schema:review [ schema:text "1 \\"A\\"\\n"@en ] .
:b a dbo:Band ; dct:subject :rock . :c dct:subject :far . :d dct:subject :fishing .
"""


@pytest.fixture
def kb(turtle):
    return turtle(CATEGORIES + "".join(f':{n} rdfs:label "N{n}" ; dbo:abstract "{t}" .' for n, t in TEXTS.items()))


def kept(model):
    return "".join(iri[-1] for iri in model.entities["iri"])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "abcde"),
        ({"root": "music"}, "abc"),
        ({"root": "http://kb.example/Category_Music", "depth": 0}, "a"),
        ({"root": ["Music", "fishing"], "depth": 1}, "abd"),
        ({"root": "Music", "classes": "dbo:Band"}, "b"),
        ({"root": "Music", "size": 2}, "ab"),
        ({"docs": DOCS, "size": 2}, "ae"),
        ({"docs": DOCS, "min_cosine": 0.01}, "abe"),
        ({"docs": DOCS, "min_cosine": 0.01, "max_divergence": 0.001, "root": "fishing"}, "d"),
        ({"docs": DOCS, "filters": "js", "size": 1}, "e"),
        ({"docs": DOCS, "root": "fishing", "size": 3}, "ade"),
    ],
)
def test_filters_choose_the_entities(kb, options, expected):
    assert kept(kgstem.topic(kb, **options)) == expected


def test_scores_agree_with_dense_arithmetic(kb):
    words = sorted(set(" ".join(TEXTS.values()).split()))
    entities, documents = (
        np.array([[Counter(text.split())[word] for word in words] for text in texts], float)
        for texts in (TEXTS.values(), [document["text"] for document in DOCS])
    )

    def unit(counts):
        weights = (counts > 0) * (1 + np.log(counts.clip(1))) * np.log(6 / (entities > 0).sum(axis=0))
        return weights / np.linalg.norm(weights, axis=1, keepdims=True)

    def smoothed(counts, weight=0.02):
        return weight * counts / counts.sum() + (1 - weight) * entities.sum(axis=0) / entities.sum()

    topic = smoothed(documents.sum(axis=0), 0.9)
    expected = {
        "cosine": (unit(entities) @ unit(documents).T).mean(axis=1),
        "kl": [entropy(topic, smoothed(row)) for row in entities],
        "js": [jensenshannon(topic, smoothed(row)) ** 2 for row in entities],
    }
    for name, values in expected.items():
        assert kgstem.topic(kb, docs=DOCS, filters=name).scores[name].to_list() == pytest.approx(values, abs=1e-5)


def test_the_command_shows_distributions_and_exports_the_topic(cli, kb, tmp_path):
    (tmp_path / "doc.txt").write_text("unheard")
    (tmp_path / "more.txt").write_text("drum band")
    export, plots = tmp_path / "topic.nt", tmp_path / "scores.svg"
    options = ["--root", "Music", "--depth", 1, "--docs", tmp_path / "doc.txt", tmp_path / "more.txt", "--size", 3]
    outcome = cli("topic", kb, *options, "-o", tmp_path / "m", "--export", export, "--plots", plots)
    for title in ("Category distance", "Cosine similarity", "Kullback-Leibler"):
        assert title in outcome.err
        assert title in plots.read_text()
    assert "3 of 5 entities" in outcome.err
    graph, ours = rdflib.Graph().parse(export), rdflib.Namespace("http://kb.example/")
    assert (ours.a, None, ours.b) in graph
    assert (ours.a, None, ours.d) not in graph
    assert (None, None, rdflib.Literal('1 "A"\n', lang="en")) in graph
    assert kept(kgstem.topic(export, root="Music")) == "ab"
    assert kept(kgstem.topic(export)) == "abe"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--root", "Musik"], "nearest names are Music"),
        (["--filter", "cosine"], "--docs"),
        (["--filter", "bm25"], "category, cosine, kl or js"),
        (["--depth", "2"], "--root"),
        (["--size", "2"], "--size needs a filter"),
        (["--prior"], "--prior needs a topic"),
        (["--method", "learned"], "Leave --method out"),
        (["--export", "topic.json"], ".nt or .ttl"),
    ],
)
def test_wrong_options_are_named(cli, kb, tmp_path, options, message):
    outcome = cli("topic", kb, "-o", tmp_path / "m", *options)
    assert outcome.code == 1
    assert message in outcome.err
    assert not (tmp_path / "m").exists()


def test_a_thesaurus_has_its_concepts_as_entities(turtle):
    kb = turtle(':a skos:prefLabel "Art" ; skos:narrower :b . :b skos:prefLabel "Opera" . :c skos:prefLabel "Sport" .')
    assert kept(kgstem.topic(kb, root="Art")) == "ab"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('\ufeffAnchors\r\nform\tiri\tcount\r\n\r\n"Big Drum"\t<http://kb.example/a>\t7.0\t\r\n', None),
        ("Big Drum\thttp://kb.example/a\t7\nx\thttp://kb.example/a\tmany\n", "line 2"),
        ("x\thttp://kb.example/a\nBig Drum\thttp://kb.example/a\t7\n", "line 1"),
        ("Big Drum,http://kb.example/a,7\n", "tabs"),
        ("Big Drum\thttp://other.example/a\t7\n", "No IRI"),
    ],
)
def test_anchor_files_as_people_save_them(kb, tmp_path, linked, content, message):
    (tmp_path / "anchors.tsv").write_bytes(content.encode())
    if message is None:
        assert linked(kgstem.topic(kb, anchors=tmp_path / "anchors.tsv"), "a Big Drum") == [("Big Drum", "a")]
    else:
        with pytest.raises(kgstem.KgstemError, match=message):
            kgstem.topic(kb, anchors=tmp_path / "anchors.tsv")
