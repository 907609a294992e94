"""A table on a sheet of an .xlsx or .xls workbook."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.io.limits import MAX_PARSED_BYTES, check_size
from eivfit.io.messages import read_as
from eivfit.io.paths import split_sheet
from eivfit.io.tables.cells import Cells, parse_frame
from eivfit.io.tables.layout import Layout, build_table, filled_width
from eivfit.io.tables.table import Table


class _Sheet(NamedTuple):
    name: str
    visible: bool
    rows: list[list[str | float]]


def read_workbook(path: Path) -> Table:
    rows = dict(enumerate(_chosen_sheet(*split_sheet(path)).rows, 1))
    layout = Layout.of(str(path), ((number, [*map(str, row)]) for number, row in rows.items()))

    def read_body(start: int) -> tuple[Array, Cells]:
        numbers = [number for number in rows if number >= start and filled_width(rows[number])]
        frame = pd.DataFrame([layout.fit(number, rows[number]) for number in numbers])
        return np.array(numbers), parse_frame(frame)

    return build_table(layout, read_body)


def _chosen_sheet(file: Path, wanted: str | None) -> _Sheet:
    old, size = file.suffix.lower() == ".xls", file.stat().st_size
    if not old:
        with read_as("a workbook", file), zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
    check_size(file, size, MAX_PARSED_BYTES, "bytes, unpacked,", "save it as Parquet or .npy")
    with read_as("a workbook", file):
        sheets = {sheet.name: sheet for sheet in (_xls_sheets if old else _xlsx_sheets)(file)}
    # A sheet of one column is notes, unless there is no other.
    names = [name for name, visible, rows in sheets.values() if visible and rows and rows[0][1:]]
    names = names or list(sheets)[:1]
    if wanted not in sheets and (wanted or len(names) > 1):
        raise ValueError(
            f"{file} has the sheets {', '.join(names)}: name one, as '{file}#{names[0]}'"
        )
    return sheets[wanted or names[0]]


# pandas.read_excel would make an error such as #DIV/0! a missing value, so these stand in for it.
def _xlsx_sheets(file: Path) -> Iterator[_Sheet]:
    import openpyxl

    def content(cell: object) -> str | float:
        if isinstance(cell, int | float) and not isinstance(cell, bool):
            return cell
        return "" if cell is None else str(cell)

    for sheet in openpyxl.load_workbook(file, data_only=True).worksheets:
        rows = sheet.iter_rows(min_col=sheet.min_column, values_only=True)
        yield _Sheet(
            sheet.title, sheet.sheet_state == "visible", [[*map(content, r)] for r in rows]
        )


def _xls_sheets(file: Path) -> Iterator[_Sheet]:
    import xlrd

    book = xlrd.open_workbook(file, logfile=io.StringIO())
    content = {
        xlrd.XL_CELL_NUMBER: lambda number: int(number) if number.is_integer() else number,
        xlrd.XL_CELL_DATE: lambda days: str(xlrd.xldate_as_datetime(days, book.datemode)),
        xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get,
        xlrd.XL_CELL_BOOLEAN: lambda flag: str(bool(flag)),
    }
    for sheet in book.sheets():
        rows = [[content.get(c.ctype, str)(c.value) for c in row] for row in sheet.get_rows()]
        yield _Sheet(sheet.name, not sheet.visibility, rows)
