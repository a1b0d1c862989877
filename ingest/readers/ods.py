"""OpenDocument spreadsheets: every sheet a page, streamed a row at a time."""

import re
from collections.abc import Iterator
from itertools import groupby

from sourcemark.ingest.readers import Reading
from sourcemark.ingest.readers.cell_formats import shown
from sourcemark.ingest.readers.lines import sheet_page
from sourcemark.ingest.readers.markup import Element, attributes, name, stream
from sourcemark.ingest.readers.opendocument import OpenDocument

_LAST_ROW, _LAST_COLUMN = 1_048_576, 16_384
_TWO_READINGS = re.compile(r"(\D*[1-9]\d{0,2})([.,])(\d{3})(\D*)")


def read(data: bytes) -> Reading:
    document = OpenDocument(data)
    pages = []
    parts = stream(document.open("content.xml"), "{*}table-row", "{*}shapes")
    for number, (table, rows) in enumerate(groupby(parts, _table), 1):
        title = attributes(table).get("name", "")
        pages.append(sheet_page(number, title, _rows(document, rows, number)))
    return document.reading(pages)


def _table(row: Element) -> Element | None:
    tables = list(row.iterancestors("{*}table"))
    return tables[-1] if tables else None


def _rows(
    document: OpenDocument, rows: Iterator[Element], sheet: int
) -> Iterator[tuple[int, list[str]]]:
    number = 1
    for row in rows:
        if name(row) == "shapes":
            document.notes += document.inside(row).splitlines()
            continue
        given = attributes(row)
        repeats = int(given.get("number-rows-repeated", 1))
        if cells := _cells(document, row, sheet):
            if given.get("visibility", "visible") != "visible":
                document.figures.remark(f"sheet {sheet} has hidden rows, which were read")
            yield from ((n, cells) for n in range(number, number + min(repeats, _LAST_ROW)))
        number += repeats
    yield from ((0, [note]) for note in document.notes)
    document.notes.clear()


def _cells(document: OpenDocument, row: Element, sheet: int) -> list[str]:
    cells: list[str] = []
    column = 0
    for cell in row:
        given = attributes(cell)
        end = min(column + int(given.get("number-columns-repeated", 1)), _LAST_COLUMN)
        if name(cell) == "table-cell":
            if text := _text(document.inside(cell).strip(), given):
                cells += [""] * (column - len(cells)) + [text] * (end - column)
            elif "formula" in given and not len(cell) and "string-value" not in given:
                document.figures.lacks(f"sheet {sheet} has formulas with no saved result")
        column = end
    return cells


def _text(displayed: str, given: dict[str, str]) -> str:
    """A cell as the file says it was displayed, unless that has two readings."""
    if "date-value" in given:
        return _date(displayed, given["date-value"].removesuffix("T00:00:00").replace("T", " "))
    if not given.get("value") or given.get("value-type") in ("string", "error"):
        return displayed or given.get("string-value") or given.get("boolean-value", "")
    value, is_percentage = float(given["value"]), given.get("value-type") == "percentage"
    if not displayed or re.fullmatch(r"#+|-?[\d.,]+E[-+]?\d+", displayed):
        code = "General%" if is_percentage else f'General" {given.get("currency", "")}"'
        return shown(value, code)
    if match := _TWO_READINGS.fullmatch(displayed):
        parts_thousands = abs(value) * (100 if is_percentage else 1) >= 999.5
        displayed = match.expand(r"\1\3\4" if parts_thousands else r"\1\2\g<3>0\4")
    return f"-{displayed}" if value < 0 and not re.search("[-−(]", displayed) else displayed


def _date(displayed: str, iso: str) -> str:
    """The date in ISO 8601, less its day where the cell shows only a month and a year."""
    parts = re.findall(r"\d+|[^\W\d]+", displayed)
    year_shown = iso[:4] in parts or (iso[2:4] in parts and iso[2:4] != iso[8:10])
    return iso[:7] if len(parts) == 2 and year_shown else iso
