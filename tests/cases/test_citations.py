"""A claim stands only on a logged record that holds its figures."""

from decimal import Decimal

import pytest

from sourcemark.cases.claims import figures
from sourcemark.cases.claims.citations import CitationRejected, ToolCall, check
from sourcemark.domain.values import Money

PAGE = (
    "Facture INV-1042 du 14 mars 2025\nTotal : 1 250,00 €\nAvoir : -80,00 €\n"
    "Quantité 37\nIBAN FR76 3000 6000 0112 3456 7890 189\nPart : 25 %\n"
    "Acompte:2 400,00 €HT Réf.:PO-88,urgent"
)
RECORDS = [
    {"id": "a:p3.1", "document": "acme/bill-2024.pdf", "page": 3, "fields": {"text": PAGE}},
    {"id": "row2", "fields": {"born": "03/04/2019", "Limit (GBP)": "900"}},
    {"id": "scan", "fields": {"text": "USD 12.00"}, "ceiling": ["to_verify", "read by OCR"]},
]
LOG = {"c7": ToolCall("read_pages", {"records": RECORDS})}


def checked(text, *ids, tool="read_pages", call_id="c7", confidence="established"):
    sources = [{"tool": tool, "call_id": call_id, "record_id": each} for each in ids]
    return check({"text": text, "confidence": confidence, "sources": sources}, LOG.get)


@pytest.mark.parametrize(
    "text",
    [
        "The total is 1250.00 EUR",
        "The total (EUR 1,250) is due",
        "The total is 1 250,00 €, or 1250",
        "INV-1042 is of 2025-03-14, so of March 2025, in 2025",
        "INV-1042 is of Q1 2025",
        "A credit of -80 EUR for 37 items, and a share of 25%",
        "Order PO-88 had a deposit of 2400 EUR",
        "It goes to FR7630006000011234567890189",
        "So says page 3 of bill-2024.pdf (c7, a:p3.1)",
    ],
)
def test_a_figure_may_be_written_any_way_that_has_its_value(text):
    assert checked(text, "a:p3.1")["confidence"] == "established"


@pytest.mark.parametrize(
    "text",
    [
        "The total is 1250.01 EUR",
        "The total is 1250.00 USD",
        "The total is 250,00 €",
        "The total is $1250",
        "The deposit is 400,00",
        "The total is 125000 EUR",
        "The total is two million euros",
        "It is of 2025-03-15",
        "It is of 2024",
        "It is of Q2 2025",
        "It is INV-104",
        "It goes to FR76 3000 6000 0112 3456 7890 188",
        "It costs 3 EUR",
        "So says page 4",
        "The limit is 900",
    ],
)
def test_a_figure_that_the_record_lacks_is_rejected(text):
    with pytest.raises(CitationRejected, match="is in none of the records"):
        checked(text, "a:p3.1")


@pytest.mark.parametrize(
    ("ids", "keywords", "reason"),
    [
        ((), {}, "it has no source"),
        (("row2",), {"call_id": "c8"}, "there was no call c8"),
        (("row2",), {"tool": "look_up"}, "was to read_pages"),
        (("row2", "row3"), {}, "returned no record row3"),
    ],
)
def test_every_pointer_must_resolve(ids, keywords, reason):
    with pytest.raises(CitationRejected, match=reason):
        checked("It is so", *ids, **keywords)


@pytest.mark.parametrize(
    ("text", "record", "why"),
    [
        ("Born on 2019-04-03", "row2", "ambiguous"),
        ("The limit is 900 EUR", "row2", "does not say that 900 is in EUR"),
        ("A charge of 80.00 EUR", "a:p3.1", "the other sign"),
        ("It is $12", "scan", "OCR"),
    ],
)
def test_doubtful_evidence_lowers_the_confidence(text, record, why):
    claim = checked(text, record)
    assert claim["confidence"] == "to_verify" and why in claim["note"]


def test_a_currency_that_the_record_names_apart_from_the_amount_is_inferred():
    assert checked("The limit is £900", "row2")["confidence"] == "inferred"


def test_figures_may_come_from_several_records_and_confidence_is_never_raised():
    claim = checked("1250 EUR is over 900 GBP", "a:p3.1", "row2", confidence="inferred")
    assert (claim["confidence"], claim["note"]) == ("inferred", None)


def test_masking_spares_only_pages_and_the_names_given():
    text = (
        "c7 on pages 2-3 of bill-2024.pdf: four million euros, INV-7, 3 May 2026, c77, 1 250,00 €"
    )
    assert figures.masked(text, ["c7", "bill-2024.pdf"], "#") == (
        "c7 on pages 2-3 of bill-2024.pdf: #, #, #, #, #"
    )


def test_a_magnitude_that_is_not_read_is_left_to_verify():
    assert checked("It runs to millions", "a:p3.1")["confidence"] == "to_verify"


@pytest.mark.parametrize(
    ("currency", "holds"), [("USD", True), ("CAD", True), (None, True), ("EUR", False)]
)
def test_a_sign_stands_for_any_currency_that_it_can_and_no_other(currency, holds):
    known = figures.KnownFigures(any_reading=True)
    known.add(
        [figures.of_value(Money(Decimal(77), currency)), figures.of_value(Money(Decimal(5), "AUD"))]
    )
    assert (dict(known.check("It is $77"))["$77"] == figures.SURE) == holds
