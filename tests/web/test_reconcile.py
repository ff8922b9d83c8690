import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import quote

import httpx
import pandas as pd
import pytest
import reconciler
from playwright.sync_api import expect

import kgstem
from kgstem.files import bundled
from kgstem.verbs.serve import open_service
from kgstem.web.reconcile import PATH, router

GOLD = bundled("gold")
LABEL, IRI = "Bar <script>window.ran = 1</script>", "javascript:window.ran=2"
VENUES = pd.concat([pd.read_csv(GOLD / "venues.csv"), pd.DataFrame({"id": [IRI], "label": [LABEL]})])
TYPE = {"id": "place", "name": "Place"}


@pytest.fixture(scope="module")
def service():
    return open_service(VENUES, "place")


@pytest.fixture
def address(serving, service):
    return serving(router(service), shared=(PATH,)) + PATH


def follow(definition, **parameters):
    return httpx.get(definition["service_url"] + definition["service_path"], params=parameters).json()


def test_a_real_client_matches_a_sheet(address):
    sheet = pd.DataFrame(
        {"name": ["Lantern Theater", "Blue Herron Jazz"], "lat": [44.2082, 44.2013], "lon": [-12.3934, -12.389]}
    )
    for properties in (None, {"lat": sheet["lat"], "lon": sheet["lon"]}):
        found = reconciler.reconcile(
            sheet["name"], "place", property_mapping=properties, reconciliation_endpoint=address
        )
        assert found.set_index("input_value")["id"].to_dict() == {"Lantern Theater": "v2", "Blue Herron Jazz": "v3"}


def test_manifest_and_queries_from_another_origin(address):
    origin = {"Origin": "http://127.0.0.1:3333"}
    reply = httpx.get(address, headers=origin)
    manifest = reply.json()
    assert reply.headers["access-control-allow-origin"] == origin["Origin"]
    assert (manifest["versions"], manifest["defaultTypes"]) == (["0.2"], [TYPE])
    assert all(manifest[key] for key in ("name", "identifierSpace", "schemaSpace"))
    queries = {
        "queries": json.dumps(
            {"q0": {"query": "Lantern Theatre", "type": "place", "type_strict": "should", "limit": 1}}
        )
    }
    candidate = {"id": "v2", "name": "Lantern Theatre", "description": "48 Candlewick Rd", "type": [TYPE]}
    for reply in (httpx.post(address, data=queries, headers=origin), httpx.get(address, params=queries)):
        assert reply.json() == {"q0": {"result": [candidate | {"score": 100, "match": True}]}}


def test_suggestions(address):
    suggest = httpx.get(address).json()["suggest"]
    for prefix in ("la", "LANTERN TH", "v2", "Lantren Theatre"):
        first = follow(suggest["entity"], prefix=prefix)["result"][0]
        assert (first["id"], first["name"], first["notable"]) == ("v2", "Lantern Theatre", [TYPE])
    assert (
        follow(suggest["entity"], prefix="b", cursor=1)["result"] == follow(suggest["entity"], prefix="b")["result"][1:]
    )
    assert follow(suggest["property"], prefix="Post") == {"result": [{"id": "postcode", "name": "postcode"}]}
    assert [follow(suggest["type"], prefix=prefix)["result"] for prefix in ("pl", "zebra")] == [[TYPE], []]


def test_data_extension(address):
    proposed = follow(httpx.get(address).json()["extend"]["propose_properties"], type="place")["properties"]
    wanted = json.dumps({"ids": ["v2", "unknown"], "properties": [{"id": each["id"]} for each in proposed]})
    reply = httpx.post(address, data={"extend": wanted}).json()
    assert reply["meta"] == proposed and not any(reply["rows"]["unknown"].values())
    row = reply["rows"]["v2"]
    assert (row["address"], row["lon"], row["phone"]) == ([{"str": "48 Candlewick Rd"}], [{"float": -12.3934}], [])


def test_the_preview_shows_text_in_a_frame(address, browser, tmp_path):
    url = httpx.get(address).json()["preview"]["url"]
    (tmp_path / "sheet.html").write_text(f'<iframe src="{url.replace("{{id}}", quote(IRI, safe=""))}"></iframe>')
    page = browser.new_page()
    page.goto((tmp_path / "sheet.html").as_uri())
    expect(page.frame_locator("iframe").locator("h1")).to_have_text(LABEL)
    frame = page.frames[1]
    assert IRI in frame.inner_text("body") and frame.locator("body a, body script").count() == 0
    assert httpx.get(url.replace("{{id}}", "unknown")).status_code == 404


@pytest.mark.parametrize(
    ("form", "status", "message"),
    [
        ({"queries": "{"}, 400, "Invalid JSON"),
        ({"queries": "[]"}, 400, "object"),
        ({"queries": '{"q0": {"query": "x", "limit": 0}}'}, 400, "queries.q0.limit"),
        ({"queries": '{"q0": {"properties": [{"pid": "lat", "v": [[1]]}]}}'}, 400, "queries.q0.properties"),
        ({"queries": json.dumps({n: {"query": "x"} for n in range(501)})}, 413, "smaller batches"),
        ({"extend": '{"ids": ["v1"]}'}, 400, "extend.properties"),
    ],
    ids=range(6),
)
def test_bad_requests_are_told_why(address, form, status, message):
    reply = httpx.post(address, data=form)
    assert reply.status_code == status and message in reply.json()["error"]


def test_a_query_over_a_limit_fails_alone(address):
    many = {"properties": [{"pid": "label", "v": ["x"] * 51}]}
    queries = {"long": {"query": "x" * 3000}, "fine": {"query": "Lantern Theatre"}, "many": many}
    reply = httpx.post(address, data={"queries": json.dumps(queries)}).json()
    assert reply["fine"]["result"][0]["id"] == "v2" and reply["long"]["result"] == reply["many"]["result"] == []
    assert "2000" in reply["long"]["error"] and "50 values" in reply["many"]["error"]


@pytest.mark.parametrize("path", ["", PATH])
def test_a_browser_is_told_what_is_served_and_can_try_it(address, browser, path):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto(address.removesuffix(PATH) + path)
    expect(page.locator("main")).to_contain_text("12 records")
    expect(page.locator("li", has_text="Add Standard Service")).to_contain_text(address)
    page.get_by_role("textbox").fill("Lantren Theater")
    page.get_by_role("button").click()
    expect(page.locator("#found b").first).to_have_text("Lantern Theatre")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@contextmanager
def command(*arguments):
    words = [sys.executable, "-m", "kgstem", "serve", *arguments, "--port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[0] for line in process.stderr if (found := re.search(r"http://127\.0\.0\.1:\S+", line)))
        finally:
            process.send_signal(signal.SIGTERM)


def test_the_command_serves_a_source_or_a_topic_model(tmp_path, cli):
    with command(GOLD / "venues.csv", "-m", "place", "--allow-origin", "https://named.example") as url:
        replies = [httpx.get(url, headers={"Origin": f"https://{site}.example"}) for site in ("named", "other")]
        assert [reply.status_code for reply in replies] == [200, 403]
        assert url.endswith("/reconcile") and httpx.get(url).json()["name"] == "venues.csv (kgstem)"
        taken = cli("serve", GOLD / "venues.csv", "--port", httpx.URL(url).port)
        assert taken.code and "is taken" in taken.err
    kgstem.topic(GOLD / "city").write(tmp_path / "city.model")
    with command(tmp_path / "city.model") as url:
        found = httpx.post(url, data={"text": "We met at the Lantern Theatre.", "confidence": "0"}).json()
        assert "Lantern Theatre" in found["Resources"][0]["@surfaceForm"]
