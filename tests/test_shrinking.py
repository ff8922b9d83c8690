"""A source that shrinks stops the job, before anything changes."""

from datetime import date, timedelta
from pathlib import Path

import polars as pl
import pytest

import kgstem
from kgstem import KgstemError
from tests.support.made import as_triples, made_places

PLACES = made_places(400).sort("thing").drop("thing")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def with_state(source, mapping="place", **options):
    kgstem.dedupe(source, mapping, state="state", **options)


def published(source, mapping="place", **options):
    kgstem.dedupe(source, mapping).write("links.ttl")
    kgstem.publish("links.ttl", "store", graph="urn:links", **options)


@pytest.fixture(params=[with_state, published])
def night(request):
    return request.param


def listing(first, days):
    """Two listings of one show a day."""
    shows = [(first + timedelta(day), copy) for day in days for copy in "ab"]
    rows = [(f"urn:{day}:{copy}", "Hamlet", "Globe", f"{day}T20:00") for day, copy in shows]
    return pl.DataFrame(rows, ["id", "label", "venue", "start"], orient="row")


@pytest.mark.parametrize(
    "kept", ["--state state", "--publish store --graph urn:g", "--state state --publish store --graph urn:g"]
)
def test_a_dump_cut_to_three_quarters_changes_nothing(cli, kept):
    def written():
        return {
            path: path.read_bytes() for path in [Path("links.csv"), *Path().glob("state/*"), *Path().glob("kgstem-*")]
        }

    words = f"dedupe dump.nt -m place -o links.csv {kept}".split()
    Path("dump.nt").write_text(as_triples(PLACES))
    assert cli(*words).code == 0
    before = written()
    Path("dump.nt").write_text(as_triples(PLACES.head(len(PLACES) * 3 // 4)))
    refused = cli(*words)
    assert refused.code == 1 and "over a fifth" in refused.err and "--allow-removal" in refused.err
    assert written() == before
    assert cli(*words, "--allow-removal").code == 0
    assert cli(*words).code == 0


def test_slow_shrinking_adds_up(night):
    for share in (1, 0.9):
        night(PLACES.head(int(len(PLACES) * share)))
    with pytest.raises(KgstemError, match="With those of earlier runs"):
        night(PLACES.head(int(len(PLACES) * 0.75)))


def test_turnover_is_no_shrinking(night):
    for first in range(0, 160, 30):
        night(PLACES.slice(first, 300))


def test_a_small_file_that_is_gone_is_named(night):
    Path("city").mkdir()
    Path("city/big-0103.nt").write_text(as_triples(PLACES.slice(2)))
    Path("city/small.nt").write_text(as_triples(PLACES.head(2)))
    night("city")
    Path("city/big-0103.nt").rename("city/big-0104.nt")
    night("city")
    Path("city/small.nt").unlink()
    with pytest.raises(KgstemError, match=r"Gone or empty since the last run: small\.nt\."):
        night("city")
    night("city", allow_removal=True)


def test_a_graph_that_is_gone_is_named(night):
    big, small = (
        as_triples(part).replace(" .\n", f" <urn:{name}> .\n")
        for name, part in [("big", PLACES.slice(2)), ("small", PLACES.head(2))]
    )
    Path("city.nq").write_text(big + small)
    night("city.nq")
    Path("city.nq").write_text(big)
    with pytest.raises(KgstemError, match="urn:small"):
        night("city.nq")


def test_an_emptied_field_is_named(night):
    night(PLACES)
    with pytest.raises(KgstemError, match="the field address"):
        night(PLACES.drop("address"))


@pytest.mark.parametrize("age", [20, 2000])
def test_a_listing_may_lose_its_past_events(night, age):
    for first in (0, 8, 16):
        night(listing(date.today() - timedelta(age), range(first, 24)), "event")


@pytest.mark.parametrize(("age", "kept"), [(-5, range(10, 24)), (2000, range(14))])
def test_but_not_future_events_nor_the_end_of_an_archive(night, age, kept):
    night(listing(date.today() - timedelta(age), range(24)), "event")
    with pytest.raises(KgstemError, match="10 of the 24"):
        night(listing(date.today() - timedelta(age), kept), "event")
