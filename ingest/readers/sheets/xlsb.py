"""Excel's binary workbooks: every sheet a page. The numbers of records are from [MS-XLSB]."""

from collections.abc import Iterator
from itertools import chain, pairwise
from struct import iter_unpack, pack, unpack, unpack_from

from sourcemark.ingest.readers import HIDDEN, STRUCK, ReaderOutput
from sourcemark.ingest.readers.lines import raised
from sourcemark.ingest.readers.office.ooxml import Package
from sourcemark.ingest.readers.office.output import SheetRows
from sourcemark.ingest.readers.sheets.cell_formats import BUILT_IN, LAST_COLUMN, shown
from sourcemark.ingest.readers.sheets.xlsx import BACKDROPS, outside_cells

_ROW, _STRING, _FONT, _FORMAT, _FILL, _STYLE, _COLUMNS, _RICH_CELL = 0, 19, 43, 44, 45, 47, 60, 62
_SETTINGS, _SHEET, _CONDITIONAL_STYLE, _CELL_STYLES = 153, 156, 507, 617
_FILTERS = {165, *range(168, 173)}
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}


def read(data: bytes) -> ReaderOutput:
    return _BinaryWorkbook(Package(data)).reading()


class _BinaryWorkbook:
    def __init__(self, package: Package) -> None:
        self._package, self._output = package, package.output
        self._part = package.main_part("xl/workbook.bin")
        self._from_1904 = self._plain_paper = False
        strings = self._linked(self._part, "sharedStrings")
        self._strings = [body for kind, body in strings if kind == _STRING]
        parts: dict[int, list[bytes]] = {kind: [] for kind in (_FONT, _FORMAT, _FILL, _STYLE)}
        for kind, body in self._linked(self._part, "styles"):
            parts.setdefault(kind, []).append(body)
            if kind == _CELL_STYLES:  # those before it are the named styles
                parts[_STYLE].clear()
        self._fonts = parts[_FONT] or [bytes(20)]
        codes = BUILT_IN | {unpack_from("<H", code)[0]: _wide(code, 2) for code in parts[_FORMAT]}
        blank = {at for at, fill in enumerate(parts[_FILL]) if not fill[0] or _is_white(fill[4:])}
        self._styles = [
            (codes.get(code, ""), font, fill in blank and _CONDITIONAL_STYLE not in parts)
            for code, font, fill in (unpack_from("<2x3H", style) for style in parts[_STYLE])
        ] or [("", 0, False)]

    def _linked(self, part: str, kind: str) -> Iterator[tuple[int, bytes]]:
        for linked in self._package.linked(part, kind):
            yield from _records(self._package.content(linked))

    def reading(self) -> ReaderOutput:
        links = self._package.links(self._part)
        for kind, body in _records(self._package.content(self._part)):
            if kind == _SETTINGS:
                self._from_1904 = bool(body[0] & 1)
            elif kind == _SHEET and (link := links.get(key := _wide(body, 8))):
                rows = chain(self._rows(link.part), outside_cells(self._package, link.part))
                self._output.add_sheet(_wide(body, 12 + 2 * len(key)), rows, hidden=bool(body[0]))
        return self._package.finished()

    def _rows(self, part: str) -> SheetRows:
        self._plain_paper = not self._package.linked(part, *BACKDROPS)
        number, column, is_hidden, hides_rows = 0, -1, False, False
        cells: list[str] = []
        hidden: set[int] = set()  # columns
        for kind, body in chain(_records(self._package.content(part)), self._linked(part, "table")):
            if kind == _ROW:
                yield number, cells
                number, column, cells = unpack_from("<I", body)[0] + 1, -1, []
                hides_rows |= (is_hidden := bool(body[11] & 0x10))
            elif kind < _STRING or kind == _RICH_CELL:
                if 12 <= kind < _STRING:  # a short form, for the next column
                    kind, body = kind - 11, pack("<I", column + 1) + body
                column, style = unpack_from("<IH", body)
                if kind == 1 or column >= LAST_COLUMN:
                    continue
                if is_hidden or column in hidden:
                    self._output.remark_hidden_cells()
                else:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = self._text(kind, body[8:], *self._styles[style])
            elif kind == _COLUMNS and (body[16] & 1 or not any(body[8:12])):
                first, last = unpack_from("<II", body)
                hidden.update(range(first, min(last + 1, LAST_COLUMN)))
            elif kind in _FILTERS and hides_rows:
                self._output.lacks_filtered_rows()
        yield number, cells

    def _text(self, kind: int, value: bytes, code: str, font: int, is_blank: bool) -> str:
        runs = [(0, font)]
        if kind in (2, 5, 9):
            number = _compact(value) if kind == 2 else unpack_from("<d", value)[0]
            text = shown(number, code, from_1904=self._from_1904)
        elif kind in (3, 11):
            text = _ERRORS.get(value[0], "#N/A")
        elif kind in (4, 10):
            text = "TRUE" if value[0] else "FALSE"
        elif kind in (6, 8):
            text = _wide(value, 0)
        else:
            rich = self._strings[unpack_from("<I", value)[0]] if kind == 7 else value
            text, end = _wide(rich, 1), 5 + 2 * unpack_from("<I", rich, 1)[0]
            count = unpack_from("<I", rich, end)[0] if rich[0] & 1 else 0
            runs += iter_unpack("<HH", rich[end + 4 : end + 4 + 4 * count])
        seen = ""
        for (start, index), (end, _) in pairwise([*runs, (len(text), 0)]):
            look, piece = self._fonts[index], text[start:end]
            if not (look[2] & 8 or (is_blank and self._plain_paper and _is_white(look[12:]))):
                seen += raised(piece) if start and look[6] == 1 else piece
            elif piece.strip():
                self._output.remark(STRUCK if look[2] & 8 else HIDDEN)
        return seen


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        head = [0, 0]  # its kind and its size, each seven bits to a byte
        for index in (0, 1):
            for shift in (0, 7, 14, 21):
                head[index] |= (data[at] & 0x7F) << shift
                if data[(at := at + 1) - 1] < 0x80:
                    break
        if at + head[1] > len(data):
            raise ValueError("cut short")
        yield head[0], data[at : (at := at + head[1])]


def _wide(body: bytes, at: int) -> str:
    size = max(unpack_from("<i", body, at)[0], 0)
    return body[at + 4 : at + 4 + 2 * size].decode("utf-16-le", "replace")


def _compact(value: bytes) -> float:
    """A number in four bytes: a whole one, or the start of a double, and perhaps in hundredths."""
    bits = unpack_from("<i", value)[0]
    number = bits >> 2 if bits & 2 else unpack("<d", pack("<4xi", bits & ~3))[0]
    return float(number / 100 if bits & 1 else number)


def _is_white(colour: bytes) -> bool:
    kind, index, tint, rgb = unpack_from("<BBh3s", colour)
    named = (kind >> 1, index) in ((1, 1), (1, 9), (3, 0))
    return bool(tint >= 0 and (named or (kind >> 1 == 2 and rgb == b"\xff\xff\xff")))
