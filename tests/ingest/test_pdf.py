"""What counts as a PDF's content: forms and stamps do, and text that nobody can see does not."""

import io

import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.annotations import FreeText, Text
from pypdf.generic import NameObject, NumberObject, TextStringObject
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.platypus import Paragraph

from sourcemark.ingest.limits import MAX_PAGES
from sourcemark.ingest.read import read_bytes
from support.paper import lines, pasted, pdf

SHOWN, HIDDEN = "Total 120.00", "Total 999.00"


def read(*pages, **options):
    return read_bytes(pdf(*pages, **options), "a.pdf")


def edited(data, change):
    writer, file = PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    change(writer)
    writer.write(file)
    return read_bytes(file.getvalue(), "a.pdf")


def unpainted(canvas):
    canvas.drawString(50, 600, HIDDEN, mode=3)


def white(canvas):
    canvas.setFillGray(1)
    canvas.drawString(50, 600, HIDDEN)


def transparent(canvas):
    canvas.setFillAlpha(0)
    canvas.drawString(50, 600, HIDDEN)


def off_the_page(canvas):
    canvas.drawString(700, 600, HIDDEN)


def cropped_away(canvas):
    canvas.setCropBox((0, 650, 600, 800))
    canvas.drawString(50, 600, HIDDEN)


def microscopic(canvas):
    canvas.setFont("Helvetica", 1)
    canvas.drawString(50, 600, HIDDEN)


def black_on_black(canvas):
    canvas.rect(40, 590, 200, 30, fill=1)
    canvas.drawString(50, 600, HIDDEN)


def painted_over(canvas):
    canvas.drawString(50, 600, HIDDEN)
    canvas.setFillGray(1)
    canvas.rect(40, 590, 200, 30, fill=1, stroke=0)


def under_a_picture(canvas):
    canvas.drawString(50, 600, HIDDEN)
    pasted(Image.new("L", (8, 8), 200), 40, 590, 200, 30)(canvas)


def clip_to(canvas, *window):
    path = canvas.beginPath()
    path.rect(*window)
    canvas.clipPath(path, stroke=0)


def clipped_away(canvas):
    clip_to(canvas, 300, 300, 50, 50)
    canvas.drawString(50, 600, HIDDEN)


def in_a_form_that_is_clipped_away(canvas):
    canvas.beginForm("inner")
    canvas.drawString(50, 600, HIDDEN)
    canvas.endForm()
    clip_to(canvas, 40, 590, 200, 30)
    canvas.translate(20, -100)
    canvas.doForm("inner")


def white_in_a_nested_form(canvas):
    canvas.beginForm("inner")
    white(canvas)
    canvas.endForm()
    canvas.translate(20, -100)
    canvas.doForm("inner")


@pytest.mark.parametrize(
    "hide",
    [
        *(unpainted, white, transparent, off_the_page, cropped_away, microscopic),
        *(black_on_black, painted_over, under_a_picture, white_in_a_nested_form),
        *(clipped_away, in_a_form_that_is_clipped_away),
    ],
)
def test_invisible_text_is_left_out_with_a_warning(hide):
    document = read(lambda canvas: (lines(SHOWN)(canvas), hide(canvas)))
    assert document.pages[0].text == SHOWN
    assert document.warnings == ("page 1: invisible text was left out",)
    assert not document.partial


def test_an_amount_painted_over_and_typed_again_reads_as_the_new_one():
    def draw(canvas):
        painted_over(canvas)
        canvas.setFillGray(0)
        canvas.drawString(50, 600, SHOWN)

    assert read(draw).pages[0].text == SHOWN


def test_a_number_cut_by_its_cells_edge_stays_whole():
    def draw(canvas):
        clip_to(canvas, 40, 690, 50, 30)
        canvas.drawString(50, 700, "Total 120.00 and more")

    assert read(draw).pages[0].text == SHOWN


def test_a_redaction_takes_only_the_words_under_it():
    def draw(canvas):
        canvas.drawString(50, 700, "Paid to Jane Roe in March")
        canvas.rect(49 + canvas.stringWidth("Paid to "), 697, 44, 12, fill=1, stroke=0)

    assert read(draw).pages[0].text.split() == ["Paid", "to", "in", "March"]


@pytest.mark.parametrize("ground", ["band", "picture", "highlight", "pale"])
def test_text_that_shows_is_kept_whatever_its_colour(ground):
    def draw(canvas):
        if ground == "band":
            canvas.rect(40, 690, 200, 30, fill=1)
        if ground == "picture":
            pasted(Image.new("L", (8, 8), 40), 40, 690, 200, 30)(canvas)
        canvas.setFillGray({"highlight": 0, "pale": 0.85}.get(ground, 1))
        canvas.drawString(50, 700, SHOWN)
        if ground == "highlight":
            canvas.setFillColorRGB(1, 1, 0, alpha=0.4)
            canvas.rect(40, 690, 200, 30, fill=1)

    document = read(draw)
    assert (document.pages[0].text, document.warnings) == (SHOWN, ())


def form(canvas):
    lines("Name: ____________________", "Resident", "Politically exposed", "Country", step=30)(
        canvas
    )
    fields = canvas.acroForm
    fields.textfield(name="name", value="Zoé Martin", x=85, y=696, width=200, height=16)
    fields.checkbox(name="resident", checked=True, x=200, y=667, size=12)
    fields.checkbox(name="exposed", checked=False, x=200, y=637, size=12)
    options = [("France", "FR"), ("Spain", "ES")]
    fields.choice(name="country", value="FR", options=options, x=200, y=605, height=18)
    fields.textfield(name="unused", x=200, y=500)


def test_form_fields_and_check_boxes_stand_beside_their_labels():
    assert [" ".join(line.split()) for line in read(form).pages[0].text.split("\n")] == [
        "Name: Zoé Martin",
        "Resident [x]",
        "Politically exposed [ ]",
        "Country France",
    ]


def test_figures_in_neighbouring_fields_stay_apart():
    def draw(canvas):
        canvas.drawString(50, 715, "Nails")
        canvas.acroForm.textfield(name="count", value="2", x=100, y=700, width=12)
        canvas.acroForm.textfield(name="price", value="150,00", x=112, y=700)

    assert read(draw).pages[0].text == "Nails\t2\t150,00"


def test_a_hidden_field_is_not_content():
    def hide(writer):
        writer.pages[0]["/Annots"][0].get_object()[NameObject("/F")] = NumberObject(2)

    assert "Martin" not in edited(pdf(form), hide).pages[0].text


def test_a_note_typed_on_the_page_is_content():
    note = FreeText(text="Paid on 3 March", rect=(200, 695, 400, 711))
    document = edited(pdf(lines(SHOWN)), lambda writer: writer.add_annotation(0, note))
    assert document.pages[0].text == f"{SHOWN}\tPaid on 3 March"


def test_a_stamp_is_content():
    def stamp(writer):
        note = writer.pages[0]["/Annots"][0].get_object()
        note[NameObject("/Subtype")] = NameObject("/Stamp")
        note[NameObject("/V")] = TextStringObject("")

    def draw(canvas):
        lines(SHOWN)(canvas)
        canvas.acroForm.textfield(name="drawing", value="CANCELLED", x=200, y=500)

    assert edited(pdf(draw), stamp).pages[0].text == f"{SHOWN}\nCANCELLED"


def test_metadata_stays_apart_with_iso_dates():
    stated = {"/Title": "Relevé", "/CreationDate": "D:20260312093000+01'00'", "/ModDate": "soon"}
    document = edited(pdf(lines(SHOWN)), lambda writer: writer.add_metadata(stated))
    assert document.metadata["title"] == "Relevé"
    assert document.metadata["created"] == "2026-03-12T09:30:00+01:00"
    assert "modified" not in document.metadata
    assert document.pages[0].text == SHOWN


def test_an_attached_file_is_read_too():
    document = edited(pdf(lines(SHOWN)), lambda pdf: pdf.add_attachment("note.txt", b"Net 100.00"))
    assert [(a.name, a.document.pages[0].text) for a in document.attachments] == [
        ("note.txt", "Net 100.00")
    ]


def test_a_form_locked_only_against_editing_opens():
    def lock(writer):
        writer.encrypt("", "owner", permissions_flag=0, algorithm="AES-256")

    assert "Zoé Martin" in edited(pdf(form), lock).pages[0].text


def test_a_pdf_that_needs_a_password_says_so():
    assert "needs a password" in read(lines(SHOWN), encrypt=StandardEncryption("secret")).error


def test_a_pdf_cut_short_is_unreadable():
    assert "damaged" in read_bytes(pdf(lines(SHOWN))[:400], "a.pdf").error


def test_a_blank_page_keeps_the_numbers_of_those_after_it():
    document = read(*[lines()] * 200, lines(SHOWN))
    assert (document.pages[-1].number, document.pages[-1].text) == (201, SHOWN)
    assert not document.partial


def test_too_many_pages_are_refused_unread():
    kids = b"3 0 R " * (MAX_PAGES + 1)
    data = (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Count %d/Kids[%b]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R>>endobj\ntrailer<</Root 1 0 R>>\n"
    ) % (MAX_PAGES + 1, kids)
    assert f"the limit is {MAX_PAGES:,}" in read_bytes(data, "a.pdf").error


def test_a_redline_reads_as_it_would_once_accepted():
    def draw(canvas):
        text = "Pay $1,<strike>000</strike><u>500</u> in <strike>30</strike><u>60</u> days"
        paragraph = Paragraph(text)
        paragraph.wrapOn(canvas, 400, 50)
        paragraph.drawOn(canvas, 50, 700)

    document = read(draw)
    assert document.pages[0].text == "Pay $1,500 in 60 days"
    assert document.warnings == ("page 1: struck-out text was left out",)


def test_an_answer_typed_across_its_line_is_not_struck_out():
    document = read(lambda canvas: (lines(SHOWN)(canvas), canvas.line(40, 703, 300, 703)))
    assert (document.pages[0].text, document.warnings) == (SHOWN, ())


def test_what_a_signature_field_shows_is_content():
    def sign(writer):
        writer.pages[0]["/Annots"][0].get_object()[NameObject("/FT")] = NameObject("/Sig")

    def draw(canvas):
        canvas.acroForm.textfield(name="signature", value="Signed 2026-03-12", x=200, y=500)

    assert edited(pdf(draw), sign).pages[0].text == "Signed 2026-03-12"


def test_a_comment_is_reported_and_is_not_content():
    note = Text(text="Should be 999.00", rect=(200, 695, 220, 711))
    document = edited(pdf(lines(SHOWN)), lambda writer: writer.add_annotation(0, note))
    assert document.pages[0].text == SHOWN
    assert document.warnings == ("page 1: comments in the margin were not read",)


def test_a_damaged_page_is_not_taken_for_a_blank_one():
    data = pdf(lines(SHOWN), lines(HIDDEN), pageCompression=1)
    start = data.rindex(b">>\nstream\n") + 15
    document = read_bytes(data[:start] + b"!" * 25 + data[start + 25 :], "a.pdf")
    assert (document.partial, document.warnings) == (True, ("page 2: it is damaged",))


def test_a_page_with_no_drawing_at_all_is_blank():
    document = edited(pdf(lines(SHOWN)), lambda writer: writer.add_blank_page())
    assert (len(document.pages), document.warnings) == (2, ())


def test_a_layer_that_is_switched_off_is_not_content():
    drawing = b"BT /F 10 Tf 50 700 Td (%b) Tj /OC /L BDC 0 -20 Td (%b) Tj EMC ET"
    drawing %= SHOWN.encode(), HIDDEN.encode()
    data = (
        b"%%PDF-1.5\n1 0 obj<</Type/Catalog/Pages 2 0 R"
        b"/OCProperties<</OCGs[5 0 R]/D<</OFF[5 0 R]>>>>>>endobj\n"
        b"2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources"
        b"<</Properties<</L 5 0 R>>/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        b">>endobj\n4 0 obj<</Length %d>>stream\n%b\nendstream endobj\n"
        b"5 0 obj<</Type/OCG/Name(Draft)>>endobj\ntrailer<</Root 1 0 R>>\n"
    ) % (len(drawing), drawing)
    assert read_bytes(data, "a.pdf").pages[0].text == SHOWN
