"""Documents: text files, JSON lines, or the literals of a knowledge base."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from kgstem import progress, sources
from kgstem.annotation import holds_annotations
from kgstem.annotation.knowledge import load_side
from kgstem.errors import KgstemError
from kgstem.files import FilePath, plain_name, read_text
from kgstem.options import ReadOptions

_TEXT_ENDINGS = (".txt", ".text", ".md")


@dataclass(frozen=True)
class Document:
    id: str | int
    text: str
    mentions: list[tuple[int, int]] | None = None
    """Spans to disambiguate. With None, mentions are spotted."""


def read_documents(given: Any, mapping: Any, options: ReadOptions) -> list[Document]:
    """`given` is one source or a list of them, where a dictionary is a document as JSON lines hold it."""
    documents = []
    for number, source in enumerate(given if isinstance(given, list | tuple) else [given], 1):
        if isinstance(source, Mapping):
            documents.append(_document(source, f"Document {number}"))
        elif paths := _document_files(source):
            documents += [document for path in paths for document in _read_file(path)]
        else:
            documents += _literals(source, mapping, options)
    for name, count in Counter(str(document.id) for document in documents).most_common(1):
        if count > 1:
            raise KgstemError(f"{count} documents have the id {name!r}. Give each its own.")
    return documents


def json_lines(path: FilePath) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each line's place, for messages, and its object."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            place = f"{path}, line {number}"
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise KgstemError(
                    f"{place}: not JSON ({getattr(error, 'msg', error)}). Put one object on each line."
                ) from error
            if not isinstance(record, dict):
                raise KgstemError(f"{place}: expected an object. Put one on each line.")
            yield place, record


def read_id(record: Mapping[str, Any], place: str) -> str | int:
    found = record.get("id")
    if type(found) is int:
        return found
    return read_string(record, "id", place)


def read_string(record: Mapping[str, Any], key: str, place: str) -> str:
    found = record.get(key)
    if not isinstance(found, str):
        raise KgstemError(f'{place}: expected a string under "{key}".')
    try:
        found.encode()
    except UnicodeEncodeError as error:
        raise KgstemError(f'{place}: "{key}" holds half of a surrogate pair at {error.start}. Remove it.') from error
    return found


def read_span(mention: Any, place: str, text: str | None = None) -> tuple[int, int]:
    """From `{"start", "end"}` or `[start, end]`, checked against the text when that is known."""
    span = [mention.get("start"), mention.get("end")] if isinstance(mention, Mapping) else mention
    if not isinstance(span, list | tuple) or [type(offset) for offset in span] != [int, int]:
        raise KgstemError(f'{place}: a mention needs whole numbers under "start" and "end".')
    start, end = span
    unit = "Offsets count code points from 0, and the end is exclusive."
    if not 0 <= start < end <= (2**31 if text is None else len(text)):
        raise KgstemError(f"{place}: the span {start}..{end} is empty or outside the text. {unit}")
    quoted = mention.get("text") if isinstance(mention, Mapping) else None
    if text is not None and quoted not in (None, text[start:end]):
        raise KgstemError(f"{place}: the span {start}..{end} holds {text[start:end][:80]!r}, not {quoted!r}. {unit}")
    return start, end


def _document(record: Mapping[str, Any], place: str) -> Document:
    name, text, mentions = read_id(record, place), read_string(record, "text", place), record.get("mentions")
    if mentions is None:
        return Document(name, text)
    if not isinstance(mentions, list):
        raise KgstemError(f'{place}: expected a list under "mentions".')
    return Document(name, text, sorted({read_span(mention, place, text) for mention in mentions}))


def _document_files(source: Any) -> list[Path]:
    if not isinstance(source, str | os.PathLike) or "://" in str(source):
        return []
    path = Path(source)
    if not os.path.exists(path):  # noqa: PTH110  # Path.exists raises when a text is passed as a name
        raise KgstemError(f"Cannot read {str(path)[:200]}: no such file or folder.")
    if not path.is_dir():
        return [path] if _is_document_file(path) or not path.suffix else []
    if sources.is_store(path):
        return []
    inside = sorted(file for file in path.rglob("[!.]*") if file.is_file())
    found = [file for file in inside if _is_document_file(file)]
    if 0 < len(found) < len(inside):
        progress.note(
            f"Read the text and JSON lines files in {path}, and left out {len(inside) - len(found):,} others."
        )
    return found


def _is_document_file(path: Path) -> bool:
    return holds_annotations(path) or plain_name(path).endswith(_TEXT_ENDINGS)


def _read_file(path: Path) -> list[Document]:
    if holds_annotations(path):
        return [_document(record, place) for place, record in json_lines(path)]
    return [Document(path.as_posix(), read_text(path))]


def _literals(source: Any, mapping: Any, options: ReadOptions) -> list[Document]:
    """An entity's descriptions are one document: sorted, with an empty line between them."""
    side = load_side(source, mapping, "description")
    field = replace(side.fields["description"], columns=("text", *side.fields["description"].columns))
    records = sources.read(source, replace(side, fields={"description": field}), options)
    texts = records.values["description"].group_by("row").agg(pl.col("value").sort().str.join("\n\n")).sort("row")
    if texts.is_empty():
        raise KgstemError(f"{sources.describe(source)} has no descriptions. Give the texts' path with -m.")
    return [Document(name, text) for name, text in zip(records.ids[texts["row"]], texts["value"], strict=True)]
