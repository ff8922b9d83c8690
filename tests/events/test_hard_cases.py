"""Kinds of wrong and missed links that event aggregators report: alone, and among thousands of unrelated events."""

from datetime import datetime, timedelta
from itertools import combinations

import polars as pl
import pytest

import kgstem
from benchmarks.long_events import listings

COLUMNS = ("label", "start", "end", "venue", "town", "url", "performer", "description")


def at(label, start="2025-05-09T20:00", venue="Sala Brisa", **more):
    return {"label": label, "start": start, "venue": venue, **more}


def tours(day, ends):
    starts = [datetime(2025, 4, day, 10) + timedelta(minutes=30 * turn) for turn in range(8)]
    times = [(start.isoformat(), (start + timedelta(minutes=25)).isoformat()) for start in starts]
    return [at("Castle Tour", start, "Old Castle", end=end if ends else None) for start, end in times]


PAGE = "https://tickets.example/show?id=48113"
ABOUT = "A puppet retelling of the flood of Orlen, with shadow play, a hurdy-gurdy and a cast of driftwood herons."
ONE_EVENT = {
    "identical": [at("Nora Quill Trio", "2025-05-01T20:00")] * 2,
    "third copies": [
        at(title, "2025-05-02T20:00")
        for title in ("Ilse Varga Quartet", "Ilse Varga Quartet", "Ilse Varga Quartet Live")
    ],
    "thirty copies": [at("Moth Orchestra", "2025-05-03T20:00")] * 30,
    "one ticket page": [
        at("Winter Songs", "2025-05-04T20:00", url=PAGE),
        at("Marta Olenska", "2025-05-04T20:00", url=PAGE.replace("?", "?utm_source=feed&")),
    ],
    "performer or work": [
        at("Teatro Farol", "2025-05-05T20:00"),
        at("La noche de las garzas", "2025-05-05T20:00", performer="Teatro Farol"),
    ],
    "one description": [
        at("Driftwood", "2025-05-06T20:00", description=ABOUT),
        at("Family puppet evening", "2025-05-06T20:00", description=f"{ABOUT} Book early."),
    ],
    "a day of workshops first": [
        at("Quillcon 2025", "2025-06-10", "Tarnau, Ostland", end="2025-06-13"),
        at("QuillCon", "2025-06-11", "Tarnau (Ostland)", end="2025-06-13"),
    ],
    "an exhibition listed late": [
        at("Amber Roads: Trade in the Bronze Age", "2025-02-01", "Orlen Museum", end="2025-08-31"),
        at("Amber Roads - Trade in the Bronze Age", "2025-02-15", "Orlen Museum", end="2025-08-31"),
    ],
    "inflected": [
        at("Koncert Hanny Zawadzkiej", "2025-05-07T19:00", "Filharmonia Pomorska"),
        at("Hanna Zawadzka", "2025-05-07T19:00", "Filharmonia Pomorska w Bydgoszczy"),
    ],
    "no spaces": [
        at("さくら交響楽団 第12回定期演奏会", "2025-05-08T19:00", "みなと市民ホール"),
        at("さくら交響楽団第12回定期演奏会【完売】", "2025-05-08T19:00", "みなと市民ホール 大ホール"),
    ],
}
ALL_DIFFERENT = {
    "back to back": tours(1, ends=True),
    "back to back, with no ends": tours(2, ends=False),
    "two in turn": tours(3, ends=True)[:2],
    "towns as venues": [
        at("DataDays Ostland", "2025-03-04", "Tarnau, Ostland", end="2025-03-05"),
        at("Cloud Forum Ostland", "2025-09-16", "Velm, Ostland", end="2025-09-17"),
    ],
    "one brand in two towns": [
        at(f"MakerDays {town}", "2025-10-04", f"{town}, Ostland", end="2025-10-05") for town in ("Tarnau", "Velm")
    ],
    "a town hall in each town": [at("Council Meeting", venue="Town Hall", town=town) for town in ("Tarnau", "Velm")],
    "a tie": [at("The Salt Queen", f"2025-05-10{time}") for time in ("", "T14:00", "T19:30")],
    "the next weekend": [at("Heron Fest", f"2025-07-{day}", end=f"2025-07-{day + 2}") for day in (11, 18)],
    "a festival and its first concert": [
        at("Orlen Jazz Days", "2025-08-01T19:00", end="2025-08-04T23:00"),
        at("Orlen Jazz Days: Pia Lund Trio", "2025-08-01T19:00", end="2025-08-01T21:00"),
    ],
    "a front page": [
        at(title, "2025-05-11T10:00", "Velm Library", url="https://velm-library.example/")
        for title in ("Chess Club", "Baby Rhymes")
    ],
    "two pages": [
        at(title, "2025-05-12T20:00", url=f"https://tickets.example/show?utm_source=feed&id={number}")
        for number, title in enumerate(("Paper Kings", "Lena Horvat"))
    ],
    "two teams": [at(f"Velm {team} Volleyball vs Tarnau", "2025-05-13T18:00") for team in ("Men's", "Women's")],
}
CASES = ONE_EVENT | ALL_DIFFERENT


def table(*cases):
    rows = [{"id": f"{case}/{number:02}", **row} for case in cases for number, row in enumerate(CASES[case])]
    return pl.DataFrame(rows, dict.fromkeys(("id", *COLUMNS), pl.String))


def links_in(source, **options):
    return {tuple(sorted(pair)) for pair in kgstem.dedupe(source, **options).to_frame()[:, :2].rows()}


def expected(case):
    return set(combinations(table(case)["id"], 2)) if case in ONE_EVENT else set()


@pytest.fixture(scope="module")
def among_thousands():
    """No duplicates but those of the cases, so these are rare."""
    others = listings(3000).unique("event", maintain_order=True).select("id", *COLUMNS[:4])
    return links_in(pl.concat([table(*CASES), others], how="diagonal"), mapping="event")


@pytest.mark.parametrize("case", CASES)
def test_alone(case):
    assert links_in(table(case), mapping="event") == expected(case)


@pytest.mark.parametrize("case", CASES)
def test_among_unrelated_events(case, among_thousands):
    assert {pair for pair in among_thousands if any(id.startswith(f"{case}/") for id in pair)} == expected(case)


def test_conferences_are_recognised_with_no_mapping():
    conferences = table("towns as venues", "a day of workshops first")
    columns = conferences.select("id", name="label", startDate="start", endDate="end", location="venue")
    assert links_in(columns) == expected("a day of workshops first")


def test_a_tie_between_two_sources_is_no_link():
    listed = table("a tie")
    scores = kgstem.link(listed.head(1), listed.tail(2), "event", threshold=0.1).to_frame()["score"]
    assert 0.1 < scores.max() <= 0.5


def test_two_sources_of_back_to_back_tours_match_in_step():
    listed = table("back to back, with no ends")
    links = kgstem.link(listed, listed.with_columns(id="copy " + pl.col("id")), "event").to_frame()
    assert sorted(links["target"]) == sorted("copy " + listed["id"])
    assert (links["target"] == "copy " + links["source"]).all()


@pytest.mark.parametrize("case", ["a front page", "two pages", "two teams", "two in turn", "a town hall in each town"])
def test_between_two_sources(case):
    listed = table(case)
    assert len(kgstem.link(listed.head(1), listed.tail(1), "event")) == 0
