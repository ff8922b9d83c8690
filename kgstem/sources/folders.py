"""The files in folders and zip archives. None is passed over in silence."""

import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.sources.limits import checked_archive
from kgstem.sources.source import File

_ABOUT_THE_DATA = re.compile(r"(?i)(read.?me|licen[cs]e|lisez.?moi|liesmich|leeme|copying|changelog)\b.*\.txt")
_BESIDE_A_SHAPEFILE = re.compile(r"(?i)(.*)\.(shx|dbf|prj|cpg|sbn|sbx|qix|qmd|qpj|shp\.xml)")


class Listing:
    """Keeps the unpacked archives for as long as it lives."""

    def __init__(self) -> None:
        self.skipped: Counter[str] = Counter()
        self._unpacked: list[tempfile.TemporaryDirectory[str]] = []

    @property
    def is_plain(self) -> bool:
        return not self.skipped and not self._unpacked

    def files(self, given: File, is_known: Callable[[File], bool], options: ReadOptions) -> list[File]:
        """The file itself, or those of known formats within it."""
        if not given.path.is_dir() and not (_is_archive(given) and given.path.exists()):
            return [given]
        known, others = [], []
        for file in self._within(given, set()):
            if not is_known(file) or _ABOUT_THE_DATA.fullmatch(file.path.name):
                others.append(file.name)
            elif file.path.is_file() and file.path.stat().st_size:
                known.append(file)
            else:
                self._refuse(f"{file} is empty", options)
        if not known:
            present = f" It holds {', '.join(others[:5])}." if others else ""
            raise KgstemError(f"{given} holds no RDF file or table.{present}")
        if others:
            progress.note(f"Passed over, as not data of a known format: {', '.join(others[:5])}.")
            self.skipped["files of other formats"] += len(others)
        return known

    def _refuse(self, problem: str, options: ReadOptions) -> None:
        if not options.get("skip_invalid"):
            raise KgstemError(f"{problem}. Restore or remove it, or give --skip-invalid to skip and count it.")
        self.skipped["empty files"] += 1

    def _within(self, holder: File, seen: set[Path], in_archive: bool = False) -> Iterator[File]:
        folder = holder.path
        if not folder.is_dir():
            if in_archive:
                raise KgstemError(f"{holder} is an archive within an archive. Unpack the outer one first.")
            folder, in_archive = self._unpack(holder), True
        if folder.resolve() in seen:  # A link may lead back up.
            return
        seen.add(folder.resolve())
        try:
            paths = sorted(path for path in folder.iterdir() if path.name[0] != "." and path.name != "__MACOSX")
        except OSError as error:
            raise KgstemError(f"Cannot read {holder}: {error.strerror}") from error
        shapefiles = {path.stem for path in paths if path.suffix.lower() == ".shp"}
        for path in paths:
            label = f"{holder.label}/{path.name}" if holder.label else path.name
            file = File(path, f"{holder.name.rstrip('/')}/{path.name}", label)
            if not path.exists():
                raise KgstemError(f"{file} is a link to something that is not there. Mend or remove it.")
            if path.is_dir() or _is_archive(file):
                yield from self._within(file, seen, in_archive)
            elif not ((beside := _BESIDE_A_SHAPEFILE.fullmatch(path.name)) and beside[1] in shapefiles):
                yield file

    def _unpack(self, file: File) -> Path:
        self._unpacked.append(tempfile.TemporaryDirectory(prefix="kgstem-"))
        with checked_archive(file) as archive:
            archive.extractall(self._unpacked[-1].name)
        return Path(self._unpacked[-1].name)


def _is_archive(file: File) -> bool:
    return file.path.suffix.lower() == ".zip"
