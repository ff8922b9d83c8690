"""An Oxigraph store in a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pyoxigraph

from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.sparql import results
from kgstem.sparql.store import Store
from kgstem.sparql.urls import refuse_address


def is_store_folder(source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    return all(os.access(Path(source, name), os.F_OK) for name in ("CURRENT", "IDENTITY"))


class EmbeddedStore(Store):
    """Opened read-only, so that reading locks and changes nothing, until it is updated."""

    remote = False
    update_triples = 50_000

    def __init__(self, folder: FilePath, update_url: str | None = None, create: bool = False) -> None:
        self.name, self._folder = str(folder), Path(folder)
        self._store: pyoxigraph.Store | None = None
        self._writing = False
        if not is_store_folder(folder):
            self._check_new(create)
        if update_url:
            raise KgstemError(f"--update-url is for endpoints, and {folder} is an embedded store.")

    def select(self, query: str, bulk: bool = False) -> pl.DataFrame:
        with self._opened() as store:
            solutions = store.query(query)
            assert isinstance(solutions, pyoxigraph.QuerySolutions)
            return results.from_csv(solutions.serialize(format=pyoxigraph.QueryResultsFormat.CSV) or b"")

    def update(self, request: str) -> None:
        with self._opened(writing=True) as store:
            store.update(request)

    def check_writable(self) -> None:
        if is_store_folder(self._folder):
            with self._opened(writing=True):
                pass
        elif not os.access(self._folder if self._folder.exists() else self._folder.parent, os.W_OK):
            raise KgstemError(f"Cannot make the store {self.name}: no permission.")

    def close(self) -> None:
        if self._store is not None and self._writing:
            with self._opened() as store:
                store.flush()
        self._store, self._writing = None, False

    def _check_new(self, create: bool) -> None:
        refuse_address(self.name)
        if not create:
            raise KgstemError(f"{self.name} is neither an endpoint's URL nor an embedded store's folder.")
        if self._folder.exists() and (not self._folder.is_dir() or any(self._folder.iterdir())):
            raise KgstemError(f"{self.name} exists and is not an embedded store. Give a new or empty folder.")
        if not self._folder.parent.is_dir():
            raise KgstemError(f"Cannot make the store {self.name}: the folder {self._folder.parent} does not exist.")

    @contextmanager
    def _opened(self, writing: bool = False) -> Iterator[pyoxigraph.Store]:
        try:
            if writing and not self._writing:
                self._store, self._writing = pyoxigraph.Store(self.name), True
            elif self._store is None:
                exists = is_store_folder(self._folder)
                self._store = pyoxigraph.Store.read_only(self.name) if exists else pyoxigraph.Store()
            yield self._store
        except (OSError, RuntimeError) as error:
            if "lock" in str(error).lower():
                raise KgstemError(
                    f"The store {self.name} is open in another program. Close that, or give its endpoint's URL."
                ) from error
            raise KgstemError(f"Cannot use the store {self.name}: {error}") from error
