"""Which entity each row of a table is about. Ids never come from row numbers."""

import re
from collections import Counter
from urllib.parse import quote

import polars as pl

from kgstem.errors import KgstemError
from kgstem.mapping import Side
from kgstem.mapping.names import suggest
from kgstem.sources.tables.loading import Table, as_text
from kgstem.vocabulary import WHOLE_IRI

_ID_NAMES = ("id", "iri", "uri")
_ID_HEADING = r"(?:[\W_](?i:id)|[a-z]I[dD])$"
"""As in `Venue ID`, `venue_id` and `venueId`."""
_MEANT_AS_IRI = r"^(?:[A-Za-z][A-Za-z0-9+.\-]*://|urn:)"
_SKIP = "or give --skip-invalid to skip and count such rows"


def column_key(name: str) -> str:
    """Headers match whatever their case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def find_columns(table: Table, names: tuple[str, ...]) -> list[str]:
    keys = list(dict.fromkeys(map(column_key, names)))
    return [column for key in keys for column in table.frame.columns if column_key(column) == key]


def find_id_column(table: Table, named: str | None) -> str:
    if named in table.frame.columns:
        return str(named)
    if found := find_columns(table, (named,) if named else _ID_NAMES):
        return found[0]
    columns = table.frame.columns
    likely = [column.name for column in table.frame if _could_hold_ids(column)]
    if not named and columns[0] in likely and re.search(_ID_HEADING, columns[0]):
        return columns[0]
    advice = (
        f"These have a different value in every row: {', '.join(likely[:10])}."
        if likely
        else f"No column has a different value in every row, so add one. It has: {', '.join(columns[:30])}."
    )
    raise KgstemError(
        f"{table.name} has no column `{named or 'id'}`.{suggest(named or 'id', columns)} "
        f"Name the column of ids with --id-column, or with `id:` in the mapping. {advice}"
    )


def _could_hold_ids(column: pl.Series) -> bool:
    if column.dtype.is_nested() or column.null_count() or column.n_unique() < len(column):
        return False
    return not as_text(column).str.contains(r"^-?\d+[.,]\d*[1-9]").any()  # coordinates are distinct too


def read_ids(table: Table, column: str, side: Side, skip_invalid: bool, skipped: Counter[str]) -> pl.Series:
    """Each row's id, under the base if there is one; null for a row to skip."""
    if table.frame[column].dtype.is_nested():
        raise KgstemError(f"{table.name}: the column `{column}` holds several values a row, so it cannot give ids.")
    cells = table.frame[column]
    ids = cells.str.strip_chars().replace("", None) if cells.dtype == pl.String else as_text(cells)
    ids = ids.alias("id")
    if ids.str.starts_with("<").any():
        ids = ids.str.replace(r"^<(.*)>$", "$1")
    if side.base:
        ids = ids.zip_with(ids.str.contains(_MEANT_AS_IRI).fill_null(True), side.base + _escaped(ids))
    bad = ~ids.str.contains(WHOLE_IRI).fill_null(False)
    if not bad.any():
        return ids
    empty = table.frame.select(pl.all_horizontal(pl.all().is_null())).to_series()
    bad = bad & ids.str.contains(_MEANT_AS_IRI).fill_null(True) & ~empty
    if bad.any() and not skip_invalid:
        row = bad.arg_true()[0]
        problem = f"the column `{column}` is empty" if ids[row] is None else f"`{ids[row][:200]}` is not a valid IRI"
        raise KgstemError(f"{table.name}, {table.place(row)}: {problem}. Give the row a sound id, {_SKIP}.")
    skipped["rows without a valid id"] += int(bad.sum())
    return ids.scatter(bad.arg_true(), None)


def without_clashes(
    table: Table, ids: pl.Series, used: list[str], skip_invalid: bool, skipped: Counter[str]
) -> pl.Series:
    """Rows that share an IRI describe one entity. Different rows that share a local id are more likely a mistake."""
    rows = table.frame.select(used).hash_rows().to_frame("content").with_columns(id=ids).with_row_index()
    local = rows.filter(~pl.col("id").str.contains(_MEANT_AS_IRI))
    clashes = local.unique(["id", "content"], keep="first").filter(pl.col("id").is_duplicated()).sort("index")
    if clashes.is_empty():
        return ids
    if not skip_invalid:
        first, second = clashes.filter(id=clashes["id"][0])["index"][:2]
        raise KgstemError(
            f"{table.name}: {table.place(first)} and {table.place(second)} differ but have the same id, "
            f"`{ids[first]}`. Make the ids distinct, name another column with --id-column, {_SKIP}."
        )
    clashing = ids.is_in(clashes["id"].implode()).fill_null(False)
    skipped["rows that share an id"] += int(clashing.sum())
    return ids.scatter(clashing.arg_true(), None)


def _escaped(ids: pl.Series) -> pl.Series:
    odd = ids.filter(ids.str.contains(r"[^A-Za-z0-9._~:/@\-]")).unique()
    return ids.replace(odd, [quote(text, safe=":/@") for text in odd]) if len(odd) else ids
