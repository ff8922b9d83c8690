"""An Oxigraph store in a folder."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import polars as pl
import pyoxigraph

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.sparql import results
from kgstem.sparql.store import Store
from kgstem.sparql.urls import refuse_address

_written: dict[tuple[Path, int], "EmbeddedStore"] = {}
"""By folder and thread. A run that reads the store which it is writing would otherwise wait for itself."""


def is_store_folder(source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    return all(os.access(Path(source, name), os.F_OK) for name in ("CURRENT", "IDENTITY"))


class EmbeddedStore(Store):
    """Opened on first use and until `close`: read-only beside other readers, or for writing and alone."""

    remote = False
    update_triples = 50_000

    def __init__(self, folder: FilePath, update_url: str | None = None, create: bool = False) -> None:
        self.name, self._folder = str(folder), Path(folder)
        self._store: pyoxigraph.Store | None = None
        self._writing = False
        self._user = self._folder.resolve(), threading.get_ident()
        self._lock = ExitStack()
        self._opening = threading.Lock()
        self._files_read: set[tuple[str, int]] | None = None
        if not is_store_folder(folder):
            self._check_new(create)
        if update_url:
            raise KgstemError(f"--update-url is for endpoints, and {folder} is an embedded store.")

    def select(self, query: str, bulk: bool = False, divisible: bool = False) -> pl.DataFrame:
        with _written.get(self._user, self)._opened() as store:
            solutions = store.query(query)
            assert isinstance(solutions, pyoxigraph.QuerySolutions)
            return results.from_tsv(solutions.serialize(format=pyoxigraph.QueryResultsFormat.TSV) or b"")

    def update(self, request: str) -> None:
        self.check_writable()
        with self._failures():
            if not is_store_folder(self._folder):
                self._store = pyoxigraph.Store(self.name)
            assert self._store is not None
            self._store.update(request)

    def check_writable(self) -> None:
        """Waits until no other run uses the store, and keeps them out."""
        if not self._writing:
            self.close()
            with self._failures():
                self._lock.enter_context(_locked(self._folder, exclusive=True))
                self._store = pyoxigraph.Store(self.name if is_store_folder(self._folder) else None)
                self._writing, _written[self._user] = True, self
                self._lock.callback(_written.pop, self._user)

    def close(self) -> None:
        with self._failures(), self._lock:
            changed = self._files_read is not None and self._files_read != self._files()
            if self._store is not None and self._writing:
                self._store.flush()
            self._store, self._writing, self._files_read = None, False, None
        if changed:
            raise KgstemError(
                f"Another program wrote to the store {self.name} while it was being read. "
                "If that is a server, give its endpoint's URL."
            )

    def _files(self) -> set[tuple[str, int]]:
        """Programs other than kgstem do not take our lock."""
        return {(file.name, file.stat().st_size) for file in self._folder.iterdir() if file.suffix in (".sst", ".log")}

    def _check_new(self, create: bool) -> None:
        refuse_address(self.name)
        if not create:
            raise KgstemError(f"{self.name} is neither an endpoint's URL nor an embedded store's folder.")
        # Oxigraph writes its LOG first, so a folder with one may be a store that is being made.
        names = {file.name for file in self._folder.iterdir()} if self._folder.is_dir() else set()
        if self._folder.is_file() or (names and "LOG" not in names):
            raise KgstemError(f"{self.name} exists and is not an embedded store. Give a new or empty folder.")
        if not self._folder.parent.is_dir():
            raise KgstemError(f"Cannot make the store {self.name}: the folder {self._folder.parent} does not exist.")

    @contextmanager
    def _opened(self) -> Iterator[pyoxigraph.Store]:
        with self._failures():
            with self._opening:
                if self._store is None and is_store_folder(self._folder):
                    self._lock.enter_context(_locked(self._folder, exclusive=False))
                    self._files_read = self._files()
                    self._store = pyoxigraph.Store.read_only(self.name)
            yield pyoxigraph.Store() if self._store is None else self._store

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError) as error:
            if "lock" in str(error).lower():
                raise KgstemError(
                    f"The store {self.name} is open in another program. Close that, or give its endpoint's URL."
                ) from error
            raise KgstemError(f"Cannot use the store {self.name}: {error}") from error


@contextmanager
def _locked(folder: Path, exclusive: bool) -> Iterator[None]:
    """The folder itself is locked, so a reader needs no right to write. One made for the lock alone is removed."""
    if sys.platform == "win32":  # There, only Oxigraph's own lock keeps two writers apart.
        yield
        return
    import fcntl

    mode, is_new = fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH, not folder.exists()
    with ExitStack() as held:
        while True:
            folder.mkdir(exist_ok=True)
            descriptor = os.open(folder, os.O_RDONLY)
            held.callback(os.close, descriptor)
            try:
                fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
            except BlockingIOError:
                progress.note(f"Waiting for another run that is using the store {folder}.")
                fcntl.flock(descriptor, mode)
            if folder.exists() and os.path.samestat(os.fstat(descriptor), folder.stat()):
                break
        try:
            yield
        finally:
            if is_new:
                with suppress(OSError):
                    folder.rmdir()
