"""Lines of N-Triples and N-Quads, taken apart in bulk."""

import polars as pl

from kgstem.mapping.names import IRI_PATTERN

TRIPLES = pl.Schema(
    dict.fromkeys(("subject", "predicate", "object", "language", "datatype", "graph"), pl.String)
    | {"literal": pl.Boolean}
)
_IRI = f"<{IRI_PATTERN}>"
_NODE = rf'(?:{_IRI}|_:[^\x00-\x20<>"\\]+)'
_ESCAPE = r'\\(?:[tbnrf"\\]|u(?:[0-9A-CEFa-cef][0-9A-Fa-f]|[Dd][0-7])[0-9A-Fa-f]{2})'
_LITERAL = rf'"(?:[^"\\\x00-\x1f]|{_ESCAPE})*"(?:\^\^{_IRI}|@[^\x00-\x20<>"\\]*)?'
REGULAR_LINE = rf"^{_NODE} {_IRI} (?:{_NODE}|{_LITERAL})(?: {_NODE})? \.$"
"""A valid line with single spaces and only the escapes that JSON also has: what nearly every writer gives."""
_TAIL = r"^(?:@(?<language>\S+)|@|\^\^<(?<datatype>[^>]*)>)? (?:<?(?<graph>[^ >]+)>? )?\.$"


def split_lines(lines: pl.DataFrame, predicates: list[str] | None) -> pl.DataFrame:
    """TRIPLES from a `line` column of regular lines. Other columns are kept.

    The work is on bytes, since slices of them copy nothing.
    """
    line, rest, gap = pl.col("line"), pl.col("rest"), pl.col("gap")
    parts = (
        lines.with_columns(line.cast(pl.Binary))
        .with_columns(gap=line.bin.find(b" "))
        .with_columns(subject=_node(line, gap), rest=line.bin.slice(gap + 2))
        .with_columns(gap=rest.bin.find(b">"))
        .with_columns(predicate=rest.bin.head(gap).cast(pl.String), rest=rest.bin.slice(gap + 2))
        .drop("line", "gap")
    )
    if predicates is not None:
        parts = parts.filter(pl.col("predicate").is_in(predicates))
    parts = parts.with_columns(literal=rest.bin.starts_with(b'"'))
    escaped = parts["rest"].bin.contains(b"\\")
    if escaped.any():
        parts = pl.concat([_plain_objects(parts.filter(~escaped)), _escaped_objects(parts.filter(escaped))])
    else:
        parts = _plain_objects(parts)
    return _with_tails(parts.cast({"subject": pl.String, "object": pl.String, "rest": pl.String}))


def copied(triples: pl.DataFrame) -> pl.DataFrame:
    """For triples that are kept: their text is slices, each of which holds its whole block of the file in memory."""
    return triples.with_columns(pl.col(pl.String) + "")


def _node(text: pl.Expr, length: pl.Expr) -> pl.Expr:
    bracket = text.bin.starts_with(b"<").cast(pl.UInt32)
    return text.bin.slice(bracket, length - 2 * bracket)


def _plain_objects(parts: pl.DataFrame) -> pl.DataFrame:
    rest, end, wrapped = pl.col("rest"), pl.col("end"), pl.col("wrapped")
    inside = rest.bin.slice(1)
    return (
        parts.with_columns(
            end=pl.when("literal").then(inside.bin.find(b'"') + 2).otherwise(rest.bin.find(b" ")),
            wrapped=(~rest.bin.starts_with(b"_")).cast(pl.UInt32),
        )
        .with_columns(object=rest.bin.slice(wrapped, end - 2 * wrapped), rest=rest.bin.slice(end))
        .drop("end", "wrapped")
    )


def _escaped_objects(parts: pl.DataFrame) -> pl.DataFrame:
    rest = pl.col("rest").cast(pl.String)
    tail = rest.str.extract(r'"([^"]*)$')
    text = rest.str.strip_suffix(tail).str.json_decode(pl.String)
    return parts.with_columns(object=text.cast(pl.Binary), rest=tail.cast(pl.Binary))


def _with_tails(parts: pl.DataFrame) -> pl.DataFrame:
    """What follows the object has few distinct values, so each is read once."""
    tails = parts["rest"].unique()
    details = tails.str.extract_groups(_TAIL).struct.unnest()
    details = details.with_columns(pl.col("language").str.to_lowercase())
    return parts.drop("rest").hstack(details[parts["rest"].cast(pl.Enum(tails)).to_physical()])
