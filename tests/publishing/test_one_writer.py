import threading
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pyoxigraph
import pytest

from kgstem import KgstemError, sources
from kgstem.publishing import lease, prepare_links
from kgstem.sparql import open_store
from kgstem.sparql.ledger import companion_of
from tests.support.links import made_links, made_triples
from tests.support.proxy import Reply
from tests.support.races import GRAPH, Step, race


@pytest.fixture(autouse=True)
def short_lease(monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0.4)
    monkeypatch.setattr(lease, "LOOKS_PER_EXPIRY", 8)


def test_runs_that_start_together_or_die_end_as_in_some_order(server, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 1.0)
    assert race(server, Random(3), rounds=3, size=20) > 0


def test_two_sets_that_drop_their_shared_links_together_leave_none(server, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 2.0)
    for name in "ab":
        Step(name, range(50)).run(server.url)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: Step(name, range(1)).run(server.url), "ab"))
    assert server.triples(GRAPH) == made_triples([0])


def test_a_second_run_waits_for_as_long_as_the_first_lives(oxigraph, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 1.0)
    with ThreadPoolExecutor(1) as pool:
        with prepare_links(made_links([1]), oxigraph.url, GRAPH, "a") as first:
            second = pool.submit(Step("a", range(2, 4)).run, oxigraph.url)
            time.sleep(1.6)
            assert not second.done() and oxigraph.triples(GRAPH) == set()
            first.apply()
        assert second.result().removed == 1


def test_a_write_that_arrives_after_the_lease_was_lost_has_no_effect(server, proxy):
    stalled, resumed = threading.Event(), threading.Event()

    def stall(request):
        if f"GRAPH <{GRAPH}>" in request.update:
            stalled.set()
        if stalled.is_set():
            resumed.wait()
        return request.forward()

    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(Step("a", range(5)).run, proxy(server.url, stall).url)
        try:
            assert stalled.wait(60)
            Step("a", None).run(server.url)
        finally:
            resumed.set()
        with pytest.raises(KgstemError, match="lost its lease"):
            slow.result()
    assert server.triples(GRAPH) == server.triples(companion_of(GRAPH)) == set()


def test_a_run_that_fails_gives_its_lease_back(oxigraph, proxy):
    refusing = proxy(oxigraph.url, lambda request: Reply(409) if "score" in request.update else request.forward())
    with pytest.raises(KgstemError, match="409"):
        Step("a", range(5)).run(refusing.url)
    assert not any("lease" in subject for subject, _, _ in oxigraph.triples(companion_of(GRAPH)))


def test_runs_on_an_embedded_store_wait_for_its_writer(tmp_path):
    folder = tmp_path / "store"
    Step("a", range(3)).run(folder)
    with ThreadPoolExecutor(2) as pool:
        with prepare_links(made_links([7]), folder, GRAPH, "b") as first:
            waiting = pool.submit(Step("a", None).run, folder), pool.submit(sources.read_triples, folder)
            time.sleep(0.3)
            assert not any(run.done() for run in waiting)
            assert sources.read_triples(folder).is_empty()  # The writer does not wait for itself.
            first.apply()
        assert waiting[0].result().removed == 3 and waiting[1].result().is_empty()


def test_a_store_that_is_never_written_is_not_made(tmp_path):
    with prepare_links(made_links([7]), tmp_path / "store", GRAPH):
        pass
    assert not (tmp_path / "store").exists()


def test_another_program_writing_during_a_read_is_an_error(tmp_path):
    theirs = pyoxigraph.Store(tmp_path / "store")
    with pytest.raises(KgstemError, match="Another program wrote"), open_store(tmp_path / "store") as store:
        store.exists("?s ?p ?o")
        theirs.update("INSERT DATA { <urn:a> <urn:b> <urn:c> }")
