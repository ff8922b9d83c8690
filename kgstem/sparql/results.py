"""SELECT results as columns of text."""

import json

import polars as pl


def from_csv(body: bytes) -> pl.DataFrame:
    """Raises ValueError if the body is not a table."""
    try:
        return pl.read_csv(body, infer_schema=False, null_values=[""])
    except pl.exceptions.PolarsError as error:
        raise ValueError from error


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
