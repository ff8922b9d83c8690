"""How stages tell whoever runs them what is going on, without knowing of terminals or pages."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Event:
    kind: Literal["start", "advance", "finish", "note"]
    text: str
    """The stage's name, or the note."""
    amount: float = 0.0
    """The share done, for `advance`; the seconds taken, for `finish`."""


_listeners: ContextVar[tuple[Callable[[Event], None], ...]] = ContextVar("listeners", default=())


@contextmanager
def listening(callback: Callable[[Event], None]) -> Iterator[None]:
    token = _listeners.set((*_listeners.get(), callback))
    try:
        yield
    finally:
        _listeners.reset(token)


@contextmanager
def silenced() -> Iterator[None]:
    """For work whose stages and notes would be mistaken for the job's own."""
    token = _listeners.set(())
    try:
        yield
    finally:
        _listeners.reset(token)


@contextmanager
def stage(name: str) -> Iterator[Callable[[float], None]]:
    """Time a stage. Call what this yields with the share done, from 0 to 1."""
    started = time.perf_counter()
    _send(Event("start", name))
    yield lambda share: _send(Event("advance", name, share))
    _send(Event("finish", name, time.perf_counter() - started))


def note(text: str) -> None:
    """Tell the user of a choice made or of something skipped."""
    _send(Event("note", text))


def _send(event: Event) -> None:
    for listener in _listeners.get():
        listener(event)
