from xml.etree import ElementTree

import httpx
import pytest
import rdflib
import spotlight
from playwright.sync_api import expect

import kgstem
from kgstem.web.spotlight import router

KB = """@prefix : <http://kb.example/> . @prefix schema: <http://schema.org/> .
:museum a schema:Museum ; schema:name "Musée Matisse" ; schema:containedInPlace :park .
:park a schema:Park ; schema:name "Olive Grove Park" ."""
TEXT = "😀🎨 <b>The Musée Matisse is in Olive Grove Park."


@pytest.fixture(scope="module")
def model():
    return kgstem.topic(rdflib.Graph().parse(data=KB))


@pytest.fixture
def address(serving, model):
    return serving(router(model)) + "/rest/annotate"


def test_pyspotlight_gets_resources(address):
    museum, park = spotlight.annotate(address, TEXT, confidence=0.5)
    assert 0.5 <= museum.pop("similarityScore") <= 1
    assert museum == {
        "URI": "http://kb.example/museum",
        "support": 0,
        "types": "Schema:Museum",
        "surfaceForm": "Musée Matisse",
        "offset": TEXT.index("Musée") + 2,
        "percentageOfSecondRank": 0,
    }
    assert (park["URI"], park["support"]) == ("http://kb.example/park", 1)


def test_pyspotlight_filters(address):
    def found(text=TEXT, **options):
        return [resource["surfaceForm"] for resource in spotlight.annotate(address, text, **options)]

    assert found(support=1) == ["Olive Grove Park"]
    assert found(filters={"types": "Schema:Museum,DBpedia:Agent"}) == ["Musée Matisse"]
    assert found(filters={"types": "http://schema.org/Museum", "policy": "blacklist"}) == ["Olive Grove Park"]
    assert found(confidence=1) == found("") == found("nothing", filters={"types": "Schema:Park"}) == []
    assert found("x" * 1_500_000 + " Musée Matisse") == ["Musée Matisse"]


def test_a_browser_gets_a_page_to_try(address, browser):
    page = browser.new_page()
    page.goto(address)
    page.get_by_role("textbox").fill(TEXT)
    page.get_by_role("button").click()
    expect(page.locator("#found b")).to_have_text(["Musée Matisse", "Olive Grove Park"])


def test_get_and_xml(address):
    reply = httpx.get(address, params={"text": TEXT + "\x01"}, headers={"Accept": "text/xml"})
    root = ElementTree.fromstring(reply.content)
    assert root.get("text") == TEXT + " "
    assert [found.get("surfaceForm") for found in root.iterfind("Resources/Resource")] == [
        "Musée Matisse",
        "Olive Grove Park",
    ]


def test_bad_parameters_are_named(address):
    assert "text" in httpx.post(address).json()["error"]
    for name, value in (("confidence", "high"), ("confidence", "nan"), ("policy", "x"), ("sparql", "SELECT")):
        reply = httpx.post(address, data={"text": "x", name: value})
        assert reply.status_code == 400
        assert name in reply.json()["error"]
