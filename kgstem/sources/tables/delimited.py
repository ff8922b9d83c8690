"""CSV and TSV."""

import re

import polars as pl

from kgstem.errors import KgstemError
from kgstem.links.delimited import DelimitedTable, parse_grid, under_header
from kgstem.options import ReadOptions
from kgstem.parsing.numbers import parse_numbers
from kgstem.sources.source import File
from kgstem.sources.tables.table import Table

_TOTALS = ("grand total", *"total totals totaux totale totali totaal gesamt summe suma razem итого".split())
_GEONAMES_LINE = r"\d+(\t[^\t\n]*){3}(\t-?[\d.]+){2}\t[A-Z]?(\t[^\t\n]*){11}\t\d{4}-\d\d-\d\d\r?\n"
"""GeoNames' dumps have no header, and no quoting."""
_GEONAMES_HEADER = "\t".join(
    "id name ascii alternate_names lat lon group feature_code country_code cc2 admin1 admin2 admin3 admin4 population "
    "elevation dem timezone modified\n".split(" ")
)


def load(file: File, options: ReadOptions) -> Table:
    separator = options.get("separator")
    separator = "\t" if separator in ("tab", "\\t") else separator
    if separator is not None and (len(separator.encode()) != 1 or separator.isalnum() or separator in '"\r\n'):
        raise KgstemError(f"--separator is `tab` or one mark of ASCII, such as `;`, not `{separator}`.")
    text = file.text(options)
    if re.match(_GEONAMES_LINE, text):
        text, separator = _GEONAMES_HEADER + text.replace('"', "”"), "\t"
    return from_grid(parse_grid(text, file, separator), file)


def from_grid(grid: DelimitedTable, file: File) -> Table:
    """Without the titles above the header, repeated headers and a last row of sums."""
    rows = under_header(grid, file)
    frame, headers = rows.frame, len(grid.frame) - len(rows.frame) - 1
    skipped = {"title and header rows": headers} if headers > 0 else {}
    if _ends_in_sums(frame):
        frame, skipped = frame[:-1], skipped | {"rows of totals": 1}
    return Table(file.name, frame, rows.lines, skipped=skipped)


def _ends_in_sums(frame: pl.DataFrame) -> bool:
    """A fuel station may be called Total too. Its other cells are not the sum or the count of those above."""
    if len(frame) < 2 or str(frame[-1, 0]).casefold().rstrip(": ") not in _TOTALS:
        return False
    filled = [parse_numbers(column) for column in frame[:, 1:] if column[-1] is not None]
    return bool(filled) and all(
        numbers[-1] is not None and (numbers[-1] == len(frame) - 1 or abs(numbers[:-1].sum() - numbers[-1]) < 0.011)
        for numbers in filled
    )
