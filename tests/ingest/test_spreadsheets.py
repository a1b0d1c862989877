import io
from datetime import date

import openpyxl
import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from sourcemark.ingest.read import read_bytes
from support.office import blank_picture, opendocument, xlsx

SHOWN = [
    (0.1 + 0.2, "General", "0.3"),
    (123456789012345, "General", "123456789012345"),
    (1e-7, "General", "0.0000001"),
    (1.234, "General", "1.2340"),
    (1234, "#,##0", "1234"),
    (1234567, "#,##0", "1,234,567"),
    (2.675, "0.00", "2.6750"),
    (100.1 - 100, "0.00", "0.10"),
    (1234.56, '#,##0 "€"', "1,234.56 €"),
    (1250600, "#,##0,", "1,250.6 thousand"),
    (1250600, '0, "kEUR"', "1250.6 kEUR"),
    (12.5, "0.##", "12.5"),
    (0.5, "#.00", "0.50"),
    (-0.001, "0.00", "-0.001"),
    (-1e-13, "0.00", "0.00"),
    (0.125, "0.0%", "12.5%"),
    (1234.5, '"$"#,##0.00', "$1,234.50"),
    (-1234.5, '"$"#,##0.00', "-$1,234.50"),
    (1234.5, "#,##0.00\\ [$€-40C]", "1,234.50 €"),
    (12, "[$CHF-807] 0.00", "CHF 12.00"),
    (-12, "0.00;[Red]0.00", "-12.00"),
    (-12, "#,##0.00_);(#,##0.00)", "(12.00)"),
    (0, '_("$"* #,##0.00_);_("$"* (#,##0.00);_("$"* "-"??_);@', "$0.00"),
    (0, '#,##0.00 "EUR";-#,##0.00 "EUR";"-"?? "EUR"', "0.00 EUR"),
    (4_200_000, '0.0,," M€"', "4.2 M€"),
    (4200, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "4.2K"),
    (12.5, '0.0 "kg"', "12.5 kg"),
    (12.5, 'General" days"', "12.5 days"),
    (123, "00000", "00123"),
    (42, '"INV-"0000', "INV-0042"),
    (12345678, "000-00-0000", "012-34-5678"),
    (123456789, '0#" "##" "##" "##" "##', "01 23 45 67 89"),
    (12345.678, "0.00E+00", "12345.678"),
    (1.5, "# ?/?", "1.5"),
    (1.5, "# ?/4", "1.5"),
    ("00123", "@", "00123"),
    (46093, "dd/mm/yyyy", "2026-03-12"),
    (46093, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2026-03-12"),
    (46093, "m/d/yy;@", "2026-03-12"),
    (46093, "mmm-yy", "2026-03"),
    (46093.75, "yyyy-mm-dd hh:mm", "2026-03-12 18:00"),
    (0.75, "h:mm AM/PM", "18:00"),
    (1.5, "[h]:mm", "36:00"),
    (0, "dd/mm/yyyy", "0"),
    (True, "General", "TRUE"),
]


def as_xlsx():
    def fill(book):
        sheet = book.add_worksheet("S")
        for row, (value, code, _) in enumerate(SHOWN):
            sheet.write(row, 0, value, book.add_format({"num_format": code}))

    return xlsx(fill)


def as_xls():
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("S")
    for row, (value, code, _) in enumerate(SHOWN):
        sheet.write(row, 0, value, xlwt.easyxf(num_format_str=code))
    book.save(buffer)
    return buffer.getvalue()


def lines(data):
    document = read_bytes(data, "file")
    assert document.error is None
    return document.pages[0].text.split("\n")[1:]


@pytest.mark.parametrize("build", [as_xlsx, as_xls])
def test_a_cell_reads_as_its_format_shows_it(build):
    assert lines(build()) == [expected for *_, expected in SHOWN]


def test_every_sheet_is_a_page_whose_cells_keep_their_places():
    def fill(book):
        first, second = book.add_worksheet("Ledger"), book.add_worksheet("Old")
        first.write_row("B2", ["Debit", "Credit"])
        first.write("B4", 10)
        first.write("C5", 20)
        first.write_comment("C5", "Disputed")
        first.insert_textbox("E1", "Draft")
        second.write("A1", "two\nlines")

    document = read_bytes(xlsx(fill), "a.xlsx")
    first, second = document.pages
    assert first.text.split("\n")[:4] == ["[Ledger]", "\tDebit\tCredit", "\t10\t", "\t\t20"]
    assert first.text.split("\n")[4].strip() == "Draft"
    assert (first.sheet, first.rows) == ("Ledger", (0, 2, 4, 5, 0))
    assert (second.number, second.text) == (2, "[Old]\ntwo lines")
    assert (document.warnings, document.partial) == (("comments were not read",), False)


def test_dates_counted_from_1904_are_the_same_dates():
    def fill(book):
        book.add_worksheet().write("A1", date(2026, 3, 12), book.add_format({"num_format": 14}))

    assert lines(xlsx(fill, date_1904=True)) == ["2026-03-12"]


def test_a_formula_gives_its_saved_result():
    data = xlsx(lambda book: book.add_worksheet().write_formula("A1", "=6*7", None, 42))
    assert lines(data) == ["42"]


def test_a_formula_that_was_never_calculated_makes_the_reading_partial():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Total", "=6*7"])
    book.save(buffer)
    document = read_bytes(buffer.getvalue(), "a.xlsx")
    assert document.partial
    assert "no saved result" in document.warnings[0]


def test_an_opendocument_sheet_reads_as_shown_without_expanding_its_blanks():
    def cell(kind, value, displayed):
        key = "date-value" if kind == "date" else "value"
        attributes = f'office:value-type="{kind}" office:{key}="{value}"'
        return f"<table:table-cell {attributes}><text:p>{displayed}</text:p></table:table-cell>"

    cells = [
        cell("date", "2026-03-12", "12/03/26"),
        cell("date", "2026-03-12", "Mar 26"),
        '<table:table-cell table:number-columns-repeated="2"/>',
        cell("currency", 1250.5, "1 250,50 €"),
        cell("percentage", 0.125, "12,5 %"),
        cell("float", 1.234, "1,234"),
        cell("float", 1234, "1,234"),
        cell("currency", 1234.56, "1 235 €"),
        cell("float", 1250600, "1,251"),
        '<table:table-cell table:number-columns-repeated="16000"/>',
    ]
    blank = '<table:table-row table:number-rows-repeated="1000000"/>'
    rows = f"{blank}<table:table-row>{''.join(cells)}</table:table-row>"
    tables = "".join(f'<table:table table:name="{name}">{rows}</table:table>' for name in "AB")
    first, second = read_bytes(opendocument("spreadsheet", tables), "a.ods").pages
    assert (
        first.text == "[A]\n2026-03-12\t2026-03\t\t\t1 250,50 €\t12,5 %"
        "\t1,2340\t1234\t1234.56 €\t1250.6 thousand"
    )
    assert (second.sheet, second.rows) == ("B", (0, 1_000_001))


@pytest.mark.parametrize(("pixels", "attachments"), [(100, []), (600, ["image1.png"])])
def test_a_receipt_pasted_on_a_sheet_is_read_and_a_logo_reported(pixels, attachments):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write("A1", "Expenses")
        torn = blank_picture(pixels, pixels)[:100]
        sheet.insert_image("A3", "receipt.png", {"image_data": io.BytesIO(torn)})

    document = read_bytes(xlsx(fill), "a.xlsx")
    assert [attachment.name for attachment in document.attachments] == attachments
    assert bool(document.warnings) != bool(attachments)


def test_an_xml_workbook_under_the_name_of_xls_reads_as_a_sheet():
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    written = f"""<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">
    <Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>
    <Worksheet ss:Name="Rates"><Table><Row ss:Index="4">
    <Cell><Data ss:Type="DateTime">2026-03-12T00:00:00.000</Data></Cell>
    <Cell ss:Index="3" ss:StyleID="p"><Data ss:Type="Number">0.125</Data></Cell>
    </Row></Table></Worksheet></Workbook>"""
    [page] = read_bytes(written.encode(), "export.xls").pages
    assert (page.text, page.rows) == ("[Rates]\n2026-03-12\t\t12.50%", (0, 4))


def test_an_xml_cell_takes_its_style_from_its_row_or_else_its_column():
    cell = '<Cell><Data Type="Number">0.125</Data></Cell>'
    written = f"""<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">
    <Styles><Style ID="p"><NumberFormat Format="0.0%"/></Style><Style ID="q" Parent="p"/>
    <Style ID="e"><NumberFormat Format="Euro Currency"/></Style></Styles>
    <Worksheet Name="S"><Table><Column Index="2" Span="1" StyleID="q"/><Row>{cell * 4}</Row>
    <Row StyleID="e">{cell * 3}{cell.replace("<Cell", '<Cell StyleID="p"')}</Row>
    </Table></Worksheet></Workbook>"""
    assert read_bytes(written.encode(), "a.xml").pages[0].text.splitlines()[1:] == [
        "0.125\t12.5%\t12.5%\t0.125",
        "€0.125\t€0.125\t€0.125\t12.5%",
    ]


def test_a_raised_or_struck_out_part_of_a_cell_never_lengthens_its_number():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    mark = TextBlock(InlineFont(vertAlign="superscript"), "1")
    old = TextBlock(InlineFont(strike=True), "100")
    book.active.append([CellRichText("250", mark), CellRichText(old, "200")])
    book.save(saved)
    document = read_bytes(saved.getvalue(), "a.xlsx")
    assert document.pages[0].text == "[Sheet]\n250¹\t200"
    assert document.warnings == ("struck-out text was left out",)
