"""Excel workbooks: every sheet a page, streamed a row at a time."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from sourcemark.ingest.readers import COMMENTS, HIDDEN, STRUCK, ReaderOutput
from sourcemark.ingest.readers.lines import raised
from sourcemark.ingest.readers.markup import Element, attributes, name, stream
from sourcemark.ingest.readers.office.ooxml import YES, Package
from sourcemark.ingest.readers.office.output import OBJECT, SheetRows
from sourcemark.ingest.readers.sheets.cell_formats import BUILT_IN, LAST_COLUMN, shown

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_WHITE = {("rgb", "FFFFFF"), ("theme", "0"), ("indexed", "1"), ("indexed", "9")}
# What can lie behind a cell that has no fill of its own.
BACKDROPS = ("table", "pivotTable", "drawing", "image")


def read(data: bytes) -> ReaderOutput:
    return _Workbook(Package(data)).reading()


class _Workbook:
    def __init__(self, package: Package) -> None:
        self._package, self._output = package, package.output
        self._part = package.main_part("xl/workbook.xml")
        self._root = package.xml(self._part)
        self._from_1904 = attributes(self._root.find("{*}workbookPr")).get("date1904") in YES
        self._strings: list[str] = []
        # By a string's index, its runs that do not take their cell's font.
        self._own_fonts: dict[str, str] = {}
        for part in package.linked(self._part, "sharedStrings"):
            for item in stream(package.open(part), "{*}si"):
                if len(item) > 1:
                    self._own_fonts[str(len(self._strings))] = self._in_own_fonts(item)
                self._strings.append(self._string(item))
        self._unseen: dict[str, str] = {}  # the styles whose text is left out, and why
        self._plain_paper = False
        self._codes: dict[str | None, str] = {}
        for part in package.linked(self._part, "styles"):
            styles = package.xml(part)
            codes = BUILT_IN | {
                int(code.get("numFmtId", 0)): code.get("formatCode", "")
                for code in styles.iterfind("{*}numFmts/{*}numFmt")
            }
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                self._codes[str(index)] = codes.get(int(style.get("numFmtId", 0)), "")
            self._unseen = dict(_unseen_styles(styles))

    def reading(self) -> ReaderOutput:
        links = self._package.links(self._part)
        for sheet in map(attributes, self._root.iterfind("{*}sheets/{*}sheet")):
            if link := links.get(sheet.get("id", "")):
                rows = chain(self._rows(link.part), outside_cells(self._package, link.part))
                is_hidden = sheet.get("state", "visible") != "visible"
                self._output.add_sheet(sheet["name"], rows, hidden=is_hidden)
        return self._package.finished()

    def _rows(self, part: str) -> SheetRows:
        number, hides_rows = 0, False
        hidden: set[int] = set()  # columns
        self._plain_paper = not self._package.linked(part, *BACKDROPS)
        for row in stream(self._package.open(part), "{*}row", "{*}col", "{*}filterColumn"):
            size = row.get("ht") or row.get("width") or "1"
            is_hidden = row.get("hidden") in YES or not size.strip("0.")
            if (tag := name(row)) == "row":
                number = int(row.get("r") or number + 1)
                if not is_hidden:
                    yield number, self._cells(row, hidden)
                elif any(map(len, row)):
                    hides_rows = True
                    self._output.remark_hidden_cells()
            elif tag == "col" and is_hidden:
                last = min(int(row.get("max", 0)), LAST_COLUMN)
                hidden.update(range(max(int(row.get("min", 1)), 1) - 1, last))
            elif tag == "filterColumn" and hides_rows and len(row):
                self._output.lacks_filtered_rows()
        tables = map(self._package.xml, self._package.linked(part, "table"))
        if hides_rows and any(table.find(".//{*}filterColumn/*") is not None for table in tables):
            self._output.lacks_filtered_rows()

    def _cells(self, row: Element, hidden: set[int]) -> list[str]:
        cells: list[str] = []
        column = -1
        for cell in row:
            reference = cell.get("r")
            column = _column(reference.rstrip("0123456789")) if reference else column + 1
            if len(cell) and column in hidden:
                self._output.remark_hidden_cells()
            elif len(cell) and (text := self._seen(cell, self._text(cell))):
                if column >= len(cells):
                    cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        return cells

    def _seen(self, cell: Element, text: str) -> str:
        why = self._unseen.get(cell.get("s", "0"))
        if not why or not text or (why == HIDDEN and not self._plain_paper):
            return text
        self._output.remark(why)
        if cell.get("t") == "s":
            return self._own_fonts.get(cell.findtext("{*}v") or "", "")
        return "".join(map(self._in_own_fonts, cell.iterfind("{*}is")))

    def _in_own_fonts(self, item: Element) -> str:
        return _unescaped("".join(map(self._run, item.iterfind("{*}r[{*}rPr]"))))

    def _text(self, cell: Element) -> str:
        kind, value, is_formula = cell.get("t"), None, False
        for child in cell:
            if (tag := name(child)) == "v":
                value = child.text
            elif tag == "is":
                return self._string(child)
            is_formula |= tag == "f"
        if not value:
            if is_formula and kind != "str":
                unsaved = "has formulas with no saved result; open and save it in Excel"
                self._output.lacks(f"sheet {self._output.number} {unsaved}")
            return ""
        match kind:
            case "s":
                return self._strings[int(value)]
            case "b":
                return "TRUE" if value in YES else "FALSE"
            case "d":
                return re.sub(r"T00:00:00(\.0+)?Z?$", "", value)
            case "str" | "e" | "inlineStr":
                return _unescaped(value)
        code = self._codes.get(cell.get("s", "0"), "")
        if code in ("", "General", "0", "@") and value.isdigit():
            return value  # a long identifier would lose digits as a float
        try:
            return shown(float(value), code, from_1904=self._from_1904)
        except (ValueError, ArithmeticError):
            return value

    def _string(self, item: Element) -> str:
        """A string's runs, without the phonetic guide that may follow them."""
        runs = (
            part.text or "" if tag == "t" else self._run(part)
            for part in item
            if (tag := name(part)) != "rPh"
        )
        return _unescaped("".join(runs))

    def _run(self, run: Element) -> str:
        text = run.findtext("{*}t") or ""
        if _is_on(run.find("{*}rPr/{*}strike")):
            self._output.remark(STRUCK)
            return ""
        above = run.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None
        return raised(text) if above else text


def outside_cells(package: Package, part: str) -> SheetRows:
    """What stands on a sheet outside its cells."""
    for kind, linked in package.links(part).values():
        if not package.has(linked):
            continue
        if kind == "comments":
            package.output.remark(COMMENTS)
        elif kind == "drawing":
            yield from ((0, [paragraph]) for paragraph in package.drawn_text(linked))
            links = package.links(linked)
            for element in package.xml(linked).iter("{*}blip", "{*}chart"):
                package.follow(element, links)
        elif kind == "package":
            package.output.add_file(linked, package.content(linked))
        elif kind == "oleObject":
            package.output.lacks(OBJECT)


def _unseen_styles(styles: Element) -> Iterator[tuple[str, str]]:
    """The cell styles that strike text out, or show it white on white, each with its warning."""
    fonts = {str(at): font for at, font in enumerate(styles.iterfind("{*}fonts/{*}font"))}
    blank = {
        str(at)
        for at, fill in enumerate(styles.iterfind("{*}fills/{*}fill"))
        if (pattern := fill.find("{*}patternFill")) is not None
        if pattern.get("patternType", "none") == "none" or _is_white(pattern.find("{*}fgColor"))
    }
    if styles.find("{*}dxfs/{*}dxf/{*}fill") is not None:  # a condition may colour any cell
        blank.clear()
    for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        if (font := fonts.get(style.get("fontId", "0"))) is None:
            continue
        if _is_on(font.find("{*}strike")):
            yield str(index), STRUCK
        elif _is_white(font.find("{*}color")) and style.get("fillId", "0") in blank:
            yield str(index), HIDDEN


def _is_on(switch: Element | None) -> bool:
    return switch is not None and switch.get("val", "1") in YES


def _is_white(colour: Element | None) -> bool:
    given = attributes(colour)
    shades = {(key, value.upper()[-6:]) for key, value in given.items()}
    return bool(shades & _WHITE) and not given.get("tint", "").startswith("-")


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


@lru_cache(maxsize=LAST_COLUMN)
def _column(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    if not 0 < number <= LAST_COLUMN:
        raise ValueError("no such column")
    return number - 1
