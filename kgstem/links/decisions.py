"""A reviewer's decisions, kept in a gold file of STEM lines."""

import csv
import io
import os
import re
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel, Field, ValidationError

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.links.delimited import defuse
from kgstem.links.formats import FORMATS, format_of, table
from kgstem.links.model import LABELS, PAIR, conform, unordered

Decision = tuple[str, str, bool | None]
"""Two ids, and True for the same, False for different, None for unsure."""
_SIGNS = {True: "+", False: "-", None: "?"}
STEPS_VERSION = 1
MAX_STEPS = 200


class Step(BaseModel):
    """One action, which undo takes back whole."""

    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    author: str = ""
    about: dict[str, Any] = {}
    added: list[str] = []
    replaced: list[str] = []


class _Steps(BaseModel):
    version: int = Field(le=STEPS_VERSION)
    steps: list[Step]


class DecisionFile:
    """Each change is on disk, whole, when its method returns. Other lines of the file stay as they are.

    Several processes may use one file. Their last steps are kept in a hidden file beside it, for undo.
    With `two_sided`, (a, b) and (b, a) are different pairs: set it when two sources may share ids.
    """

    def __init__(self, path: files.FilePath, *, two_sided: bool = False) -> None:
        import filelock

        self.path = Path(path)
        self._two_sided = two_sided
        files.check_writable(path)
        hidden = self.path.resolve().with_name(f".{self.path.resolve().name}")
        self._steps_path = Path(f"{hidden}.steps")
        self.lock = filelock.FileLock(f"{hidden}.lock")
        """Hold it to read and then decide, with no other thread or process between."""
        self._load()

    @property
    def stamp(self) -> tuple[int, ...]:
        """Changes with the file."""
        found = self.path.stat() if self.path.exists() else None
        return (found.st_ino, found.st_mtime_ns, found.st_size) if found else ()

    def read(self) -> pl.DataFrame:
        """LABELS in the file's order, with a null `match` where unsure."""
        return conform(self._load()[1], LABELS)

    def steps(self) -> list[Step]:
        """The oldest first. A step is noted before the file changes, so the last may never have happened."""
        try:
            steps = _Steps.model_validate_json(self._steps_path.read_bytes()).steps
            lines = set(self._lines())
        except (OSError, ValidationError):
            return []  # Without them the decisions are still whole.
        while steps and not lines.issuperset(steps[-1].added):
            steps.pop()
        return steps

    def record(
        self, decisions: Iterable[Decision], step: Step | None = None, withdrawn: Iterable[Decision] = ()
    ) -> None:
        """Save decisions as one step, in place of earlier ones on the same pairs and of the `withdrawn`."""
        decisions = list(decisions)
        if any(not text.strip() or re.search("[\r\n\0]", text) for row in decisions for text in row[:2]):
            raise KgstemError(f"Cannot save to {self.path}: an id is empty or holds a line break.")
        new, gone = (pl.DataFrame(list(some), LABELS, orient="row") for some in (decisions, withdrawn))
        with self.lock:
            lines, rows, separator = self._load()
            keyed = (lambda pairs: pairs) if self._two_sided else unordered
            stale = set(keyed(rows).join(keyed(pl.concat([new, gone])), on=PAIR, how="semi")["line"])
            changes = {"added": _as_lines(new, separator), "replaced": [lines[number - 1] for number in sorted(stale)]}
            self._save_steps([*self.steps(), (step or Step()).model_copy(update=changes)])
            self._save([line for number, line in enumerate(lines, 1) if number not in stale] + changes["added"])

    def undo(self, step: Step) -> None:
        """Take a step back, restoring what it replaced. If later steps changed its pairs, it is only forgotten."""
        with self.lock:
            steps, lines, added = self.steps(), self._lines(), set(step.added)
            if step not in steps:
                return
            later = steps[steps.index(step) + 1 :]
            is_intact = added <= set(lines) and not any(added.intersection(other.replaced) for other in later)
            if is_intact:
                self._save([line for line in lines if line not in added] + step.replaced)
            self._save_steps([other for other in steps if other != step])
        if not is_intact:
            raise KgstemError("That step was answered again elsewhere, so it was not undone.")

    def _save_steps(self, steps: list[Step]) -> None:
        with files.writing(self._steps_path) as stream:
            stream.write(_Steps(version=STEPS_VERSION, steps=steps[-MAX_STEPS:]).model_dump_json().encode())

    def _lines(self) -> list[str]:
        text = files.read_text(self.path) if self.path.exists() else ""
        return re.split(r"\r\n?|\n", text.rstrip("\r\n") if text.strip() else f"{table.VERSION_LINE}{table.VERSION}")

    def _load(self) -> tuple[list[str], pl.DataFrame, str]:
        lines = self._lines()
        refusal = KgstemError(
            f"Cannot add decisions to {self.path}: that needs a .csv file of lines such as +,id1,id2,1.0. "
            "Name a new .csv file."
        )
        if format_of(self.path) not in (None, FORMATS[".csv"], FORMATS[".tsv"]):
            raise refusal
        rows, grid, _ = table.read_rows("\n".join(lines), self.path)
        signs = grid.frame["0"].filter(grid.lines.is_in(rows["line"].implode()))
        if not signs.is_in(list(_SIGNS.values())).all():
            raise refusal
        return lines, rows, grid.separator

    def _save(self, lines: list[str]) -> None:
        with files.writing(self.path) as stream:
            stream.write(("\n".join(lines) + "\n").encode())
        if os.name == "posix":  # The new name is durable only once its folder is.
            folder = os.open(self.path.resolve().parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


def _as_lines(decisions: pl.DataFrame, separator: str) -> list[str]:
    text = io.StringIO()
    rows = decisions.with_columns(defuse(pl.col(side)) for side in PAIR).iter_rows()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(
        (_SIGNS[same], a, b, "1.0") for a, b, same in rows
    )
    return text.getvalue().split("\n")[:-1]
