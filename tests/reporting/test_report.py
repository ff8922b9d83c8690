import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

import kgstem
from kgstem.files import bundled
from kgstem.links import read_gold
from kgstem.reporting import map as maps

GOLD = bundled("gold")
LABEL = "Café <script>window.ran = 1</script><img src=x onerror='window.ran = 2'>"
IRI = "javascript:window.ran=3"
BY_SIZE = {"matcher": "linear", "fields": {"size": {"kind": "number", "tolerance": 10, "weight": 1}}}


@pytest.fixture(scope="module")
def city():
    return kgstem.dedupe(GOLD / "city", "place")


@pytest.fixture
def show(browser, tmp_path):
    """Open a link set's report. The page's `asked` lists what it requested, and it may log no error."""
    page, errors = browser.new_page(), []
    page.asked = []
    page.on("request", lambda request: page.asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text) if "Security Policy" in message.text else None)

    def open_report(links, **options):
        links.report(tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert not errors


def cells(page, section):
    rows = page.locator(f"#{section} tbody tr").all_inner_texts()
    return [[cell for cell in row.split("\t") if cell] for row in rows]


def test_the_page_agrees_with_the_links(show, city):
    page, scores = show(city, gold=GOLD / "places.csv"), kgstem.evaluate(city, GOLD / "places.csv")
    assert page.locator("header dd").all_inner_texts()[2:] == [str(len(city)), str(len(city.clusters()))]
    assert sum(int(row[-1]) for row in cells(page, "publishers")) == len(city)
    assert cells(page, "coverage")[-1][:3] == ["All", str(len(city.run.job.entities)), "100%"]
    assert page.locator("#largest .figure").first.inner_text() == str(max(map(len, city.clusters())))
    assert f"{city.to_frame()['score'].min():.2f}"[:3] in page.locator("#weakest summary small").first.inner_text()
    assert [row[1] for row in cells(page, "figures")] == [
        f"{x:.3f}" for x in (scores.precision, scores.recall, scores.f1)
    ]
    assert page.locator("#false .pair").count() == min(25, scores.false_positives)
    assert page.locator("#missed .pair").count() == min(25, scores.false_negatives)
    expect(page.locator("#accuracy svg")).to_be_visible()
    assert page.asked == [page.url]


def test_data_stays_text(show):
    places = pl.DataFrame(
        {
            "id": [IRI, "http://x/b"],
            "label": LABEL,
            "publisher": LABEL,
            "lat": 44.0,
            "lon": [7.0, 7.0001],
            "size": [0, 9],
        }
    )
    fields = {"label": {"kind": "name", "weight": 0.01}, "geo": {"kind": "geo", "weight": 0.01}}
    links = kgstem.dedupe(places, BY_SIZE | {"fields": fields | BY_SIZE["fields"]})
    page = show(links)
    mark = page.locator("#map path.doubt").evaluate("path => path.getBoundingClientRect().toJSON()")
    page.mouse.click(mark["x"] + mark["width"] / 2, mark["y"] + mark["height"] / 2)
    expect(page.locator("#doubtful .explanation")).to_be_visible()
    expect(page.locator("#doubtful .explanation")).to_contain_text(LABEL)
    page.locator("#doubtful").get_by_text(IRI).click()
    assert page.evaluate("window.ran") is None
    assert page.locator("script").count() == 1 and page.locator("img, a:not([href^='#'])").count() == 0
    assert len({url.partition("#")[0] for url in page.asked}) == 1

    page.set_content(links._repr_html_())
    expect(page.locator("td").first).to_contain_text(LABEL)
    assert page.evaluate("window.ran") is None and IRI in page.inner_text("table")


def test_tiles_load_only_when_turned_on(show):
    served = threading.Event()

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            served.set()
            self.send_error(404)

    places = pl.DataFrame({"id": ["a", "b"], "label": ["Pier", "Dock"], "lat": -16.8, "lon": [179.99, -179.99]})
    page = show(kgstem.dedupe(places, "place"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            page.fill("#tile-url", f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}")
            before = page.inner_text(".scale")
            page.get_by_label("Zoom out").click()
            assert page.inner_text(".scale") != before and page.asked == [page.url]
            page.check("#tiles")
            assert served.wait(20)
        finally:
            server.shutdown()
    tiles = [tuple(map(int, image.get_attribute("href").split("/")[-3:])) for image in page.locator("image").all()]
    count = 2 ** tiles[0][0]
    row = int(count * (1 - np.arcsinh(np.tan(np.radians(-16.8))) / np.pi) / 2)
    assert count > 1000 and {(0, row), (count - 1, row)} <= {tile[1:] for tile in tiles}


def test_given_labels_earn_no_credit(show, tmp_path):
    sizes = pl.DataFrame({"id": list("abcdef"), "size": [0, 1, 100, 101, 200, 250]})
    (gold := tmp_path / "gold.csv").write_text("+,a,b,1\n-,c,d,1\n+,e,f,1\n")
    links = kgstem.dedupe(sizes, BY_SIZE, gold=gold)
    assert kgstem.evaluate(links, gold).f1 == 1
    page = show(links)
    assert [row[1] for row in cells(page, "figures")] == ["0.500"] * 3
    expect(page.locator(".warning")).to_contain_text("the links obey them")
    assert page.locator("#map").count() == 0
    with pytest.raises(kgstem.KgstemError, match="no pair that the run was not given"):
        links.report(tmp_path / "other.html", gold=gold)


def test_other_gold_leaves_out_the_given_labels(show, tmp_path):
    labels = read_gold(GOLD / "events.csv").select("source", "target")
    labels.head(10).write_csv(tmp_path / "some.csv")
    page = show(kgstem.dedupe(GOLD / "city", "event", gold=tmp_path / "some.csv"), gold=GOLD / "events.csv")
    expect(page.locator("#figures h2")).to_contain_text(f"{len(labels) - 10} labelled pairs")


def test_two_sources_with_no_links_and_no_positions(show):
    books = [pl.DataFrame({"id": ["1", "2"], "title": titles}) for titles in (["Emma", "Ulysses"], ["Kim", "Dracula"])]
    links = kgstem.link(*books)
    assert [row[0] for row in cells(show(links), "coverage")] == ["source", "target", "All"]
    assert "0 links" in links._repr_html_()


def test_a_large_map_is_thinned(city, tmp_path, monkeypatch):
    monkeypatch.setattr(maps, "MAX_DOTS", 10)
    city.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "an even sample" in page
    assert all(0 < path.count("M") <= 10 for path in re.findall(r'class="(?:links|linked)" d="(.*?)"', page))


def test_command(cli, tmp_path):
    done = cli("dedupe", GOLD / "city", "-m", "event", "--report", tmp_path / "events.html")
    assert done.code == 0 and "Doubtful pairs" in (tmp_path / "events.html").read_text()
    refused = cli("dedupe", GOLD / "city", "-m", "event", "--report", tmp_path / "events.pdf")
    assert refused.code and ".html" in refused.err and not (tmp_path / "events.pdf").exists()
