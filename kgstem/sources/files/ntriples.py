"""Lines of N-Triples and N-Quads, taken apart and checked in bulk.

NumPy finds where each term starts and ends, and polars slices the text there, which copies nothing. A line is
regular if it is valid, has single spaces, and uses only the escapes that JSON also has, as nearly every writer's do.
"""

from collections.abc import Collection

import numpy as np
import polars as pl

from kgstem.vocabulary import IRI_PATTERN

TRIPLES = pl.Schema(
    dict.fromkeys(("subject", "predicate", "object", "language", "datatype", "graph"), pl.String)
    | {"literal": pl.Boolean}
)
_NEWLINE, _SPACE, _BANG, _QUOTE, _OPEN, _CLOSE, _UNDERSCORE, _DOT = b'\n !"<>_.'
_WORD = r'[^\x00-\x20<>"\\]'
_NODE = f"^(?:{IRI_PATTERN}|_:{_WORD}+)$"
_PREDICATE = f"^<({IRI_PATTERN})>$"
_ESCAPED_TEXT = r'^(?:[^"\\\x00-\x1f]|\\(?:[tbnrf"\\]|u(?:[0-9A-CEFa-cef][0-9A-Fa-f]|[Dd][0-7])[0-9A-Fa-f]{2}))*$'
_TAIL = rf"^(?:@(?<language>{_WORD}*)|\^\^<(?<datatype>{IRI_PATTERN})>)? (?:(?<graph><{IRI_PATTERN}>|_:{_WORD}+) )?\.$"


def split_lines(content: bytes, predicates: Collection[str] | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The TRIPLES of the regular lines with these predicates or a blank subject, and the `text` of the irregular.

    `content` is UTF-8 and ends with a newline. Both tables have the number of the `line`, counted from 0.
    """
    lines = _Lines(content)
    subjects = lines.subjects()
    codes, names = lines.predicates()
    objects = lines.objects()
    details = lines.details()
    numbers = pl.int_range(len(codes), dtype=pl.UInt32, eager=True).alias("line")
    triples = pl.DataFrame(
        {"subject": subjects, "predicate": names.cast(pl.Categorical).gather(codes), "object": objects}
    ).with_columns(**details, literal=pl.Series(lines.literal), line=numbers)
    kept = lines.regular
    if predicates is not None:
        wanted = np.array([name in predicates for name in names])
        kept = kept & (wanted[codes] | lines.blank)
    odd = np.flatnonzero(~lines.regular)
    return (
        triples if kept.all() else triples.filter(kept),
        pl.DataFrame({"line": numbers[odd], "text": lines.text(lines.starts[odd], lines.ends[odd])}),
    )


def copied(triples: pl.DataFrame) -> pl.DataFrame:
    """For triples that are kept: their text is slices, each of which holds its whole block of the file in memory."""
    return pl.DataFrame([column + "" if column.dtype == pl.String else column for column in triples.get_columns()])


class _Lines:
    """Each method reads one column, and clears `regular` for the lines on which it is faulty."""

    def __init__(self, content: bytes) -> None:
        self.content = pl.Series([content])
        self.data = np.frombuffer(content, np.uint8)
        marks = np.flatnonzero(self.data <= _QUOTE)
        kinds = self.data[marks]
        if b"!" in content:
            marks, kinds = marks[kinds != _BANG], kinds[kinds != _BANG]
        last = np.flatnonzero(kinds == _NEWLINE)
        first = np.concatenate([[0], last[:-1] + 1])
        self.ends = marks[last]
        self.starts = np.concatenate([[0], self.ends[:-1] + 1])
        self.subject_ends = marks[first]
        self.predicate_ends = marks[np.minimum(first + 1, last)]
        self.blank = self.data[self.starts] == _UNDERSCORE
        self.literal = self.byte(self.predicate_ends + 1) == _QUOTE
        # After a literal's closing quote come one space, or two if a graph is named.
        closing = last - 3 + (kinds.take(last - 2, mode="clip") == _QUOTE)
        after = np.minimum(np.where(self.literal, np.maximum(closing, first + 3), first + 2), last)
        self.object_ends = marks[after] + (kinds[after] == _QUOTE)
        self.regular = (kinds[first] == _SPACE) & (self.byte(self.predicate_ends) == _SPACE)
        self.regular &= kinds[after] == np.where(self.literal, _QUOTE, _SPACE)

    def byte(self, places: np.ndarray) -> np.ndarray:
        return self.data.take(places, mode="clip")

    def text(self, starts: np.ndarray, ends: np.ndarray) -> pl.Series:
        if not len(starts):
            return pl.Series(dtype=pl.String)
        bounds = pl.Series(starts), pl.Series(np.maximum(ends - starts, 0))
        return pl.select(pl.lit(self.content).bin.slice(*bounds)).to_series().cast(pl.String)

    def subjects(self) -> pl.Series:
        subjects = self._terms(self.starts, self.subject_ends, np.False_)
        # A subject usually repeats the one before it, and is then as sound.
        changes = _true(subjects.ne_missing(subjects.shift()))
        sound = _true(subjects.filter(changes).str.contains(_NODE))
        if not sound.all():
            self.regular &= sound[np.cumsum(changes) - 1]
        return subjects

    def predicates(self) -> tuple[np.ndarray, pl.Series]:
        codes, written = _dictionary(self.text(self.subject_ends + 1, self.predicate_ends))
        names = written.str.extract(_PREDICATE)
        if names.has_nulls():
            self.regular &= _true(names.is_not_null())[codes]
        return codes, names

    def objects(self) -> pl.Series:
        objects = self._terms(self.predicate_ends + 1, self.object_ends, self.literal)
        nodes, literals = np.flatnonzero(~self.literal), np.flatnonzero(self.literal)
        self.regular[nodes[~_true(objects[nodes].str.contains(_NODE))]] = False
        escaped = literals[_true(objects[literals].str.contains(r'["\\\x00-\x1f]'))]
        if not len(escaped):
            return objects
        sound = _true(objects[escaped].str.contains(_ESCAPED_TEXT))
        self.regular[escaped[~sound]] = False
        return objects.scatter(escaped[sound], ('"' + objects[escaped[sound]] + '"').str.json_decode(pl.String))

    def details(self) -> dict[str, pl.Series | pl.Expr]:
        """Language, datatype and graph. What follows an object has few distinct values, so each is read once."""
        bare = (self.ends - self.object_ends == 2) & (self.byte(self.ends - 1) == _DOT)
        longer = np.flatnonzero(~(bare & (self.byte(self.object_ends) == _SPACE)))
        codes, tails = _dictionary(self.text(self.object_ends[longer], self.ends[longer]))
        sound = _true(tails.str.contains(_TAIL))[codes] & (
            self.literal[longer] | _true(tails.str.head(1) == " ")[codes]
        )
        self.regular[longer[~sound]] = False
        found = tails.extend_constant(None, 1).str.extract_groups(_TAIL).struct.unnest()
        found = found.with_columns(pl.col("language").str.to_lowercase(), pl.col("graph").str.strip_chars("<>"))
        places = np.full(len(bare), len(found) - 1, np.uint32)
        places[longer] = codes
        return {column.name: column[places] if column.count() else pl.lit(None, pl.String) for column in found}

    def _terms(self, starts: np.ndarray, ends: np.ndarray, literal: np.ndarray | np.bool_) -> pl.Series:
        """Without their brackets or quotes."""
        opening = self.byte(starts)
        wrapped = ((opening == _OPEN) & (self.byte(ends - 1) == _CLOSE)) | (literal & self.regular)
        self.regular &= wrapped | (opening == _UNDERSCORE)
        return self.text(starts + wrapped, ends - wrapped)


def _dictionary(texts: pl.Series) -> tuple[np.ndarray, pl.Series]:
    """Each text's place among the distinct ones, and those."""
    hashes = texts.hash()
    firsts = hashes.arg_unique().to_numpy()
    firsts = firsts[np.argsort(hashes.to_numpy()[firsts])]
    return np.searchsorted(hashes.to_numpy()[firsts], hashes.to_numpy()), texts[firsts]


def _true(mask: pl.Series) -> np.ndarray:
    return (mask.fill_null(False) if mask.has_nulls() else mask).to_numpy()
