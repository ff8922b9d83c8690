"""SELECT results as columns of text."""

import json

import polars as pl

_TSV_ESCAPES = {"\\t": "\t", "\\n": "\n", "\\r": "\r", '\\"': '"', "\\\\": "\\"}


def from_csv(body: bytes) -> pl.DataFrame:
    """Raises ValueError if the body is not a table."""
    try:
        return pl.read_csv(body, infer_schema=False, null_values=[""])
    except pl.exceptions.PolarsError as error:
        raise ValueError from error


def from_tsv(body: bytes) -> pl.DataFrame:
    """As CSV would give it. For Oxigraph, whose CSV does not quote an IRI that holds a comma."""
    try:
        terms = pl.read_csv(body, separator="\t", quote_char=None, infer_schema=False, null_values=[""])
    except pl.exceptions.PolarsError as error:
        raise ValueError from error
    return pl.DataFrame([_texts(column).alias(column.name.removeprefix("?")) for column in terms])


def _texts(terms: pl.Series) -> pl.Series:
    quoted = terms.str.starts_with('"')
    if not quoted.any():
        return terms.str.strip_prefix("<").str.strip_suffix(">")
    term = pl.first()
    text = term.str.replace(r'"[^"]*$', "").str.slice(1).str.replace_many(_TSV_ESCAPES)
    node = term.str.strip_prefix("<").str.strip_suffix(">")
    return terms.to_frame().select(pl.when(quoted).then(text.replace("", None)).otherwise(node)).to_series()


def from_json(body: bytes) -> pl.DataFrame:
    """Raises ValueError if the body is not a whole result."""
    try:
        result = json.loads(body, strict=False)
        rows = result["results"]["bindings"]
        columns = {name: [_text(row.get(name)) for row in rows] for name in result["head"]["vars"]}
        return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError from error


def _text(term: dict[str, str] | None) -> str | None:
    """As CSV has it."""
    if term is None:
        return None
    if term["type"] == "bnode" and not term["value"].startswith(("nodeID://", "_:")):
        return "_:" + term["value"]
    return term["value"] or None
