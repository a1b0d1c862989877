"""Excel 2003's XML workbooks, which accounting systems export under the name of XLS."""

from collections.abc import Iterator
from contextlib import suppress

from sourcemark.ingest.readers import HIDDEN, STRUCK, ReaderOutput
from sourcemark.ingest.readers.markup import Element, attributes, text_of
from sourcemark.ingest.readers.office.output import OfficeOutput, SheetRows
from sourcemark.ingest.readers.sheets.cell_formats import LAST_COLUMN, shown

ROOT = "{urn:schemas-microsoft-com:office:spreadsheet}Workbook"

_NAMED_CODES = {
    **dict.fromkeys(("Standard", "Currency"), "#,##0.00"),
    **{"Fixed": "0.00", "Percent": "0.00%", "Euro Currency": '"€"#,##0.00'},
    **dict.fromkeys(("General Number", "Scientific", "Yes/No", "True/False", "On/Off"), ""),
    **{"General Date": "yyyy-mm-dd h:mm:ss", "General": "", "@": ""},
}


def read_root(root: Element) -> ReaderOutput:
    codes: dict[str, str] = {}
    for style in root.iterfind("{*}Styles/{*}Style"):
        given, own = attributes(style), style.find("{*}NumberFormat")
        inherited = codes.get(given.get("Parent", ""), "") if own is None else ""
        codes[given.get("ID", "")] = attributes(own).get("Format", inherited)
    unseen, output = dict(_unseen_styles(root)), OfficeOutput()
    for sheet in root.iterfind("{*}Worksheet"):
        rows = _rows(sheet, codes, unseen, output)
        is_hidden = "Hidden" in (sheet.findtext("{*}WorksheetOptions/{*}Visible") or "")
        output.add_sheet(attributes(sheet).get("Name", ""), rows, hidden=is_hidden)
    return output.finished({})


def _is_hidden(line: Element) -> bool:
    return attributes(line).get("Hidden") == "1"


def _unseen_styles(root: Element) -> Iterator[tuple[str, str]]:
    for style in root.iterfind("{*}Styles/{*}Style"):
        given, font = attributes(style), attributes(style.find("{*}Font"))
        ground = attributes(style.find("{*}Interior")).get("Color", "#FFFFFF")
        if font.get("StrikeThrough") == "1":
            yield given.get("ID", ""), STRUCK
        elif font.get("Color", "").upper() == ground.upper() and "Parent" not in given:
            yield given.get("ID", ""), HIDDEN


def _rows(
    sheet: Element, codes: dict[str, str], unseen: dict[str, str], output: OfficeOutput
) -> SheetRows:
    if any(map(_is_hidden, sheet.iterfind("{*}Table/*"))):
        output.remark_hidden_cells()
    is_filtered = sheet.find("{*}WorksheetOptions/{*}FilterOn") is not None
    if is_filtered and any(map(_is_hidden, sheet.iterfind("{*}Table/{*}Row"))):
        output.lacks_filtered_rows()
    number = last = 0
    hidden: set[int] = set()
    # A cell with no style has its row's, or else its column's, or else its table's.
    styles: dict[int, str] = {}
    of_table = attributes(sheet.find("{*}Table")).get("StyleID", "")
    for column in sheet.iterfind("{*}Table/{*}Column"):
        first = int(attributes(column).get("Index", last + 1))
        last = min(first + int(attributes(column).get("Span", 0)), LAST_COLUMN)
        spanned = range(max(first, 1) - 1, last)
        hidden.update(spanned if _is_hidden(column) else ())
        if style := attributes(column).get("StyleID"):
            styles |= dict.fromkeys(spanned, style)
    for row in sheet.iterfind("{*}Table/{*}Row"):
        number = int(attributes(row).get("Index", number + 1))
        if _is_hidden(row):
            continue
        cells: list[str] = []
        of_row = attributes(row).get("StyleID")
        for cell in row.iterfind("{*}Cell"):
            given = attributes(cell)
            cells += [""] * (min(int(given.get("Index", 0)), LAST_COLUMN) - 1 - len(cells))
            style = given.get("StyleID") or of_row or styles.get(len(cells), of_table)
            text = "" if len(cells) in hidden else _text(cell.find("{*}Data"), codes.get(style, ""))
            if text and style in unseen:
                output.remark(unseen[style])
            cells.append("" if style in unseen else text)
            cells += [""] * min(int(given.get("MergeAcross", 0)), LAST_COLUMN - len(cells))
        yield number, cells


def _text(data: Element | None, code: str) -> str:
    text = "" if data is None else text_of(data)
    match attributes(data).get("Type"):
        case "Number":
            with suppress(ValueError, ArithmeticError):
                code = _NAMED_CODES.get(code, code)
                is_identifier = not code and text.isdigit()
                return text if is_identifier else shown(float(text), code)
        case "DateTime":
            return text[:19].removesuffix("T00:00:00").replace("T", " ").removeprefix("1899-12-31 ")
        case "Boolean":
            return "TRUE" if text == "1" else "FALSE"
    return text
