"""JSON-LD with its remote contexts replaced by local ones, so that reading it makes no request."""

import json
import re
from pathlib import Path
from typing import Any

import polars as pl

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.sources.files.json_text import load_json
from kgstem.sources.limits import MAX_NESTING, too_deep
from kgstem.sources.schema_org import MAYBE_IRI, schema_org_context
from kgstem.sources.selection import listed
from kgstem.sources.source import File
from kgstem.vocabulary import WHOLE_IRI

_SCHEMA_ORG_URL = re.compile(r"https?://(www\.)?schema\.org/?(docs/jsonldcontext\.json(ld)?)?")


def is_linked_data(file: File) -> bool:
    """By its start. GeoJSON is read as GeoJSON even with a context, and some plain JSON has an `@id`."""
    with files.reading(file) as stream:
        start = stream.read(1 << 18).replace(b"\0", b"")
    if re.search(rb'"type"\s*:\s*"Feature(Collection)?"', start):
        return False
    expanded = re.search(rb'"@(id|type)"\s*:', start) and re.search(rb'"(https?|urn):[^"]*"\s*:', start)
    return bool(expanded or re.search(rb'"@(context|graph)"\s*:', start))


def self_contained(path: File, options: ReadOptions) -> bytes:
    contexts = _Contexts(path, options)
    document = load_json(path, options)
    contexts.inline(document, 0)
    return json.dumps(document).encode()


def with_iris(triples: pl.DataFrame) -> pl.DataFrame:
    """Where schema.org's context makes an IRI of text, and the text is one. Feeds also put `www.example.org` there."""
    marked = (triples["datatype"] == MAYBE_IRI).fill_null(False)
    if not marked.any():
        return triples
    is_iri = marked & triples["object"].str.contains(WHOLE_IRI)
    return triples.with_columns(pl.when(~marked).then("datatype"), literal=pl.col("literal") & ~is_iri)


class _Contexts:
    def __init__(self, path: File, options: ReadOptions) -> None:
        self.path = path
        self.copies: dict[str, Path] = {}
        for pair in listed(options.get("contexts")):
            url, _, file = pair.rpartition("=")
            if not url or not file:
                raise KgstemError(f"--context takes URL=FILE, not `{pair}`.")
            self.copies[url] = Path(file)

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
            copy = load_json(File(self.copies[url], str(self.copies[url])), {})
            return copy.get("@context", copy) if isinstance(copy, dict) else copy
        if _SCHEMA_ORG_URL.fullmatch(url):
            return schema_org_context()
        raise KgstemError(
            f"{self.path} uses the remote JSON-LD context {url}, which is never fetched. "
            f"Save a copy and give --context {url}=FILE."
        )
