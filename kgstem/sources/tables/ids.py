"""Which entity each row of a table is about. Ids never come from row numbers."""

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import quote

import polars as pl

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.mapping.names import suggest
from kgstem.sources.content_ids import COPIES, FROM_CONTENT, content_ids, digests
from kgstem.sources.records import VALUES
from kgstem.sources.tables.columns import find_columns
from kgstem.sources.tables.roles import column_key, headers_of, words_of
from kgstem.sources.tables.table import Table, as_text, text_frame
from kgstem.vocabulary import WHOLE_IRI

_MEANT_AS_IRI = r"^(?:[A-Za-z][A-Za-z0-9+.\-]*://|urn:)"


@dataclass(frozen=True)
class RowIds:
    ids: pl.Series
    """For each row; null for one to skip."""
    repeated: bool
    lines: pl.DataFrame
    """VALUES: the line of each row whose id was made."""
    made: dict[str, int]
    skipped: dict[str, int]


def find_id_column(table: Table, named: str | None = None) -> str | None:
    """The named one, or one called `id`, or else one of distinct codes that comes first or is headed as ids."""
    columns = table.frame.columns
    if named := table.id_column or named:
        if found := [named] if named in columns else find_columns(table, (named,)):
            return found[0]
        raise KgstemError(
            f"{table.name} has no column `{named}` to take ids from.{suggest(named, columns)} It has: "
            f"{', '.join(columns[:30])}. Give --id-column once for each source if they differ."
        )
    if found := find_columns(table, ("id", "iri", "uri")):
        return found[0]
    headed = [column for column in columns if set(words_of(column)) & set(headers_of("id"))]
    headed += [column for column in columns if column_key(column).endswith(("id", "key", "code", "ref"))]
    evidence = {column for own in table.roles.values() for column in own}
    candidates = (column for column in dict.fromkeys([*headed, *columns[:1]]) if column not in evidence)
    return next((column for column in candidates if _holds_codes(table.frame[column], column in headed)), None)


def _is_position(column: pl.Series) -> bool:
    """pandas and R number the rows in a first column that has no name."""
    if not re.fullmatch(r"(?i)column 1|unnamed.*|index", column.name) or column.dtype.is_nested():
        return False
    numbers = column.cast(pl.Int64, strict=False)
    return numbers[0] in (0, 1) and (numbers.diff() == 1).sum() == len(column) - 1


def _holds_codes(column: pl.Series, headed_as_ids: bool) -> bool:
    if column.dtype.is_nested() or column.null_count() or column.n_unique() < len(column) or _is_position(column):
        return False
    text = as_text(column).str.strip_suffix(".0")
    # Words, dates and measurements may be distinct too, but they are evidence.
    coded = headed_as_ids or text.str.contains(r"\d").all()
    return coded and not text.null_count() and not text.str.contains(r"\s|^-?\d+[.,]\d+$|^\d{4}-\d\d-\d\d").any()


def row_ids(table: Table, column: str | None, skip_invalid: bool) -> RowIds:
    """Rows that share an IRI are one entity. Differing rows that share any other id are told apart by their content."""
    ids, invalid = _stated_ids(table, column, skip_invalid)
    repeated = ids.hash().n_unique() < len(ids)
    missing = ids.is_null() & ~invalid
    shared = ids.is_duplicated() & ~ids.str.contains(_MEANT_AS_IRI).fill_null(True) if repeated else missing & False
    skipped = dict(+Counter({"rows without a valid id": int(invalid.sum())}))
    if not len(at := (missing | shared).arg_true()):
        return RowIds(ids, repeated, VALUES.to_frame(), {}, skipped)
    cells = table.frame[:, 1:] if table.frame.width > 1 and _is_position(table.frame[:, 0]) else table.frame
    rows = pl.DataFrame({"row": at, "id": ids.gather(at), "content": _contents(cells[at])})
    rows = rows.filter(pl.col("content") != "")
    copies = len(rows) - rows.n_unique("content")
    rows = rows.filter(pl.col("id").is_null() | (pl.col("content").n_unique().over("id") > 1))
    made = (rows["id"] + "~" + digests(rows["content"]).str.head(8)).fill_null(content_ids(rows["content"]))
    numbers = (rows["row"] + 1 if table.lines is None else table.lines.gather(rows["row"])).cast(pl.String)
    if len(clashing := rows.drop_nulls("id")):
        first, second = map(
            table.place, clashing.filter(id=clashing["id"][0]).unique("content", keep="first")["row"].sort()[:2]
        )
        progress.note(
            f"{table.name}: {len(clashing):,} rows differ from another with their id, such as `{clashing['id'][0]}` on "
            f"{first} and {second}. Each id gets an ending made from its row."
        )
    counts = {FROM_CONTENT: made.filter(rows["id"].is_null()).n_unique(), COPIES: copies, "repeated": len(clashing)}
    lines = pl.DataFrame({"row": rows["row"], "value": numbers})
    return RowIds(ids.scatter(rows["row"], made), True, lines, dict(+Counter(counts)), skipped)


def under_base(ids: pl.Series, base: str | None) -> pl.Series:
    if not base:
        return ids
    odd = ids.filter(ids.str.contains(r"[^A-Za-z0-9._~:/@\-]")).unique()
    escaped = ids.replace(odd, [quote(text, safe=":/@") for text in odd]) if len(odd) else ids
    return ids.zip_with(ids.str.contains(_MEANT_AS_IRI).fill_null(True), base + escaped)


def told_apart(ids: list[pl.Series], labels: list[str]) -> list[pl.Series]:
    """The ids of several sources. Those that share one which is no IRI put their label before each, as in `a.csv/7`."""
    is_local = [~own.str.contains(_MEANT_AS_IRI).fill_null(True) for own in ids]
    local = pl.concat(own.filter(mask).unique() for own, mask in zip(ids, is_local, strict=True))
    shared = local.filter(local.is_duplicated()).implode()
    return [
        own.zip_with(~mask, f"{label}/" + own) if own.is_in(shared).any() else own
        for own, mask, label in zip(ids, is_local, labels, strict=True)
    ]


def _stated_ids(table: Table, column: str | None, skip_invalid: bool) -> tuple[pl.Series, pl.Series]:
    """Null where a row has none, and which rows have an IRI that is not valid."""
    cells = table.frame[column] if column else pl.repeat(None, len(table.frame), dtype=pl.String, eager=True)
    if cells.dtype.is_nested():
        raise KgstemError(f"{table.name}: the column `{column}` holds several values a row, so it cannot give ids.")
    ids = (cells.str.strip_chars().replace("", None) if cells.dtype == pl.String else as_text(cells)).alias("id")
    if ids.str.starts_with("<").any():
        ids = ids.str.replace(r"^<(.*)>$", "$1")
    bad = ~ids.str.contains(WHOLE_IRI).fill_null(True)
    bad = bad & ids.str.contains(_MEANT_AS_IRI).fill_null(False) if bad.any() else bad
    if bad.any() and not skip_invalid:
        row = bad.arg_true()[0]
        raise KgstemError(
            f"{table.name}, {table.place(row)}: `{ids[row][:200]}` is not a valid IRI. "
            "Give the row a sound id, or give --skip-invalid to skip and count such rows."
        )
    return ids.scatter(bad.arg_true(), None), bad


def _contents(rows: pl.DataFrame) -> pl.Series:
    """Each row's filled cells, whatever the order of the columns, and the zeros that a program puts after a number."""
    text = text_frame(rows).with_columns(pl.col(pl.List(pl.String)).list.join("|"))
    text = text.select(pl.all().str.replace(r"^(-?\d+)(?:[.,]0+|[.,](\d*[1-9])0*)$", "$1.$2").str.strip_suffix("."))
    cells = [f"{column_key(column.name)}=" + column for column in sorted(text, key=lambda c: column_key(c.name))]
    return pl.select(pl.concat_str(cells, separator="\n", ignore_nulls=True)).to_series()
