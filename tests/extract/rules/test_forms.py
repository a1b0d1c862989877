"""Order forms: captions in a grid, ranges of dates, and columns with a total."""

import io

import pytest
from reportlab.pdfgen.canvas import Canvas

from sourcemark.domain.documents import Page
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import to_json
from sourcemark.extract.content import Content
from sourcemark.extract.engines.rules import point
from sourcemark.extract.labels.ocr_variants import mend
from sourcemark.extract.proof.prove import prove
from sourcemark.ingest.read import read_bytes

HIRE = ("hire dates",)
SPEC = Spec(
    "hire",
    (
        Field("number", "text", labels=("order number", "invoice number")),
        Field("hirer", "text"),
        Field(
            "gross_amount",
            "money",
            labels=("gross amount", "total"),
            rivals=("net total", "net amount", "commission"),
        ),
        Field("first", "date", labels=("start date", *HIRE), range="start"),
        Field("last", "date", labels=("end date", *HIRE), range="end"),
    ),
)


def read(*rows, sideways=False):
    """The findings of a PDF with these rows, whose cells are parted by bars."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(800, 800))
    if sideways:
        canvas.translate(800, 0)
        canvas.rotate(90)
    canvas.setFontSize(9)
    for row, line in enumerate(rows):
        for column, cell in enumerate(line.split("|")):
            indent = 23 * cell.startswith(">")
            canvas.drawString(40 + 140 * column + indent, 760 - 11 * row, cell.lstrip(">"))
    canvas.save()
    content = Content(read_bytes(file.getvalue(), "form.pdf").pages, {}, "en_US")
    return {one.field: one for one in prove(content, SPEC, [point(content, SPEC)])}


def values(*rows, **options):
    return {name: to_json(one.value) for name, one in read(*rows, **options).items() if one.value}


@pytest.mark.parametrize("sideways", [False, True])
def test_values_stand_under_a_row_of_captions(sideways):
    assert values(
        "|Order / Revision|Alt Order #",
        "Quay Plant Hire|55012|99887",
        "|Hirer|Original Date / Revision",
        "Dock Road|Mill Foods|05/04/26",
        "|Hire Dates|Hirer Code",
        "Portland|06/01/26 - 06/19/26|MF7",
        sideways=sideways,
    ) == {"number": "55012", "hirer": "Mill Foods", "first": "2026-06-01", "last": "2026-06-19"}


@pytest.mark.parametrize(
    "line",
    ["Hire: June 1-19, 2026", "Hire dates: from 1 to 19 June 2026", "Period|6/1/26-6/19/26"],
)
def test_a_range_outranks_the_dates_of_a_tables_lines(line):
    found = values(line, "", "Start Date|End Date|Rate", "06/08/26|06/12/26|$90.00")
    assert (found["first"], found["last"]) == ("2026-06-01", "2026-06-19")


def test_an_open_range_has_no_end():
    assert values("Hire dates: 06/01/26 - further notice") == {"first": "2026-06-01"}


def test_a_bare_noun_names_only_a_code_or_a_range():
    assert values("Invoice 200 copies|Hire|06/01/26") == {}


@pytest.mark.parametrize(
    ("foot", "confidence"), [("300.00", "established"), ("310.00", "inferred")]
)
def test_a_columns_total_is_established_by_its_sum(foot, confidence):
    found = read(
        "Month|Gross Amount|Net Amount",
        "May|$100.00|$85.00",
        "June|$200.00|$170.00",
        f"Totals|${foot}|$255.00",
    )["gross_amount"]
    assert (f"{found.value.amount:f}", found.confidence) == (foot, confidence)


def test_a_count_is_no_total():
    spec = Spec("hire", (Field("total", "money", description="The total for all spots"),))
    content = Content([Page(1, "Rate: $20.00\nTotal Spots: 340")], {}, "en_US")
    assert not point(content, spec).pointers["total"]


def test_a_scan_keeps_the_specs_own_words_and_mends_towards_them():
    assert mend("Hlrer dates", frozenset({"hirer", "dates"})) == "Hirer dates"


def test_a_gross_amount_is_neither_taxed_nor_net_of_a_rival():
    taxed = values("Gross amount: $100.00", "Tax: $5.00", "Total: $105.00")
    assert taxed["gross_amount"]["amount"] == "100.00"
    assert values("Subtotal: $100.00", "Commission: $15.00", "Total: $85.00") == {}


def test_two_dates_by_a_periods_label_are_its_ends():
    assert values("Hire dates|06/01/26|06/19/26") == {"first": "2026-06-01", "last": "2026-06-19"}


def test_a_word_that_rivals_share_is_a_rival():
    assert values("Net Due: $255.00") == {}


def test_the_title_says_which_number_is_the_documents_own():
    numbers = "Invoice #|7001|Order #|5502"
    assert read(numbers)["number"].status == "ambiguous"
    titled = read("INVOICE", "", numbers)["number"]
    assert (titled.value, titled.confidence) == ("7001", "inferred")


def test_half_of_a_wrapped_name_is_not_given():
    wrapped = ("Hirer: Friends of the Northern|Market: Portland", ">Railway", "Site: Dock Road")
    assert values(*wrapped) == {}
    whole = "Friends of the Northern Railway"
    assert values(*wrapped, f"Signed for {whole}") == {"hirer": whole}


def test_a_heading_takes_the_name_beside_it():
    assert values("Hirer|Name:|Mill Foods") == {"hirer": "Mill Foods"}
