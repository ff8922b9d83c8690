"""JSON-LD with its remote contexts replaced by local ones, so that reading it makes no request."""

import json
import re
from pathlib import Path
from typing import Any

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.sources.limits import MAX_NESTING, too_deep
from kgstem.sources.selection import listed
from kgstem.vocabulary import PREFIXES

_SCHEMA_ORG_URL = re.compile(r"https?://(www\.)?schema\.org/?(docs/jsonldcontext\.json(ld)?)?")
# schema.org's own context also turns some text into IRIs. Values are read as text here, so that changes nothing.
_SCHEMA_ORG = {"@vocab": PREFIXES["schema"], "id": "@id", "type": "@type"} | {
    prefix: PREFIXES[prefix] for prefix in ("schema", "rdf", "rdfs", "owl", "xsd", "dc", "dct", "foaf", "skos")
}


def self_contained(path: Path, options: ReadOptions) -> bytes:
    contexts = _Contexts(path, options)
    document = _load(path)
    contexts.inline(document, 0)
    return json.dumps(document).encode()


def _load(path: Path) -> Any:
    try:
        return json.loads(files.read_text(path), strict=False)
    except json.JSONDecodeError as error:
        raise KgstemError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from error
    except RecursionError as error:
        raise too_deep(path) from error
    except ValueError as error:
        raise KgstemError(f"{path} has a number that is too long to read.") from error


class _Contexts:
    def __init__(self, path: Path, options: ReadOptions) -> None:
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
            copy = _load(self.copies[url])
            return copy.get("@context", copy) if isinstance(copy, dict) else copy
        if _SCHEMA_ORG_URL.fullmatch(url):
            return _SCHEMA_ORG
        raise KgstemError(
            f"{self.path} uses the remote JSON-LD context {url}, which is never fetched. "
            f"Save a copy and give --context {url}=FILE."
        )
