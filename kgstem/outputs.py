"""The guard on what a command writes: never an input, never under a misleading name, and one run at a time."""

import functools
import inspect
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from kgstem import files, progress
from kgstem.errors import KgstemError

Method = TypeVar("Method", bound=Callable[..., None])

OUTPUTS = ("output", "origins", "proposals", "export", "plots", "report", "schema", "state")
"""The arguments that name what is written. Any other that names a file or a folder is an input."""
_NO_INPUTS = ("previous", "publish", "to", "store")
_KNOWN_ENDINGS = """
    csv tsv txt parquet xlsx xls ods ttl nt nq n3 trig rdf owl xml json jsonl ndjson jsonld geojson gpkg shp ics
    yaml yml html svg md zip
""".split()
_OWN_ENDINGS = {
    "train": ("a model", ["json"]),
    "topic": ("a topic model", ["model", "zip"]),
    "inspect": ("a mapping", ["yaml", "yml"]),
    "import_config": ("a mapping", ["yaml", "yml"]),
}
"""For the verbs whose output may have any name. The others choose their format by its ending."""
LOCK = ".lock"


def guard(verb: str, arguments: Mapping[str, Any]) -> tuple[list[Path], list[Path]]:
    """The outputs and inputs among a verb's arguments, unless writing would do harm."""
    written = {name: Path(arguments[name]) for name in OUTPUTS if arguments.get(name) is not None}
    inputs = [path for name, value in arguments.items() if name not in written for path in _paths(name, value)]
    if verb == "review" and arguments.get("gold"):  # Decisions are added to it, each at once.
        others = {name: value for name, value in arguments.items() if name != "gold"}
        files.check_not_input(arguments["gold"], guard("", others)[1])
    for name, path in written.items():
        files.check_not_input(path, inputs)
        for other, folder in written.items():
            if other != name and path.resolve().is_relative_to(folder.resolve()):
                raise KgstemError(f"Cannot write {path}: --{name} and --{other} need places of their own.")
    if (store := arguments.get("publish")) and not any(Path(store).resolve() == path.resolve() for path in inputs):
        files.check_not_input(None if "://" in str(store) else store, inputs)
    if verb in _OWN_ENDINGS and "output" in written:
        _check_ending(written["output"], *_OWN_ENDINGS[verb])
    # The demo's folder holds the inputs of its later steps, so it is written as it goes.
    return [] if verb == "demo" else list(written.values()), inputs


def _paths(name: str, value: Any) -> Iterator[Path]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _paths(name, item)
    elif isinstance(value, str | os.PathLike) and value and name not in _NO_INPUTS:
        path = Path(str(value).rpartition("=")[2] if name == "contexts" else value)
        # A built-in mapping or shape may share its name with a folder.
        if os.path.isfile(path) or (os.path.isdir(path) and name not in ("mapping", "shapes")):  # noqa: PTH112, PTH113
            yield path.absolute()


def _check_ending(path: Path, what: str, own: list[str]) -> None:
    ending = Path(files.plain_name(path)).suffix[1:]
    if ending in _KNOWN_ENDINGS and ending not in own:
        raise KgstemError(f"Cannot write {path}: {what} is no .{ending} file. End its name with .{own[0]}.")
    files.check_writable(path)


def remember(result: object, verb: str, inputs: list[Path]) -> None:
    """Let the result's `guarded` methods know what it was made from."""
    if hasattr(result, "__dict__"):
        vars(result)["_made_by"] = verb, inputs


def guarded(method: Method) -> Method:
    """For a result's method that writes to `path`. It gets the guard of the verb that made the result."""

    @functools.wraps(method)
    def write(self: Any, *args: Any, **keywords: Any) -> None:
        verb, inputs = vars(self).get("_made_by", ("", []))
        given = inspect.signature(method).bind(self, *args, **keywords).arguments
        written, _ = guard(verb, {"output": given.pop("path", None), "inputs": inputs, **given})
        with files.together(written):
            method(self, *args, **keywords)

    return cast(Method, write)


def claim(folder: Path) -> None:
    """Lock a folder until what the surrounding `files.together` writes to it is in place, or given up."""
    files.pending_for(folder).held.enter_context(_locked(folder))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Wait until no other run uses the folder, which is made if need be and removed again if it stays empty."""
    import filelock

    is_new = not folder.exists()
    lock = filelock.FileLock(folder / LOCK)
    try:
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            progress.note(f"Waiting for another run that uses {folder}.")
            lock.acquire()
    except OSError as error:
        raise KgstemError(f"Cannot write to {folder}: {error.strerror or error}") from error
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            if is_new and list(folder.iterdir()) == [folder / LOCK]:
                (folder / LOCK).unlink()
                folder.rmdir()
