"""In every format, the text is what a person sees: nothing hidden, and every sign in its place."""

import io
import struct
from email.message import EmailMessage

import olefile
import pytest
import xlwt
from compressed_rtf import compress
from pypdf import PdfWriter
from pypdf.annotations import FreeText
from pypdf.generic import NameObject

from sourcemark.extract.spec.load import load_spec
from sourcemark.ingest.read import read_bytes
from sourcemark.normalize import find_mentions
from support.office import blank_picture, compound, docx, opendocument, outlook, xlsx
from support.paper import pdf
from support.pointing import stated


def text(data, name="file"):
    document = read_bytes(data, name)
    assert document.error is None
    return "\n".join(page.text for page in document.pages).strip()


def unseen_in_xlsx():
    def fill(book):
        sheet, draft = book.add_worksheet("Bill"), book.add_worksheet("Draft")
        struck = book.add_format({"font_strikeout": True})
        sheet.write_row("A1", ["Total", 1, 2, 3, 50])
        sheet.set_column("B:B", options={"hidden": True})
        sheet.write("C1", 2, struck)
        sheet.write("D1", 3, book.add_format({"font_color": "white"}))
        sheet.write("A2", 4)
        sheet.set_row(1, options={"hidden": True})
        sheet.write("A3", "Paid", book.add_format({"font_color": "white", "bg_color": "navy"}))
        sheet.write_comment("E1", "6")
        draft.write("A1", 7)
        draft.hide()

    return xlsx(fill)


def unseen_in_xls():
    book, saved = xlwt.Workbook(), io.BytesIO()
    sheet, draft = book.add_sheet("Bill"), book.add_sheet("Draft")
    looks = ["", "", "font: struck_out on", "font: colour white", ""]
    for column, (value, look) in enumerate(zip(["Total", 1, 2, 3, 50], looks, strict=True)):
        sheet.write(0, column, value, xlwt.easyxf(look))
    sheet.write(1, 0, 4)
    sheet.col(1).hidden = sheet.row(1).hidden = True
    sheet.write(
        2, 0, "Paid", xlwt.easyxf("font: colour white; pattern: pattern solid, fore_colour blue")
    )
    draft.write(0, 0, 7)
    draft.visibility = 1
    book.save(saved)
    return saved.getvalue()


def unseen_in_ods():
    def cell(words, style="plain"):
        stored = f'office:value-type="float" office:value="{words}"' * words.isdigit()
        opening = f'<table:table-cell table:style-name="{style}" {stored}>'
        return f"{opening}<text:p>{words}</text:p></table:table-cell>"

    styles = """<style:style style:name="struck"><style:text-properties
    style:text-line-through-style="solid"/></style:style>
    <style:style style:name="white"><style:text-properties style:color="#ffffff"/></style:style>
    <style:style style:name="head"><style:text-properties style:color="#ffffff"/>
    <style:table-cell-properties style:background-color="#000080"/></style:style>
    <style:style style:name="off"><style:table-properties table:display="false"/></style:style>"""
    first = cell("Total") + cell("1") + cell("2", "struck") + cell("3", "white") + cell("50")
    tables = f"""<table:table table:name="Bill"><table:table-column/>
    <table:table-column table:visibility="collapse"/><table:table-row>{first}</table:table-row>
    <table:table-row table:visibility="collapse">{cell("4")}</table:table-row>
    <table:table-row>{cell("Paid", "head")}</table:table-row></table:table>
    <table:table table:name="Draft" table:style-name="off">
    <table:table-row>{cell("7")}</table:table-row></table:table>"""
    return opendocument("spreadsheet", tables, styles=styles)


def unseen_in_xml():
    def cell(words, style=""):
        return f'<Cell StyleID="{style}"><Data Type="String">{words}</Data></Cell>'

    return f"""<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">
    <Styles><Style ID="s"><Font StrikeThrough="1"/></Style><Style ID="w"><Font Color="#FFFFFF"/>
    </Style></Styles><Worksheet Name="Bill"><Table><Column Index="2" Hidden="1"/>
    <Row>{cell("Total")}{cell(1)}{cell(2, "s")}{cell(3, "w")}{cell(50)}</Row>
    <Row Hidden="1">{cell(4)}</Row><Row>{cell("Paid")}</Row></Table></Worksheet>
    <Worksheet Name="Draft"><Table><Row>{cell(7)}</Row></Table>
    <WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet>
    </Workbook>""".encode()


@pytest.mark.parametrize("build", [unseen_in_xlsx, unseen_in_xls, unseen_in_ods, unseen_in_xml])
def test_a_workbook_gives_only_the_cells_on_show(build):
    document = read_bytes(build(), "file")
    assert [page.text for page in document.pages] == ["[Bill]\nTotal\t\t\t\t50\nPaid\t\t\t\t", ""]
    assert "sheet 2 is hidden, and was left out" in document.warnings
    assert not document.partial


def record(kind, body=b""):
    return struct.pack("<HH", kind, len(body)) + body


def unfinished_xls():
    """A workbook's stream, with a hidden row, less the record that ends its sheet."""
    book, saved = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("S")
    sheet.write(0, 0, "Bill")
    sheet.write(1, 0, 10)
    sheet.row(1).hidden = True
    book.save(saved)
    return olefile.OleFileIO(saved).openstream("Workbook").read().rstrip(b"\0")[:-1]


def filtered_xlsx():
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["Amount", 10, 20])
        sheet.autofilter("A1:A3")
        sheet.filter_column("A", "x == 20")
        sheet.set_row(1, options={"hidden": True})

    return xlsx(fill)


def filtered_xls():
    return compound({"Workbook": unfinished_xls() + record(0x9B) + record(0x0A)})


def filtered_xml():
    options = b"</Table><WorksheetOptions><FilterOn/></WorksheetOptions>"
    return unseen_in_xml().replace(b"</Table>", options, 1)


@pytest.mark.parametrize("build", [filtered_xlsx, filtered_xls, filtered_xml])
def test_a_filtered_table_is_not_passed_off_as_whole(build):
    document = read_bytes(build(), "file")
    assert document.partial
    assert "a filter hides rows of sheet 1; clear it and save the file" in document.warnings


def test_an_old_workbook_with_an_embedded_object_is_partly_read():
    streams = {"Workbook": unfinished_xls() + record(0x0A), "MBD0001A2B3": {"CONTENTS": b"%PDF-"}}
    document = read_bytes(compound(streams), "a.xls")
    assert document.partial and "an embedded object was not read" in document.warnings


def test_an_old_workbook_gives_its_text_boxes_and_pictures():
    torn = blank_picture(600, 600)[:100]
    stream = unfinished_xls() + (
        record(0x5D, struct.pack("<5H12x4x", 0x15, 18, 6, 1, 0))
        + record(0x1B6, bytes(10) + struct.pack("<HH4x", 9, 8))
        + record(0x3C, b"\0Total: 50")
        + record(0x3C, struct.pack("<H6x", 9))
        + record(0xEB, b"\0\x6e\x1e\xf0" + struct.pack("<I17x", 17 + len(torn)) + torn)
        + record(0x0A)
    )
    document = read_bytes(compound({"Workbook": stream}), "a.xls")
    assert document.error is None
    assert document.pages[0].text == "[S]\nBill\nTotal: 50"
    assert [(each.name, each.document.size) for each in document.attachments] == [
        ("picture-1.png", 100)
    ]


def run(words, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{words}</w:t></w:r>"


WHITE = run("9", '<w:color w:val="FFFFFF"/>')
LIFTED = run("95", '<w:position w:val="8"/>')
NOTE = "<office:annotation><text:p>Total 9</text:p></office:annotation>"
LINE = ".was::after{content:'';position:absolute;left:0;right:0;top:50%;border-top:1px solid}"


@pytest.mark.parametrize(
    ("data", "seen"),
    [
        (docx(f"<w:tbl><w:tr><w:tc><w:p>{run('5')}{WHITE}</w:p></w:tc></w:tr></w:tbl>"), "5"),
        (docx(f"<w:p>{run('$5')}{LIFTED}</w:p>"), "$5⁹⁵"),
        (opendocument("text", f"<text:p>5{NOTE}</text:p>"), "5"),
        (rb"{\rtf1 5{\*\annotation Total 9}}", "5"),
        (rb"{\rtf1{\colortbl;\red255\green255\blue255;}5{\cf1 9}}", "5"),
        (rb"{\rtf1{\colortbl;\red255\green255\blue255;\red0;}\cbpat2\cf1 9}", "9"),
        (b'<p>$5<span style="vertical-align:top;margin-left:1px">95</span>', "$5⁹⁵"),
        (b"<p><b>$5</b><small>95</small>", "$5⁹⁵"),
        (b'<p><span>20</span><span style="font-size:10pt">25</span>', "2025"),
        (f"<style>{LINE}</style><p class=was>Sum<p><i class=was>$9</i> $5".encode(), "Sum\n$5"),
    ],
    ids=lambda given: given if isinstance(given, str) else "file",
)
def test_a_text_gives_only_the_figures_on_show(data, seen):
    assert text(data) == seen


def page(*words, lines=(), boxes=(), ink=0):
    """Each of `words` is an x, a text and perhaps a y."""

    def draw(canvas):
        for line in lines:
            canvas.line(*line)
        for box in boxes:
            canvas.rect(*box)
        for x, written, *y in words:
            canvas.drawString(x, *y or [700], written)
            canvas.setFillGray(ink)

    return pdf(draw)


TWICE = [
    (100 + 5.6 * at - 2.8 * (at > 4) + shift, char)
    for at, char in enumerate("1100.00")
    for shift in (0, 0.9)
]
NIL = [
    (50, "Fees:"),
    (200, "-"),
    (300, "80.00"),
    (200, "10.00", 686),
    (300, "20.00", 686),
    (50, "Rent", 686),
]


@pytest.mark.parametrize(
    ("data", "seen"),
    [
        (page((50, "Due"), (100, "80.00"), lines=[(93, 703, 98, 703)]), "Due\t-80.00"),
        (page((70, "10.00"), (103, "80.00"), lines=[(96, 703, 101, 703)]), "10.00\t80.00"),
        (page((50, "Due"), (200, "-"), (300, "80.00"), boxes=[(196, 695, 135, 16)]), "Due\t-80.00"),
        (page((50, "Due"), (200, "-"), (300, "80.00")), "Due\t-\t80.00"),
        (page(*NIL), "Fees:\t-\t80.00\nRent\t10.00\t20.00"),
        (page((50, "90.00"), (100, "80.00"), lines=[(49, 699, 76, 708)]), "80.00"),
        (page(*TWICE), "1100.00"),
        (page((50, "80.00", 650), (50, "Total 90.00"), lines=[(0, 703, 500, 703)], ink=1), "80.00"),
    ],
    ids=["drawn", "range", "cell edge", "separator", "nil", "slashed", "twice", "white on a rule"],
)
def test_a_pdf_gives_each_figure_as_it_shows(data, seen):
    assert text(data) == seen


def test_a_reviewers_marks_on_a_pdf_give_no_value():
    writer, saved = (
        PdfWriter(clone_from=io.BytesIO(page((50, "90.00"), (100, "80.00")))),
        io.BytesIO(),
    )
    writer.add_annotation(
        0, FreeText(text="Total 70.00", rect=(50, 600, 200, 620), background_color="ffff99")
    )
    strike = FreeText(text="", rect=(49, 698, 76, 709))
    strike[NameObject("/Subtype")] = NameObject("/StrikeOut")
    writer.add_annotation(0, strike)
    writer.write(saved)
    assert text(saved.getvalue()) == "80.00"


@pytest.mark.parametrize(
    ("written", "encoding"),
    [
        ("Faktura za usługi\nRazem do zapłaty: 120,00 zł", "cp1250"),
        ("Счёт\nИтого: 120 руб.", "cp1251"),
        ("Invoice 12\nTotal: £1,250.00\nVAT £250.00", "cp1252"),
        ("Société Générale\nTotal à payer : 12,00 €", "cp1252"),
    ],
)
def test_windows_code_pages_are_told_apart(written, encoding):
    assert text(written.encode(encoding), "a.txt") == written


def test_a_mail_saved_as_utf_16_gives_its_attachment():
    mail = EmailMessage()
    mail["From"] = "a@example.com"
    mail.add_attachment(b"Total 50", maintype="text", subtype="plain", filename="bill.txt")
    [attached] = read_bytes(mail.as_string().encode("utf-16"), "a.eml").attachments
    assert attached.document.pages[0].text == "Total 50"


def test_a_saved_page_has_its_own_styles_and_not_the_day_it_was_saved():
    saved = EmailMessage()
    saved["From"], saved["Date"] = "<Saved by Blink>", "Sat, 5 Apr 2031 09:12:44 +0100"
    saved.set_content('<link rel=stylesheet href="a.css"><p><i>$9</i> $5', subtype="html")
    saved.add_related(
        "i{display:none}", subtype="css", headers=["Content-Location: http://x/a.css"]
    )
    assert text(saved.as_bytes(), "a.mhtml") == "$5"


def test_outlook_mail_is_read_in_its_code_page_and_from_html_inside_rich_text():
    rich = rb"""{\rtf1\ansi\fromhtml1{\*\htmltag1 <table><tr><td>}\htmlrtf {\htmlrtf0 12\htmlrtf }x
    \htmlrtf0{\*\htmltag1 </td><td>}96.00{\*\htmltag1 </td></tr></table>}}"""
    assert text(compound(outlook({0x1009: compress(rich)}))) == "12\t96.00"
    narrow = outlook({0x3FDE: 28597}) | {"__substg1.0_1000001E": "Σύνολο 5 €".encode("cp1253")}
    assert text(compound(narrow)) == "Σύνολο 5 €"


@pytest.mark.parametrize(
    ("markup", "total"),
    [
        ("$19<sup>99</sup>", "19.99"),
        ("$19.<sup>99</sup>", "19.99"),
        ("$1,250<sup>95</sup>", "1250.95"),
        ("19<sup>99</sup> €", "19.99"),
    ],
)
def test_raised_digits_are_cents_unless_a_footnote_has_them(markup, total):
    assert stated(f"<p>Total: {markup}", load_spec("invoice"))["total"] == total
    [marked] = find_mentions(text(f"<p>{markup}<p><sup>{total[-2:]}</sup> See the terms.".encode()))
    assert len(marked.candidates) == 2


@pytest.mark.parametrize("heading", ["Currency: EUR", "In thousands of euros"])
def test_a_sheet_gives_its_stored_total_and_no_seller_from_its_name(heading):
    def fill(book):
        sheet = book.add_worksheet("Northwind Export")
        sheet.write_column("A1", ["Invoice", heading, "Total"])
        sheet.write("B3", 1250600, book.add_format({"num_format": "#,##0,"}))

    found = stated(xlsx(fill), load_spec("invoice"))
    assert found["total"] == "1250600"
    assert "Northwind" not in found.get("seller", "")
