"""Excel workbooks: every sheet a page, streamed a row at a time."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from sourcemark.ingest.document import Page
from sourcemark.ingest.readers import Reading
from sourcemark.ingest.readers.cell_formats import BUILT_IN, shown
from sourcemark.ingest.readers.figures import Figures
from sourcemark.ingest.readers.lines import raised, sheet_page
from sourcemark.ingest.readers.markup import Element, attributes, name, stream
from sourcemark.ingest.readers.ooxml import Package, area_of

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_YES = ("1", "true")
_LAST_COLUMN = 16_384


def read(data: bytes) -> Reading:
    return _Workbook(Package(data)).reading()


class _Workbook:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._part = package.main_part("xl/workbook.xml")
        self._root = package.xml(self._part)
        self._from_1904 = attributes(self._root.find("{*}workbookPr")).get("date1904") in _YES
        self._figures = Figures()
        self._strings = [
            self._string(item)
            for part in package.linked(self._part, "sharedStrings")
            if package.has(part)
            for item in stream(package.open(part), "{*}si")
        ]
        self._codes: dict[str | None, str] = {}
        for part in filter(package.has, package.linked(self._part, "styles")):
            styles = package.xml(part)
            codes = BUILT_IN | {
                int(code.get("numFmtId", 0)): code.get("formatCode", "")
                for code in styles.iterfind("{*}numFmts/{*}numFmt")
            }
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                self._codes[str(index)] = codes.get(int(style.get("numFmtId", 0)), "")

    def reading(self) -> Reading:
        links = self._package.links(self._part)
        pages: list[Page] = []
        for sheet in map(attributes, self._root.iterfind("{*}sheets/{*}sheet")):
            if link := links.get(sheet.get("id", "")):
                number = len(pages) + 1
                rows = chain(self._rows(link.part, number), self._notes(link.part))
                pages.append(sheet_page(number, sheet["name"], rows))
                if sheet.get("state", "visible") != "visible" and pages[-1].text:
                    self._figures.remark(f"sheet {number} is hidden, and was read")
        return self._figures.reading(pages, self._package.metadata())

    def _rows(self, part: str, sheet: int) -> Iterator[tuple[int, list[str]]]:
        number = 0
        for row in stream(self._package.open(part), "{*}row", "{*}col"):
            if row.get("hidden") in _YES:
                self._figures.remark(f"sheet {sheet} has hidden rows or columns, which were read")
            if name(row) == "row":
                number = int(row.get("r") or number + 1)
                yield number, self._cells(row, sheet)

    def _cells(self, row: Element, sheet: int) -> list[str]:
        cells: list[str] = []
        column = -1
        for cell in row:
            reference = cell.get("r")
            column = _column(reference.rstrip("0123456789")) if reference else column + 1
            if len(cell) and (text := self._text(cell, sheet)):
                if column >= len(cells):
                    cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        return cells

    def _text(self, cell: Element, sheet: int) -> str:
        kind, value, is_formula = cell.get("t"), None, False
        for child in cell:
            if (tag := name(child)) == "v":
                value = child.text
            elif tag == "is":
                return self._string(child)
            is_formula |= tag == "f"
        if not value:
            if is_formula and kind != "str":
                self._figures.lacks(
                    f"sheet {sheet} has formulas with no saved result; open and save it in Excel"
                )
            return ""
        match kind:
            case "s":
                return self._strings[int(value)]
            case "b":
                return "TRUE" if value in _YES else "FALSE"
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

    def _notes(self, part: str) -> Iterator[tuple[int, list[str]]]:
        """What stands on a sheet outside its cells."""
        package = self._package
        for kind, linked in package.links(part).values():
            if not package.has(linked):
                continue
            if kind == "comments":
                for comment in package.xml(linked).iterfind(".//{*}comment"):
                    note = " ".join(map(self._string, comment))
                    yield 0, [f"Note on {comment.get('ref')}: {note}"]
            elif kind == "drawing":
                yield from ((0, [paragraph]) for paragraph in package.drawn_text(linked))
                self._add_pictures(linked)
                if package.linked(linked, "chart"):
                    self._figures.remark("charts were not read")
            elif kind == "package":
                self._figures.files[linked.rpartition("/")[2]] = package.content(linked)
            elif kind == "oleObject":
                self._figures.lacks("an embedded object was not read")

    def _add_pictures(self, drawing: str) -> None:
        links = self._package.links(drawing)
        for picture in self._package.xml(drawing).iter("{*}blip"):
            link = links.get(attributes(picture).get("embed", ""))
            if link and self._package.has(link.part):
                content = self._package.content(link.part)
                self._figures.add_picture(link.part, content, area_of(picture))

    def _string(self, item: Element) -> str:
        """A string's runs, without the phonetic guide that may follow them."""
        runs = (
            part.text or "" if tag == "t" else self._run(part)
            for part in item
            if (tag := name(part)) != "rPh"
        )
        return _unescaped("".join(runs))

    def _run(self, run: Element) -> str:
        text, strike = run.findtext("{*}t") or "", run.find("{*}rPr/{*}strike")
        if strike is not None and strike.get("val", "1") in _YES:
            self._figures.remark("struck-out text was left out")
            return ""
        above = run.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None
        return raised(text) if above else text


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


@lru_cache(maxsize=_LAST_COLUMN)
def _column(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    if not 0 < number <= _LAST_COLUMN:
        raise ValueError("no such column")
    return number - 1
