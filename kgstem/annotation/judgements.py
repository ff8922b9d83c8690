"""Annotation files as they are read back, and a reviewer's judgements of them."""

import hashlib
import json
import os
from collections.abc import Mapping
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
_NOTES = ("text", "digest", "annotations")
"""The mention's words; a hash of the document's text, since two corpora may share an id; and the file reviewed."""
_JUDGEMENTS = pl.Schema({**_KEYS, **dict.fromkeys(_NOTES, pl.String), "added": pl.Boolean, "good": pl.Boolean})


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
    """Every line, in order."""
    rows = []
    for place, record in json_lines(path):
        check_version(str(record.get("version", VERSION)), VERSION, path)
        if not isinstance(record.get("good", ""), bool | None):
            raise KgstemError(f'{place}: not a judgement, which has "good": true or false.')
        notes = (read_string(record, name, place) if name in record else None for name in _NOTES)
        rows.append(
            (*_key(str(read_id(record, place)), record, place), *notes, record.get("added") is True, record["good"])
        )
    return pl.DataFrame(rows, _JUDGEMENTS, orient="row")


def of_documents(judgements: pl.DataFrame, texts: Mapping[str, str]) -> pl.DataFrame:
    """The standing judgements, but for those on another text with the same id as one of these."""
    digests = {name: digest(texts[name]) for name in judgements["id"].unique() if name in texts}

    def fits(name: str, start: int, end: int, text: str | None, hashed: str | None) -> bool:
        return name not in texts or (hashed in (None, digests[name]) and text in (None, texts[name][start:end]))

    kept = [fits(*row) for row in judgements["id", "start", "end", "text", "digest"].iter_rows()]
    return _standing(judgements.filter(pl.Series(kept, dtype=pl.Boolean)))


def of_annotations(judgements: pl.DataFrame, found: pl.DataFrame, path: files.FilePath) -> pl.DataFrame:
    """The same without the texts. Where an id has several, the annotations' own words tell which is theirs."""
    pairs = judgements.join(found, on="id").filter(
        pl.col("start") < pl.col("end_right"), pl.col("start_right") < pl.col("end")
    )
    start, end = pl.max_horizontal("start", "start_right"), pl.min_horizontal("end", "end_right")
    judged, annotated = (
        pl.col(f"text{side}").str.slice(start - pl.col(f"start{side}"), end - start) for side in ("", "_right")
    )
    agreement = pairs.group_by("id", "digest").agg(fits=(judged == annotated).all(), shared=pl.len())
    texts = (
        judgements.drop_nulls("digest")
        .group_by("id", "digest")
        .agg(pl.col("annotations").last(), own=(pl.col("annotations") == Path(path).name).any())
        .join(agreement, on=["id", "digest"], how="left")
        .with_columns(pl.col("fits").fill_null(True), pl.col("shared").fill_null(0))
        .sort("fits", "own", "shared", "digest", descending=True)
    )
    others = texts.filter(~pl.col("fits") | ~pl.col("id").is_first_distinct())
    # A file of which one document is another text is another corpus.
    others = pl.concat([others, texts.filter(~pl.col("own")).join(others, on="annotations", how="semi")])
    return _standing(judgements.join(others, on=["id", "digest"], how="anti", maintain_order="left"))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _standing(judgements: pl.DataFrame) -> pl.DataFrame:
    """The last line on an annotation counts, and `"good": null` withdraws a judgement."""
    return judgements.unique(KEY, keep="last", maintain_order=True).drop_nulls("good")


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

    def record(self, *judgements: dict[str, Any]) -> None:
        """All of them or none."""
        records = ({"version": VERSION, **{name: one[name] for name in _JUDGEMENTS}} for one in judgements)
        line = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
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
