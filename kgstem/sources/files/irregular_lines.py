"""Lines that are not regular. pyoxigraph rewrites the unusual ones, and says what is wrong with the bad ones."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import polars as pl
import pyoxigraph
from pyoxigraph import RdfFormat

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.mapping.names import local_name
from kgstem.sources.files.ntriples import split_lines
from kgstem.sources.files.syntaxes import BLOCK_BYTES, Block, reason
from kgstem.sources.limits import MAX_NESTING, too_deep
from kgstem.sources.source import OTHER_ENCODING
from kgstem.vocabulary import is_iri

QUOTED = r"^\S+ \S+ <<\("
IS_FACT = ~pl.col("text").str.contains(rf"^\s*(#|$)|{QUOTED}")
"""Not a blank line, a comment, or a statement about a statement."""
_ADVICE = "Correct it, or give --skip-invalid to skip and count such lines."


def tidy(block: Block, skip_invalid: bool) -> tuple[Block, int]:
    """The block as UTF-8 with a plain newline after each line, and how many lines were emptied to make it so."""
    content = block.content.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block.content else block.content
    content += b"" if content.endswith(b"\n") else b"\n"
    if _is_utf8(content):
        return replace(block, content=content), 0
    lines = content.split(b"\n")
    bad = {place for place, line in enumerate(lines) if not _is_utf8(line)}
    if not skip_invalid:
        raise KgstemError(f"{_place(block, min(bad))}: not UTF-8. {OTHER_ENCODING}")
    return replace(block, content=b"\n".join(b"" if n in bad else line for n, line in enumerate(lines))), len(bad)


def read_odd_lines(
    block: Block, odd: pl.DataFrame, predicates: Collection[str] | None, skip_invalid: bool
) -> tuple[list[pl.DataFrame], int]:
    """The triples on these lines of the block, and how many lines were skipped."""
    good: list[pl.DataFrame]
    if block.offset is None:  # pyoxigraph wrote these lines, so they are odd only by being bad.
        good, bad = [], odd
    else:
        if odd["text"].str.count_matches("<<(", literal=True).gt(MAX_NESTING).any():
            raise too_deep(block.path)
        good, bad = _rewrite(odd, predicates, skip_invalid)
    if len(bad) and not skip_invalid:
        raise _fault(block, bad["line"][0], bad["text"][0])
    return good, len(bad)


def _is_utf8(content: bytes) -> bool:
    with suppress(UnicodeDecodeError):
        return content.isascii() or bool(content.decode())
    return False


def _rewrite(
    odd: pl.DataFrame, predicates: Collection[str] | None, skip_invalid: bool
) -> tuple[list[pl.DataFrame], pl.DataFrame]:
    """The triples, and the lines that cannot be made regular."""
    if (content := _canonical("\n".join(odd["text"]))) is not None:
        triples, still_odd = split_lines(content, predicates)
        if still_odd.filter(IS_FACT).is_empty():
            return [triples], odd.clear()
    good, bad = [], []
    for place, text in enumerate(odd["text"]):
        if (content := _canonical(text)) and _has_sound_iris(content.decode()):
            good.append(content)
        else:
            bad.append(place)
            if not skip_invalid:
                break
    triples, still_odd = split_lines(b"".join(good) or b"\n", predicates)
    return [triples], pl.concat(
        [odd[bad], still_odd.filter(IS_FACT).with_columns(line=odd[0, "line"]).cast(odd.schema)]
    )


def _canonical(text: str) -> bytes | None:
    with suppress(SyntaxError, MemoryError):
        quads = pyoxigraph.parse(text, RdfFormat.N_QUADS, lenient=True)
        return pyoxigraph.serialize(quads, format=RdfFormat.N_QUADS) or b"\n"
    return None


def _has_sound_iris(line: str) -> bool:
    return _bad_iri(line) is None or " <<( " in line


def _bad_iri(line: str) -> str | None:
    terms = re.finditer(r'"[^"\\]*(?:\\.[^"\\]*)*"|<(.*?)(?:>(?= )|$)', line, re.DOTALL)
    return next((term[1] for term in terms if term[1] is not None and not is_iri(term[1])), None)


def _fault(block: Block, index: int, line: str) -> KgstemError:
    if block.offset is None and (iri := _bad_iri(line)):
        return KgstemError(f"{_place_of_text(block, iri)}: <{_shown(iri)}> is not a valid IRI. {_ADVICE}")
    problem = "not a valid statement"
    try:
        list(pyoxigraph.parse(line + "\n", RdfFormat.N_QUADS))
    except SyntaxError as error:
        problem = reason(error).rstrip(".")
    except MemoryError:
        pass
    return KgstemError(f"{_place(block, index)}: {_shown(problem)} in `{_shown(line)}`. {_ADVICE}")


def _shown(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text[:200])


def _place(block: Block, index: int) -> str:
    """Lines are counted only now, so that a sound file does not pay for it."""
    if block.offset is None:
        return str(block.path)
    with files.reading(block.path) as stream:
        sizes = (min(BLOCK_BYTES, block.offset - start) for start in range(0, block.offset, BLOCK_BYTES))
        before = sum(stream.read(size).count(b"\n") for size in sizes)
    return f"{block.path}, line {before + index + 1}"


def _place_of_text(block: Block, iri: str) -> str:
    """A rewritten line has lost its place, so look for the IRI, then for its end, which a relative IRI keeps."""
    for text in filter(None, (iri, local_name(iri))):
        with files.reading(block.path) as stream:
            for number, line in enumerate(stream, 1):
                if text.encode() in line:
                    return f"{block.path}, line {number}"
    return str(block.path)
