import re
import signal
import subprocess
import sys
from contextlib import ExitStack

import httpx
import polars as pl
import pytest

import kgstem
from kgstem.links import DecisionFile
from kgstem.web.guard import MAX_REQUEST_BYTES
from tests.support.cafes import cafes


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cafes().write_csv("cafes.csv")
    return tmp_path


@pytest.fixture
def review(folder):
    """Start the command, and give its process and a client."""

    def start(arguments):
        command = [sys.executable, "-m", "kgstem", "review", *arguments.split(), "--port", "0"]
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        stack.callback(process.kill)
        address = next(found[0] for line in process.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
        return process, stack.enter_context(httpx.Client(base_url=address, trust_env=False, timeout=60))

    with ExitStack() as stack:
        yield start


def test_a_killed_review_loses_no_confirmed_decision_and_leaves_no_process(review):
    confirmed = []
    for _ in range(2):
        process, client = review("cafes.csv -m place --gold gold.csv")
        reply = client.get("/api/next").json()
        assert sum(reply["status"]["decided"].values()) == len(confirmed)
        for same in (False, None, False, False):
            pair = reply["pair"]["members"]
            reply = client.post("/api/decision", json={"pair": pair, "same": same}).raise_for_status().json()
            confirmed.append((pair[0]["id"], pair[1]["id"], same))
        process.kill()
        # The pipe ends only when the process that retrains has gone too.
        assert process.communicate(timeout=120)[1] == ""
        assert DecisionFile("gold.csv").read().rows() == confirmed

    def links(**options):
        return set(kgstem.dedupe("cafes.csv", "place", **options).to_frame().select("source", "target").rows())

    rejected = {(a, b) for a, b, same in confirmed if same is False}
    assert links(threshold=0.001) & rejected
    assert not links(threshold=0.001, gold="gold.csv") & rejected


def test_bad_requests_save_nothing_and_ctrl_c_ends_quietly(review, folder):
    process, client = review("cafes.csv cafes.csv -m place --gold gold.csv")
    left, right = client.get("/api/next").json()["pair"]["members"]
    good = {"pair": [left, right], "same": True}
    for headers in ({"Origin": "https://other.example"}, {"Host": "other.example"}):
        assert client.post("/api/decision", json=good, headers=headers).status_code == 403
    assert client.post("/api/decision", content=bytes(MAX_REQUEST_BYTES + 1)).status_code == 413
    others = (left, right | {"id": "stale"}, right | {"row": 10**30})
    for change in ({"same": "maybe"}, *({"pair": [left, other]} for other in others)):
        assert client.post("/api/decision", json=good | change).status_code == 400
    assert client.get("/api/cluster?row=999").status_code == client.post("/api/undo").status_code == 400
    assert not (folder / "gold.csv").exists()
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)


def test_annotations_get_their_own_page(review, folder):
    for name in "ab":
        (folder / f"{name}.txt").write_text("Past the Old Mill.")
    model = kgstem.topic(pl.DataFrame({"id": ["urn:mill"], "label": ["Old Mill"]}), output="city.model")
    kgstem.annotate(model, ["a.txt", "b.txt"], output="found.jsonl")
    _, client = review("found.jsonl --docs a.txt b.txt --model city.model --gold judged.jsonl")
    shown = client.get("/api/document", params={"key": 0}).json()
    judgement = shown["annotations"][0] | {"edition": shown["edition"], "id": "a.txt", "good": True}
    assert client.post("/api/judgement", json=judgement).json() == {"good": True}
    assert "urn:mill" in (folder / "judged.jsonl").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cafes.csv", "Give --gold"),
        ("cafes.csv --gold cafes.csv", "it is the input"),
        ("cafes.csv --gold gold.ttl", "needs a .csv file"),
        ("cafes.csv --gold missing/gold.csv", "does not exist"),
        ("cafes.csv --gold gold.csv --docs a.txt", "--docs is for"),
        ("cafes.csv a b --gold gold.csv", "Unexpected argument b"),
        ("cafes.csv --gold gold.csv --tiles javascript:{z}{x}{y}", "--tiles is an address"),
        ("found.jsonl --threshold 0.3", "Leave out what is for links"),
    ],
)
def test_mistakes_are_explained(cli, folder, arguments, message):
    outcome = cli("review", *arguments.split(), "--port", 0)
    assert outcome.code == 1
    assert message in outcome.err
