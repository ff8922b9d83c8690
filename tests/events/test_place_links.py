"""Events at two records of one venue meet through the links between places."""

import polars as pl
import pytest

import kgstem

EX = "http://example.org/"
START = "2025-03-08T19:30:00-05:00"
EVENTS = [
    ("e1", "Story Time", "p1", "Northgate Library"),
    ("e2", "Story Time", "p2", "Harriet Vane Reading Rooms"),
    ("e3", "Story Time", "p3", "Fairview Library"),
]
CHAIN = [("p1", "elsewhere"), ("p2", "elsewhere"), ("p3", "p4")]


@pytest.fixture
def place_links(tmp_path):
    path = tmp_path / "places.nt"
    path.write_text("".join(f"<{EX}{a}> <http://www.w3.org/2002/07/owl#sameAs> <{EX}{b}> .\n" for a, b in CHAIN))
    return path


def turtle(path, events, named=True):
    lines = [f"@prefix : <{EX}> . @prefix s: <http://schema.org/> ."]
    for event, title, place, name in events:
        lines.append(f':{event} a s:Event; s:name "{title}"; s:startDate "{START}"; s:location :{place} .')
        lines += [f':{place} s:name "{name}" .'] * named
    path.write_text("\n".join(lines))
    return path


def pairs(links):
    return [(a.removeprefix(EX), b.removeprefix(EX)) for a, b in links.to_frame().select("source", "target").rows()]


def test_in_one_source(tmp_path, cli, place_links):
    source = turtle(tmp_path / "events.ttl", EVENTS)
    assert cli("dedupe", source, "-m", "event").out == ""
    outcome = cli("dedupe", source, "-m", "event", "--place-links", place_links)
    assert outcome.out.split()[::2] == [f"<{EX}e1>", f"<{EX}e2>"]


def test_between_two_sources(tmp_path, place_links):
    sources = turtle(tmp_path / "a.ttl", EVENTS[:1]), turtle(tmp_path / "b.ttl", EVENTS[1:])
    assert pairs(kgstem.link(*sources, mapping="event", place_links=place_links)) == [("e1", "e2")]


def test_events_that_only_point_to_their_places(tmp_path, place_links):
    source = turtle(tmp_path / "events.ttl", EVENTS, named=False)
    assert pairs(kgstem.dedupe(source, mapping="event", place_links=place_links)) == [("e1", "e2")]


def test_tables():
    events = pl.DataFrame(EVENTS, ["id", "label", "venue_id", "venue"], orient="row").with_columns(start=pl.lit(START))
    links = pl.DataFrame(CHAIN, ["source", "target"], orient="row")
    assert pairs(kgstem.dedupe(events, mapping="event", place_links=links)) == [("e1", "e2")]


def test_links_that_name_no_venue_change_nothing_and_say_so(tmp_path, cli, place_links):
    source = turtle(tmp_path / "events.ttl", EVENTS)
    for text in ("", place_links.read_text().replace("/p", "/q")):
        place_links.write_text(text)
        outcome = cli("dedupe", source, "-m", "event", "--place-links", place_links)
        assert (outcome.code, outcome.out) == (0, "")
        assert "No event is at a place" in outcome.err


def test_refusals(tmp_path, cli, place_links):
    source, before = turtle(tmp_path / "events.ttl", EVENTS), place_links.read_text()
    kgstem.extract(source, mapping="event", output=tmp_path / "events.parquet")
    for cause, arguments in {
        "-m event": (source, "-m", "place"),
        "is the input": (source, "-m", "event", "-o", place_links),
        "An extract": (tmp_path / "events.parquet",),
    }.items():
        outcome = cli("dedupe", *arguments, "--place-links", place_links)
        assert outcome.code == 1
        assert cause in outcome.err
    assert place_links.read_text() == before
