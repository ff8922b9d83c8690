"""The service against OpenRefine itself."""

import json
import os
import subprocess
import time
from contextlib import suppress

import httpx
import polars as pl
import pytest
from playwright.sync_api import expect

from kgstem.verbs.serve import open_service
from kgstem.web.reconcile import PATH, router
from tests.support.programs import need_program
from tests.support.stores import free_port

VENUES = {
    "http://example.org/venues": "Old Quay Market",
    "http://example.org/venues#lantern": "Lantern Theatre",
    "http://example.org/v/Marks_&_Spencer+1": "Marks & Spencer",
    "http://example.org/v/Café_Zo%C3%AB": "Café Zoë",
}


def wait_for(condition):
    deadline = time.monotonic() + 240
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if condition():
                return
        time.sleep(0.1)
    pytest.fail("OpenRefine did not get ready")


@pytest.fixture
def openrefine(tmp_path):
    port = free_port()
    words = [need_program("openrefine"), "-i", "127.0.0.1", "-p", str(port), "-d", tmp_path, "-m", "256M"]
    java = f"-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Drefine.headless=true -Duser.home={tmp_path}"
    environment = os.environ | {"JAVA_TOOL_OPTIONS": java, "HOME": str(tmp_path)}
    with subprocess.Popen(words, env=environment, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{port}/command/core", trust_env=False, timeout=120) as client:
                wait_for(lambda: client.get("get-version").is_success)
                client.params = {"csrf_token": client.get("get-csrf-token").json()["token"]}
                yield client
        finally:
            os.killpg(process.pid, 9)  # The launcher is a script, with Java as its child.


def test_a_long_cell_fails_alone_and_previews_open(openrefine, serving, browser):
    service = open_service(pl.DataFrame({"id": list(VENUES), "label": list(VENUES.values())}), "place")
    address = serving(router(service), shared=(PATH,)) + PATH
    sheet = "\n".join(["name,number", *(f"{name},1" for name in [*VENUES.values(), "x" * 2500])])
    options = {"format": "text/line-based/*sv", "options": json.dumps({"separator": ",", "encoding": "UTF-8"})}
    made = openrefine.post("create-project-from-upload", data=options, files={"project-file": ("sheet.csv", sheet)})
    project = made.headers["location"].rpartition("=")[2]
    openrefine.params = openrefine.params.set("project", project)
    spaces = {key: value for key, value in httpx.get(address).json().items() if key.endswith("Space")}
    config = {"mode": "standard-service", "service": address, "autoMatch": True, "columnDetails": [], **spaces}
    openrefine.post("reconcile", data={"columnName": "name", "config": json.dumps(config), "engine": "{}"})
    wait_for(lambda: not openrefine.get("get-processes").json()["processes"])

    page = browser.new_page()
    page.set_default_timeout(120_000)
    # Its page would fetch a public service on its own.
    page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
    page.goto(str(openrefine.base_url.join(f"/project?project={project}")))
    page.wait_for_selector("table.data-table td")
    page.evaluate("url => new Promise(done => ReconciliationManager.registerStandardService(url, done))", address)
    page.evaluate("Refine.update({everythingChanged: true})")
    matches = page.locator("table.data-table a[href*='/preview']")
    expect(matches).to_have_text(list(VENUES.values()), timeout=60_000)
    for match, name in zip(matches.all(), VENUES.values(), strict=True):
        match.hover()
        expect(page.frame_locator(".data-table-topic-popup:visible iframe").locator("h1")).to_have_text(
            name, timeout=30_000
        )
        page.mouse.move(0, 0)
