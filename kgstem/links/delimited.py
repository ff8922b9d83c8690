"""CSV and TSV as spreadsheets and people save them."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, pairwise
from statistics import median_low

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import FilePath, read_text

SEPARATORS = "\t;,|"
SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 1 << 18
MAX_COLUMNS = 16_384
_FORMULA = r"'*[=+\-@\t\r]"


@dataclass(frozen=True)
class DelimitedTable:
    frame: pl.DataFrame
    """Trimmed strings, null where a cell is empty. Empty rows are left out."""
    lines: pl.Series
    """The line of the file on which each row starts."""
    separator: str
    sample: list[list[str]] = field(default_factory=list)
    """The first rows, each as long as it was written."""


def read_table(path: FilePath) -> DelimitedTable:
    return under_header(parse_grid(read_text(path), path), path)


def under_header(grid: DelimitedTable, path: FilePath) -> DelimitedTable:
    """The rows under the header, which may come after a title. Columns have the header's names, made distinct."""
    if grid.frame.is_empty():
        raise KgstemError(f"{path} is empty: expected a header and rows.")
    sample = grid.sample or [[cell or "" for cell in row] for row in grid.frame.head(SAMPLE_ROWS).rows()]
    start = _find_header(sample[: grid.frame.height])
    if sum(bool(re.fullmatch(r"-?\d+[.,]\d{3,}", cell.strip())) for cell in sample[start]) > 1:
        # No header has two coordinates in it.
        frame = grid.frame.slice(start).rename(lambda place: f"column {int(place) + 1}")
        return DelimitedTable(frame, grid.lines.slice(start), grid.separator)
    header = grid.frame.row(start)[: len(sample[start])]
    frame, lines = grid.frame.slice(start + 1), grid.lines.slice(start + 1)
    if frame.width > len(header):
        overfull = lines.filter(frame.select(_any_filled(frame.columns[len(header) :])).to_series())
        if len(overfull):
            raise KgstemError(
                f"{path}, line {overfull[0]}: more cells than the header on line {grid.lines[start]} has. "
                f"Put quotes around values that hold {grid.separator!r}."
            )
    frame = _unwrap_rows(frame, len(header), grid.separator)
    named = {column: name for column, name in zip(frame.columns, header, strict=False) if name}
    # Files that were joined end to end repeat their header.
    kept = frame.select(pl.any_horizontal(pl.col(column).ne_missing(name) for column, name in named.items()))
    names = dict(zip(frame.columns, _distinct_names(header), strict=False))
    used = [column for column in names if column in named or frame[column].null_count() < frame.height]
    frame = frame.select(pl.col(column).alias(names[column]) for column in used)
    return DelimitedTable(frame.filter(kept.to_series()), lines.filter(kept.to_series()), grid.separator)


def defuse(cell: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = cell.str.contains(f"^{_FORMULA}") & ~cell.str.contains(r"^-[0-9]*[.,]?[0-9]+$")
    return pl.when(risky).then("'" + cell).otherwise(cell).name.keep()


def restore(cell: pl.Expr) -> pl.Expr:
    """Undo `defuse`."""
    return pl.when(cell.str.contains(f"^'{_FORMULA}")).then(cell.str.slice(1)).otherwise(cell).name.keep()


def parse_grid(text: str, path: FilePath, separator: str | None = None) -> DelimitedTable:
    """Every row, for files that may have no header. Columns are called 0, 1, 2 and so on."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise KgstemError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8, or try --encoding utf-16.")
    if hint := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        text = text[hint.end() - 1 :]
    candidates = separator or (hint[1] if hint and hint[1] in SEPARATORS else SEPARATORS)
    samples = {separator: _sample(text, separator) for separator in candidates}
    separator = max(samples, key=lambda candidate: _regularity(samples[candidate]))
    if not any(len(row) > 1 for row in samples[separator]):
        separator = candidates[-1] if len(candidates) == 1 else ","
    frame = _cells(text, separator, max(map(len, samples[separator]), default=1), path)
    breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)) if '"' in text else pl.lit(0)
    spans = pl.repeat(1, pl.len()) + breaks
    lines = frame.select((spans.cum_sum() - spans + 1).cast(pl.UInt32).alias("line")).to_series()
    return tidy_grid(frame, lines, separator, samples[separator])


def tidy_grid(cells: pl.DataFrame, lines: pl.Series, separator: str, sample: list[list[str]]) -> DelimitedTable:
    trimmed = pl.all().str.strip_chars()
    cells = cells.select(pl.when(trimmed != "").then(trimmed))
    filled = cells.select(_any_filled(cells.columns)).to_series()
    return DelimitedTable(cells.filter(filled), lines.filter(filled), separator, sample)


def _unwrap_rows(frame: pl.DataFrame, width: int, separator: str) -> pl.DataFrame:
    """A spreadsheet that failed to split a row saves it as one quoted cell. Split those that fit the header."""
    if width < 3:
        return frame
    wrapped = ~_any_filled(frame.columns[1:]) & (pl.col("0").str.count_matches(separator, literal=True) >= width - 1)
    suspects = frame.with_row_index().filter(wrapped).select("index", "0").iter_rows()
    split = ((place, next(iter(_sample(text, separator)), [])) for place, text in suspects)
    rows = {place: [cell.strip() or None for cell in cells] for place, cells in split if len(cells) == width}
    if not rows:
        return frame
    cells = pl.DataFrame(list(rows.values()), dict.fromkeys(frame.columns[:width], pl.String), orient="row")
    return frame.with_columns(frame[column.name].scatter(list(rows), column) for column in cells)


def _escaped(separator: str) -> str:
    return rf"\x{ord(separator):02x}"


def _any_filled(columns: list[str]) -> pl.Expr:
    return pl.any_horizontal(pl.col(columns).is_not_null())


def _sample(text: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text[:SAMPLE_CHARACTERS]), delimiter=separator, skipinitialspace=True)
    sample: list[list[str]] = []
    with suppress(csv.Error):  # The full reading names the line.
        sample.extend(islice((row for row in rows if any(cell.strip() for cell in row)), SAMPLE_ROWS))
    return sample


def _regularity(rows: list[list[str]]) -> tuple[int, bool]:
    """How many rows share a width above one, and whether the quotes fall at the edges of cells."""
    widths = Counter(
        len(row) for row in rows if len(row) > 1 and not row[0].startswith("# ") and not _cuts_decimals(row)
    )
    return max(widths.values(), default=0), not any(cell.endswith('"') for row in rows for cell in row)


def _cuts_decimals(row: list[str]) -> bool:
    """Whether this looks like a row with another separator, cut at its decimal commas."""
    between_digits = all(left[-1:].isdigit() and right[:1].isdigit() for left, right in pairwise(row))
    return between_digits and (";" in row[0] or "\t" in row[0])


def _cells(text: str, separator: str, width: int, path: FilePath) -> pl.DataFrame:
    """One row per record, blank ones included."""
    cell = rf'(?:"(?:[^"]|"")*"|[^"\n{_escaped(separator)}]*)'
    standard = rf"\A(?:{cell}[\n{_escaped(separator)}])*{cell}\z"
    if '"' not in text or pl.Series([text]).str.contains(standard).item():
        with suppress(pl.exceptions.PolarsError):  # A row is wider than those sampled.
            return _read_standard(text, separator, width, path)
    text, width = _standardise(text, separator, path)
    return _read_standard(text, separator, width, path)


def _read_standard(text: str, separator: str, width: int, path: FilePath) -> pl.DataFrame:
    if width > MAX_COLUMNS:
        raise KgstemError(f"{path} has more than {MAX_COLUMNS:,} columns, which is the limit.")
    header = separator.join(map(str, range(width + 1)))
    frame = pl.read_csv(f"{header}\n{text}".encode(), separator=separator, infer_schema=False)
    # The spare column keeps blank lines in a file of one column.
    return frame if frame[str(width)].null_count() < frame.height else frame.drop(str(width))


def _standardise(text: str, separator: str, path: FilePath) -> tuple[str, int]:
    """Rewrite what polars would misread, such as a quote inside an unquoted cell or spaces around a quoted one."""
    text = re.sub(rf'(?<=[^"\n{_escaped(separator)} ]") +(?=[\n{_escaped(separator)}]|\Z)', "", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    output, width, line = io.StringIO(), 1, 1
    writer = csv.writer(output, delimiter=separator, lineterminator="\n")
    try:
        for row in reader:
            writer.writerow(row)
            width, line = max(width, len(row)), reader.line_num + 1
    except csv.Error as error:
        raise KgstemError(
            f"{path}, line {line}: a quoted cell does not end properly ({error}). "
            "Close the quote, and write a quote inside a cell twice."
        ) from error
    return output.getvalue(), width


def _find_header(rows: list[list[str]]) -> int:
    """The first row that names most columns and is as full as a usual row. A title is narrower."""
    filled = [{place for place, cell in enumerate(row) if cell.strip()} for row in rows]
    used = len(set().union(*filled))
    usual = median_low(map(len, filled))
    # pandas and R leave their first column unnamed.
    sizes = [len(places | {0}) if len(places) > 1 else len(places) for places in filled]
    most = max(sizes)
    start = next(place for place, size in enumerate(sizes) if size == most or (size >= usual and size * 2 > used))
    # Over a narrow table a title can be as full as the rows. Then a fuller row of words follows, and is not alone.
    fullest = sizes.index(most)
    is_words = not any(re.match(r"\s*-?\d|.*://", cell) for cell in rows[fullest])
    extra = filled[fullest] - filled[start]
    return (
        fullest
        if fullest <= start + 2 and is_words and any(extra & later for later in filled[fullest + 1 :])
        else start
    )


def _distinct_names(header: tuple[str | None, ...]) -> list[str]:
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        name = " ".join(cell.split()) if cell else f"column {place}"
        while name in names:
            name = f"{name} ({place})"
        names[name] = None
    return list(names)
