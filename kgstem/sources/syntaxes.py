"""RDF files as blocks of N-Quads. pyoxigraph rewrites the syntaxes that are not lines already."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import pyoxigraph
from pyoxigraph import RdfFormat

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.sources import jsonld, rdfxml
from kgstem.sources.limits import MAX_LITERAL_BYTES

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
    ".json": RdfFormat.JSON_LD,
}
_BOM = b"\xef\xbb\xbf"


@dataclass(frozen=True)
class Block:
    path: Path
    content: bytes
    """Whole lines."""
    offset: int | None
    """Where the lines start in the unpacked file, or None if they were rewritten."""


def syntax_of(path: Path) -> RdfFormat | None:
    return SYNTAXES.get(Path(files.plain_name(path)).suffix)


def read_blocks(path: Path, options: ReadOptions) -> Iterator[Block]:
    syntax = syntax_of(path)
    with files.reading(path) as stream:
        start = stream.read(4096)
        stream.seek(len(_BOM) if start.startswith(_BOM) else 0)
        if syntax in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS):
            yield from _lines(path, stream)
        elif syntax == RdfFormat.JSON_LD:
            yield from _rewritten(path, jsonld.self_contained(path, options), syntax)
        elif path.suffix != ".xml" and syntax == RdfFormat.RDF_XML and re.search(rb"(?im)^@?(prefix|base) ", start):
            yield from _rewritten(path, stream, RdfFormat.TURTLE)  # Ontology editors save any syntax as .owl.
        else:
            if syntax == RdfFormat.RDF_XML:
                rdfxml.check(path)
            yield from _rewritten(path, stream, syntax)


def _lines(path: Path, stream: IO[bytes]) -> Iterator[Block]:
    offset = stream.tell()
    while content := stream.read(BLOCK_BYTES):
        end = stream.readline(2 * MAX_LITERAL_BYTES)
        if len(end) == 2 * MAX_LITERAL_BYTES:
            raise too_long(path)
        yield Block(path, content + end, offset)
        offset += len(content) + len(end)


def _rewritten(path: Path, content: IO[bytes] | bytes, syntax: RdfFormat | None) -> Iterator[Block]:
    # Lenient, since real files have bad language tags. IRIs are checked afterwards, in bulk.
    quads = pyoxigraph.parse(content, syntax, base_iri=path.resolve().as_uri(), lenient=True)
    try:
        while lines := pyoxigraph.serialize(islice(quads, BLOCK_TRIPLES), format=RdfFormat.N_QUADS):
            yield Block(path, lines, None)
    except SyntaxError as error:
        place = f"{path}, line {error.lineno}" if error.lineno else path
        raise KgstemError(f"{place}: not valid {syntax and syntax.name}: {reason(error)}") from error
    except MemoryError as error:  # How pyoxigraph says that one token has filled its buffer.
        raise too_long(path) from error


def reason(error: SyntaxError) -> str:
    """pyoxigraph's message without its position."""
    return re.sub(r"^Parser error (at|between) .*?\d+: ", "", error.msg)[:300]


def too_long(place: object) -> KgstemError:
    return KgstemError(f"{place} has a value longer than {MAX_LITERAL_BYTES:,} bytes, which is the limit.")
