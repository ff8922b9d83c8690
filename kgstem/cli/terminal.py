"""Progress and notes on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kgstem import progress

if TYPE_CHECKING:
    from rich.progress import Progress

LOGGED_SECONDS = 5


def tell(text: object) -> None:
    print(text, file=sys.stderr)


class _Display:
    """A bar per running stage on a terminal; in a log, a line for each stage that took long."""

    def __init__(self) -> None:
        self.bars: Progress | None = None

    def __call__(self, event: progress.Event) -> None:
        if event.kind == "note":
            tell(event.text)
        elif sys.stderr.isatty():
            self._draw(event)
        elif event.kind == "finish" and event.amount > LOGGED_SECONDS:
            tell(f"{event.text}: {event.amount:.0f} s")

    def _draw(self, event: progress.Event) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        if self.bars is None:
            columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
            self.bars = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self.bars.start()
        if event.kind == "start":
            self.bars.add_task(event.text, total=None)
            return
        for task in [task for task in self.bars.tasks if task.description == event.text][-1:]:
            if event.kind == "advance":
                self.bars.update(task.id, completed=event.amount, total=1)
            else:
                self.bars.remove_task(task.id)
        if not self.bars.tasks:
            self.close()

    def close(self) -> None:
        if self.bars is not None:
            self.bars.stop()
            self.bars = None


@contextmanager
def showing_progress() -> Iterator[None]:
    display = _Display()
    try:
        with progress.listening(display):
            yield
    finally:
        display.close()
