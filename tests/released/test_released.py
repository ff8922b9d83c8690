"""What users stored with release 0.1.0 still opens, whole, and gives its results. `make.py` made the files."""

import gzip
import hashlib
import json
import shutil
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import polars as pl
import pyoxigraph
import pytest

import kgstem
from tests.support.background import InBackground

STORED = Path(__file__).parent / "0.1.0"
MODELS = json.loads((STORED / "models.json").read_text())
GRAPH = "urn:city:links"


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))


def pairs(frame):
    return {frozenset(pair) for pair in frame.select("source", "target").rows()}


def quads():
    return set(pyoxigraph.Store.read_only("store"))


def links_in_store():
    return {frozenset((quad.subject.value, quad.object.value)) for quad in quads() if quad.graph_name.value == GRAPH}


@pytest.mark.parametrize("model", MODELS)
def test_a_model_scores_as_it_did(model):
    job = MODELS[model]
    links = (kgstem.link if job["sources"][1:] else kgstem.dedupe)(*job["sources"], model=model)
    assert kgstem.evaluate(links, job["gold"]).f1 >= job["f1"] - 0.01


def test_the_tuned_models_hold_every_part_that_labels_can_teach():
    for model in ("place-tuned.model", "event-tuned.model"):
        data = json.loads(Path(model).read_text())["data"]
        assert data["trees"] and data["words"]


@pytest.mark.parametrize(
    ("source", "mapping", "gold"),
    [
        ("city", "place-mapping.yaml", "city-places.csv"),
        ("city", "inspected.yaml", "city-places.csv"),
        ("city", "event-mapping.yaml", "city-events.csv"),
        ("places.parquet", "place", "city-places.csv"),
        ("places.parquet", None, "city-places.csv"),
        ("events.parquet", "event", "city-events.csv"),
    ],
)
def test_mappings_and_extracts_give_the_citys_links(source, mapping, gold):
    assert kgstem.evaluate(kgstem.dedupe(source, mapping), gold).f1 >= 0.95


def test_turtle_links_keep_their_pairs_scores_and_provenance():
    assert kgstem.evaluate("links.ttl", "links.csv").f1 == 1
    kgstem.publish("links.ttl", "store", graph=GRAPH)
    expected = pl.read_csv("links.csv")
    assert links_in_store() == pairs(expected)
    scores = sorted(float(quad.object.value) for quad in quads() if quad.predicate.value == "urn:kgstem:score")
    assert scores == pytest.approx(sorted(expected["score"]), abs=1e-3)
    assert "city" in {quad.object.value for quad in quads() if quad.predicate.value == "urn:kgstem:source"}


def test_labels_are_obeyed():
    found = pairs(kgstem.dedupe("city", "place", gold="labels.csv").to_frame())
    assert {"http://guide.example/spot/3", "http://guide.example/spot/4"} in found
    assert {"http://tourism.example/place/valmora-maritime-museum", "http://guide.example/spot/1"} not in found


def test_a_published_link_set_is_known_and_can_be_withdrawn():
    pyoxigraph.Store("store").load(gzip.decompress(Path("store.nq.gz").read_bytes()), pyoxigraph.RdfFormat.N_QUADS)
    again = kgstem.publish("links.ttl", "store", graph=GRAPH, name="places")
    assert (again.links, again.added, again.removed) == (67, 0, 0)
    assert kgstem.unpublish("store", graph=GRAPH, name="places").removed == 66
    was_there_before = pl.read_csv("links.csv").head(1)
    assert links_in_store() == pairs(was_there_before)
    assert len(quads()) == 1


def test_a_state_keeps_its_cluster_numbers():
    # Without its first cluster, a run that ignored the state would number all the others anew.
    before = pl.read_csv("state/clusters.csv")
    first = before.filter(pl.col("cluster") == before["cluster"].min())["id"].to_list()
    Path("apart.csv").write_text("".join(f"-,{a},{b},1.0\n" for a in first for b in first if a < b))
    links = kgstem.dedupe("city", "place", state="state", gold="apart.csv").to_frame()
    kept = links.join(before, left_on="source", right_on="id")
    assert len(kept) > 55
    assert kept["cluster"].to_list() == kept["cluster_right"].to_list()


def test_a_topic_model_finds_what_it_found():
    def mentions(path):
        documents = map(json.loads, Path(path).read_text().splitlines())
        return {(d["id"], a["start"], a["end"], a["entity"]) for d in documents for a in d["annotations"]}

    kgstem.annotate("topic.model", "texts.jsonl").write("today.jsonl")
    assert mentions("today.jsonl") >= mentions("annotations.jsonl") != set()


def test_judgements_count_with_the_last_line_on_each(cli):
    outcome = cli("evaluate", "annotations.jsonl", "--gold", "judgements.jsonl", "--json")
    assert json.loads(outcome.out)["spans"]["precision"] == 0.75


class Geocoder(InBackground, HTTPServer):
    asked = 0

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked += 1
            self.send_error(404)


def test_a_geocoder_cache_answers_in_place_of_the_service(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Geocoder(("127.0.0.1", 0), Geocoder.Handler) as service:
        url = f"http://127.0.0.1:{service.server_port}"
        (tmp_path / "kgstem").mkdir()
        name = f"geocoding-1-{hashlib.sha256(url.encode()).hexdigest()[:16]}.sqlite"
        shutil.copy("geocoding.sqlite", tmp_path / "kgstem" / name)
        records = kgstem.extract("addresses.csv", "located.parquet", "place", geocoder=url)
    assert service.asked == 0
    assert [float(lat) for lat in records.values["geo"]["lat"]] == [44.2055]
