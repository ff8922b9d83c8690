import json
import re

import httpx
import polars as pl
import pytest
from playwright.sync_api import expect

import kgstem
from kgstem.web.annotations import router

MARKUP = "<script>document.title='run'</script>"
MILL = "http://kb.example/mill"
DOCS = [
    {"id": "walk", "text": f"😀 {MARKUP} From the Old Mill to the Blue Heron."},
    {"id": "<img src=x>", "text": "The Blue Heron opens late."},
    {"id": "long", "text": "Past the Old Mill. " * 250},
]


@pytest.fixture(scope="module")
def model():
    rows = [
        (MILL, "Old Mill", "Grinds corn."),
        ("http://kb.example/wheel", "Water Wheel", ""),
        ("javascript:alert(1)", f"Blue Heron ({MARKUP})", MARKUP),
    ]
    return kgstem.topic(pl.DataFrame(rows, ["id", "label", "description"], orient="row"))


@pytest.fixture
def annotations(model, tmp_path):
    kgstem.annotate(model, DOCS, output=tmp_path / "annotations.jsonl")
    return tmp_path / "annotations.jsonl"


@pytest.fixture
def visit(browser, serving, model):
    """Open the page on some annotations. It may ask no other server, and its script may not fail."""
    problems = []
    with browser.new_context() as context:

        def opened(annotations, docs, model=model):
            address, tab = serving(router(annotations, docs=docs, model=model)), context.new_page()
            tab.on("pageerror", lambda error: problems.append(error))
            tab.on("request", lambda request: request.url.startswith(address) or problems.append(request.url))
            tab.goto(address)
            expect(tab.locator("#title")).not_to_be_empty()
            return tab

        yield opened
    assert problems == []


@pytest.fixture
def page(visit, annotations):
    return visit(annotations, DOCS)


@pytest.fixture
def review(visit, tmp_path):
    """The page on texts whose mentions are given as words, each linked to the mill."""

    def opened(texts, *words, name="annotations.jsonl"):
        docs = [{"id": key, "text": text} for key, text in texts.items()]
        return visit(write_annotations(tmp_path / name, texts, *words), docs)

    return opened


def write_annotations(path, texts, *words):
    def spans(text):
        found = (match for word in words for match in re.finditer(word, text))
        return [{"start": m.start(), "end": m.end(), "text": m[0], "entity": MILL} for m in found]

    path.write_text("".join(json.dumps({"id": key, "annotations": spans(text)}) + "\n" for key, text in texts.items()))
    return path


def drag_over(page, words):
    """Select with the mouse."""
    left, right, middle = page.evaluate(
        """(words) => {
            const node = [...document.getElementById("content").childNodes].find((n) => n.data?.includes(words));
            const range = new Range(), start = node.data.indexOf(words);
            range.setStart(node, start);
            range.setEnd(node, start + words.length);
            const box = range.getBoundingClientRect();
            return [box.left + 1, box.right - 1, box.top + box.height / 2];
        }""",
        words,
    )
    page.mouse.move(left, middle)
    page.mouse.down()
    page.mouse.move(right, middle)
    page.mouse.up()


def saved(annotations):
    lines = annotations.with_name("judgements.jsonl").read_text().splitlines()
    return [(line["id"], line["text"], line["good"]) for line in map(json.loads, lines)]


def test_judging_by_document(page, annotations):
    marks = page.locator("mark")
    expect(marks).to_have_text(["Old Mill", "Blue Heron"])
    expect(page.locator("#content")).to_have_text(DOCS[0]["text"])
    marks.first.click()
    expect(page.locator("#description")).to_have_text("Grinds corn.")
    page.get_by_role("button", name="Good").click()
    expect(marks.first).to_have_attribute("data-good", "true")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#description")).to_have_text(MARKUP)
    expect(page.locator("#iri")).to_have_text("javascript:alert(1)")
    expect(page.locator("#iri a, main script, main img")).to_have_count(0)
    page.keyboard.press("b")
    expect(page.locator("#title")).to_have_text("<img src=x>")
    expect(page.locator("#totals")).to_have_text("2 of 253 judged · 50% good")
    assert saved(annotations) == [("walk", "Old Mill", True), ("walk", "Blue Heron", False)]

    page.get_by_role("link", name=re.compile("^long")).click()
    expect(marks).to_have_count(200)
    page.get_by_role("button", name="Show more").click()
    expect(marks).to_have_count(250)
    assert page.locator("#content").text_content() == DOCS[2]["text"]


def test_judging_by_entity_and_withdrawing(page, annotations):
    page.get_by_role("button", name="Entities").click()
    expect(page.locator("#title")).to_have_text("Old Mill")
    page.get_by_label("Search").fill("heron")
    expect(page.locator("#list a")).to_have_count(1)
    page.locator("#list a").click()
    expect(page.locator(".row")).to_have_count(2)
    row = page.locator(".row", has_text="The Blue Heron opens late.")
    for state in ("false", "null"):
        row.get_by_role("button", name="Bad").click()
        expect(row.locator("mark")).to_have_attribute("data-good", state)
    assert saved(annotations) == [("<img src=x>", "Blue Heron", False), ("<img src=x>", "Blue Heron", None)]


def test_judgements_carry_over_to_another_models_annotations(serving, annotations):
    other = annotations.with_name("other.jsonl")
    rival = pl.DataFrame(
        {"id": ["http://kb.example/mill", "http://kb.example/bird"], "label": ["Old Mill", "Blue Heron"]}
    )
    kgstem.annotate(kgstem.topic(rival), DOCS, output=other)
    first, second = (serving(router(path, docs=DOCS)) for path in (annotations, other))
    for shown in httpx.get(f"{first}/api/document?key=0").json()["annotations"]:
        httpx.post(f"{first}/api/judgement", json=shown | {"good": True}).raise_for_status()
    assert [shown["good"] for shown in httpx.get(f"{second}/api/document?key=0").json()["annotations"]] == [True, None]
    assert httpx.post(f"{second}/api/judgement", json=shown | {"good": False}).status_code == 400
    assert kgstem.evaluate(other, annotations.with_name("judgements.jsonl")).recall == 0.5


def test_missing_or_changed_texts_and_a_wrong_file_are_refused(annotations):
    changed = [document | {"text": " " + document["text"]} for document in DOCS]
    cases = {
        "--docs": {},
        "has changed": {"docs": changed},
        "not a judgement": {"docs": DOCS, "judgements": annotations},
    }
    for message, options in cases.items():
        with pytest.raises(kgstem.KgstemError, match=message):
            router(annotations, **options)


def test_a_wrong_entity_is_replaced_and_a_missed_mention_is_added(review, tmp_path):
    page = review({"a": "😀 The wheel turns.\r\nA heron waits."}, "wheel")
    page.locator("mark").click()
    page.keyboard.press("b")
    expect(page.locator("#done")).to_be_visible()
    page.locator("mark").click()
    page.get_by_role("button", name="Choose another entity").click()
    page.get_by_role("button", name="Water Wheel").click()
    expect(page.locator("#mention")).to_have_text("“wheel” · added")

    drag_over(page, " heron ")
    expect(page.locator("#question")).to_have_text("Link “heron” to")
    page.get_by_role("button", name="Blue Heron").click()
    expect(page.locator("mark")).to_have_text(["wheel", "heron"])
    page.reload()
    expect(page.locator("mark[data-good=true]")).to_have_count(2)
    gold = tmp_path / "judgements.jsonl"
    assert saved(gold)[1:] == [("a", "wheel", False), ("a", "wheel", True), ("a", "heron", True)]
    scores = kgstem.evaluate(tmp_path / "annotations.jsonl", gold)
    assert (scores.false_positives, scores.false_negatives) == (1, 2)

    page.locator("mark").last.click()
    page.get_by_role("button", name="Good").click()
    expect(page.locator("mark")).to_have_text(["wheel"])


def test_search_finds_names_and_words_with_exact_matches_first(review):
    wiki = "http://wiki.example/"
    page = review(
        {
            "notes": "Gandhi, called Mahatma, never read Rene.",
            "essay": "On Mahatma Gandhi and salt.",
            wiki + "Mahatma_Gandhi_Road": "A street.",
            wiki + "Mahatma_Gandhi": "A lawyer.",
            wiki + "Ren%C3%A9_Descartes": "A thinker.",
        }
    )
    expected = {
        "mahatma GANDHI": ["Mahatma Gandhi", "Mahatma Gandhi Road", "essay", "notes"],
        "René": ["René Descartes", "notes"],
        "salt": ["essay"],
    }
    for query, names in expected.items():
        page.get_by_label("Search").fill(query)
        expect(page.locator("#list .name")).to_have_text(names)


def test_every_document_is_listed_and_the_next_unjudged_is_found(review):
    page = review({f"d{n}": "The mill." if n in (1, 230) else "Nothing." for n in range(240)}, "mill")
    expect(page.locator("#list a")).to_have_count(200)
    page.get_by_role("button", name="List more").click()
    expect(page.locator("#list a")).to_have_count(240)
    page.get_by_role("button", name="Next unjudged").click()
    expect(page.locator("#title")).to_have_text("d1")
    page.keyboard.press("n")
    expect(page.locator("#title")).to_have_text("d230")
    expect(page.locator("mark")).to_have_attribute("aria-current", "true")


def test_keys_go_on_from_the_row_that_was_clicked(review, tmp_path):
    page = review({f"d{n}": "The mill." for n in range(1, 7)}, "mill")
    page.get_by_role("button", name="Entities").click()
    page.locator(".row").nth(3).get_by_role("button", name="Bad").click()
    page.keyboard.type("bg")
    expect(page.locator("#totals")).to_contain_text("2 of 6")
    assert saved(tmp_path / "j") == [("d4", "mill", False), ("d4", "mill", False), ("d5", "mill", True)]


def test_keys_move_on_from_the_last_mention_and_a_double_click_judges(review, tmp_path):
    page = review({"a": "The mill.", "b": "A mill.", "c": "One mill."}, "mill")
    page.locator("mark").click()
    page.keyboard.type("gb")
    expect(page.locator("#title")).to_have_text("c")
    page.get_by_role("button", name="Good").dblclick()
    page.keyboard.type("nb")
    expect(page.locator("#done")).to_be_visible()
    assert saved(tmp_path / "j") == [("a", "mill", True), ("b", "mill", False), ("c", "mill", True)]


def test_a_tab_on_other_annotations_is_asked_to_reload(review, serving, tmp_path):
    texts = {"a": "The mill by the weir."}
    page = review(texts, "mill")
    other = write_annotations(tmp_path / "annotations.jsonl", texts, "weir")
    restarted = serving(router(other, docs=[{"id": "a", "text": texts["a"]}]))

    def forward(route):
        reply = httpx.post(f"{restarted}/api/judgement", json=route.request.post_data_json)
        route.fulfill(status=reply.status_code, json=reply.json())

    page.route("**/api/judgement", forward)
    page.locator("mark").click()
    page.keyboard.press("g")
    expect(page.get_by_role("alert")).to_contain_text("Reload")
    assert not (tmp_path / "judgements.jsonl").exists()


def test_two_corpora_with_the_same_ids_keep_their_own_judgements(review, tmp_path):
    first = review({1: "The mill turns.", 2: "A mill."}, "mill", name="first.jsonl")
    second = review({1: "The mill burnt.", 2: "No such mill."}, "mill", name="second.jsonl")
    for page, keys in ((first, "ngg"), (second, "nb")):
        page.keyboard.type(keys)
        expect(page.locator("#totals")).to_contain_text(f"{len(keys) - 1} of 2")
    first.reload()
    expect(first.locator("#totals")).to_have_text("2 of 2 judged · 100% good")
    scores = [
        kgstem.evaluate(tmp_path / f"{name}.jsonl", tmp_path / "judgements.jsonl") for name in ("first", "second")
    ]
    assert [(s.true_positives, s.false_positives, s.false_negatives) for s in scores] == [(2, 0, 0), (0, 1, 0)]


def test_after_a_failed_save_the_alert_and_the_selection_stay(review, tmp_path):
    page = review({"a": "The mill and the weir."}, "mill", "weir")
    page.locator("mark").first.click()
    refusal = {"status": 400, "json": {"error": "Cannot write judgements.jsonl: the disk is full"}}
    page.route("**/api/judgement", lambda route: route.fulfill(**refusal))
    page.keyboard.type("gg")
    expect(page.get_by_role("alert")).to_contain_text("the disk is full")
    page.get_by_label("Search").fill("absent")
    expect(page.locator("#list a")).to_have_count(0)
    expect(page.get_by_role("alert")).to_be_visible()
    expect(page.locator("mark[aria-current=true][data-good=null]")).to_have_text("mill")
    page.unroute("**/api/judgement")
    page.get_by_role("button", name="Good").click()
    expect(page.locator("#alert")).to_be_hidden()
    assert saved(tmp_path / "j") == [("a", "mill", True)]


def test_another_span_for_a_judged_entity_counts_in_entity_sets(review, tmp_path):
    texts = {"a": "The old mill.", "b": "A pepper mill."}
    page = review(texts, r"\w+ mill")
    page.keyboard.type("ngb")
    expect(page.locator("#done")).to_be_visible()
    scores = kgstem.evaluate(write_annotations(tmp_path / "other.jsonl", texts, "mill"), tmp_path / "judgements.jsonl")
    assert (scores.precision, scores.recall, scores.spans.recall) == (0.5, 1, 0)


def test_text_is_shown_as_written(review):
    text = "The old mill pond. " + "Nothing here. " * 500 + "文" * 90 + "水车" + "字" * 90
    page = review({"a": text}, "old mill", "mill pond", "水车")
    assert page.locator("#content").text_content() == text
    for selected in ("old mill", "mill pond"):
        page.locator("mark.shared").click()
        expect(page.locator("#mention")).to_contain_text(selected)
    page.get_by_role("button", name="Entities").click()
    expect(page.locator(".row").last).to_contain_text("文" * 70 + "水车" + "字" * 70)
