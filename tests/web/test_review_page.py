import polars as pl
import pytest
from fastapi import APIRouter, Response
from playwright.sync_api import expect

from kgstem.reviewing import open_session, retraining
from kgstem.web.review import router
from tests.support.cafes import MARKUP, MILLS, cafes
from tests.support.pages import assert_readable

BY_NAME = {
    "matcher": "nb",
    "fields": {"label": {"kind": "name", "comparator": "token_set"}, "geo": {"kind": "geo"}, "start": {"kind": "time"}},
}


@pytest.fixture
def start(tmp_path):
    return lambda table=None, mapping="place": open_session(
        [cafes() if table is None else table], mapping, tmp_path / "gold.csv", "n:m", {}
    )


@pytest.fixture
def session(start):
    return start()


def on_one_spot(labels, **more):
    ids = [f"urn:x:{number:02}" for number in range(len(labels))]
    return pl.DataFrame({"id": ids, "label": labels, "lat": 44.2, "lon": 7.1, "start": "2027-05-01", **more})


@pytest.fixture
def tile_server(serving):
    routes = APIRouter()
    routes.get("/tiles/{z}/{x}/{y}")(lambda: Response(status_code=403))
    return serving(routes, shared=["/tiles"])


@pytest.fixture
def outside():
    """What the page asks of any server but its own."""
    return []


@pytest.fixture
def visit(browser, serving, tile_server, outside):
    """Serve a session, unless it has an address already, and open it in a new tab."""
    errors, addresses = [], {}

    def open_tab(session):
        if session not in addresses:
            addresses[session] = serving(router(session, tile_server + "/tiles/{z}/{x}/{y}"), images=[tile_server])
        tab, address = context.new_page(), addresses[session]
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("request", lambda request: request.url.startswith(address + "/") or outside.append(request.url))
        tab.goto(address)
        idle(tab)
        return tab

    with browser.new_context(has_touch=True) as context:
        yield open_tab
    assert errors == []


@pytest.fixture
def page(visit, session):
    return visit(session)


def idle(page):
    page.wait_for_selector("body[aria-busy=false]")


def press(page, key):
    """Gives the ids that were on show."""
    ids = page.locator("#pair .id").all_text_contents()
    page.keyboard.press(key)
    idle(page)
    return ids


def click(page, selector):
    page.click(selector)
    idle(page)


def choose(page, label):
    page.locator("dialog").get_by_role("button", name=label).first.press("Enter")
    idle(page)


def saved(session):
    return session.file.read().rows()


def test_one_key_decides_and_undo_brings_the_pair_back(page, session):
    decided = [(*press(page, key), verdict) for key, verdict in (("s", True), ("d", False), ("u", None))]
    assert saved(session) == decided
    expect(page.locator("#verdicts")).to_have_text("1 same, 1 different, 1 unsure")
    press(page, "z")
    press(page, "z")
    assert saved(session) == decided[:1]
    press(page, "s")
    assert saved(session) == [decided[0], (*decided[1][:2], True)]


def test_held_keys_shortcuts_and_typing_decide_nothing(page, session):
    page.dispatch_event("body", "keydown", {"key": "s", "repeat": True})
    press(page, "Control+d")
    click(page, "#clusters-tab")
    press(page, "s")
    page.locator("#search").press_sequentially("dune")
    expect(page.locator("#list button")).to_have_count(1)
    assert saved(session) == []


def test_a_decision_that_was_not_saved_is_not_confirmed(page, session):
    session.file.path.mkdir()
    assert press(page, "s") == press(page, "s")
    expect(page.get_by_role("alert")).to_contain_text("gold.csv")
    expect(page.locator("#saved")).to_be_empty()


def test_markup_and_script_addresses_stay_text(page, session):
    session.decide(0, len(session.entities) - 1, None)
    session.decide(*(session.entities.ids.index_of(id) for id in MILLS[1:]), None)
    page.reload()
    idle(page)
    page.keyboard.press("z")
    expect(page.locator("dialog")).to_contain_text(MARKUP)
    choose(page, "Undo it")
    expect(page.locator("#pair")).to_contain_text(MARKUP)
    expect(page.locator("#pair")).to_contain_text("javascript:alert(1)")
    assert [link.get_attribute("href") for link in page.locator("#pair a").all()] == [MILLS[1]]
    press(page, "s")
    expect(page.locator("#saved")).to_contain_text(MARKUP)
    click(page, "#clusters-tab")
    click(page, "#list button:has-text('Old Mill')")
    for part in ("#list", "#members"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    expect(page.locator("body script, a[href^=javascript]")).to_have_count(0)
    assert page.title() == "Review · kgstem"


def test_differences_and_positions_are_drawn_and_tiles_wait_to_be_turned_on(page, tile_server, outside):
    expect(page.locator("#pair mark").first).to_be_visible()
    expect(page.locator("#map .mark text")).to_have_text(["A", "B"])
    expect(page.locator("#pair")).to_contain_text(" m apart")
    assert outside == []
    with page.expect_request(f"{tile_server}/tiles/**") as tile:
        page.get_by_label("Load map tiles").check()
    zoom, x, y = map(int, tile.value.url.split("/")[-3:])
    assert (x / 2**zoom, y / 2**zoom) == pytest.approx((0.51972, 0.36281), abs=1e-4)
    expect(page.get_by_text("The tile server refused")).to_be_visible()


def test_the_sample_gives_estimates_without_showing_scores(page, session):
    expect(page.locator("#precision")).to_contain_text("Needs more answers")
    click(page, "#only-sample")
    for _ in range(len(session.sample.codes)):
        if "interval" in page.text_content("#recall"):
            break
        expect(page.locator("#why")).to_have_text("From the random sample")
        press(page, "s")
    expect(page.locator("#recall")).to_contain_text("95% interval")


def test_a_cluster_is_split_and_its_rest_returns_after_retraining(page, session):
    with retraining(session):
        click(page, "#clusters-tab")
        click(page, "#list button:has-text('Old Mill')")
        expect(page.locator("#split")).to_be_disabled()
        page.get_by_label(MILLS[2]).check()
        expect(page.locator("#confirm")).to_be_disabled()
        click(page, "#split")
        assert saved(session) == [(MILLS[0], MILLS[2], False), (MILLS[1], MILLS[2], False)]
        rest = page.locator("#list button", has_text="Old Mill")
        expect(rest).to_contain_text("2 members")
        expect(page.locator("#model")).to_have_text("The model is up to date", timeout=120_000)
        click(page, "#list button:has-text('Old Mill')")
        page.press("#confirm", "Enter")
        expect(rest).to_contain_text("confirmed")
        assert saved(session)[-1] == (*MILLS[:2], True)


def test_a_double_click_or_tap_is_one_decision(page, session):
    page.dblclick("#different", delay=100)
    idle(page)
    assert len(saved(session)) == 1
    page.wait_for_timeout(600)
    page.evaluate("addEventListener('click', (event) => (window.taps ??= []).push(event.timeStamp), true)")
    box = page.locator("#different").bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 20, box["y"] + 10)
        page.wait_for_timeout(80)
    idle(page)
    first, second = page.evaluate("taps")
    assert len(saved(session)) == 2 or second - first >= 500  # A busy machine may make it two slow taps.


@pytest.mark.parametrize("commands", [1, 2])
def test_two_tabs_are_told_of_a_conflict_and_each_undoes_its_own(visit, start, session, commands):
    one, other = visit(session), visit(session if commands == 1 else start())
    pair = press(one, "s")
    other.keyboard.press("d")
    expect(other.locator("dialog")).to_contain_text("already answered differently")
    choose(other, "Cancel")
    assert saved(session) == [(*pair, True)]
    theirs = press(other, "u")
    one.reload()
    idle(one)
    press(one, "z")
    assert saved(session) == [(*theirs, None)]

    press(other, "z")
    click(other, "#pairs-tab")
    assert press(other, "d") == pair
    one.keyboard.press("s")
    choose(one, "Replace with mine")
    press(other, "z")
    expect(other.get_by_role("alert")).to_contain_text("was not undone")
    assert saved(session) == [(*pair, True)]


def test_an_answer_against_a_chain_shows_the_chain(visit, start):
    session = start(on_one_spot(["Mill", "Old Mill", "Mill Inn"]), BY_NAME)
    session.decide(0, 1, True)
    session.decide(1, 2, True)
    before, page = saved(session), visit(session)
    page.keyboard.press("d")
    expect(page.locator("dialog li bdi")).to_have_text(["Mill", "Old Mill", "Old Mill", "Mill Inn"])
    assert saved(session) == before
    choose(page, "Take this back")
    assert saved(session) == [before[1], ("urn:x:00", "urn:x:02", False)]
    press(page, "z")
    assert sorted(saved(session)) == before


def test_a_cluster_of_34_is_split_by_name_and_on_the_map_of_a_phone(visit, start):
    page = visit(start(on_one_spot(["Caffè Hitchcock"] * 24 + ["Caffè Hitchcock Express"] * 10), BY_NAME))
    page.set_viewport_size({"width": 390, "height": 800})
    assert_readable(page)
    click(page, "#clusters-tab")
    page.fill("#search", "caffe")
    click(page, "#list button")
    page.reload()
    expect(page.locator("#search")).to_have_value("caffe")
    expect(page.locator("#members label")).to_have_count(34)
    assert_readable(page)

    page.locator("#map").scroll_into_view_if_needed()
    assert page.locator("#map .mark").evaluate_all("""marks => marks.every((mark) => {
        const box = mark.getBoundingClientRect();
        return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).closest(".mark") === mark;
    })""")
    page.locator("#map .mark").first.click()
    page.fill("#filter", "express")
    click(page, "#tick-shown")
    expect(page.locator("#map .mark.other")).to_have_count(11)
    click(page, "#split")
    for place in ("#no-cluster", "#list"):
        expect(page.locator(f"{place} button")).to_contain_text(["11 members", "23 members"])


def test_the_page_says_when_to_stop(page, session):
    expect(page.locator("#advice")).to_have_text(session.outlook().advice)
    press(page, "s")
    expect(page.locator("#recent")).to_contain_text("of the last 1 answers corrected")
    expect(page.locator("#trend")).to_contain_text("in 1 answer")
    ids = session.entities.ids

    def answer_all(codes):
        pairs = [[ids[row] for row in divmod(code, 2**32)] for code in codes.tolist()]
        session.file.record((a, b, a[-3:] == b[-3:]) for a, b in pairs)

    answer_all(session.sample.codes)
    click(page, "#only-sample")
    left = len(session.opinion.queue) - 1
    expect(page.locator("#finished h1")).to_have_text(f"The sample is finished. Not yet asked: {left} other pairs.")
    answer_all(session.opinion.queue)
    click(page, "#go-on")
    expect(page.locator("#advice")).to_have_text("You can stop: every compared pair has an answer.")
    expect(page.locator("#errors")).to_have_text("0")
    expect(page.locator("#recall")).to_contain_text("100%")
    expect(page.locator("#recall")).to_contain_text("By your answers")


def test_one_time_in_two_zones_is_the_same_time(visit, start):
    starts = ["2027-05-01T08:00:00Z", "2027-05-01T09:00:00+01:00"]
    page = visit(start(on_one_spot(["Tosca"] * 2, start=starts, publisher=["opera", "city"]), BY_NAME))
    row = page.locator("#pair tr", has_text="Same time")
    expect(row.locator("td")).to_have_text(["Sat 1 May 2027, 09:00 UTC+01:00"] * 2)
    expect(row.locator("mark")).to_have_count(0)
    expect(page.locator("#pair thead th")).to_contain_text(["opera", "city"])


def test_the_first_questions_are_varied(visit, start):
    """One campus has the twelve most doubtful pairs."""
    places = [(f"Campus {n}", 44.205 + n / 1e4, 1 + n / 100) for n in range(12)]
    places += [(name, 45 + n, 2) for n, name in enumerate("Amber Birch Cedar Dune Elm Fjord Grove Heron".split())]
    rows = [
        (f"{n}{side}", name, lat, 7.105, 100 * n + (10 - doubt) * side)
        for n, (name, lat, doubt) in enumerate(places)
        for side in (0, 1)
    ]
    size = {"kind": "number", "tolerance": 10, "weight": 1, "max_distance": 20}
    fields = {"label": {"kind": "name", "weight": 0}, "geo": {"kind": "geo", "weight": 0}, "size": size}
    table = pl.DataFrame(rows, ["id", "label", "lat", "lon", "size"], orient="row")
    page = visit(start(table, {"matcher": "linear", "fields": fields}))
    assert sum(int(press(page, "u")[0][:-1]) < 12 for _ in range(6)) <= 2


@pytest.mark.parametrize("arrives", [True, False])
def test_a_lost_reply_gives_the_true_state(page, session, arrives):
    page.route("**/api/decision*", lambda route: (arrives and route.fetch(), route.abort()))
    pair = press(page, "s")
    assert saved(session) == [(*pair, True)] * arrives
    assert page.text_content("#saved").startswith("Saved as the same") == arrives
    assert ("was not saved" in page.inner_text("body")) != arrives


def test_undo_works_after_a_restart(page, visit, start, session):
    pair = press(page, "d")
    later = visit(start())
    later.keyboard.press("z")
    choose(later, "Undo it")
    assert saved(session) == []
    expect(later.locator("#pair .id")).to_have_text(pair)
