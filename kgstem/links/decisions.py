"""A reviewer's decisions, kept in a gold file of STEM lines."""

import csv
import io
import os
import re
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.links.delimited import defuse
from kgstem.links.formats import FORMATS, format_of, table
from kgstem.links.model import LABELS, PAIR, conform, unordered

Decision = tuple[str, str, bool | None]
"""Two ids, and True for the same, False for different, None for unsure."""
_SIGNS = {True: "+", False: "-", None: "?"}


@dataclass(frozen=True)
class _Step:
    decisions: list[Decision]
    added: list[str]
    replaced: list[str]


class DecisionFile:
    """Each change is on disk, whole, when its method returns. Other lines of the file stay as they are.

    With `two_sided`, (a, b) and (b, a) are different pairs: set it when two sources may share ids.
    """

    def __init__(self, path: files.FilePath, *, two_sided: bool = False) -> None:
        self.path = Path(path)
        self._two_sided = two_sided
        self._steps: list[_Step] = []
        self._lock = threading.Lock()
        files.check_writable(path)
        self._load()

    def read(self) -> pl.DataFrame:
        """LABELS in the file's order, with a null `match` where unsure."""
        return conform(self._load()[1], LABELS)

    def record(self, decisions: Iterable[Decision]) -> None:
        """Save decisions as one step, in place of earlier ones on the same pairs."""
        decisions = list(decisions)
        new = pl.DataFrame(decisions, LABELS, orient="row")
        if any(not text.strip() or re.search("[\r\n\0]", text) for row in decisions for text in row[:2]):
            raise KgstemError(f"Cannot save to {self.path}: an id is empty or holds a line break.")
        with self._lock:
            lines, rows, separator = self._load()
            keyed = (lambda pairs: pairs) if self._two_sided else unordered
            stale = set(keyed(rows).join(keyed(new), on=PAIR, how="semi")["line"])
            added = _lines(new, separator)
            self._save([line for number, line in enumerate(lines, 1) if number not in stale] + added)
            self._steps.append(_Step(decisions, added, [lines[number - 1] for number in sorted(stale)]))

    def undo(self) -> list[Decision]:
        """Take back the last step that this object recorded, restoring what it replaced. Returns its decisions."""
        with self._lock:
            if not self._steps:
                return []
            step = self._steps[-1]
            added = set(step.added)
            self._save([line for line in self._load()[0] if line not in added] + step.replaced)
            return self._steps.pop().decisions

    def _load(self) -> tuple[list[str], pl.DataFrame, str]:
        text = files.read_text(self.path) if self.path.exists() else ""
        text = re.sub(r"\r\n?", "\n", text if text.strip() else f"{table.VERSION_LINE}{table.VERSION}")
        refusal = KgstemError(
            f"Cannot add decisions to {self.path}: that needs a .csv file of lines such as +,id1,id2,1.0. "
            "Name a new .csv file."
        )
        if format_of(self.path) not in (None, FORMATS[".csv"], FORMATS[".tsv"]):
            raise refusal
        rows, grid, _ = table.read_rows(text, self.path)
        signs = grid.frame["0"].filter(grid.lines.is_in(rows["line"].implode()))
        if not signs.is_in(list(_SIGNS.values())).all():
            raise refusal
        return text.rstrip("\n").split("\n"), rows, grid.separator

    def _save(self, lines: list[str]) -> None:
        with files.writing(self.path) as stream:
            stream.write(("\n".join(lines) + "\n").encode())
        if os.name == "posix":  # The new name is durable only once its folder is.
            folder = os.open(self.path.resolve().parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


def _lines(decisions: pl.DataFrame, separator: str) -> list[str]:
    text = io.StringIO()
    rows = decisions.with_columns(defuse(pl.col(side)) for side in PAIR).iter_rows()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(
        (_SIGNS[same], a, b, "1.0") for a, b, same in rows
    )
    return text.getvalue().split("\n")[:-1]
