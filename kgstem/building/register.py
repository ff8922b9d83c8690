"""The register: every IRI that a job has published, and the records behind each. A ZIP file of Parquet tables."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from kgstem import files
from kgstem.errors import KgstemError

FORMAT, VERSION = "kgstem-register", 1
LIVING, MERGED, GONE = "living", "merged", "gone"
_TEXT = pl.String()
RECORDS = pl.Schema(
    dict.fromkeys(("id", "mapping", "publisher", "entity", "former"), _TEXT) | {"present": pl.Boolean()}
)
"""`entity` is null until the record is published. `former` is the IRI that it had before a merge."""
VALUES = pl.Schema({"row": pl.UInt32()} | dict.fromkeys(("field", "value", "lat", "lon", "path"), _TEXT))
"""What each record said when it was last seen, so that it is known again under another id."""
ENTITIES = pl.Schema(
    dict.fromkeys(("iri", "mapping", "name", "status", "replaced_by"), _TEXT)
    | {"born": pl.Int32(), "digest": pl.UInt64(), "until": pl.Date()}
)
ALIASES = pl.Schema({"old": _TEXT, "id": _TEXT, "edition": pl.Int32()})
"""Ids that records had before, so that decisions follow them."""
_TABLES = {"records": RECORDS, "values": VALUES, "entities": ENTITIES, "aliases": ALIASES}


@dataclass(frozen=True)
class Register:
    base: str
    edition: int = 0
    """Counts the builds that changed anything. The KB states it too, which shows a register that is out of date."""
    inventory: str = ""
    hashing: str = ""
    """Digests can be compared only if this is the same."""
    records: pl.DataFrame = field(default_factory=RECORDS.to_frame)
    values: pl.DataFrame = field(default_factory=VALUES.to_frame)
    entities: pl.DataFrame = field(default_factory=ENTITIES.to_frame)
    aliases: pl.DataFrame = field(default_factory=ALIASES.to_frame)

    @classmethod
    def read(cls, path: Path) -> "Register":
        try:
            with zipfile.ZipFile(path) as archive:
                head = json.loads(archive.read("head.json"))
                if head.pop("format") != FORMAT or head.pop("version") > VERSION:
                    raise KgstemError(f"{path} is a register of a later version. Upgrade kgstem to use it.")
                tables: dict[str, Any] = {
                    name: pl.read_parquet(archive.read(f"{name}.parquet"), schema=_TABLES[name]) for name in _TABLES
                }
                return cls(**head, **tables)
        except (OSError, zipfile.BadZipFile, pl.exceptions.PolarsError, KeyError, ValueError, TypeError) as error:
            raise KgstemError(
                f"{path} is damaged. Restore it, or delete it: the next build then rebuilds it from the KB."
            ) from error

    def write(self, path: Path) -> None:
        head = {name: value for name, value in vars(self).items() if name not in _TABLES}
        with files.writing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
            archive.writestr("head.json", json.dumps({"format": FORMAT, "version": VERSION} | head))
            for name, schema in _TABLES.items():
                table = io.BytesIO()
                getattr(self, name).match_to_schema(schema).write_parquet(table, compression="lz4", statistics=False)
                archive.writestr(f"{name}.parquet", table.getbuffer())
