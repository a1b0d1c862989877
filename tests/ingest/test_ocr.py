"""Scans are read by OCR whichever way they lie, and say so when they cannot be."""

import io
import sys
from itertools import accumulate

import pytest
from PIL import Image, ImageChops, ImageOps
from pypdf import PdfWriter
from pypdf.generic import NameObject
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from sourcemark.ingest.pictures import page_png
from sourcemark.ingest.read import read_bytes
from sourcemark.ingest.readers import ocr
from sourcemark.ingest.readers.ocr import image, networks
from support.paper import box_of, lines, pasted, pdf, saved, scan, share_of_ink_in
from support.warm import NoWorkers

SMALL = (300, 150)
# Short, since the time that OCR takes grows with the length of the lines.
TEXT = "Invoice 20417\nDue 1 250.00"
WRITING = lines(*TEXT.split("\n"), x=30, y=110, step=18)


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setattr(networks, "DETECTOR", "absent")


@pytest.fixture(scope="module")
def sheet():
    return scan(WRITING)


def read_pdf(*pages):
    return read_bytes(pdf(*pages, size=SMALL), "a.pdf")


def garbled_pdf():
    """A page whose embedded font does not say which letters it draws."""
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))
    data = pdf(lambda canvas: (canvas.setFont("Vera", 10), WRITING(canvas)), size=SMALL)
    writer, file = PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    for font in writer.pages[0]["/Resources"]["/Font"].values():
        if table := font.get_object().get(NameObject("/ToUnicode")):
            table.get_object().set_data(table.get_object().get_data().replace(b"> <00", b"> <E0"))
    writer.write(file)
    return file.getvalue()


def test_a_photograph_is_turned_as_its_exif_says(sheet):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x0132: "2026:03:12 09:30:00"})
    data = saved(sheet.rotate(90, expand=True), "JPEG", exif=exif)
    document = read_bytes(data, "a.jpg")
    assert document.pages[0].text == TEXT
    assert document.metadata["modified"] == "2026-03-12T09:30:00"
    assert share_of_ink_in(document.pages[0].boxes, page_png(data, 1, width=400)) > 0.97


def shadowed(sheet):
    shade = Image.linear_gradient("L").resize(sheet.size).point(lambda level: 255 - level * 0.7)
    return saved(ImageChops.multiply(sheet, shade))


def see_through(sheet):
    return saved(Image.merge("LA", [Image.new("L", sheet.size), ImageOps.invert(sheet)]))


def sixteen_bits(sheet):
    return saved(sheet.convert("I").point(lambda level: level * 200 + 9000).convert("I;16"))


def faxed(sheet):
    lines_halved = sheet.resize((sheet.width, sheet.height // 2)).point(lambda v: 255 * (v > 150))
    return saved(lines_halved.convert("1"), "TIFF", dpi=(204, 98), compression="group4")


def negative(sheet):
    return saved(ImageOps.invert(sheet))


def faint(sheet):
    return saved(sheet.point(lambda level: 170 + level // 4))


@pytest.mark.parametrize(
    ("spoil", "angle"),
    [
        *((faxed, 0), (shadowed, 4), (see_through, -7), (sixteen_bits, 90)),
        *((saved, 135), (negative, 180), (faint, 273)),
    ],
)
def test_a_scan_is_read_and_boxed_however_it_was_made_and_lies(sheet, spoil, angle):
    turned = sheet.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    page = read_bytes(spoil(turned), "scan").pages[0]
    assert (page.text, page.ocr) == (TEXT, ((0, len(TEXT)),))
    assert share_of_ink_in(page.boxes, page_png(saved(turned), 1, width=400)) > 0.97
    assert all((box.right - box.left) * (box.bottom - box.top) < 0.1 for box in page.boxes)


@pytest.mark.parametrize(("band", "ink"), [(0.7, 0), (0.2, 1)])
def test_a_ruled_table_keeps_its_columns_and_its_tinted_total(band, ink):
    rows = [("Item", "Debit", "Credit"), ("Rent", "850.00", ""), ("Bonus", "", "2500.00")]
    rows.append(("Total", "850.00", "2500.00"))

    def draw(canvas):
        canvas.grid([20, 110, 200, 280], [130, 110, 90, 70, 50])
        canvas.setFillGray(band)
        canvas.rect(20, 50, 260, 20, fill=1)
        for y, row in zip((116, 96, 76, 56), rows, strict=True):
            canvas.setFillGray(ink if y == 56 else 0)
            for x, cell in zip((25, 115, 205), row, strict=True):
                canvas.drawString(x, y, cell)

    text = read_bytes(saved(scan(draw)), "a.png").pages[0].text
    assert text == "\n".join("\t".join(row).rstrip() for row in rows)


@pytest.mark.parametrize(("ruled", "margin"), [(True, 2), (False, 14)])
def test_lone_figures_and_signs_stay_in_their_cells(ruled, margin):
    rows = [("1", "Rent", "1", "850.00", "-850.00"), ("2", "Fee", "12", "1,100.00", "- 12.50")]
    rows.append(("3", "Tax", "7", "0.05", "(33.10)"))

    def draw(canvas):
        widths = (max(map(canvas.stringWidth, cells)) for cells in zip(*rows, strict=True))
        edges = [*accumulate((width + 2 * margin for width in widths), initial=10)]
        if ruled:
            canvas.grid(edges, [130, 116, 102, 88])
        for y, row in zip((119, 105, 91), rows, strict=True):
            for edge, cell in zip(edges[1:], row, strict=True):
                canvas.drawRightString(edge - margin, y, cell)

    text = read_bytes(saved(scan(draw)), "a.png").pages[0].text
    assert text == "\n".join(map("\t".join, rows))


def test_grey_writing_beside_black_is_not_lost_and_writing_up_the_margin_is_read_apart():
    def draw(canvas):
        WRITING(canvas)
        canvas.rotate(90)
        canvas.drawString(50, -140, "Reg 445566")
        canvas.rotate(-90)
        canvas.setFillGray(0.65)
        canvas.drawString(30, 60, "On 12/03/2026")

    text = read_bytes(saved(scan(draw)), "a.png").pages[0].text
    assert text == f"{TEXT}\nOn 12/03/2026\nReg 445566"


def test_accents_signs_and_spaces_are_kept():
    texts = [
        "Paid £1,200.50 and $30",
        "Échéance à régler, reçu 12,50 €",
        "Gebühr für März, Straße 8",
        "Año de emisión, número 4",
        "Quantità già pagata, più IVA",
        "Prestação de serviços, mês 3",
        "Cliënt in België, één keer",
    ]
    page = read_bytes(saved(scan(lines(*texts, x=30, y=130, step=18))), "a.png").pages[0]
    assert page.text.split("\n") == texts


def test_every_page_of_a_tiff_is_read(sheet):
    more = [Image.new("L", sheet.size, 255), scan(lines("Second sheet", y=100))]
    document = read_bytes(saved(sheet, "TIFF", save_all=True, append_images=more), "a.tif")
    assert [page.text for page in document.pages] == [TEXT, "", "Second sheet"]
    assert not document.partial


def test_only_what_is_scanned_is_marked_as_ocr_and_text_typed_on_it_joins_its_line(sheet):
    def draw(canvas):
        pasted(sheet)(canvas)
        canvas.drawString(200, 92, "Paid O0l1")

    typed, scanned = read_pdf(WRITING, draw).pages
    assert (typed.text, typed.ocr) == (TEXT, ())
    assert (scanned.text, scanned.ocr) == (f"{TEXT}\tPaid O0l1", ((0, len(TEXT)),))


def test_a_page_whose_font_gives_garbage_is_read_by_ocr():
    document = read_bytes(garbled_pdf(), "a.pdf")
    assert document.pages[0].text == TEXT
    assert document.pages[0].ocr
    assert "font gives no usable text" in document.warnings[0]


def test_a_scan_that_cannot_be_made_out_leaves_the_document_partly_read():
    nonsense = "00.052 1 eud latoT 6202/30/21 eussi fo etaD 71402 rebmun eciovnI"
    scribble = ImageOps.mirror(scan(lines(nonsense, nonsense, x=9, y=99), dpi=38))
    document = read_pdf(WRITING, pasted(scribble))
    assert (document.partial, document.retryable) == (True, False)
    assert document.warnings[0].startswith("page 2: OCR could read little")


@pytest.mark.parametrize("layer", ["invisible", "under the picture"])
def test_a_scans_own_ocr_layer_is_used_as_ocr(no_ocr, sheet, layer):
    def draw(canvas):
        for index, line in enumerate(TEXT.split("\n")):
            canvas.drawString(30, 110 - 18 * index, line, mode=3 if layer == "invisible" else 0)
        pasted(sheet)(canvas)

    document = read_pdf(draw)
    assert (document.pages[0].text, document.pages[0].ocr) == (TEXT, ((0, len(TEXT)),))
    assert not document.partial


def test_invisible_text_on_a_letterhead_is_no_ocr_layer(no_ocr):
    def draw(canvas):
        pasted(Image.new("L", (8, 8), 240))(canvas)
        WRITING(canvas)
        canvas.drawString(30, 30, "Total due 9.00", mode=3)

    document = read_pdf(draw)
    assert document.pages[0].text == TEXT
    assert document.warnings == ("page 1: invisible text was left out",)


def test_without_its_models_a_scan_is_unreadable_for_now(no_ocr, sheet):
    documents = read_bytes(saved(sheet), "a.png"), read_pdf(pasted(sheet))
    for document in (*documents, read_bytes(garbled_pdf(), "a.pdf")):
        assert "install sourcemark again" in document.error
        assert document.retryable


def test_without_its_models_the_typed_pages_are_still_read(no_ocr, sheet):
    document = read_pdf(WRITING, pasted(sheet), pasted(sheet))
    assert [page.text for page in document.pages] == [TEXT, "", ""]
    assert (document.partial, document.retryable) == (True, True)
    assert document.warnings[0].startswith("pages 2-3: the OCR models")


def test_what_a_broken_ocr_leaves_is_unreadable_and_is_read_once_it_is_mended(desk, monkeypatch):
    monkeypatch.setattr("sourcemark.pipeline.operations.run.Workers", NoWorkers)
    total = scan(lines("Total: EUR 12.00", y=100))
    desk.write(
        "inbox/acme/bill.pdf", pdf(lines("Invoice number: INV-1", y=99), pasted(total), size=SMALL)
    )
    desk.write("inbox/acme/scan.png", saved(total))
    with monkeypatch.context() as broken:
        broken.delattr(ocr, "page", raising=False)
        broken.setitem(sys.modules, f"{ocr.__name__}.page", None)
        summary = desk.run()
    assert summary.status == "partial"
    assert ["install sourcemark again" in each["reason"] for each in summary.missing] == [True] * 2
    assert [each["status"] for each in desk.findings()] == ["found", *["unreadable"] * 3]

    assert desk.run().status == "complete"
    read = desk.findings()[-1]
    assert (read["value"]["amount"], read["confidence"]) == ("12.00", "to_verify")


def test_a_blank_page_with_a_rule_needs_no_ocr(no_ocr):
    assert not read_pdf(WRITING, lambda canvas: canvas.line(20, 20, 280, 20)).partial


def test_a_picture_cut_short_is_unreadable(sheet):
    document = read_bytes(saved(sheet)[:900], "a.png")
    assert "cut short" in document.error
    assert not document.retryable


def test_a_picture_past_the_limit_is_refused(sheet, monkeypatch):
    monkeypatch.setattr(image, "MAX_PIXELS", 1000)
    assert "over the limit" in read_bytes(saved(sheet), "a.png").error


@pytest.mark.parametrize("size", [(1, 1), (3, 4000), (4000, 3), (50, 50)])
def test_a_picture_of_any_shape_with_no_writing_holds_no_text(size):
    data = saved(Image.radial_gradient("L").resize(size))
    assert read_bytes(data, "a.png").error == "it holds no text"


@pytest.mark.parametrize("written_on", [True, False])
def test_a_scan_under_much_typed_text_is_told_from_a_letterhead(no_ocr, sheet, written_on):
    picture = sheet if written_on else scan(lambda canvas: canvas.rect(0, 135, 300, 15, fill=1))
    stamps = (f"Copy {n} was certified by the registry as a true one." for n in range(7))
    legend = lines(*stamps, x=9, y=70, step=11)
    document = read_pdf(lambda canvas: (pasted(picture)(canvas), legend(canvas)))
    assert document.partial == written_on
    assert ("OCR models" if written_on else "letterhead") in document.warnings[0]


def test_the_layer_of_a_skewed_scan_keeps_its_lines(no_ocr, sheet):
    def draw(canvas):
        pasted(sheet)(canvas)
        for index, line in enumerate(TEXT.split("\n")):
            x = 30
            for word in line.split():
                canvas.drawString(x, 110 - 18 * index + x / 50, f"{word} ", mode=3)
                x += canvas.stringWidth(f"{word} ")

    document = read_pdf(draw)
    assert document.pages[0].text == TEXT
    assert document.warnings == ("page 1: the text is the scan's own OCR layer",)


def typed_page(*pictures):
    typed = lines("Forwarded for payment", "Total due")
    return read_bytes(pdf(lambda canvas: [draw(canvas) for draw in (typed, *pictures)]), "a.pdf")


@pytest.mark.parametrize("angle", [3, 90])
def test_a_small_picture_on_a_typed_page_is_read(sheet, angle):
    turned = sheet.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    page = typed_page(pasted(turned, 30, 400, turned.width / 4, turned.height / 4)).pages[0]
    assert page.text == f"Forwarded for payment\nTotal due\n{TEXT}"
    assert page.ocr == ((len(page.text) - len(TEXT), len(page.text)),)
    assert 400 < (1 - box_of(page, "Invoice").top) * 800 < 400 + turned.height / 4


@pytest.mark.parametrize(("words", "y"), [("Invoice number 20417", 5), ("Due 250.00", 780)])
def test_a_line_in_a_picture_at_the_foot_or_head_is_read(words, y):
    document = typed_page(pasted(scan(lines(words, x=4, y=5), size=(110, 16)), 30, y, 110, 16))
    assert words in document.pages[0].text


def test_a_picture_cut_into_bands_is_read_whole(sheet):
    bands = (sheet.crop((0, top, 832, top + 16)) for top in range(0, 416, 16))
    document = typed_page(*(pasted(b, 30, 500 - 4 * n, 208, 4) for n, b in enumerate(bands)))
    assert document.pages[0].text.endswith(TEXT)


def test_a_pasted_amount_joins_its_typed_label():
    amount = scan(lines("EUR 238.80", x=4, y=5), size=(70, 16))
    document = typed_page(lines("Balance", y=400), pasted(amount, 200, 395, 70, 16))
    assert document.pages[0].text.endswith("Balance\tEUR 238.80")


@pytest.mark.parametrize(
    ("words", "y", "needs_ocr"),
    [("Acme Ltd", 400, True), ("Acme 24", 760, False), ("Acme, the best in the west", 760, True)],
)
def test_a_logo_adds_nothing_to_a_typed_page(request, words, y, needs_ocr):
    logo = scan(lines(words, x=4, y=5), (130, 16))
    if not needs_ocr:
        request.getfixturevalue("no_ocr")
        logo.paste(0, (logo.width - logo.height, 0, *logo.size))  # an emblem
    document = typed_page(pasted(logo, 300, y, 260, 32))
    assert (document.pages[0].text, document.warnings) == ("Forwarded for payment\nTotal due", ())
