"""Checking a block's lines in bulk. pyoxigraph rewrites the unusual ones, and says what is wrong with the bad ones."""

import re
from contextlib import suppress

import polars as pl
import pyoxigraph
from pyoxigraph import RdfFormat

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.mapping.names import is_iri, local_name
from kgstem.sources.ntriples import REGULAR_LINE
from kgstem.sources.syntaxes import BLOCK_BYTES, Block, reason

_NOT_A_FACT = r"^\s*(#|$)|^\S+ \S+ <<\("
"""Blank lines, comments, and statements about statements."""
_ADVICE = "Correct it, or give --skip-invalid to skip and count such lines."


def regular_lines(block: Block, skip_invalid: bool) -> tuple[pl.Series, int]:
    """The block's statements as regular lines, and how many were skipped."""
    lines = _lines(block, skip_invalid)
    regular = lines.str.contains(REGULAR_LINE)
    if regular.all(ignore_nulls=False):
        return lines, 0
    odd = lines.to_frame().with_row_index().filter(~regular, ~lines.str.contains(_NOT_A_FACT))
    rewritten, bad = _rewrite(odd, skip_invalid) if block.offset is not None else ([], odd["index"].to_list())
    if bad and not skip_invalid:
        raise _fault(block, bad[0], lines[bad[0]])
    return pl.concat([lines.filter(regular), *rewritten]), len(bad) + lines.null_count()


def _lines(block: Block, skip_invalid: bool) -> pl.Series:
    """Null for a line that is not UTF-8."""
    with suppress(pl.exceptions.ComputeError):
        return pl.read_lines(block.content).to_series().rechunk()
    lines: list[str | None] = []
    for line in block.content.splitlines():
        try:
            lines.append(line.decode())
        except UnicodeDecodeError as error:
            if not skip_invalid:
                place = _place(block, len(lines))
                raise KgstemError(f"{place}: not UTF-8. Save the file as UTF-8.") from error
            lines.append(None)
    return pl.Series("line", lines, pl.String)


def _rewrite(odd: pl.DataFrame, skip_invalid: bool) -> tuple[list[pl.Series], list[int]]:
    """Regular lines, and the places of those that cannot be made so, found by halving."""
    with suppress(SyntaxError, MemoryError):
        quads = pyoxigraph.parse("\n".join(odd["line"]), RdfFormat.N_QUADS, lenient=True)
        content = pyoxigraph.serialize(quads, format=RdfFormat.N_QUADS) or b""
        lines = pl.Series("line", content.decode().split("\n"))
        lines = lines.filter(~lines.str.contains(_NOT_A_FACT))
        if lines.str.contains(REGULAR_LINE).all():
            return [lines], []
    if len(odd) == 1:
        return [], [odd["index"][0]]
    good, bad = _rewrite(odd[: len(odd) // 2], skip_invalid)
    if bad and not skip_invalid:
        return good, bad
    more_good, more_bad = _rewrite(odd[len(odd) // 2 :], skip_invalid)
    return good + more_good, bad + more_bad


def _fault(block: Block, index: int, line: str) -> KgstemError:
    terms = re.findall(r'"(?:[^"\\]|\\.)*"|<(.*?)(?:>(?= )|$)', line)
    if block.offset is None and (iri := next((term for term in terms if term and not is_iri(term)), None)):
        return KgstemError(f"{_place_of_text(block, iri)}: <{iri[:200]}> is not a valid IRI. {_ADVICE}")
    problem = f"cannot read `{line[:200]}`"
    try:
        list(pyoxigraph.parse(line + "\n", RdfFormat.N_QUADS))
    except SyntaxError as error:
        problem = f"{reason(error).rstrip('.')} in `{line[:200]}`"
    except MemoryError:
        pass
    return KgstemError(f"{_place(block, index)}: {problem}. {_ADVICE}")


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
