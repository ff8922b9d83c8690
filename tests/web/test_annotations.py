import json
import re

import httpx
import polars as pl
import pytest
from playwright.sync_api import expect

import kgstem
from kgstem.web.annotations import router

MARKUP = "<script>document.title='run'</script>"
DOCS = [
    {"id": "walk", "text": f"😀 {MARKUP} From the Old Mill to the Blue Heron."},
    {"id": "<img src=x>", "text": "The Blue Heron opens late."},
    {"id": "long", "text": "Past the Old Mill. " * 250},
]


@pytest.fixture(scope="module")
def model():
    rows = [
        ("http://kb.example/mill", "Old Mill", "Grinds corn."),
        ("javascript:alert(1)", f"Blue Heron ({MARKUP})", MARKUP),
    ]
    return kgstem.topic(pl.DataFrame(rows, ["id", "label", "description"], orient="row"))


@pytest.fixture
def annotations(model, tmp_path):
    kgstem.annotate(model, DOCS, output=tmp_path / "annotations.jsonl")
    return tmp_path / "annotations.jsonl"


@pytest.fixture
def page(browser, serving, annotations, model):
    address, problems = serving(router(annotations, docs=DOCS, model=model)), []
    with browser.new_context() as context:
        opened = context.new_page()
        opened.on("pageerror", lambda error: problems.append(error))
        opened.on("request", lambda request: request.url.startswith(address) or problems.append(request.url))
        opened.goto(address)
        yield opened
    assert problems == []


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
    expect(page.locator("#totals")).to_have_text("2 of 253 judged · 50% good")
    assert saved(annotations) == [("walk", "Old Mill", True), ("walk", "Blue Heron", False)]

    page.get_by_role("link", name=re.compile("^long")).click()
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
