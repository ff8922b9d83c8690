"""Reading users' files, and writing ours whole or not at all."""

import bz2
import gzip
import io
import lzma
import os
import platform
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from kgstem.errors import KgstemError

FilePath = str | os.PathLike[str]
COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
MAX_EXPANSION = 500
ALWAYS_UNPACKED = 256_000_000
_MACHINE = f"{zlib.crc32(platform.node().encode()):08x}"


def bundled(folder: str) -> Path:
    """`mappings`, `shapes` or `gold`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / "bundled" / folder if (package / "bundled").is_dir() else package.parent / folder


def plain_name(path: FilePath) -> str:
    """The file's name in lower case, without a compression ending."""
    name = Path(Path(path).name.lower())
    return name.stem if name.suffix in COMPRESSIONS else name.name


def check_expansion(path: FilePath, unpacked: int, packed: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED, MAX_EXPANSION * packed):
        raise KgstemError(
            f"{path} unpacks to more than {MAX_EXPANSION} times its size, which is the limit. "
            "If it is sound, decompress it first."
        )


class _Unpacking(io.RawIOBase):
    """Refuses to grow far beyond the compressed bytes read so far."""

    def __init__(self, packed: IO[bytes], path: FilePath) -> None:
        self.packed, self.path = packed, path
        self.stream = COMPRESSIONS[Path(path).suffix.lower()](packed, "rb")

    def readable(self) -> bool:
        return True

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(1 << 22), b""))

    def readinto(self, buffer: Any) -> int:
        count = self.stream.readinto(buffer)
        check_expansion(self.path, self.stream.tell(), self.packed.tell())
        return count


@contextmanager
def reading(path: FilePath) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed as its ending says."""
    try:
        with Path(path).open("rb") as stream:
            compressed = Path(path).suffix.lower() in COMPRESSIONS
            yield io.BufferedReader(_Unpacking(stream, path)) if compressed else stream
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise KgstemError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def read_text(path: FilePath, encoding: str | None = None, remedy: str = "Save the file as UTF-8.") -> str:
    with reading(path) as stream:
        content = stream.read()
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise KgstemError(f"{path}, line {line}: not {encoding or 'UTF-8'}. {remedy}") from error
    except (LookupError, UnicodeError) as error:
        raise KgstemError(f"Cannot read {path} as {encoding}: {error}. {remedy}") from error


def check_writable(path: FilePath) -> None:
    """Refuse an output path now rather than after long work."""
    target = Path(path)
    if target.is_dir():
        raise KgstemError(f"Cannot write {path}: it is a folder.")
    if target.exists() and not target.is_file():
        raise KgstemError(f"Cannot write {path}: it is a device or a pipe. Name a file.")
    if not target.parent.is_dir():
        raise KgstemError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    if not os.access(target.parent, os.W_OK):
        raise KgstemError(f"Cannot write {path}: no permission for the folder {target.parent}.")


def check_not_input(output: FilePath | None, inputs: Iterable[object]) -> None:
    """Inputs that are not files or folders, such as URLs and graphs, are passed over."""
    if output is None:
        return
    target = Path(output).resolve()
    for given in (Path(found) for found in inputs if isinstance(found, str | os.PathLike) and Path(found).exists()):
        if target.exists() and target.samefile(given):
            raise KgstemError(f"Cannot write {output}: it is the input {given}. Name another file.")
        if target.is_relative_to(given.resolve()):
            raise KgstemError(f"Cannot write {output}: it would become part of the input {given}. Write it elsewhere.")
        for link in _symbolic_links(given):
            if target.is_relative_to(os.path.realpath(link)):
                raise KgstemError(f"Cannot write {output}: the input {link} leads there. Write it elsewhere.")


def _symbolic_links(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        yield from (path for name in (*folders, *names) if (path := Path(parent, name)).is_symlink())


@dataclass
class Pending:
    """Files that are written but not yet in place."""

    paths: list[Path]
    drafts: dict[Path, Path] = field(default_factory=dict)
    held: ExitStack = field(default_factory=ExitStack)
    """Locks to release once the files are in place or given up."""

    def commit(self) -> None:
        """In the order of writing. Ctrl-C does not stop it halfway."""
        try:
            self._replace()
        except (KeyboardInterrupt, SystemExit):
            self._replace()
            raise

    def _replace(self) -> None:
        for target, draft in list(self.drafts.items()):
            try:
                if draft.exists():
                    draft.replace(target)
            except OSError as error:
                raise KgstemError(f"Cannot write {target}: {error.strerror or error}") from error
        self.drafts.clear()

    def discard(self) -> None:
        while self.drafts:
            self.drafts.popitem()[1].unlink(missing_ok=True)


_pending: ContextVar[tuple[Pending, ...]] = ContextVar("pending", default=())


@contextmanager
def together(paths: Iterable[FilePath]) -> Iterator[Pending]:
    """What the block writes to these files, or into these folders, takes effect when it succeeds: all or nothing."""
    pending = Pending([Path(path).resolve() for path in paths])
    token = _pending.set((*_pending.get(), pending))
    with pending.held:
        try:
            yield pending
            pending.commit()
        finally:
            _pending.reset(token)
            pending.discard()


def pending_for(path: FilePath) -> Pending:
    """The outermost `together` that covers the path. There must be one."""
    target = Path(path).resolve()
    return next(own for own in _pending.get() if any(map(target.is_relative_to, own.paths)))


def _remove_stale_drafts(folder: Path) -> None:
    """Those of this machine's processes that were killed."""
    for draft in folder.glob(f".{_MACHINE}-[0-9]*-*.part") if os.name == "posix" else ():
        with suppress(OSError, ValueError):
            try:
                os.kill(int(draft.name.split("-")[1]), 0)
            except ProcessLookupError:
                draft.unlink()


@contextmanager
def writing(path: FilePath) -> Iterator[IO[bytes]]:
    """A stream, compressed as the ending says, that replaces the file only when the block succeeds."""
    check_writable(path)
    target = Path(path).resolve()
    draft = target.with_name(f".{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex}.part")
    _remove_stale_drafts(target.parent)
    with together([target]), ExitStack() as undo:
        undo.callback(draft.unlink, missing_ok=True)
        try:
            with COMPRESSIONS.get(Path(path).suffix.lower(), open)(draft, "wb") as stream:
                yield stream
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, draft)
        except OSError as error:
            raise KgstemError(f"Cannot write {path}: {error.strerror or error}") from error
        pending_for(target).drafts[target] = draft
        undo.pop_all()
