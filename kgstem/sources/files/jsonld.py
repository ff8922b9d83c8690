"""JSON-LD with its remote contexts replaced by local ones, so that reading it makes no request."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.sources.files.json_text import json_text, parse_json
from kgstem.sources.limits import MAX_NESTING, too_deep
from kgstem.sources.schema_org import MAYBE_IRI, schema_org_context
from kgstem.sources.selection import listed
from kgstem.sources.source import File
from kgstem.vocabulary import WHOLE_IRI

_UNSTRUCTURAL = bytes(set(range(32, 256)) - set(b'"[]{}'))
_SCHEMA_ORG_URL = re.compile(r"https?://(www\.)?schema\.org/?(docs/jsonldcontext\.json(ld)?)?")


def is_linked_data(file: File) -> bool:
    """By its start. GeoJSON is read as GeoJSON even with a context, and some plain JSON has an `@id`."""
    with files.reading(file) as stream:
        start = stream.read(1 << 18).replace(b"\0", b"")
    first = re.search(rb'"type"\s*:\s*"(Feature)(Collection)?"|"@(type|graph)"\s*:\s*["[]', start)
    if first and first[1]:
        return False
    expanded = re.search(rb'"@(id|type)"\s*:', start) and re.search(rb'"(https?|urn):[^"]*"\s*:', start)
    return bool(expanded or re.search(rb'"@(context|graph)"\s*:', start))


def self_contained(path: File, options: ReadOptions) -> bytes:
    text = json_text(path, options)
    content, left = text.encode(), text.count('"@context"')
    if _check_structure(content, path) and not left:
        return content
    contexts, document = _Contexts(path, options, text), parse_json(text, path)
    if isinstance(document, list) and left == len(document) and (shared := _shared_context(document)):
        # The parser would work through the context again for each item.
        document, left = {"@context": shared, "@graph": document}, 1
    if left == 1 and isinstance(document, dict) and "@context" in document:
        contexts.inline(top := {"@context": document["@context"]}, 0)
        document |= top
    elif left:
        contexts.inline(document, 0)
    return json.dumps(document, check_circular=False).encode()


def _shared_context(items: list[Any]) -> Any:
    """Takes it out of the items, if they all have the same and none is a graph."""
    shared = items[0].get("@context") if items and isinstance(items[0], dict) else None
    if not shared or not all(
        type(own) is dict and own.get("@context") == shared and "@graph" not in own for own in items
    ):
        return None
    for item in items:
        del item["@context"]
    return shared


def _check_structure(content: bytes, path: File) -> bool:
    """Refuses deep nesting. Returns whether it is strict JSON so far: feeds also put raw line breaks in strings."""
    data = np.frombuffer(content.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _UNSTRUCTURAL), np.uint8)
    quoted = np.bitwise_xor.accumulate(data == ord('"'))
    brackets = data[~quoted & (data > ord('"'))] | 32
    if np.cumsum(np.where(brackets == ord("{"), np.int8(1), np.int8(-1)), dtype=np.int32).max(initial=0) > MAX_NESTING:
        raise too_deep(path)
    return not (quoted & (data < 32)).any()


def with_iris(triples: pl.DataFrame) -> pl.DataFrame:
    """Where schema.org's context makes an IRI of text, and the text is one. Feeds also put `www.example.org` there."""
    marked = (triples["datatype"] == MAYBE_IRI).fill_null(False)
    is_iri = marked & triples["object"].str.contains(WHOLE_IRI)
    return triples.with_columns(pl.when(~marked).then("datatype"), literal=pl.col("literal") & ~is_iri)


class _Contexts:
    def __init__(self, path: File, options: ReadOptions, text: str) -> None:
        self.path, self.text = path, text
        self.copies: dict[str, Path] = {}
        for pair in listed(options.get("contexts")):
            url, _, file = pair.rpartition("=")
            if not url or not file:
                raise KgstemError(f"--context takes URL=FILE, not `{pair}`.")
            self.copies[url] = Path(file)

    @cached_property
    def schema_org(self) -> dict[str, Any]:
        """Where it is given many times, only the terms that the document uses."""
        whole = schema_org_context()
        if self.text.count('"@context"') < 10 or self.copies:
            return whole
        used = set(re.findall(r'"([@\w]+)[":]', self.text))
        return {term: meaning for term, meaning in whole.items() if term in used or term == "@vocab"}

    def inline(self, node: Any, depth: int) -> None:
        if depth > MAX_NESTING:
            raise too_deep(self.path)
        if isinstance(node, dict) and "@context" in node:
            node["@context"] = self.resolve(node["@context"], ())
        for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            if isinstance(child, dict | list):
                self.inline(child, depth + 1)

    def resolve(self, context: Any, open_urls: tuple[str, ...]) -> list[Any]:
        resolved = []
        for part in context if isinstance(context, list) else [context]:
            if isinstance(part, dict) and isinstance(part.get("@import"), str):
                resolved += self.resolve(part.pop("@import"), open_urls)
            resolved += (
                self.resolve(self.local(part, open_urls), (*open_urls, part)) if isinstance(part, str) else [part]
            )
        return resolved

    def local(self, url: str, open_urls: tuple[str, ...]) -> Any:
        if url in open_urls:
            raise KgstemError(f"{self.path}: the JSON-LD context {url} includes itself.")
        if url in self.copies:
            file = File(self.copies[url], str(self.copies[url]))
            copy = parse_json(file.text({}), file)
            return copy.get("@context", copy) if isinstance(copy, dict) else copy
        if _SCHEMA_ORG_URL.fullmatch(url):
            return self.schema_org
        raise KgstemError(
            f"{self.path} uses the remote JSON-LD context {url}, which is never fetched. "
            f"Save a copy and give --context {url}=FILE."
        )
