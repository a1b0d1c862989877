"""Excel 97-2003 workbooks: every sheet a page."""

import io
from collections.abc import Iterator
from typing import Any

import xlrd

from sourcemark.ingest.readers import Reading, Unreadable
from sourcemark.ingest.readers.cell_formats import BUILT_IN, shown
from sourcemark.ingest.readers.figures import Figures
from sourcemark.ingest.readers.lines import sheet_page


def read(data: bytes) -> Reading:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable("it is encrypted; save a copy without the password") from None
        raise
    figures, pages = Figures(), []
    codes = [
        book.format_map[style.format_key].format_str or BUILT_IN.get(style.format_key, "")
        for style in book.xf_list
    ]
    for number, sheet in enumerate(book.sheets(), 1):
        pages.append(sheet_page(number, sheet.name, _rows(sheet, codes, bool(book.datemode))))
        if sheet.visibility and pages[-1].text:
            figures.remark(f"sheet {number} is hidden, and was read")
        if any(line.hidden for line in (*sheet.rowinfo_map.values(), *sheet.colinfo_map.values())):
            figures.remark(f"sheet {number} has hidden rows or columns, which were read")
    return figures.reading(pages, {"author": book.user_name})


def _rows(sheet: Any, codes: list[str], from_1904: bool) -> Iterator[tuple[int, list[str]]]:
    for index in range(sheet.nrows):
        yield index + 1, [_text(cell, codes, from_1904) for cell in sheet.row(index)]
    for (row, column), note in sorted(sheet.cell_note_map.items()):
        yield 0, [f"Note on {xlrd.cellname(row, column)}: {note.text}"]


def _text(cell: Any, codes: list[str], from_1904: bool) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
            return shown(float(cell.value), codes[cell.xf_index], from_1904=from_1904)
        case xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        case xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    return str(cell.value)
