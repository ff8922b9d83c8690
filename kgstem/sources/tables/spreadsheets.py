"""Workbooks of Excel and LibreOffice."""

import re

import fastexcel
import polars as pl

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.links.delimited import DelimitedTable, tidy_grid
from kgstem.options import ReadOptions
from kgstem.sources.limits import MAX_CELLS, checked_archive
from kgstem.sources.source import File
from kgstem.sources.tables.delimited import from_grid
from kgstem.sources.tables.table import Table, chosen_sheet, with_others_counted


def load(file: File, options: ReadOptions) -> Table:
    """Without --sheet, the first visible sheet that has rows and columns."""
    with files.reading(file) as stream:
        content = stream.read()
    try:
        if content.startswith(b"PK"):
            _check_size(file)
        book = fastexcel.read_excel(content)
        names = [chosen_sheet(file, book.sheet_names, options["sheet"])] if "sheet" in options else book.sheet_names
        grids = {}
        for name in names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.width and (sheet.visible == "visible" or len(names) == 1):
                grids[name] = grid = _grid(sheet.to_polars())
                if min(grid.frame.shape) > 1:
                    break
    except (fastexcel.FastExcelError, pl.exceptions.PolarsError) as error:
        raise KgstemError(
            f"Cannot read {file} as a workbook. It is damaged or too large: {str(error).splitlines()[0]}"
        ) from error
    if not grids:
        raise KgstemError(f"{file} is empty: expected a header and rows.")
    name, grid = grids.popitem()
    return with_others_counted(from_grid(grid, file), name, names)


def _grid(cells: pl.DataFrame) -> DelimitedTable:
    cells.columns = list(map(str, range(cells.width)))
    # A time alone comes on the day from which spreadsheets count, and a date alone at midnight.
    cells = cells.select(pl.all().str.strip_prefix("1899-12-31 ").str.strip_suffix(" 00:00:00"))
    return tidy_grid(cells, pl.int_range(1, len(cells) + 1, dtype=pl.UInt32, eager=True), "\0", [])


def _check_size(file: File) -> None:
    """A sheet is held as a full grid, so one cell in a far corner could exhaust the memory."""
    with checked_archive(file) as archive:
        for entry in (name for name in archive.namelist() if re.fullmatch(r"(?i)xl/worksheets/[^/]*\.xml", name)):
            xml = pl.Series([archive.read(entry)]).cast(pl.String)
            # A sheet has at most a million rows, so one that ends before column AA fits.
            if wide := set(xml.str.extract_all(r' r=["\'][A-Z]{2,3}\d+["\'][^>/]*>').item().str.extract("([A-Z]+)")):
                width = max(sum((ord(letter) - 64) * 26**k for k, letter in enumerate(name[::-1])) for name in wide)
                rows = xml.str.extract_all(r'row r=["\']\d+["\'][^>/]*>').item().str.extract(r"(\d+)")
                if width * (rows.cast(pl.Float64).max() or 0) > MAX_CELLS:
                    raise KgstemError(f"{file} has a sheet that spans more than {MAX_CELLS:,} cells, the limit.")
