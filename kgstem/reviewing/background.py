"""Retraining in a process of its own, where it holds neither the interpreter's lock nor polars' threads."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO, Any

from kgstem.errors import KgstemError
from kgstem.reviewing.learning import Learner, Opinion
from kgstem.reviewing.sample import Verdicts
from kgstem.reviewing.session import Session

# Not multiprocessing, which would run the user's script again and outlive a killed review.
_WORKER = [sys.executable, "-P", "-c", f"from {__name__} import work; work()"]


@contextmanager
def retraining(session: Session) -> Iterator[None]:
    """Keep the session's model up with its verdicts. Those given during one retraining go into the next together."""
    worker: Any = subprocess.Popen(
        _WORKER,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        process_group=0,  # out of reach of the terminal's Ctrl-C
    )
    stopped = threading.Event()

    def learn(verdicts: Verdicts) -> Opinion:
        try:
            _send(verdicts, worker.stdin)
            reply = pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise KgstemError("Retraining has stopped. Decisions are still saved; start the review again.") from error
        if isinstance(reply, KgstemError):
            raise reply
        return reply

    def keep_up() -> None:
        with suppress(OSError):  # `learn` reports a dead worker
            _send(_portable(session.learner), worker.stdin)
        while not stopped.is_set():
            if session.is_learning:
                session.retrain(learn)
            session.changed.wait()
            session.changed.clear()

    thread = threading.Thread(target=keep_up, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        session.changed.set()
        worker.kill()
        thread.join()
        with suppress(OSError):
            worker.communicate()


def work() -> None:
    """Answer each set of verdicts with an opinion, until the review goes away."""
    if os.name == "posix":
        os.nice(10)
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        learner = pickle.load(requests)
        while True:
            try:
                _send(learner.learn(pickle.load(requests)), replies)
            except KgstemError as error:
                _send(error, replies)
    os._exit(0)  # There is nothing to flush, and no one to read it.


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _portable(learner: Learner) -> Learner:
    """Without the sources themselves, which may be graphs or open stores."""
    settings = replace(learner.job.settings, sources=[None] * len(learner.job.settings.sources), inputs=[])
    return replace(learner, job=replace(learner.job, settings=settings))
