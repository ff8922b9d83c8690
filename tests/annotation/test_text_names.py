import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgstem
from kgstem.annotation.passages import PASSAGE_CHARACTERS, passage_spans
from kgstem.annotation.tokens import tokenize
from kgstem.files import bundled

NAMES = {
    "cafe": "Café de Turin",
    "museum": "Musée Matisse",
    "shop": "Musée Matisse Shop",
    "home": "Home",
    "the": "The",
    "game": "The Game",
    "united": "The United",
    "nine": "9",
    "palace": "故宫博物院",
    "theatre": "Большой театр",
    "acropolis": "Ακρόπολη Αθηνών",
    "citadel": "قلعة حلب",
    "gate": "इंडिया गेट",
    "temple": "วัดพระแก้ว",
    "tower": "남산서울타워",
    "paul": "St. Paul's Cathedral",
}


@pytest.fixture(scope="module")
def city():
    return kgstem.topic(pl.DataFrame({"id": list(NAMES), "name": list(NAMES.values())}), base="http://kb.example/")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (" \n\t", []),
        ("?!", []),
        ("😀👩‍👩‍👧\r\nAt Cafe\u0301 de\r\nTurin.", [("Cafe\u0301 de\r\nTurin", "cafe")]),
        ("İİ ﬁ CAFE DE TURIN", [("CAFE DE TURIN", "cafe")]),
        ("Café de\n\nTurin", []),
        ("The Musée Matisse Shop, by the Musée-Matisse", [("Musée Matisse Shop", "shop"), ("Musée-Matisse", "museum")]),
        ("We went home at 9. The end.", []),
        ("The game is in the United States.", []),
        ("We ate at Home.", [("Home", "home")]),
        ("near St Paul’s Cathedral", [("St Paul’s Cathedral", "paul")]),
        ("𠮷我们去了故宫博物院。", [("故宫博物院", "palace")]),
        ("Это Большой театр!", [("Большой театр", "theatre")]),
        ("Η ΑΚΡΟΠΟΛΗ ΑΘΗΝΩΝ", [("ΑΚΡΟΠΟΛΗ ΑΘΗΝΩΝ", "acropolis")]),
        ("زرنا قلعة حلب أمس", [("قلعة حلب", "citadel")]),
        ("हम इंडिया गेट गए", [("इंडिया गेट", "gate")]),
        ("ไปวัดพระแก้วกัน", [("วัดพระแก้ว", "temple")]),
        ("우리는 남산서울타워에 갔다", [("남산서울타워", "tower")]),
    ],
)
def test_labels_alone_link_text(city, linked, text, expected):
    assert linked(city, text) == expected


def test_a_huge_document_keeps_its_offsets(city, linked):
    text = "😀 Lunch is at the Café de Turin. " * 4000 + "x" * 1_100_000 + " Musée Matisse"
    assert linked(city, text) == [("Café de Turin", "cafe")] * 4000 + [("Musée Matisse", "museum")]


def test_no_name_is_lost_where_a_text_without_sentences_is_cut(city, linked):
    assert len(linked(city, "at Café de Turin " * 3001)) == 3001


def test_duplicates_are_one_entity_and_an_address_tells_branches_apart(turtle, linked):
    place = ':{} schema:name "{}" ; geo:lat {} ; geo:long 7 ; schema:address [ schema:streetAddress "{}" ] .'.format
    kb = turtle(
        "".join(place(f"inn{n}", "Harbour Inn", 43 + n / 10000, "") for n in range(4))
        + "".join(
            place(street, "Bean There", 40 + n, f"{street} Road") for n, street in enumerate(["Ash", "Elm", "Oak"])
        )
        + "".join(f':mill{n} rdfs:label "Old Mill" ; owl:sameAs :mill0 .' for n in range(4))
    )
    model = kgstem.topic(kb)
    assert linked(model, "From the Harbour Inn to the Old Mill") == [("Harbour Inn", "inn0"), ("Old Mill", "mill0")]
    assert linked(model, "Coffee at Bean There on Elm Road") == [("Bean There", "Elm")]
    assert linked(model, "Coffee at Bean There") == []


def test_a_redirect_is_a_name_and_a_class_is_no_entity(turtle, linked):
    kb = turtle(
        ':mumbai rdfs:label "Mumbai" . :bombay rdfs:label "Bombay" ; dbo:wikiPageRedirects :mumbai . '
        ':City a owl:Class ; rdfs:label "Big City" .'
    )
    assert linked(kgstem.topic(kb), "The Big City of Bombay") == [("Bombay", "mumbai")]


def test_the_example_texts_link_to_the_example_city():
    found = kgstem.annotate(kgstem.topic(bundled("gold") / "city"), bundled("gold") / "texts.jsonl").to_frame()
    assert {"Valmora Maritime Museum", "Taverna Kalypso", "Tern Point Lighthouse"} <= set(found["text"])


@given(st.text() | st.text("ab \n-'é\u0301中😀"))
def test_tokens_are_in_order_and_miss_no_letter(text):
    spans = tokenize(pl.Series([text]))["start", "end"].rows()
    offsets = [0, *(offset for span in spans for offset in span), len(text)]
    assert offsets == sorted(offsets)
    assert [c for start, end in spans for c in text[start:end] if c.isascii() and c.isalnum()] == [
        c for c in text if c.isascii() and c.isalnum()
    ]


@given(st.text("abcd. \n。", max_size=20), st.integers(0, 2000))
def test_passages_tile_the_text(piece, times):
    text = piece * times
    spans = list(passage_spans(text))
    assert "".join(text[start:end] for start, end in spans) == text
    assert max(end - start for start, end in spans) <= PASSAGE_CHARACTERS


def test_a_short_mention_follows_its_full_name(turtle, linked):
    kb = turtle(
        ':curie schema:name "Marie Curie" . :club schema:name "Blue Heron Jazz Club" . '
        ':opera schema:name "Opera Lyon" ; schema:address [ schema:addressLocality "Lyon" ] .'
    )
    model = kgstem.topic(kb)
    assert linked(model, "Marie Curie sang. Then Curie left, but not Pierre Curie.") == [
        ("Marie Curie", "curie"),
        ("Curie", "curie"),
    ]
    assert linked(model, "We left the Blue Heron.") == []
    assert [
        text for text, _ in linked(model, "The Blue Heron Jazz Club, or the Blue Heron, and Opera Lyon in Lyon")
    ] == [
        "Blue Heron Jazz Club",
        "Blue Heron",
        "Opera Lyon",
    ]


def test_the_copies_of_a_venue_in_a_feed_are_one_entity(turtle, linked):
    event = '[] a schema:Event ; schema:location [ a schema:Place ; schema:name "{}" {} ] .'.format
    kb = turtle(
        "".join(
            event("Astra Hall", f'; schema:address "{address}"')
            for address in ["8 Main St., Ely", "8 Main St, Ely, UK"]
        )
        + event("Astra Hall", "")
        + "".join(event("Town Hall", f'; schema:address "1 Hall Square, {town}"') for town in ("Ely", "Rye"))
    )
    model = kgstem.topic(kb, classes="schema:Place")
    assert sorted(model.entities["label"]) == ["Astra Hall", "Town Hall", "Town Hall"]
    [(_, ending)] = linked(model, "At the Town Hall in Rye")
    assert "Rye" in model.entities.filter(pl.col("iri").str.ends_with(ending))["description"].item()
