"""A PDF's text comes out in the rows, cells and order in which a person reads it."""

import random

import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, Table

from sourcemark.ingest.read import read_bytes
from support import needs
from support.paper import box_of, lines, pdf

STATEMENT = [
    ["Date", "Description", "Debit", "Credit", "Balance"],
    ["01/03/2026", "Opening balance", "", "", "1 000,00"],
    ["02/03/2026", "Salary for the month of March", "", "2 500,00", "3 500,00"],
    ["03/03/2026", "Rent", "850,00", "", "2 650,00"],
    ["", "Refund", "", "5,00", "2 655,00"],
    ["05/03/2026", "Car", "12 000,00", "", "-9 345,00"],
]
PROSE = [
    "The supplier shall deliver the goods to the place that is named in the order, and shall bear "
    "the risk of loss until the buyer has signed for them at that place on a working day.",
    "The buyer shall pay each invoice within thirty days of its date, and any sum that is late "
    "shall carry interest at the rate that the central bank has set for that half of the year.",
    "Either party may end this agreement by giving notice in writing to the other, and the notice "
    "takes effect on the last day of the month after the one in which it was received.",
]


def text_of(draw):
    return read_bytes(pdf(draw), "a.pdf").pages[0].text


def cells_of(draw):
    rows = [line.split("\t") for line in text_of(draw).split("\n")]
    return [row + [""] * (max(map(len, rows)) - len(row)) for row in rows]


def table(rows, heading="RIGHT", figures="RIGHT", widths=(70, 170, 90, 90, 90), style=()):
    def draw(canvas):
        aligned = [("ALIGN", (2, 0), (-1, 0), heading), ("ALIGN", (2, 1), (-1, -1), figures)]
        drawn = Table(rows, widths, style=[*aligned, *style])
        drawn.drawOn(canvas, 30, 700 - drawn.wrapOn(canvas, 600, 800)[1])

    return draw


def paragraph(canvas, text, x, top, width, **style):
    drawn = Paragraph(text, ParagraphStyle("prose", **style))
    drawn.drawOn(canvas, x, top - drawn.wrapOn(canvas, width, 800)[1])


@pytest.mark.parametrize("heading", ["LEFT", "CENTER", "RIGHT"])
@pytest.mark.parametrize("figures", ["LEFT", "CENTER", "RIGHT"])
def test_an_empty_cell_shifts_nothing_however_the_columns_are_aligned(heading, figures):
    assert cells_of(table(STATEMENT, heading, figures)) == STATEMENT


def test_a_column_with_nothing_in_it_keeps_its_place():
    rows = [STATEMENT[0], STATEMENT[2], STATEMENT[4]]
    assert cells_of(table(rows, "LEFT")) == rows


def test_random_statements_keep_every_cell_in_its_column():
    chance = random.Random(1)
    for _ in range(60):
        rows = [STATEMENT[0]]
        for day in range(10, chance.randint(12, 25)):
            amount = f"{chance.randint(1, 10 ** chance.randint(1, 6)):,}.00".replace(",", " ")
            words = " ".join(PROSE[0].split()[: chance.randint(1, 6)])
            rows.append([f"{day}/03/2026", words, *chance.sample([amount, ""], 2), "10.00"])
        style = [
            ("FONTSIZE", (0, 0), (-1, -1), chance.choice([7, 8, 10])),
            ("TOPPADDING", (0, 0), (-1, -1), chance.choice([0, 3, 10, 22])),
            ("ROWBACKGROUNDS", (0, 0), (-1, -1), ["#eeeeee", None]),
        ]
        assert (
            cells_of(table(rows, chance.choice(["LEFT", "CENTER", "RIGHT"]), style=style)) == rows
        )


def test_a_table_drawn_column_by_column_still_reads_row_by_row():
    def draw(canvas):
        for column in (4, 2, 0, 3, 1):
            for index, row in enumerate(STATEMENT):
                canvas.drawString((30, 100, 270, 360, 450)[column], 700 - 14 * index, row[column])

    assert cells_of(draw) == STATEMENT


def test_a_table_typed_with_spaces_keeps_its_columns():
    def draw(canvas):
        canvas.setFont("Courier", 9)
        lines(*("{:12}{:30}{:>11}{:>11}{:>11}".format(*row) for row in STATEMENT))(canvas)

    assert cells_of(draw) == STATEMENT


def test_a_wrapped_description_stays_under_its_heading():
    rows = [*STATEMENT[:3], ["", "and a second line", "", "", ""], *STATEMENT[3:]]
    assert cells_of(table(rows)) == rows


def test_two_numbers_in_close_columns_never_read_as_one():
    def draw(canvas):
        canvas.drawRightString(200, 700, "2")
        canvas.drawString(206, 700, "150,00")

    assert text_of(draw) == "2\t150,00"


@pytest.mark.parametrize("font", ["Helvetica", "Times-Roman", "Courier"])
@pytest.mark.parametrize("space", [" ", "\xa0", None])
def test_a_thousands_space_is_never_a_tab(font, space):
    def draw(canvas):
        canvas.setFont(font, 10)
        if space:
            canvas.drawString(50, 700, f"1{space}250{space}000,00")
        else:
            for start, piece in ((0, "1"), (2, "250"), (6, "000,00")):
                canvas.drawString(50 + canvas.stringWidth("1 250 "[:start]), 700, piece)

    assert text_of(draw) == "1 250 000,00"


@pytest.mark.parametrize("spacing", [1, 3, 6])
@pytest.mark.parametrize("letter_by_letter", [False, True])
def test_letter_spaced_words_stay_words(spacing, letter_by_letter):
    def draw(canvas):
        if not letter_by_letter:
            return canvas.drawString(50, 700, "INVOICE TOTAL 2026", charSpace=spacing)
        x = 50
        for letter in "INVOICE TOTAL 2026":
            canvas.drawString(x, 700, letter.strip())
            x += canvas.stringWidth(letter) + spacing
        return None

    assert text_of(draw) == "INVOICE TOTAL 2026"


def test_a_footnote_mark_adds_no_digit_to_an_amount():
    text = text_of(lambda canvas: paragraph(canvas, "Revenue 250<super>1</super>", 50, 700, 300))
    assert text == "Revenue 250¹"


def test_text_drawn_twice_to_look_bold_is_read_once():
    def draw(canvas):
        canvas.drawString(50, 700, "Total 12.00")
        canvas.drawString(50.3, 700, "Total 12.00")

    assert text_of(draw) == "Total 12.00"


@pytest.mark.parametrize(("count", "offset", "alignment"), [(2, 0, 0), (2, 5, 4), (3, 0, 4)])
def test_columns_of_prose_do_not_interleave(count, offset, alignment):
    def draw(canvas):
        canvas.drawCentredString(300, 715, "General terms and conditions of sale for all our goods")
        for index in range(count):
            x, top = 30 + index * 540 / count, 700 - index * offset
            paragraph(canvas, PROSE[index], x, top, 540 / count - 20, alignment=alignment)
        canvas.drawString(30, 40, "Page 1")

    text = text_of(draw)
    assert "\t" not in text
    assert " ".join(text.split("\n")[1:]) == " ".join([*PROSE[:count], "Page 1"])


def test_wordy_labels_stay_beside_their_values():
    rows = [
        ["Name of the account holder", "Jean Pierre Dupont de Nemours"],
        ["Address for all letters and notices", "12 Rue de la Paix, Paris"],
        ["Main source of the funds", "Sale of a family business"],
        ["Purpose of the account held", "Savings for a second home"],
    ]
    assert cells_of(table(rows, widths=(250, 250))) == rows


def test_a_note_up_the_margin_and_a_watermark_break_no_line():
    def draw(canvas):
        lines("Total due 120.00", "Payable in 30 days", x=250, y=400)(canvas)
        canvas.rotate(90)
        canvas.drawString(350, -20, "Registered in Lyon")
        canvas.rotate(-45)
        canvas.setFont("Helvetica", 40)
        canvas.drawString(400, 90, "DRAFT COPY")

    assert text_of(draw) == "Total due 120.00\nPayable in 30 days\nRegistered in Lyon\nDRAFT COPY"


def test_each_cell_has_a_box_of_its_own():
    page = read_bytes(pdf(table(STATEMENT)), "a.pdf").pages[0]
    assert [page.text[box.start : box.end] for box in page.boxes] == [
        cell for row in STATEMENT for cell in row if cell
    ]
    heading, credit = box_of(page, "Credit"), box_of(page, "2 500,00")
    assert credit.right == pytest.approx(heading.right, abs=0.002)
    assert credit.top > heading.bottom
    assert all(edge == round(edge, 4) for edge in credit)


def test_a_real_invoices_item_row_is_one_line():
    data = needs.shared("corpus/invoices/invoice-018.pdf").read_bytes()
    text = read_bytes(data, "a.pdf").pages[1].text
    assert "1\tTB100A4\tTrennblätter A4\t9,9000\t20 Stk\t19 %\t198,00" in text.split("\n")


@pytest.mark.parametrize("gap", [5.2, 5.56, 6])
def test_whole_numbers_a_digits_width_apart_never_read_as_one(gap):
    def draw(canvas):
        canvas.drawString(50, 700, "Nails, boxed")
        canvas.drawRightString(200, 700, "2")
        canvas.drawString(200 + gap, 700, "150")

    assert text_of(draw) == "Nails, boxed\t2\t150"


def test_an_amount_set_a_little_lower_stays_in_its_row():
    def draw(canvas):
        for top, cells in ((700, ["Hire", "2", "86.55"]), (660, ["Cover", "2", "23.10"])):
            for x, cell in zip((50, 200, 300), cells, strict=True):
                canvas.drawString(x, top, cell)
            canvas.drawString(400, top - 10, f"{2 * float(cells[2]):.2f}")

    assert text_of(draw) == "Hire\t2\t86.55\t173.10\nCover\t2\t23.10\t46.20"


def test_a_date_that_wraps_in_a_numbered_clause_has_no_cell_edge_in_it():
    def draw(canvas):
        canvas.drawString(50, 700, "(a)")
        lines("This agreement takes effect on 12", "March 2026.", x=90)(canvas)

    assert text_of(draw) == "(a)\tThis agreement takes effect on 12\nMarch 2026."


def test_a_rule_parts_cells_that_are_only_a_space_apart():
    def draw(canvas):
        canvas.drawRightString(200, 700, "2")
        canvas.line(201.5, 690, 201.5, 715)
        canvas.drawString(203, 700, "150,00")

    assert text_of(draw) == "2\t150,00"


def test_a_currency_sign_at_the_far_side_of_its_cell_stays_with_its_amount():
    def draw(canvas):
        for x, cell in ((50, "Rent"), (200, "$"), (260, "1,250.00")):
            canvas.drawString(x, 700, cell)

    assert text_of(draw) == "Rent\t$ 1,250.00"


def test_a_table_that_goes_on_overleaf_keeps_the_columns_of_its_heading():
    credits_only = [STATEMENT[2], STATEMENT[2]]
    overleaf = read_bytes(pdf(table(STATEMENT), table(credits_only)), "a.pdf").pages[1]
    assert [line.split("\t") for line in overleaf.text.split("\n")] == credits_only
