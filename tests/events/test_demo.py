import json
import shutil
import socket

import pyoxigraph
import pytest

import kgstem


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the demo used the network"))
        return kgstem.demo(tmp_path_factory.mktemp("demo"))


def test_the_city_is_reconciled(demo):
    for score in (demo.places, demo.events):
        assert score.world == "closed"
        assert score.precision == 1
        assert score.recall >= 0.85


def test_the_store_holds_the_kb(demo):
    store = pyoxigraph.Store.read_only(str(demo.folder / "store"))
    stored = store.quads_for_pattern(None, None, None, pyoxigraph.NamedNode("http://valmora.example/clean"))
    written = pyoxigraph.parse(path=demo.folder / "clean.ttl")
    assert {(q.subject, q.predicate) for q in stored} == {(q.subject, q.predicate) for q in written} != set()


def test_it_writes_reports_and_links_texts(demo):
    assert "Maritime Museum" in (demo.folder / "city.kgstem" / "report.html").read_text()
    assert all("Duplicates in" in (demo.folder / name).read_text() for name in ("places.html", "events.html"))
    first = json.loads((demo.folder / "mentions.jsonl").read_text().splitlines()[0])
    assert any("Old Fish Market" in mention["text"] for mention in first["annotations"])


def test_a_rerun_says_the_same_and_keeps_the_users_files(demo, cli, tmp_path, monkeypatch):
    folder = shutil.copytree(demo.folder, tmp_path / "kgstem-demo")
    (folder / "notes.txt").write_text("mine")
    with (folder / "city" / "tourism.ttl").open("a") as city:
        city.write("# mine\n")
    monkeypatch.chdir(tmp_path)
    outcome = cli("demo")
    assert outcome.code == 0
    assert "made-up" in outcome.out
    assert outcome.out.strip() == str(demo).replace(str(demo.folder), "kgstem-demo")
    assert (folder / "notes.txt").read_text() == "mine"
    assert (folder / "city" / "tourism.ttl").read_text().endswith("# mine\n")


@pytest.mark.parametrize("output", ["", "places.csv", "places.csv/inside"])
def test_what_is_not_its_own_is_left_alone(cli, tmp_path, output):
    (tmp_path / "places.csv").write_text("mine")
    outcome = cli("demo", "-o", tmp_path / output)
    assert outcome.code == 1
    assert "-o" in outcome.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
