import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

import kgstem
from kgstem.files import bundled
from kgstem.links import read_gold
from kgstem.reporting import records
from tests.support.pages import assert_readable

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
        page.wait_for_selector("body[aria-busy=false]")
        return page

    yield open_report
    page.close()
    assert not errors


def cells(page, section):
    rows = page.locator(f"#{section} tbody tr").all_inner_texts()
    return [[cell for cell in row.split("\t") if cell] for row in rows]


def test_the_page_agrees_with_the_links(show, city):
    page, scores = show(city, gold=GOLD / "places.csv"), kgstem.evaluate(city, GOLD / "places.csv")
    duplicates = sum(len(cluster) - 1 for cluster in city.clusters())
    expect(page.locator("h1")).to_have_text(f"{duplicates} of {len(city.run.job.entities)} records are duplicates")
    expect(page.locator("header")).to_contain_text(f"{len(city.clusters())} clusters: groups that each describe one")
    assert sum(int(row[-1]) for row in cells(page, "publishers")) == len(city)
    assert cells(page, "coverage")[-1][:3] == ["All", str(len(city.run.job.entities)), "100%"]
    expect(page.locator(".cluster").first).to_contain_text(f"weakest link {city.to_frame()['score'].min():.3f}"[:-1])
    page.select_option("#order", "largest")
    expect(page.locator(".cluster").first).to_contain_text(f"{max(map(len, city.clusters()))} records")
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
    page.click("#map .mark")
    page.click(".cluster summary")
    expect(page.locator(".members")).to_contain_text(LABEL)
    expect(page.locator("#doubtful .explanation")).to_be_visible()
    expect(page.locator("#doubtful .explanation")).to_contain_text(LABEL)
    page.locator("#doubtful").get_by_text(IRI).click()
    assert page.evaluate("window.ran") is None
    assert page.locator("script").count() == 2 and page.locator("img, a:not([href^='#'])").count() == 0
    assert len({url.partition("#")[0] for url in page.asked}) == 1

    page.set_content(links._repr_html_())
    expect(page.locator("td").first).to_contain_text(LABEL)
    assert page.evaluate("window.ran") is None and IRI in page.inner_text("table")


def test_tiles_load_only_when_turned_on_and_a_refusal_is_explained(show):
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
            page.fill(".map-address", f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}")
            before = page.text_content(".scale")
            page.get_by_label("Zoom out").click()
            assert page.text_content(".scale") != before and page.asked == [page.url]
            page.get_by_label("Load map tiles").check()
            assert served.wait(20)
            expect(page.get_by_text("The tile server refused")).to_be_visible()
            expect(page.locator("image:visible")).to_have_count(0)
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
    expect(page.locator("#figures .warning")).to_contain_text("the links obey them")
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
    page = show(links)
    assert [row[0] for row in cells(page, "coverage")] == ["source", "target", "All"]
    expect(page.locator("h1")).to_have_text("None of the source's 2 records has a match")
    assert "0 links" in links._repr_html_()


def sized(**sizes):
    """Two sizes d apart score 1 - d / 20."""
    return pl.DataFrame({"id": list(sizes), "size": list(map(float, sizes.values()))})


def test_no_duplicates_is_said_so(show):
    expect(show(kgstem.dedupe(sized(a=1, b=500), BY_SIZE)).locator("h1")).to_have_text("No duplicates among 2 records")


def test_a_venue_is_found_by_name_and_the_page_fits_a_phone(show, city):
    page = show(city)
    page.set_viewport_size({"width": 390, "height": 800})
    page.fill("#search", "musee MARITIME")
    (cluster,) = (ids for ids in city.clusters() if any(id.endswith("/valmora-maritime-museum") for id in ids))
    expect(page.locator(".members .id")).to_have_text(cluster)
    page.fill("#search", "zebra")
    expect(page.locator("#found")).to_contain_text("No record")
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert_readable(page)


def test_a_large_run_says_what_is_left_out(show, monkeypatch):
    monkeypatch.setattr(records, "MAX_ITEMS", 6)
    monkeypatch.setattr(records, "LARGEST", 0)
    page = show(kgstem.dedupe(sized(a=100, b=101, c=200, d=208, e=300, f=305, g=900), BY_SIZE))
    expect(page.locator("#left-out")).to_contain_text("the 1 clusters with the surest links")
    expect(page.locator(".cluster bdi")).to_have_text(["c · d", "e · f"])


def test_the_pairs_just_below_a_high_threshold_are_doubtful(show):
    sizes = {f"{side}{n}": 1000 * n + 0.15 * (side == "b") for n in range(30) for side in "ab"}
    page = show(kgstem.dedupe(sized(**sizes, x=-500, y=-499.4), BY_SIZE, threshold=0.99))
    expect(page.locator("#doubtful summary", has_text="below the threshold")).to_contain_text("0.970")


def test_counts_and_scores_agree_with_the_link_file_or_say_why_not(show):
    links = kgstem.dedupe(sized(a=100, b=106, c=112, far=500), BY_SIZE)
    page = show(links)
    counts = {row[0]: int(row[-1]) for row in cells(page, "outcomes")}
    assert (counts["Linked"], counts["Joined through a chain"]) == (2, 1)
    expect(page.locator("#outcomes tfoot .n")).to_have_text(str(sum(counts.values())))
    expect(page.locator("#outcomes")).to_contain_text(f"The link file has {len(links)} links: 2 direct ones, and 1")
    chained = page.locator("#doubtful .pair", has_text="joined through a chain")
    expect(chained).to_contain_text("Their score, 0.400, is below")
    expect(chained).to_contain_text("The link file gives them 0.700")


@pytest.fixture(scope="module")
def concerts():
    """Weekly, with one listed three times. Their sizes set the scores."""
    starts = ["2027-05-01T08:00:00Z", *["2027-05-01T09:00:00+01:00"] * 2, *["2027-05-08T09:00:00+01:00"] * 2]
    table = sized(a=100, b=109, c=109, d=500, e=508).with_columns(
        label=pl.Series(["Tosca", "Tosca", "Puccini: Tosca", "Tosca", "Tosca"]), start=pl.Series(starts), lat=44, lon=7
    )
    light = {
        name: {"kind": kind, "weight": 0.01} for name, kind in {"label": "name", "start": "time", "geo": "geo"}.items()
    }
    return kgstem.dedupe(table, BY_SIZE | {"fields": light | BY_SIZE["fields"]})


def test_a_doubtful_pair_says_what_decided_it_and_events_have_dates(show, concerts):
    page, explained = show(concerts), concerts.explain("a", "b")
    pair = page.locator("#doubtful .pair", has_text=f"Their score, {explained.score:.3f}").first
    pair.locator("summary").click()
    expect(pair.locator("summary")).to_contain_text("Sat 1 May 2027, 09:00 UTC+01:00")
    expect(pair.locator("tr", has_text="start")).to_contain_text("Same time")
    expect(pair.locator("tr", has_text="other records")).to_contain_text("“Puccini: Tosca”")
    expect(pair).to_contain_text("A field weighs for a match")
    assert explained.fields["start"].weight >= 0 and "no rivals" not in pair.inner_text()
    assert {text[:14] for text in page.locator(".cluster small").all_inner_texts()} == {
        "Sat 1 May 2027",
        "Sat 8 May 2027",
    }


def test_each_mark_opens_despite_a_slight_move_and_a_double_click_only_zooms(show, concerts):
    page = show(concerts)
    marks, opened = page.locator("#map .mark"), page.locator("#doubtful [open] .badge")
    before = page.text_content(".scale")
    marks.last.dblclick()
    page.wait_for_timeout(500)
    assert page.text_content(".scale") != before and opened.count() == 0
    assert marks.count() == page.locator("#doubtful .pair").count() >= 3
    for number, mark in enumerate(marks.all(), 1):
        mark.hover()
        page.mouse.down()
        box = mark.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2 + 3, box["y"] + box["height"] / 2 + 2)
        page.mouse.up()
        expect(opened).to_have_text([str(each + 1) for each in range(number)])


def test_command(cli, tmp_path):
    done = cli("dedupe", GOLD / "city", "-m", "event", "--report", tmp_path / "events.html")
    assert done.code == 0 and "Doubtful pairs" in (tmp_path / "events.html").read_text()
    refused = cli("dedupe", GOLD / "city", "-m", "event", "--report", tmp_path / "events.pdf")
    assert refused.code and ".html" in refused.err and not (tmp_path / "events.pdf").exists()
