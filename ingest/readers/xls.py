"""Excel 97-2003 workbooks: every sheet a page."""

import io
from collections.abc import Iterator
from typing import Any

import xlrd
from olefile import OleFileIO

from sourcemark.ingest.readers import Reading, Unreadable
from sourcemark.ingest.readers.cell_formats import BUILT_IN, shown
from sourcemark.ingest.readers.figures import Figures
from sourcemark.ingest.readers.lines import sheet_page

_UTF_8 = 65001 - 2**16  # its code page, which is kept as a signed number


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
    return figures.reading(pages, _metadata(data))


def _metadata(data: bytes) -> dict[str, str]:
    with OleFileIO(io.BytesIO(data)) as file:
        given: Any = file.get_metadata()
    found = {}
    for key, words in (("title", given.title), ("author", given.author)):
        if isinstance(words, bytes):
            found[key] = words.decode("utf-8" if given.codepage == _UTF_8 else "cp1252", "replace")
    for key, moment in (("created", given.create_time), ("modified", given.last_saved_time)):
        if moment and moment.year > 1601:  # the year of a date that was never set
            found[key] = f"{moment.isoformat()}+00:00"
    return found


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
