"""RDF files as blocks of N-Quads. pyoxigraph rewrites the syntaxes that are not lines already."""

import io
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pyoxigraph
from pyoxigraph import RdfFormat

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.sources.files import jsonld, rdfxml
from kgstem.sources.limits import MAX_LITERAL_BYTES, MAX_NESTING, too_deep, too_long
from kgstem.sources.source import File

BLOCK_BYTES = 8 << 20
BLOCK_TRIPLES = 30_000
SYNTAXES = {
    ".nt": RdfFormat.N_TRIPLES,
    ".ntriples": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".nquads": RdfFormat.N_QUADS,
    ".ttl": RdfFormat.TURTLE,
    ".turtle": RdfFormat.TURTLE,
    ".n3": RdfFormat.TURTLE,
    ".trig": RdfFormat.TRIG,
    ".rdf": RdfFormat.RDF_XML,
    ".rdfs": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
}
_BOM = b"\xef\xbb\xbf"


@dataclass(frozen=True)
class Block:
    path: File
    content: bytes
    """Whole lines."""
    offset: int | None
    """Where the lines start in the unpacked file, or None if they were rewritten."""


def read_blocks(path: File, options: ReadOptions) -> Iterator[Block]:
    syntax = SYNTAXES.get(Path(files.plain_name(path)).suffix, RdfFormat.JSON_LD)
    if syntax == RdfFormat.JSON_LD:
        yield from _rewritten(path, jsonld.self_contained(path, options), syntax)
        return
    with files.reading(path) as stream:
        start = stream.read(4096)
    if syntax == RdfFormat.RDF_XML and re.search(rb"(?im)^@?(prefix|base) \S* ?<", start):
        syntax = RdfFormat.TURTLE  # Ontology editors also save Turtle as .owl.
    encoding = (syntax == RdfFormat.RDF_XML and rdfxml.declared_encoding(start)) or options.get("encoding")
    recoded = rdfxml.undeclared(path.text({"encoding": encoding})).encode() if encoding else None

    def opened() -> AbstractContextManager[IO[bytes]]:
        return files.reading(path) if recoded is None else nullcontext(io.BytesIO(recoded))

    if syntax == RdfFormat.RDF_XML:
        with opened() as stream:
            rdfxml.check(path, stream)
    with opened() as stream:
        offset = len(stream.read(len(_BOM))) if start.startswith(_BOM) and recoded is None else 0
        if syntax in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS):
            yield from _lines(path, stream, offset)
        else:
            yield from _rewritten(path, stream if syntax == RdfFormat.RDF_XML else _Shallow(path, stream), syntax)


def _lines(path: File, stream: IO[bytes], offset: int) -> Iterator[Block]:
    while content := stream.read(BLOCK_BYTES):
        end = stream.readline(2 * MAX_LITERAL_BYTES)
        if len(end) == 2 * MAX_LITERAL_BYTES:
            raise too_long(path)
        yield Block(path, content + end, offset)
        offset += len(content) + len(end)


def _rewritten(path: File, content: Any, syntax: RdfFormat) -> Iterator[Block]:
    # Lenient, since real files have bad language tags. IRIs are checked afterwards, in bulk.
    quads = pyoxigraph.parse(content, syntax, base_iri=Path(path.name).resolve().as_uri(), lenient=True)
    try:
        while lines := pyoxigraph.serialize(islice(quads, BLOCK_TRIPLES), format=RdfFormat.N_QUADS):
            yield Block(path, lines, None)
    except SyntaxError as error:
        place = f"{path}, line {error.lineno}" if error.lineno else path
        raise KgstemError(f"{place}: not valid {syntax.name}: {reason(error)}") from error
    except MemoryError as error:  # How pyoxigraph says that one token has filled its buffer.
        raise too_long(path) from error


def reason(error: SyntaxError) -> str:
    """pyoxigraph's message without its position."""
    return re.sub(r"^Parser error (at|between) .*?\d+: ", "", error.msg)[:300]


class _Shallow:
    """A stream of Turtle that refuses deeply nested triple terms, which would overflow pyoxigraph's stack."""

    def __init__(self, path: File, stream: IO[bytes]) -> None:
        self.path, self.stream = path, stream
        self.depth, self.end = 0, b""

    def read(self, size: int) -> bytes:
        piece = self.stream.read(size)
        text, self.end = self.end + piece, (self.end + piece)[-2:]
        if self.depth or b"<<(" in text:
            for bracket in re.findall(rb"<<\(|\)>>", text):
                self.depth = self.depth + 1 if bracket == b"<<(" else max(self.depth - 1, 0)
                if self.depth > MAX_NESTING:
                    raise too_deep(self.path)
        return piece
