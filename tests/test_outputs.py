"""A command changes all of its outputs or none, and never an input."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import polars as pl
import pytest

import kgstem
from kgstem import KgstemError, progress
from kgstem.files import bundled
from tests.support.made import as_triples, made_places

KGSTEM = [sys.executable, "-m", "kgstem"]


@pytest.fixture(autouse=True)
def city(tmp_path, monkeypatch):
    shutil.copytree(bundled("gold"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    shutil.copy("city/tourism.ttl", "kb.ttl")
    Path("axioms.ttl").write_text("<urn:A> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <urn:B> .")
    Path("same.nt").write_text("")


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("topic kb.ttl -o kb.ttl", "it is the input"),
        ("topic kb.ttl -o m --export kb.ttl", "it is the input"),
        ("topic city -o city/m", "part of the input"),
        ("annotate m texts.jsonl -o texts.jsonl", "it is the input"),
        ("dedupe kb.ttl -m place --ontology axioms.ttl -o axioms.ttl", "it is the input"),
        ("dedupe kb.ttl -m place --context http://a.example/=axioms.ttl -o axioms.ttl", "it is the input"),
        ("dedupe city -m place --publish city/store --graph urn:g", "part of the input"),
        ("extract city -m place -o city/places.parquet", "part of the input"),
        ("evaluate same.nt --gold places.csv --plots places.csv", "it is the input"),
        ("categories city --pivot kb.ttl -o a.ttl --proposals a.ttl", "places of their own"),
        ("train city -m place --gold places.csv -o venues.csv", "a model is no .csv file"),
        ("topic kb.ttl -o venues.csv", "a topic model is no .csv file"),
        ("inspect kb.ttl -o venues.csv", "a mapping is no .csv file"),
    ],
)
def test_a_harmful_output_is_refused(cli, command, message):
    before = contents()
    outcome = cli(*command.split())
    assert outcome.code == 1 and message in outcome.err
    assert contents() == before


def test_a_file_that_an_input_folder_links_to_is_an_input(cli):
    Path("city/more.ttl").symlink_to("../kb.ttl")
    assert "leads there" in cli("dedupe", "city", "-m", "place", "-o", "kb.ttl").err


def test_a_folder_named_like_a_built_in_mapping_is_no_input(cli):
    Path("place").mkdir()
    assert cli("dedupe", "city", "-m", "place", "-o", "place/links.nt").code == 0


def test_a_result_does_not_overwrite_what_it_was_made_from():
    for result in (
        kgstem.fuse("kb.ttl", links="same.nt"),
        kgstem.inspect("kb.ttl"),
        kgstem.dedupe("city", "place", ontologies="kb.ttl"),
    ):
        with pytest.raises(KgstemError, match="it is the input"):
            result.write("kb.ttl")


def test_a_second_output_that_fails_takes_the_first_with_it(cli, monkeypatch):
    def disk_full(*_):
        raise KgstemError("No space left on device")

    monkeypatch.setattr("kgstem.reporting.write_report", disk_full)
    before = contents()
    assert cli("dedupe", "city", "-m", "place", "-o", "same.nt", "--state", "state", "--report", "r.html").code == 1
    assert contents() == before


def test_a_dry_run_changes_nothing(cli):
    before = contents()
    words = "dedupe city -m place -o same.nt --state state --report r.html --publish store --graph urn:g --dry-run"
    assert "would have" in cli(*words.split()).err
    assert contents() == before


def test_fusing_again_keeps_the_iris_in_the_output():
    def entities(*sources):
        Path("all.nt").write_text("".join(f'<{iri}> <http://schema.org/name> "Ritz" .\n' for iri in sources))
        links = pl.DataFrame({"source": sources[:-1], "target": sources[1:]})
        return set(kgstem.fuse("all.nt", links=links, output="clean.nt").members["entity"])

    assert entities("urn:m", "urn:n") == entities("urn:a", "urn:m", "urn:n") == {"urn:m"}


def test_two_runs_with_one_state_take_turns(monkeypatch):
    write, inside, waiting = pl.DataFrame.write_parquet, threading.Event(), threading.Event()

    def slowly(*given, **keywords):
        inside.set()
        waiting.wait(20)
        write(*given, **keywords)

    def numbers(ids, found):
        places = pl.DataFrame({"id": list(ids), "label": "Hotel Ritz", "lat": 43.0, "lon": 7.0})
        with progress.listening(lambda event: event.text.startswith("Waiting") and waiting.set()):
            links = kgstem.dedupe(places, "place", state="state", allow_removal=True)
        found += links.to_frame()["cluster"].to_list()

    monkeypatch.setattr(pl.DataFrame, "write_parquet", slowly)
    found = []
    first = threading.Thread(target=numbers, args=("ab", found))
    first.start()
    assert inside.wait(20)
    numbers("xy", found)
    first.join()
    assert sorted(found) == [1, 2]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_on_standard_output_gets_one_message():
    with Path("/dev/full").open("w") as full:
        words = ["dedupe", "city", "-m", "place", "--state", "state"]
        done = subprocess.run([*KGSTEM, *words], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: Cannot write the output: No space left on device\n")
    assert not Path("state").exists()


def test_sigterm_leaves_nothing(tmp_path):
    """The run has written its state's drafts, and is blocked on a full pipe."""
    Path("places.nt").write_text(as_triples(made_places(6000)))
    before = contents()
    words = ["dedupe", "places.nt", "-m", "place", "--state", "state"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*KGSTEM, *words], **pipes, env=environment, bufsize=0) as process:
        process.stdout.read(1)
        process.send_signal(signal.SIGTERM)
        assert (process.communicate(timeout=30)[1], process.returncode) == (b"Stopped by SIGTERM.\n", 143)
    assert contents() == before
