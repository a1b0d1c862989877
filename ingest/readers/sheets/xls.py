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

from sourcemark.ingest.readers import COMMENTS, HIDDEN, STRUCK, ReaderOutput
from sourcemark.ingest.readers.lines import raised
from sourcemark.ingest.readers.office.output import OBJECT, OfficeOutput, SheetRows
from sourcemark.ingest.readers.refusals import encrypted
from sourcemark.ingest.readers.sheets.cell_formats import BUILT_IN, shown

# Record types, from [MS-XLS], and a stored picture's header with its length, from [MS-ODRAW].
_START, _END, _CONTINUE, _PICTURES, _OBJECT, _TEXT_BOX = 0x809, 0x0A, 0x3C, 0xEB, 0x5D, 0x1B6
_FILTER_ON = 0x9B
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
            raise encrypted() from None
        raise
    output = OfficeOutput()
    with OleFileIO(io.BytesIO(data)) as file:
        stream = file.openstream("Workbook").read() if file.exists("Workbook") else b""
        metadata = _metadata(file.get_metadata())
        if any(path[0].startswith("MBD") for path in file.listdir()):
            output.lacks(OBJECT)
    codes = [
        book.format_map[style.format_key].format_str or BUILT_IN.get(style.format_key, "")
        for style in book.xf_list
    ]
    boxes, filtered = _passed_over(stream, output)
    for sheet, start in zip(book.sheets(), book._sh_abs_posn, strict=False):
        drawn = ((0, [line]) for box in boxes.get(start, ()) for line in box.splitlines())
        rows = chain(_rows(sheet, codes, output, filtered=start in filtered), drawn)
        output.add_sheet(sheet.name, rows, hidden=bool(sheet.visibility))
    return output.finished(metadata)


def _passed_over(stream: bytes, output: OfficeOutput) -> tuple[dict[int, list[str]], set[int]]:
    """What xlrd skips: text boxes and filters, by where their sheet starts, and pictures."""
    boxes: dict[int, list[str]] = {}
    filtered = set()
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
        elif kind == _FILTER_ON:
            filtered.add(sheet)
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
        output.add_picture(f"picture-{number}.{suffix}", bytes(picture), math.inf)
    return boxes, filtered


def _metadata(given: Any) -> dict[str, str]:
    found = {}
    for key, words in (("title", given.title), ("author", given.author)):
        if isinstance(words, bytes):
            found[key] = words.decode("utf-8" if given.codepage == _UTF_8 else "cp1252", "replace")
    for key, moment in (("created", given.create_time), ("modified", given.last_saved_time)):
        if moment and moment.year > 1601:  # the year of a date that was never set
            found[key] = f"{moment.isoformat()}+00:00"
    return found


def _rows(sheet: Any, codes: list[str], output: OfficeOutput, *, filtered: bool) -> SheetRows:
    book = sheet.book
    hidden_rows, hidden_columns = (
        {index for index, line in lines.items() if line.hidden}
        for lines in (sheet.rowinfo_map, sheet.colinfo_map)
    )

    def seen(row: int, column: int, cell: Any) -> Iterator[str]:
        """The cell's text, a piece for each of its fonts."""
        if column in hidden_columns:
            return
        text, style = _text(cell, codes, bool(book.datemode)), book.xf_list[cell.xf_index]
        fill = style.background
        is_blank = not fill.fill_pattern or book.colour_map.get(fill.pattern_colour_index) == _WHITE
        runs = [(0, style.font_index), *sheet.rich_text_runlist_map.get((row, column), ())]
        for (start, index), (end, _) in pairwise([*runs, (len(text), 0)]):
            font, piece = book.font_list[index], text[start:end]
            is_white = book.colour_map.get(font.colour_index) == _WHITE
            if not (font.struck_out or (is_blank and is_white)):
                yield raised(piece) if start and font.escapement == 1 else piece
            elif piece.strip():
                output.remark(STRUCK if font.struck_out else HIDDEN)

    for row in range(sheet.nrows):
        if row not in hidden_rows:
            yield row + 1, ["".join(seen(row, at, cell)) for at, cell in enumerate(sheet.row(row))]
    if hidden_rows or hidden_columns:
        output.remark_hidden_cells()
    if hidden_rows and filtered:
        output.lacks_filtered_rows()
    if sheet.cell_note_map:
        output.remark(COMMENTS)


def _text(cell: Any, codes: list[str], from_1904: bool) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
            return shown(float(cell.value), codes[cell.xf_index], from_1904=from_1904)
        case xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        case xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    return str(cell.value)
