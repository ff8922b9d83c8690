"""CSV: our own links, STEM and Duke lines, and any two columns of ids with or without a verdict."""

import re
from typing import IO

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import FilePath, read_text
from kgstem.links.columns import VERDICTS, find_layout, plain
from kgstem.links.delimited import DelimitedTable, defuse, parse_grid, restore
from kgstem.links.model import PAIR, STATEMENTS, Links, check_version, conform
from kgstem.links.relations import expanded
from kgstem.vocabulary import DIFFERENT_FROM, SAME_AS

_HEAD_CHARACTERS = 1 << 16
SHOWN = pl.selectors.matches("^(source|target)_")
"""The columns of values that are there for people to read."""
VERSION = 1
VERSION_LINE = "# kgstem labels version "


def write(links: Links, stream: IO[bytes]) -> None:
    ids, cluster = (defuse(pl.col(side)) for side in PAIR), pl.selectors.by_name("cluster", require_all=False)
    frame = links.frame.select(*ids, pl.col("score").round(6), "reason", cluster, defuse(SHOWN.as_expr()))
    if links.predicate != SAME_AS:
        frame = frame.with_columns(predicate=pl.repeat(links.predicate, pl.len()))
    stream.write(frame.write_csv(float_scientific=False).encode())


def read(path: FilePath) -> Links:
    return parse(read_text(path), path)


def parse(text: str, path: FilePath) -> Links:
    if re.search(r"(?i)\bpredicate[_ ]id\b", text[:_HEAD_CHARACTERS]):
        from kgstem.links.formats import sssom

        return sssom.parse(text, path)
    rows, _, remainder = read_rows(text, path)
    if "predicate" in rows.columns:
        named = {name: expanded(name) for name in rows["predicate"].drop_nulls().unique()}
        predicate = pl.col("predicate").replace(named)
        rows = rows.with_columns(predicate, match=pl.col("match") & predicate.ne_missing(DIFFERENT_FROM))
    return Links(conform(rows, STATEMENTS), remainder=remainder)


def read_rows(text: str, path: FilePath) -> tuple[pl.DataFrame, DelimitedTable, str]:
    """What each row says and its line, the cells that this came from, and `Links.remainder`."""
    if found := re.match(rf'"?{VERSION_LINE}(\w+)', text):
        check_version(found[1], VERSION, path)
    grid = parse_grid(text, path)
    cells = grid.frame.with_columns(line=grid.lines)
    if not text.startswith("source,target,score,reason"):  # Our own files have no comments, and may have any id.
        alone = pl.sum_horizontal(pl.exclude("line").is_not_null()) == 1
        first = pl.col("0").fill_null("")
        cells = cells.filter(~first.str.contains(r"^#+(\s|[-+?]$)") & ~(first.str.starts_with("#") & alone))
    if cells.is_empty():
        return STATEMENTS.to_frame().with_columns(line=pl.lit(0, pl.UInt32)).clear(), grid, ""
    layout = find_layout(cells.drop("line"), path)
    rows = cells.slice(layout.first_row).select("line", **layout.columns)
    if layout.header:
        rows = rows.filter(pl.any_horizontal(pl.col(role).ne_missing(layout.header[role]) for role in PAIR))
    _refuse(rows, pl.any_horizontal(pl.col(PAIR).is_null()), "expected two ids", path)
    rows = rows.with_columns(_identifier(pl.col(side)) for side in PAIR)
    if "score" in rows.columns:
        score = pl.col("score").str.replace(",", ".", literal=True).str.strip_chars(" %").cast(pl.Float64, strict=False)
        score = pl.when(pl.col("score").str.ends_with("%")).then(score / 100).otherwise(score)
        _refuse(rows, pl.col("score").is_not_null() & score.is_null(), "the score {score!r} is not a number", path)
        rows = rows.with_columns(score=score)
    if "match" not in rows.columns:
        return rows.with_columns(match=True), grid, layout.doubt
    words = {word: plain(word) for word in rows["match"].drop_nulls().unique()}
    unknown = [word for word, spelling in words.items() if spelling not in VERDICTS]
    _refuse(rows, pl.col("match").is_in(unknown), "{match!r} is no verdict. Write + or -, or ? if unsure", path)
    verdicts = {word: VERDICTS[spelling] for word, spelling in words.items()}
    match = pl.col("match").replace_strict(verdicts, default=None, return_dtype=pl.Boolean)
    return rows.with_columns(match), grid, layout.doubt


def _identifier(cell: pl.Expr) -> pl.Expr:
    bracketed = cell.str.starts_with("<") & cell.str.ends_with(">") & cell.str.contains(":", literal=True)
    return pl.when(bracketed).then(cell.str.strip_chars("<>")).otherwise(restore(cell)).name.keep()


def _refuse(rows: pl.DataFrame, wrong: pl.Expr, message: str, path: FilePath) -> None:
    for row in rows.filter(wrong).head(1).iter_rows(named=True):
        raise KgstemError(f"{path}, line {row['line']}: {message.format(**row)}.")
