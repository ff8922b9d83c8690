"""--scheduler when machines fail, differ or are not there."""

import os
import signal
import socket
import sys

import pytest
from polars.testing import assert_frame_equal

import kgstem
from kgstem import KgstemError, progress
from kgstem.pipeline.distributed import connection, reading
from tests.support.dask import DaskCluster
from tests.support.made import made_places


@pytest.fixture
def source(tmp_path):
    made_places(800).drop("thing").write_parquet(tmp_path / "places.parquet")
    return tmp_path / "places.parquet"


def at_start_of(stage, action):
    return progress.listening(lambda event: action() if event == progress.Event("start", stage) else None)


def test_a_cluster_falls_apart_piece_by_piece(source, tmp_path, monkeypatch):
    expected = kgstem.dedupe(source, "place").to_frame()
    with DaskCluster(tmp_path) as cluster:
        first, second = cluster.start(workers=2).workers

        def dedupe():
            return kgstem.dedupe(source, "place", scheduler=cluster.address).to_frame()

        def kill_one_that_holds_the_job():
            from distributed import Client

            with Client(cluster.address, set_as_default=False) as client:
                holders = [address for address, keys in client.has_what().items() if "unchanged" in str(keys)]
                pid = client.run(os.getpid)[holders[0]]
            os.kill(pid, signal.SIGKILL)

        with at_start_of("Scoring", kill_one_that_holds_the_job):
            assert_frame_equal(dedupe(), expected, abs_tol=2e-4)
        assert [first.poll(), second.poll()].count(None) == 1

        with monkeypatch.context() as patch, pytest.raises(KgstemError, match=r"differs .* in kgstem's version"):
            patch.setattr("kgstem.pipeline.environment.__version__", "0.0.1")
            dedupe()
        with monkeypatch.context() as patch, pytest.raises(KgstemError, match="A worker does not see"):
            patch.setattr(reading, "file_stamps", lambda path: [(1, 1)])
            dedupe()
        with monkeypatch.context() as patch, pytest.raises(KgstemError, match="has no workers"):
            patch.setattr(connection, "WORKER_PATIENCE", 0)
            with at_start_of("Counting", lambda: (first.kill(), second.kill())):
                dedupe()

        (tmp_path / "broken").mkdir()
        (tmp_path / "broken" / "kgstem.py").write_text("raise ModuleNotFoundError('No module named kgstem')")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "broken"))
        cluster.add_workers(1)
        with pytest.raises(KgstemError, match="cannot import kgstem"):
            dedupe()
        assert cluster.workers[-1].poll() is None
        cluster.workers[-1].kill()
        cluster.workers[-1].wait()

        monkeypatch.setattr(connection, "PATIENCE", 2)
        with pytest.raises(KgstemError, match="Lost the Dask scheduler"), connection.connect(cluster.address) as link:
            waiting = link.send("never run")
            cluster.scheduler.kill()
            link.gather([waiting])


def test_a_scheduler_that_is_down(source, cli, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        outcome = cli("dedupe", source, "-m", "place", "--scheduler", address)
    assert outcome.code == 1
    assert outcome.err.startswith(f"Error: Cannot reach a Dask scheduler at {address}")


@pytest.mark.parametrize("address", ["", "nowhere", "tcp://me:secret@127.0.0.1:1", "http://127.0.0.1:1/status"])
def test_what_is_no_address(source, address):
    with pytest.raises(KgstemError, match="is the address of a Dask scheduler") as refusal:
        kgstem.dedupe(source, "place", scheduler=address)
    assert "secret" not in str(refusal.value)


def test_without_dask(source, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(KgstemError, match=r"kgstem\[cluster\]"):
        kgstem.dedupe(source, "place", scheduler="127.0.0.1:1")
