import json
import random
from collections import Counter
from types import SimpleNamespace

import pytest

import kgstem

PREFIXES = """@prefix : <http://kb.example/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix dbo: <http://dbpedia.org/ontology/> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix schema: <https://schema.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix geo: <http://www.w3.org/2003/01/geo/wgs84_pos#> .
"""
SUBJECTS = {
    "music": ("guitar piano violin drum flute opera choir trumpet", "band stage tune loud song concert play"),
    "fish": ("trout salmon carp pike eel perch herring shark", "lake river swim hook boat catch deep"),
}


@pytest.fixture
def turtle(tmp_path):
    def write(text, name="kb.ttl"):
        (tmp_path / name).write_text(PREFIXES + text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def wiki(tmp_path_factory):
    """A made encyclopedia. "bass" is more often the fish, and its authors hardly ever link "water"."""
    chance, anchors = random.Random(1), Counter()
    lines = [':water rdfs:label "Water" .']
    for subject, (things, words) in SUBJECTS.items():
        lines.append(f':{subject} a skos:Concept ; skos:prefLabel "{subject}" .')
        lines.append(
            f':bass_{subject} rdfs:label "Bass ({subject})" ; dct:subject :{subject} ; dbo:abstract "{words}" .'
        )
        lines += [f':{thing} rdfs:label "{thing.title()}" ; dct:subject :{subject} .' for thing in things.split()]
        for page in range(180):
            links = {thing: thing for thing in chance.sample(things.split(), chance.randint(3, 5))}
            if chance.random() < (0.7 if subject == "fish" else 0.35):
                links["bass"] = f"bass_{subject}"
            parts = [*links, "water", *chance.sample(words.split(), 4)]
            chance.shuffle(parts)
            if chance.random() < 0.05:
                links["water"] = "water"
            anchors.update(links.items())
            lines.append(
                f':{subject}{page} rdfs:label "Page{subject}{page}" ; dbo:abstract "The {" and ".join(parts)}." ; '
                f"dct:subject :{subject} ; dbo:wikiPageWikiLink {', '.join(':' + name for name in links.values())} ."
            )
    folder = tmp_path_factory.mktemp("wiki")
    made = SimpleNamespace(
        kb=folder / "kb.ttl", anchors=folder / "anchors.tsv", docs=folder / "docs.jsonl", lines=lines
    )
    made.kb.write_text(PREFIXES + "\n".join(lines))
    made.anchors.write_text("".join(f"{form}\thttp://kb.example/{name}\t{n}\n" for (form, name), n in anchors.items()))
    made.docs.write_text(json.dumps({"id": 1, "text": "A loud band on stage: a song for guitar, piano and drum."}))
    made.model = folder / "wiki.model"
    kgstem.topic(made.kb, anchors=made.anchors, output=made.model)
    return made


@pytest.fixture(scope="session")
def linked():
    """The mentions that a model finds in a text, with the ends of their entities' IRIs."""

    def link(model, text, **options):
        [document] = kgstem.annotate(model, text=text, **options)
        assert all(text[a["start"] : a["end"]] == a["text"] for a in document["annotations"])
        return [(a["text"], a["entity"].rpartition("/")[2]) for a in document["annotations"]]

    return link
