import json
import subprocess
import sys
import zipfile

import pytest

import kgstem
from kgstem import KgstemError

ON_STAGE = "The band and guitar and bass and water and piano and song."
AT_THE_LAKE = "The lake and trout and bass and water and pike and boat."


def test_context_decides_the_sense_and_a_seldom_linked_word_is_pruned(wiki, linked):
    assert linked(wiki.model, ON_STAGE) == [("guitar", "guitar"), ("bass", "bass_music"), ("piano", "piano")]
    assert linked(wiki.model, AT_THE_LAKE) == [("trout", "trout"), ("bass", "bass_fish"), ("pike", "pike")]


def test_confidence_is_the_rate_at_which_the_kb_links(wiki):
    found = dict(kgstem.annotate(wiki.model, text=ON_STAGE, confidence=0).to_frame()["text", "confidence"].iter_rows())
    assert found["water"] < 0.25
    assert found["guitar"] > 0.9


def test_tagme_votes_against_the_commonest_sense(wiki, linked):
    model = kgstem.topic(wiki.kb, anchors=wiki.anchors, method="tagme")
    assert linked(model, "bass") == [("bass", "bass_fish")]
    assert ("bass", "bass_music") in linked(model, ON_STAGE)


def test_links_teach_without_anchors(wiki, linked):
    model = kgstem.topic(wiki.kb)
    assert model.method == "learned"
    assert linked(model, ON_STAGE) == linked(wiki.model, ON_STAGE)


def test_a_filter_drops_other_entities_and_a_prior_keeps_them(wiki, linked):
    filtered, weighted = (kgstem.topic(wiki.kb, anchors=wiki.anchors, root="music", prior=p) for p in (False, True))
    assert [name for name, _ in linked(filtered, "The guitar and trout and piano and drum.")] == [
        "guitar",
        "piano",
        "drum",
    ]
    assert kgstem.annotate(filtered, text=ON_STAGE).to_frame().filter(text="guitar")["confidence"][0] > 0.9
    assert ("bass", "bass_fish") in linked(weighted, AT_THE_LAKE)


def test_given_mentions_are_disambiguated_and_nothing_else_is_spotted(wiki):
    documents = [
        {"id": "a", "text": "x " * 3000 + ON_STAGE, "mentions": [{"start": 6024, "end": 6028}]},
        {"id": "b", "text": "guitarr, water, zzz", "mentions": [[0, 7], [9, 14], [16, 19]]},
        {"id": "c", "text": ON_STAGE, "mentions": []},
        {"id": "d", "text": "trout and pike"},
    ]
    found = kgstem.annotate(wiki.model, documents).to_frame()
    assert [(name, start, iri.rpartition("/")[2]) for name, start, iri in found["id", "start", "entity"].rows()] == [
        ("a", 6024, "bass_music"),
        ("b", 0, "guitar"),
        ("b", 9, "water"),
        ("d", 0, "trout"),
        ("d", 10, "pike"),
    ]


def test_a_document_gets_the_same_annotations_among_others(wiki):
    texts = [ON_STAGE, "", AT_THE_LAKE, "nothing"] * 9
    together = kgstem.annotate(wiki.model, [{"id": n, "text": text} for n, text in enumerate(texts)], confidence=0)
    alone = {
        text: next(iter(kgstem.annotate(wiki.model, text=text, confidence=0)))["annotations"] for text in set(texts)
    }
    assert [document["annotations"] for document in together] == [alone[text] for text in texts]


def test_the_order_of_triples_does_not_matter(wiki, turtle, tmp_path):
    kgstem.topic(turtle("\n".join(reversed(wiki.lines))), anchors=wiki.anchors, output=tmp_path / "again.model")
    assert (tmp_path / "again.model").read_bytes() == wiki.model.read_bytes()


def test_annotating_does_not_import_scikit_learn(wiki):
    code = f"import kgstem, sys; print(kgstem.annotate({str(wiki.model)!r}, text='trout'), 'sklearn' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed == "Documents: 1. Annotations: 1. Entities: 1. False\n"


def test_newer_and_damaged_models_are_refused(wiki, tmp_path):
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("kgstem-topic.json", json.dumps({"version": 3}))
    (tmp_path / "cut").write_bytes(wiki.model.read_bytes()[:5000])
    for name, message in {"newer": "Upgrade kgstem", "cut": "damaged", "absent": "Cannot read"}.items():
        with pytest.raises(KgstemError, match=message):
            kgstem.annotate(tmp_path / name, text="trout")


def test_gold_teaches_a_learned_model_too(wiki, linked, tmp_path):
    mention = {"start": 4, "end": 7, "entity": "http://kb.example/guitar"}
    lines = ({"id": n, "text": "The axe and piano and song.", "annotations": [mention]} for n in range(8))
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, lines)))
    model = kgstem.topic(wiki.kb, anchors=wiki.anchors, gold=tmp_path / "gold.jsonl")
    assert linked(model, "The piano and axe and band.") == [("axe", "guitar")]
