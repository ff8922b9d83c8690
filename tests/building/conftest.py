import json
from pathlib import Path

import pytest

import kgstem
from benchmarks.nights import BASE


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def job():
    def write(**keys):
        Path("job.yaml").write_text(json.dumps({"sources": ["feed.ttl"], "base": BASE, "output": "clean.nt"} | keys))
        return Path("job.yaml")

    return write


@pytest.fixture
def build(job):
    """Build from one feed of Turtle."""

    def run(feed, allow_removal=True, **keys):
        Path("feed.ttl").write_text("@prefix s: <http://schema.org/> . @prefix : <http://a.example/> .\n" + feed)
        return kgstem.build(job(**keys), allow_removal=allow_removal)

    return run
