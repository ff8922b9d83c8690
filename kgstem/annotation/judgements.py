"""Annotation files as they are read back, and a reviewer's judgements of them."""

import json
import os
from pathlib import Path
from typing import Any

import polars as pl

from kgstem import files
from kgstem.annotation.documents import json_lines, read_id, read_span, read_string
from kgstem.errors import KgstemError
from kgstem.links.model import check_version

VERSION = 1
KEY = ["id", "start", "end", "entity"]
"""What makes two annotations the same, whichever model made them."""
_KEYS = {"id": pl.String, "start": pl.Int64, "end": pl.Int64, "entity": pl.String}
_ANNOTATIONS = pl.Schema({**_KEYS, "text": pl.String, "confidence": pl.Float64})
_JUDGEMENTS = pl.Schema({**_KEYS, "good": pl.Boolean})


def read_annotations(path: files.FilePath) -> tuple[list[str], pl.DataFrame]:
    """The documents' ids, and their annotations. An annotation with no confidence has 1."""
    ids: dict[str, None] = {}
    rows = []
    for place, record in json_lines(path):
        name, found = str(read_id(record, place)), record.get("annotations")
        if not isinstance(found, list) or not all(isinstance(annotation, dict) for annotation in found):
            raise KgstemError(f'{place}: expected a list of objects under "annotations".')
        ids[name] = None
        for annotation in found:
            confidence = annotation.get("confidence", 1)
            if type(confidence) not in (int, float) or not 0 <= confidence <= 1:
                raise KgstemError(f'{place}: "confidence" must be a number from 0 to 1.')
            text = read_string(annotation, "text", place) if "text" in annotation else None
            rows.append((*_key(name, annotation, place), text, float(confidence)))
    return list(ids), pl.DataFrame(rows, _ANNOTATIONS, orient="row").unique(KEY, keep="first", maintain_order=True)


def holds_judgements(path: files.FilePath) -> bool:
    return "good" in next(json_lines(path), ("", {}))[1]


def read_judgements(path: files.FilePath) -> pl.DataFrame:
    """The last line on an annotation counts, and `"good": null` withdraws a judgement."""
    rows = []
    for place, record in json_lines(path):
        check_version(str(record.get("version", VERSION)), VERSION, path)
        if not isinstance(record.get("good", ""), bool | None):
            raise KgstemError(f'{place}: not a judgement, which has "good": true or false.')
        rows.append((*_key(str(read_id(record, place)), record, place), record["good"]))
    return (
        pl.DataFrame(rows, _JUDGEMENTS, orient="row").unique(KEY, keep="last", maintain_order=True).drop_nulls("good")
    )


class JudgementFile:
    """Lines are only ever added, so two reviews can share a file. Each is on disk when `record` returns."""

    def __init__(self, path: files.FilePath) -> None:
        self.path = Path(path)
        if not self.path.name.lower().endswith((".jsonl", ".ndjson")):
            raise KgstemError(f"Cannot keep judgements in {path}: end its name with .jsonl.")
        files.check_writable(path)
        self.read()

    def read(self) -> pl.DataFrame:
        return read_judgements(self.path) if self.path.exists() else _JUDGEMENTS.to_frame()

    def record(self, annotation: dict[str, Any], good: bool | None) -> None:
        judgement = {"version": VERSION, **{name: annotation[name] for name in (*KEY, "text")}, "good": good}
        line = json.dumps(judgement, ensure_ascii=False).encode() + b"\n"
        try:
            with self.path.open("a+b", buffering=0) as stream:
                size = stream.tell()
                stream.seek(max(size - 1, 0))
                line = line if stream.read() in (b"", b"\n") else b"\n" + line
                if stream.write(line) < len(line):
                    stream.truncate(size)
                    raise OSError("the disk is full")
                os.fsync(stream.fileno())
        except OSError as error:
            raise KgstemError(f"Cannot write {self.path}: {error.strerror or error}") from error


def _key(name: str, annotation: dict[str, Any], place: str) -> tuple[str, int, int, str]:
    return name, *read_span(annotation, place), read_string(annotation, "entity", place)
