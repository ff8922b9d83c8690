"""Records saved as Parquet, to be read again as a source. One line per value, under the name of its `field`."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.mapping import Side
from kgstem.mapping.paths import to_sparql
from kgstem.options import ReadOptions
from kgstem.sources.records import DESCRIPTION_VALUES, GEO_VALUES, IRI_PAIRS, VALUES, Records
from kgstem.sources.source import File, Source
from kgstem.sources.tables.parquet import from_parquet

VERSION = 2
_LATER_FIELDS = {"town", "country", "class", "authority", "url", "performer", "description"}
_KEY = "kgstem.extract"
_TABLES = {
    "publishers": VALUES,
    "origins": VALUES,
    "lines": VALUES,
    "types": VALUES,
    "unique_keys": DESCRIPTION_VALUES,
    "disjoint_classes": IRI_PAIRS,
    "same_as": IRI_PAIRS,
    "different_from": IRI_PAIRS,
}


def check_extract_path(path: files.FilePath) -> None:
    if Path(path).suffix.lower() not in (".parquet", ".pq"):
        raise KgstemError(f"Cannot write {path}: an extract's name ends in .parquet.")
    files.check_writable(path)


def write_extract(records: Records, side: Side, mapping_text: str, path: files.FilePath) -> None:
    tables = {"@id": records.ids.to_frame("value").with_row_index("row"), **records.values}
    tables |= {f"@{name}": getattr(records, name) for name in _TABLES}
    lines = [table.sort(pl.all()).select(pl.lit(name).alias("field"), pl.all()) for name, table in tables.items()]
    header = {
        "version": VERSION,
        "kinds": {name: field.kind for name, field in side.fields.items()},
        "where": _conditions(side),
        "skipped": records.skipped,
        "counts": records.counts,
        "mapping": mapping_text,
    }
    with files.writing(path) as stream:
        try:
            pl.concat(lines, how="diagonal").write_parquet(stream, metadata={_KEY: json.dumps(header)})
        except pl.exceptions.ComputeError as error:  # How polars reports a full disk.
            raise OSError(str(error)) from error


def read_header(path: File) -> dict[str, Any] | None:
    """What an extract says of itself, or None for any other file."""
    text = from_parquet(pl.read_parquet_metadata, path).get(_KEY)
    header = json.loads(text) if text else None
    if header and header["version"] > VERSION:
        raise KgstemError(
            f"{path} is an extract of version {header['version']}; this kgstem reads {VERSION}. Upgrade it."
        )
    return header


class Extract(Source):
    is_table = True

    def __init__(self, file: File, header: dict[str, Any], options: ReadOptions) -> None:
        super().__init__(file.path, file.name, options)
        self.file, self.header, self.mapping = file, header, header["mapping"]

    def records(self, side: Side) -> Records:
        return _read_extract(self.file, self.header, side)

    def files(self) -> list[Path]:
        return [self.file.path]


def _read_extract(path: File, header: dict[str, Any], side: Side) -> Records:
    kinds = header["kinds"]
    # An extract of version 1 has no values for the fields that the built-in mappings have gained since.
    absent = _LATER_FIELDS - kinds.keys() if header["version"] == 1 else set()
    needed = {name: field.kind for name, field in side.fields.items() if name not in absent}
    if missing := [f"{name} ({kind})" for name, kind in needed.items() if kinds.get(name) != kind]:
        raise KgstemError(
            f"The extract {path} has the fields {', '.join(kinds)}, and not {', '.join(missing)}. "
            "Extract again with this mapping."
        )
    if any(condition not in header["where"] for condition in _conditions(side)):
        raise KgstemError(
            f"The extract {path} was made without this mapping's `where`. Extract again with this mapping."
        )
    lines = from_parquet(pl.read_parquet, path)
    tables = lines.partition_by("field", as_dict=True)

    def table(name: str, schema: pl.Schema) -> pl.DataFrame:
        return tables[name,].select(schema.names()) if (name,) in tables else schema.to_frame()

    schemas = {"geo": GEO_VALUES, "description": DESCRIPTION_VALUES}
    others: dict[str, Any] = {name: table(f"@{name}", schema) for name, schema in _TABLES.items()}
    return Records(
        table("@id", VALUES)["value"].alias("id"),
        {name: table(name, schemas.get(field.kind, VALUES)) for name, field in side.fields.items()},
        skipped=header["skipped"],
        counts=header.get("counts", {}),
        **others,
    )


def _conditions(side: Side) -> list[list[str]]:
    return [[to_sparql(path), *values] for path, values in side.where]
