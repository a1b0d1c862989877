"""OpenDocument spreadsheets: every sheet a page, streamed a row at a time."""

import math
import re
from collections.abc import Iterator
from itertools import groupby

from sourcemark.domain.documents import decimal_point
from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.markup import Element, attributes, name, stream, text_of
from sourcemark.ingest.readers.office.opendocument import OpenDocument
from sourcemark.ingest.readers.office.output import SheetRows
from sourcemark.ingest.readers.sheets.cell_formats import LAST_COLUMN, scale_word, shown, stored

_LAST_ROW = 1_048_576
_ONE_FIGURE = re.compile(r"(\D*)(\d(?:[\d\s.,'’]*\d)?)(\D*)")
_TWO_READINGS = re.compile(r"(\D*[1-9]\d{0,2})([.,])(\d{3})(\D*)")


def read(data: bytes) -> ReaderOutput:
    document = OpenDocument(data)
    if document.has("styles.xml"):
        document.learn_styles(document.xml("styles.xml"))
    for table, rows in groupby(_parts(document), _table):
        title, display = attributes(table).get("name", ""), document.look(table).get("display")
        document.output.add_sheet(title, _rows(document, rows), hidden=display == "false")
    return document.finished("meta.xml")


def _parts(document: OpenDocument) -> Iterator[Element]:
    tags = ("{*}automatic-styles", "{*}table-column", "{*}table-row", "{*}shapes")
    for part in stream(document.open("content.xml"), *tags):
        if name(part) == "automatic-styles":
            document.learn_styles(part)
        else:
            yield part


def _table(row: Element) -> Element | None:
    tables = list(row.iterancestors("{*}table"))
    return tables[-1] if tables else None


def _rows(document: OpenDocument, rows: Iterator[Element]) -> SheetRows:
    number = 1
    columns: list[dict[str, str]] = []
    for row in rows:
        if name(row) == "shapes":
            document.notes += document.inside(row).splitlines()
            continue
        given = attributes(row)
        if name(row) == "table-column":
            across = int(given.get("number-columns-repeated", 1))
            columns += [given] * min(across, LAST_COLUMN - len(columns))
            continue
        repeats = int(given.get("number-rows-repeated", 1))
        cells = _cells(document, row, columns)
        if cells and given.get("visibility") == "filter":
            document.output.lacks_filtered_rows()
        elif cells and given.get("visibility") == "collapse":
            document.output.remark_hidden_cells()
        elif cells:
            yield from ((n, cells) for n in range(number, number + min(repeats, _LAST_ROW)))
        number += repeats
    yield from ((0, [note]) for note in document.notes)
    document.notes.clear()


def _cells(document: OpenDocument, row: Element, columns: list[dict[str, str]]) -> list[str]:
    cells: list[str] = []
    column = 0
    for cell in row:
        given = attributes(cell)
        end = min(column + int(given.get("number-columns-repeated", 1)), LAST_COLUMN)
        if name(cell) == "table-cell":
            if "style-name" not in given and len(cell) and column < len(columns):
                cell.set("style-name", columns[column].get("default-cell-style-name", "-"))
            displayed = document.text(cell).strip()
            is_left_out = not displayed and any(text_of(p).strip() for p in cell.iterfind("{*}p"))
            if not is_left_out and (text := _text(displayed, given)):
                cells += [""] * (column - len(cells)) + [text] * (end - column)
                for at, line in enumerate(columns[column:end], column):
                    if line.get("visibility", "visible") != "visible":
                        document.output.remark_hidden_cells()
                        cells[at] = ""
            elif "formula" in given and not len(cell) and "string-value" not in given:
                sheet = document.output.number
                document.output.lacks(f"sheet {sheet} has formulas with no saved result")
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
    if whole := _unrounded(displayed, abs(value) * (100 if is_percentage else 1)):
        displayed = whole
    elif match := _TWO_READINGS.fullmatch(displayed):
        parts_thousands = abs(value) * (100 if is_percentage else 1) >= 999.5
        displayed = match.expand(r"\1\3\4" if parts_thousands else r"\1\2\g<3>0\4")
    return f"-{displayed}" if value < 0 and not re.search("[-−(]", displayed) else displayed


def _unrounded(displayed: str, value: float) -> str | None:
    """The cell with the stored number for its figure, if its format rounds or scales that."""
    if value < 1e-9 or not (match := _ONE_FIGURE.fullmatch(displayed)):
        return None
    before, figure, after = match.groups()
    exact, digits = stored(value), int(re.sub(r"\D", "", figure))
    decimals = last[1] if (last := re.search(r"[.,](\d+)$", figure)) else ""
    if digits in (exact, exact.scaleb(len(decimals))):
        return None
    seen = digits / 10 ** (0 if len(decimals) == 3 and value >= 999.5 else len(decimals))
    power = min(0, 3 * round(math.log10(seen / value) / 3)) if seen else 0
    whole = decimal_point(f"{exact.scaleb(power).normalize():f}")
    return before + whole + scale_word(power, before + after) + after


def _date(displayed: str, iso: str) -> str:
    """The date in ISO 8601, less its day where the cell shows only a month and a year."""
    parts = re.findall(r"\d+|[^\W\d]+", displayed)
    year_shown = iso[:4] in parts or (iso[2:4] in parts and iso[2:4] != iso[8:10])
    return iso[:7] if len(parts) == 2 and year_shown else iso
