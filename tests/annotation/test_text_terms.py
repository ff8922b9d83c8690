"""Linking to a thesaurus, which has labels and a hierarchy and nothing else."""

import json

import polars as pl
import pytest

import kgstem
from kgstem.annotation.model import load_model
from tests.annotation.conftest import PREFIXES

CONCEPTS = {
    # id: parent, labels
    "forest": (None, "Forests", "Woodland"),
    "rain": ("forest", "Rain Forests"),
    "cloud": ("forest", "Forests, Montane Cloud", "MCF"),
    "biome": ("rain", "Tropical Rain Forest Biome"),
    "fire": (None, "Fire Behavior"),
    "crown_fire": ("fire", "Crown Fires", "Crown"),
    "tree": (None, "Trees"),
    "canopy": ("tree", "Canopy"),
    "crown": ("tree", "Tree Crowns", "Crown"),
    "erosion": (None, "Soil Erosion", "Land Degradation"),
    "gully": ("erosion", "Gully Erosion", "Land Degradation"),
    "fungus": (None, "Fungus"),
    "nontimber": (None, "Nontimber Products"),
    "coop": (None, "Co-operatives"),
    "type2": (None, "Type II Error"),
    "area": (None, "Basal Area", "BA"),
    "dutch": (None, "Dutch Elm Disease"),
    "rot": (None, "Root Rot", "Root Decay"),
    "heart": (None, "Heart Rot", "Heart Decay"),
    "butt": (None, "Butt Rot", "Butt Decay"),
    "stem": (None, "Stem Rot"),
}


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    path = tmp_path_factory.mktemp("thesaurus") / "kb.ttl"
    lines = [
        f':{name} a skos:Concept ; skos:prefLabel "{label}"'
        + "".join(f' ; skos:altLabel "{alias}"' for alias in aliases)
        + (f" ; skos:broader :{parent} ." if parent else " .")
        for name, (parent, label, *aliases) in CONCEPTS.items()
    ]
    path.write_text(PREFIXES + "\n".join(lines))
    return path


@pytest.fixture(scope="module")
def thesaurus(kb):
    kgstem.topic(kb, output=kb.with_name("model"))
    return load_model(kb.with_name("model"))


def entities(model, texts, **options):
    found = kgstem.annotate(model, [{"id": n, "text": text} for n, text in enumerate(texts)], **options)
    return [[(a["text"], a["entity"].rpartition("/")[2]) for a in document["annotations"]] for document in found]


def check(model, expected):
    assert dict(zip(expected, entities(model, expected), strict=True)) == expected


def test_terms_match_however_they_are_written(thesaurus):
    written = {
        "woodlands": "forest",
        "RAIN-FOREST": "rain",
        "montane cloud forest": "cloud",
        "fire behaviour": "fire",
        "erosion of the soil": "erosion",
        "fungi": "fungus",
        "non-timber product": "nontimber",
        "cooperative": "coop",
        "type-2 errors": "type2",
        "stem decay": "stem",
        "tropical rain forest": "biome",
    }
    check(thesaurus, {f"On {words} here.": [(words, name)] for words, name in written.items()})
    check(thesaurus, {"The area basal to it.": [], "Bare soil. Erosion follows.": [], "Of the soil, erosion.": []})


def test_abbreviations_mean_what_the_text_says(thesaurus):
    check(
        thesaurus,
        {
            "Root rot (RR) spreads. RR kills.": [("Root rot", "rot"), ("RR", "rot"), ("RR", "rot")],
            "HR (heart rot) is slow.": [("HR", "heart"), ("heart rot", "heart")],
            "Dutch elm (DE) died of DE disease.": [("DE disease", "dutch")],
            "Dutch elm disease came, and DED stayed.": [("Dutch elm disease", "dutch"), ("DED", "dutch")],
            "She has a BA.": [],
            "The basal area grew, so BA is high.": [("basal area", "area"), ("BA", "area")],
            "A Bachelor of Arts (BA) measured basal area.": [("basal area", "area")],
        },
    )


def test_the_hierarchy_and_the_text_choose_among_namesakes(thesaurus):
    check(
        thesaurus,
        {
            "The canopy and the crown.": [("canopy", "canopy"), ("crown", "crown")],
            "Fire behavior in the crown.": [("Fire behavior", "fire"), ("crown", "crown_fire")],
            "Land degradation.": [("Land degradation", "erosion")],
            "Gully erosion is land degradation.": [("Gully erosion", "gully"), ("land degradation", "gully")],
        },
    )


def test_a_given_mention_gets_its_nearest_label_and_less_confidence(thesaurus):
    mentions = ["gully erosion", "gully erosions ", "severe gulley erosion", "erosive gullying on roads", "qqq"]
    documents = [{"id": text, "text": text, "mentions": [[0, len(text)]]} for text in mentions]
    found = kgstem.annotate(thesaurus, documents).to_frame()
    assert found["text"].to_list() == mentions[:4]
    assert set(found["entity"]) == {"http://kb.example/gully"}
    exact, _, near, far = found["confidence"]
    assert exact > 0.9 > near > 0.5 > far


@pytest.mark.parametrize(
    ("triples", "expected"),
    [
        (':a skos:prefLabel "Reading" ; a skos:Concept .', ["reading", "Reading"]),
        (':a skos:prefLabel "Reading" ; a skos:Concept ; dct:subject :arts .', ["reading", "Reading"]),
        (':a rdfs:label "Reading" ; a owl:Class .', ["reading", "Reading"]),
        (':a skos:prefLabel "Reading" ; a skos:Concept ; geo:lat 51 ; geo:long -1 .', ["Reading"]),
        (':a skos:prefLabel "Reading" . :b skos:prefLabel "maps" . :c skos:prefLabel "wheat" .', ["Reading"]),
    ],
)
def test_the_kb_tells_names_from_terms(turtle, linked, triples, expected):
    assert [text for text, _ in linked(kgstem.topic(turtle(triples)), "I was reading in Reading.")] == expected


def test_documents_teach_abbreviations_and_which_namesake_is_usual(kb, thesaurus):
    docs = [{"id": n, "text": f"Plot {n} had butt rot (BRT), and a crown fire."} for n in range(20)]
    model, text = kgstem.topic(kb, docs=docs), "The decay called BRT reached the crown."
    assert len(model.entities) == len(CONCEPTS)
    assert entities(model, [text]) == [[("BRT", "butt"), ("crown", "crown_fire")]]
    assert entities(thesaurus, [text], confidence=0.5) == [[]]


def test_documents_teach_which_names_are_ordinary_words():
    kb = pl.DataFrame({"id": ["kb/a", "kb/b"], "name": ["Still", "Zorba"]})
    docs = [{"id": n, "text": "It is still open, and Zorba is still full."} for n in range(10)]
    assert entities(kgstem.topic(kb, docs=docs), ["Still, we went. Zorba was shut."]) == [[("Zorba", "b")]]


@pytest.mark.parametrize("as_judgements", [False, True])
def test_gold_adds_mentions_and_removes_false_ones(cli, kb, tmp_path, as_judgements):
    docs = [{"id": n, "text": f"Punk wood in decision trees {n}."} for n in range(6)]
    punk = {"start": 0, "end": 9, "text": "Punk wood", "entity": "http://kb.example/heart"}
    trees = {"start": 22, "end": 27, "text": "trees", "entity": "http://kb.example/tree"}
    lines = [document | {"annotations": [punk]} for document in docs]
    options = []
    if as_judgements:
        lines = [mention | {"id": n, "good": mention is punk} for n in range(6) for mention in (punk, trees)]
        (tmp_path / "docs.jsonl").write_text("\n".join(map(json.dumps, docs)))
        options = ["--docs", tmp_path / "docs.jsonl"]
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert cli("topic", kb, "--gold", tmp_path / "gold.jsonl", *options, "-o", tmp_path / "m").code == 0
    check(tmp_path / "m", {"Trees with punk wood and fungi.": [("punk wood", "heart"), ("fungi", "fungus")]})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"annotations": [{"start": 0, "end": 4, "entity": "http://kb.example/tree"}]}, "--docs"),
        ({"text": "Oak", "annotations": [{"start": 0, "end": 4, "entity": "http://kb.example/tree"}]}, "does not fit"),
        ({"text": "Oak", "annotations": [{"start": 0, "end": 3, "entity": "http://other.example/"}]}, "No entity"),
    ],
)
def test_gold_that_cannot_teach_is_refused(kb, tmp_path, line, message):
    (tmp_path / "gold.jsonl").write_text(json.dumps({"id": 1} | line))
    with pytest.raises(kgstem.KgstemError, match=message):
        kgstem.topic(kb, gold=tmp_path / "gold.jsonl")


def test_a_document_gets_the_same_annotations_among_others(thesaurus):
    texts = ["Root rot (RR) and", "RR in the crown", "", "(", "canopy", "crown. Dutch elm", "disease DED"]
    assert entities(thesaurus, texts, confidence=0) == [entities(thesaurus, [text], confidence=0)[0] for text in texts]


def test_labels_and_mentions_with_no_words_link_nothing():
    model = kgstem.topic(pl.DataFrame({"id": ["a"], "name": ["?!"]}))
    assert kgstem.annotate(model, [{"id": 1, "text": "a ?!", "mentions": [[0, 1], [2, 4]]}]).to_frame().is_empty()


def test_an_encyclopedia_has_names_terms_and_everyday_words(linked):
    terms = [f"Term{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    pages = {term: f"The {term.lower()} needs water, as in Reading." for term in terms} | {"Water": "", "Reading": ""}
    model = kgstem.topic(pl.DataFrame({"id": list(pages), "name": list(pages), "description": list(pages.values())}))
    assert [text for text, _ in linked(model, "A termb in water, for reading in Reading.")] == ["termb", "Reading"]
