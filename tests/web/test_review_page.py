import pytest
from fastapi import APIRouter, Response
from playwright.sync_api import expect

from kgstem.reviewing import open_session, retraining
from kgstem.web.review import router
from tests.support.cafes import MARKUP, MILLS, cafes


@pytest.fixture
def session(tmp_path):
    return open_session([cafes()], "place", tmp_path / "gold.csv", "n:m", {})


@pytest.fixture
def tile_server(serving):
    routes = APIRouter()
    routes.get("/tiles/{z}/{x}/{y}")(lambda: Response(status_code=204))
    return serving(routes, shared=["/tiles"])


@pytest.fixture
def outside():
    """What the page asks of any server but its own."""
    return []


@pytest.fixture
def page(browser, serving, session, tile_server, outside):
    address, errors = serving(router(session, tile_server + "/tiles/{z}/{x}/{y}"), images=[tile_server]), []
    with browser.new_context() as context:
        opened = context.new_page()
        opened.on("pageerror", lambda error: errors.append(error))
        opened.on("request", lambda request: request.url.startswith(address + "/") or outside.append(request.url))
        opened.goto(address)
        idle(opened)
        yield opened
    assert errors == []


def idle(page):
    page.wait_for_selector("body[aria-busy=false]")


def press(page, key):
    """Gives the ids that were on show."""
    ids = page.locator("#pair .identity > :last-child").all_text_contents()
    page.keyboard.press(key)
    idle(page)
    return ids


def click(page, selector):
    page.click(selector)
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
    press(page, "z")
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
    expect(page.locator("#map .pin")).to_have_text(["A", "B"])
    expect(page.locator("#map .apart")).to_contain_text(" m apart")
    assert outside == []
    with page.expect_response(f"{tile_server}/tiles/**") as tile:
        page.check("#tiles")
    zoom, x, y = map(int, tile.value.url.split("/")[-3:])
    assert (x / 2**zoom, y / 2**zoom) == pytest.approx((0.51972, 0.36281), abs=1e-4)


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
        click(page, "#split")
        assert saved(session) == [(MILLS[0], MILLS[2], False), (MILLS[1], MILLS[2], False)]
        rest = page.locator("#list button", has_text="Old Mill")
        expect(rest).to_contain_text("2 members", timeout=120_000)
        expect(page.locator("#model")).to_have_text("The model is up to date")
        click(page, "#list button:has-text('Old Mill')")
        click(page, "#confirm")
        expect(rest).to_contain_text("confirmed")
        assert saved(session)[-1] == (*MILLS[:2], True)
