"""--scheduler against a real scheduler and two worker processes."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
import rdflib
from polars.testing import assert_frame_equal

import kgstem
from kgstem import KgstemError, progress
from tests.support.dask import DaskCluster
from tests.support.made import as_triples, labels_for, made_events, made_places, notes
from tests.support.relay import Relay

PLACES = made_places(900)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("dask")) as started:
        yield started.start(workers=2)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Relative paths, which mean something else to the workers."""
    monkeypatch.chdir(tmp_path)


def saved(table, name="places.parquet"):
    table.drop("thing", strict=False).write_parquet(name)
    return name


def same_as_one_process(cluster, verb, *arguments, **options):
    alone = verb(*arguments, **options)
    events = []
    with notes() as told, progress.listening(events.append):
        shared = verb(*arguments, **options, scheduler=cluster.address)
        shared.summary()
    assert events.count(progress.Event("start", "Reading")) == 1
    assert len(alone)
    assert np.array_equal(shared.run.scored.pairs.codes, alone.run.scored.pairs.codes)
    assert_frame_equal(shared.to_frame(), alone.to_frame(), abs_tol=2e-4)
    assert shared.summary().splitlines()[:-1] == alone.summary().splitlines()[:-1]
    return shared, " ".join(told)


def test_places(cluster):
    links, told = same_as_one_process(cluster, kgstem.dedupe, saved(PLACES), "place")
    assert "Capped" in links.summary()
    assert "this machine" not in told


def test_events(cluster):
    same_as_one_process(cluster, kgstem.dedupe, saved(made_events(400)), "event")


def test_link_places_and_events(cluster):
    for table, mapping in ((PLACES, "place"), (made_events(300), "event")):
        sides = saved(table[::2], "a.parquet"), saved(table[1::2], "b.parquet")
        same_as_one_process(cluster, kgstem.link, *sides, mapping, cardinality="1:1")


def test_distances_set_in_the_mapping(cluster):
    mapping = {"fields": {"label": {"kind": "name"}, "geo": {"kind": "geo", "max_distance": 15}}}
    same_as_one_process(cluster, kgstem.dedupe, saved(PLACES), mapping)


def test_a_source_is_read_once_and_every_worker_scores(cluster, tmp_path):
    from distributed import Client

    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    padding = f"# {'-' * 100}\n" * 200_000
    (tmp_path / "city.nt").write_text(as_triples(PLACES) + padding)
    kgstem.dedupe("city.nt", "place", scheduler=cluster.address)  # so that the workers have imported all
    with Client(cluster.address, set_as_default=False) as client:
        before = sum(client.run(bytes_read).values())
        kgstem.dedupe("city.nt", "place", scheduler=cluster.address)
        assert len(padding) < sum(client.run(bytes_read).values()) - before < 1.5 * len(padding)
        assert all("assess-" in log for log in client.run(lambda dask_worker: str(dask_worker.state.log)).values())


def test_several_sources(cluster):
    both = [saved(PLACES[:300], "a.parquet"), saved(PLACES[300:600], "b.parquet")]
    assert "this machine" not in same_as_one_process(cluster, kgstem.dedupe, both, "place")[1]


def test_fewer_entities_than_workers_can_share(cluster):
    twins = pl.DataFrame({"id": ["a", "b"], "label": "Hotel Negresco", "lat": 43.69, "lon": 7.26})
    same_as_one_process(cluster, kgstem.dedupe, saved(twins), "place")
    assert len(kgstem.dedupe(saved(twins.head(1)), "place", scheduler=cluster.address)) == 0


def test_rdf_with_an_inferred_mapping_a_difference_and_a_bad_line(cluster, tmp_path):
    text = as_triples(PLACES.head(600))
    (tmp_path / "city.nt").write_text(text)
    a, b = kgstem.dedupe("city.nt", "place").to_frame().row(0)[:2]
    (tmp_path / "city.nt").write_text(f"{text}<{a}> <http://www.w3.org/2002/07/owl#differentFrom> <{b}> .\nnonsense\n")
    links, told = same_as_one_process(cluster, kgstem.dedupe, "city.nt", skip_invalid=True)
    assert links.to_frame().filter(source=a, target=b).is_empty()
    assert "invalid lines 1\n" in links.summary()
    assert "this machine" not in told
    with pytest.raises(KgstemError, match=r"city\.nt, line \d+"):
        kgstem.dedupe("city.nt", "place", scheduler=cluster.address)


def test_labels_and_saved_models(cluster):
    source, gold = saved(PLACES), labels_for(PLACES, "gold.csv")
    assert (
        "this machine" not in same_as_one_process(cluster, kgstem.dedupe, source, "place", gold=gold, matcher="nb")[1]
    )
    kgstem.train(source, mapping="place", gold=gold, matcher="nb", output="model.json", folds=0)
    assert "this machine" not in same_as_one_process(cluster, kgstem.dedupe, source, model="model.json", gold=gold)[1]


def test_sources_in_memory(cluster):
    graph = rdflib.Graph().parse(data=as_triples(PLACES.head(300)), format="nt")
    _, told = same_as_one_process(cluster, kgstem.link, graph, PLACES.slice(300, 900), "place")
    assert "Reading on this machine" in told


def test_the_general_matcher(cluster):
    mapping = {"fields": {"label": {"kind": "name"}, "address": {"kind": "address"}}}
    assert "this machine" not in same_as_one_process(cluster, kgstem.dedupe, saved(PLACES.head(600)), mapping)[1]


def test_no_login_reaches_the_cluster(cluster, oxigraph, proxy, monkeypatch):
    oxigraph.load(as_triples(PLACES.head(400)))
    endpoint = proxy(oxigraph.url)
    monkeypatch.setenv("KGSTEM_TOKEN", "very-secret")
    with Relay(cluster.port) as relay:
        same_as_one_process(relay, kgstem.dedupe, endpoint.url, "place")
    assert any("very-secret" in request.headers.get("authorization", "") for request in endpoint.requests)
    assert b"Burger Barn" in relay.sent
    assert b"very-secret" not in relay.sent
    assert endpoint.host.encode() not in relay.sent


def test_values_stay_on_the_workers_until_they_are_asked_for(cluster, tmp_path):
    with Relay(cluster.port) as relay:
        links = kgstem.dedupe(saved(PLACES), "place", scheduler=relay.address)
    assert b"example.org/place/" in relay.received
    assert b"burger barn" not in (relay.received + relay.sent).lower()
    a, b = links.to_frame().row(0)[:2]
    assert str(links.explain(a, b)) == str(kgstem.dedupe("places.parquet", "place").explain(a, b))
    links.report("report.html")
    assert "Burger Barn" in (tmp_path / "report.html").read_text()


def test_a_source_that_changed_explains_nothing(cluster):
    links = kgstem.dedupe(saved(PLACES.head(300)), "place", scheduler=cluster.address)
    saved(PLACES.head(200))
    assert "Links" in links.summary()
    with pytest.raises(KgstemError, match="has changed since"):
        links.explain(*links.to_frame().row(0)[:2])


def test_an_empty_source_is_refused_as_on_one_machine(cluster):
    with pytest.raises(KgstemError, match="no entity with coordinates in the bbox"):
        kgstem.dedupe(saved(PLACES), "place", bbox="0,0,1,1", scheduler=cluster.address)


def test_with_state_and_publishing(cluster, cli):
    words = "-m", "place", "--scheduler", cluster.address, "--state", "state", "--publish", "store", "--graph", "urn:g"
    assert cli("dedupe", saved(PLACES), *words).code == 0
    second = cli("dedupe", saved(PLACES.slice(10)), *words, "-o", "links.csv")
    assert "0 new, 0 changed, 10 gone" in second.err
    assert "Matching everything" not in second.err
