"""How much a source may hold. docs/sources.md states the same figures."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from kgstem import files
from kgstem.errors import KgstemError

MAX_LITERAL_BYTES = 8_000_000
MAX_VALUES = 10_000
"""For one field of one entity."""
MAX_LINKS = 100_000
"""The same for categories and descriptions, which are compared as sets."""
MAX_NESTING = 100
MAX_PATH_ROUTES = 20_000_000
"""How many routes one step of a path may add to those that reach it."""
MAX_ARCHIVED_FILES = 100_000
MAX_CELLS = 50_000_000
"""In a sheet, empty ones included."""
MAX_OCCURRENCES = 1_000_000
"""Of a calendar's recurring events together."""


def too_long(place: object) -> KgstemError:
    return KgstemError(f"{place} has a value longer than {MAX_LITERAL_BYTES:,} bytes, which is the limit.")


def too_deep(place: object) -> KgstemError:
    return KgstemError(f"{place} is nested more than {MAX_NESTING} deep, which is the limit.")


@contextmanager
def checked_archive(path: files.FilePath) -> Iterator[zipfile.ZipFile]:
    """Its entries' sizes can be trusted, since `zipfile` reads no further."""
    try:
        with files.reading(path) as stream, zipfile.ZipFile(stream) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_ARCHIVED_FILES:
                raise KgstemError(f"{path} holds more than {MAX_ARCHIVED_FILES:,} files, which is the limit.")
            files.check_expansion(path, sum(entry.file_size for entry in entries), stream.seek(0, 2))
            yield archive
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:  # The last: a password, or an unknown method.
        raise KgstemError(f"Cannot read {path}: {error}") from error
