"""Excel 97-2003 workbooks: every sheet a page."""

import io
import math
import re
import struct
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

import xlrd
from olefile import OleFileIO

from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.lines import (
    COMMENTS,
    HIDDEN,
    HIDDEN_CELLS,
    HIDDEN_SHEET,
    STRUCK,
    raised,
    sheet_page,
)
from sourcemark.ingest.readers.office.figures import EmbeddedFigures
from sourcemark.ingest.readers.sheets.cell_formats import BUILT_IN, shown

# Record types, from [MS-XLS], and a stored picture's header with its length, from [MS-ODRAW].
_START, _END, _CONTINUE, _PICTURES, _OBJECT, _TEXT_BOX = 0x809, 0x0A, 0x3C, 0xEB, 0x5D, 0x1B6
_PICTURE = re.compile(rb"(?s)[\x1d\x1e]\xf0(....)(?:.{16}){1,2}?.(?=\x89PNG|\xff\xd8\xff)")
_WHITE = (255, 255, 255)
_UTF_8 = 65001 - 2**16  # its code page, which is kept as a signed number


def read(data: bytes) -> ReaderOutput:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable(
                "it is encrypted; save a copy without the password", category="permission"
            ) from None
        raise
    figures, pages = EmbeddedFigures(), []
    codes = [
        book.format_map[style.format_key].format_str or BUILT_IN.get(style.format_key, "")
        for style in book.xf_list
    ]
    boxes = _drawings(data, figures)
    for number, sheet in enumerate(book.sheets(), 1):
        drawn = (
            (0, [line])
            for box in boxes.get(book._sh_abs_posn[number - 1], ())
            for line in box.splitlines()
        )
        rows = () if sheet.visibility else chain(_rows(sheet, codes, figures), drawn)
        pages.append(sheet_page(number, sheet.name, rows))
        if sheet.visibility:
            figures.remark(HIDDEN_SHEET.format(number))
        if any(line.hidden for line in (*sheet.rowinfo_map.values(), *sheet.colinfo_map.values())):
            figures.remark(HIDDEN_CELLS.format(number))
        if sheet.cell_note_map:
            figures.remark(COMMENTS)
    return figures.reading(pages, _metadata(data))


def _drawings(data: bytes, figures: EmbeddedFigures) -> dict[int, list[str]]:
    """The text boxes, by where their sheet starts. Pictures go to `figures`. xlrd skips both."""
    with OleFileIO(io.BytesIO(data)) as file:
        stream = file.openstream("Workbook").read() if file.exists("Workbook") else b""
    boxes: dict[int, list[str]] = {}
    store = bytearray()
    at = sheet = depth = opened = lacking = 0
    is_note = False
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        body = stream[at + 4 : at + 4 + size]
        opened = opened if kind == _CONTINUE else kind
        if kind == _START and (depth := depth + 1) == 1:
            sheet = at
        elif kind == _END:
            depth -= 1
        elif opened == _PICTURES:
            store += body
        elif kind == _OBJECT:
            is_note = body[4:6] == b"\x19\0"
        elif kind == _TEXT_BOX:
            lacking = 0 if is_note or depth > 1 else int.from_bytes(body[10:12], "little")
            boxes.setdefault(sheet, []).append("")
        elif opened == _TEXT_BOX and lacking > 0 and body:
            piece = body[1:].decode("utf-16-le" if body[0] & 1 else "latin-1", "replace")
            boxes[sheet][-1] += piece
            lacking -= len(piece)
        at += 4 + size
    for number, found in enumerate(_PICTURE.finditer(store), 1):
        picture = store[found.end() : found.start(1) + 4 + int.from_bytes(found[1], "little")]
        suffix = "png" if picture.startswith(b"\x89") else "jpg"
        figures.add_picture(f"picture-{number}.{suffix}", bytes(picture), math.inf)
    return boxes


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


def _rows(
    sheet: Any, codes: list[str], figures: EmbeddedFigures
) -> Iterator[tuple[int, list[str]]]:
    book = sheet.book
    hidden_rows, hidden_columns = (
        {index for index, line in lines.items() if line.hidden}
        for lines in (sheet.rowinfo_map, sheet.colinfo_map)
    )

    def seen(row: int, column: int, cell: Any) -> Iterator[str]:
        """The cell's text, a piece for each of its fonts."""
        text, style = _text(cell, codes, bool(book.datemode)), book.xf_list[cell.xf_index]
        fill = style.background
        is_blank = not fill.fill_pattern or book.colour_map.get(fill.pattern_colour_index) == _WHITE
        runs = [(0, style.font_index), *sheet.rich_text_runlist_map.get((row, column), ())]
        for (start, index), (end, _) in pairwise([*runs, (len(text), 0)]):
            font, piece = book.font_list[index], text[start:end]
            if not (
                font.struck_out or (is_blank and book.colour_map.get(font.colour_index) == _WHITE)
            ):
                yield raised(piece) if start and font.escapement == 1 else piece
            elif piece.strip():
                figures.remark(STRUCK if font.struck_out else HIDDEN)

    for row in range(sheet.nrows):
        if row not in hidden_rows:
            cells = enumerate(sheet.row(row))
            yield (
                row + 1,
                [
                    "" if at in hidden_columns else "".join(seen(row, at, cell))
                    for at, cell in cells
                ],
            )


def _text(cell: Any, codes: list[str], from_1904: bool) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
            return shown(float(cell.value), codes[cell.xf_index], from_1904=from_1904)
        case xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        case xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    return str(cell.value)
