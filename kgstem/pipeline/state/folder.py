"""The state folder. Each file is replaced whole, and is sound beside any earlier or later copy of the others."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from kgstem import files, outputs
from kgstem.errors import KgstemError

FORMAT, VERSION = "kgstem-state", 1
MARKER = "kgstem-state.json"


@dataclass(frozen=True)
class StateFolder:
    path: Path

    @classmethod
    def checked(cls, path: files.FilePath, inputs: list[Any]) -> Self:
        """A folder that is ours, empty or yet to be made. Nothing is written."""
        folder = Path(path)
        if folder.exists() and not folder.is_dir():
            raise KgstemError(f"--state {path} is a file. Name a new or empty folder.")
        files.check_writable(folder / MARKER if folder.exists() else folder)
        if (folder / MARKER).exists():
            _check_marker(folder / MARKER)
        elif strangers := sorted(entry.name for entry in folder.glob("*") if not _is_ours(entry)):
            raise KgstemError(
                f"--state {path} holds {strangers[0]}, and is no state of kgstem's. Name a new or empty folder."
            )
        return cls(folder)

    def claim(self) -> None:
        """Lock the folder until what is now written to it is in place. For use within `files.together`."""
        outputs.claim(self.path)
        files.pending_for(self.path).held.callback(self._drop_snapshot)
        if not (self.path / MARKER).exists():
            with files.writing(self.path / MARKER) as stream:
                stream.write(json.dumps({"format": FORMAT, "version": VERSION}).encode())

    def _drop_snapshot(self) -> None:
        """0.1.0 kept a copy of the entities here."""
        if self.fingerprints.exists():
            (self.path / "snapshot.zip").unlink(missing_ok=True)

    @property
    def inventory(self) -> Path:
        return self.path / "inventory.json"

    @property
    def fingerprints(self) -> Path:
        return self.path / "fingerprints.parquet"

    @property
    def numbers(self) -> Path:
        return self.path / "numbers.parquet"

    @property
    def clusters(self) -> Path:
        return self.path / "clusters.csv"


def _is_ours(entry: Path) -> bool:
    return entry.match(".*.part") or entry.name == outputs.LOCK


def _check_marker(path: Path) -> None:
    try:
        marker = json.loads(files.read_text(path))
        if marker["format"] != FORMAT:
            raise ValueError
        if marker["version"] > VERSION:
            raise KgstemError(f"{path.parent} is a state of version {marker['version']}. Upgrade kgstem to use it.")
    except (ValueError, KeyError, TypeError) as error:
        raise KgstemError(f"{path} is not kgstem's, or it is damaged. Give --state a new or empty folder.") from error
