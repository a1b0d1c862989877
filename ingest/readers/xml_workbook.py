"""Excel 2003's XML workbooks, which accounting systems export under the name of XLS."""

from collections.abc import Iterator
from contextlib import suppress

from sourcemark.ingest.readers import Reading
from sourcemark.ingest.readers.cell_formats import shown
from sourcemark.ingest.readers.lines import sheet_page
from sourcemark.ingest.readers.markup import Element, attributes, text_of

ROOT = "{urn:schemas-microsoft-com:office:spreadsheet}Workbook"

_NAMED_CODES = {
    **dict.fromkeys(("Standard", "Currency"), "#,##0.00"),
    **{"Fixed": "0.00", "Percent": "0.00%", "Euro Currency": '"€"#,##0.00'},
    **dict.fromkeys(("General Number", "Scientific", "Yes/No", "True/False", "On/Off"), ""),
}
_LAST_COLUMN = 16_384


def read_root(root: Element) -> Reading:
    codes = {
        attributes(style).get("ID", ""): attributes(style.find("{*}NumberFormat")).get("Format", "")
        for style in root.iterfind("{*}Styles/{*}Style")
    }
    return Reading(
        tuple(
            sheet_page(number, attributes(sheet).get("Name", ""), _rows(sheet, codes))
            for number, sheet in enumerate(root.iterfind("{*}Worksheet"), 1)
        )
    )


def _rows(sheet: Element, codes: dict[str, str]) -> Iterator[tuple[int, list[str]]]:
    number = 0
    for row in sheet.iterfind("{*}Table/{*}Row"):
        number = int(attributes(row).get("Index", number + 1))
        cells: list[str] = []
        for cell in row.iterfind("{*}Cell"):
            given = attributes(cell)
            cells += [""] * (min(int(given.get("Index", 0)), _LAST_COLUMN) - 1 - len(cells))
            cells.append(_text(cell.find("{*}Data"), codes.get(given.get("StyleID", ""), "")))
            cells += [""] * min(int(given.get("MergeAcross", 0)), _LAST_COLUMN - len(cells))
        yield number, cells


def _text(data: Element | None, code: str) -> str:
    text = "" if data is None else text_of(data)
    match attributes(data).get("Type"):
        case "Number":
            with suppress(ValueError, ArithmeticError):
                is_identifier = not code and text.isdigit()
                return text if is_identifier else shown(float(text), _NAMED_CODES.get(code, code))
        case "DateTime":
            return text[:19].removesuffix("T00:00:00").replace("T", " ").removeprefix("1899-12-31 ")
        case "Boolean":
            return "TRUE" if text == "1" else "FALSE"
    return text
