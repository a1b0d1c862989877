"""The built-in specs on documents of many layouts, in seven languages."""

import pytest

from sourcemark.domain.values import to_json
from sourcemark.extract.spec.load import load_spec
from support.pointing import findings, specimens, stated

SPECS = {name: load_spec(name).asked for name in ("invoice", "receipt", "contract", "kyc")}


def documents(kind):
    for (name, locale), expected, text in specimens(kind):
        yield pytest.param(kind, text, locale, expected, id=name)


DOCUMENTS = [document for kind in SPECS for document in documents(kind)]


@pytest.mark.parametrize(("kind", "text", "locale", "expected"), DOCUMENTS)
def test_each_field_is_found(kind, text, locale, expected):
    found = stated(text, SPECS[kind], locale=locale)
    assert {field: found.get(field, "-") for field in expected} == expected


@pytest.mark.parametrize(("kind", "text", "locale", "expected"), list(documents("invoice")))
def test_letter_case_and_line_ends_change_nothing(kind, text, locale, expected):
    found = stated(text.upper().replace("\n", "\r\n"), SPECS[kind], locale=locale)
    for field in expected.keys() & {"invoice_number", "issue_date", "total"}:
        assert found.get(field, "-") == expected[field]


@pytest.mark.parametrize(
    ("kind", "other"),
    [
        ("contract", "invoice"),
        ("contract", "receipt"),
        ("invoice", "contract"),
        ("receipt", "contract"),
    ],
)
def test_a_document_of_another_kind_yields_nothing(kind, other):
    for (name, locale), _, text in specimens(kind):
        assert stated(text, SPECS[other], locale=locale) == {}, name


@pytest.mark.parametrize(
    "text",
    [
        "Acme Ltd\nQUOTATION\nDate: 3 March 2026\nTotal incl. VAT: £120.00",
        "Acme SAS\nDevis n° 12\nDate : 3 mars 2026\nTotal TTC : 120,00 €",
        "PURCHASE ORDER\nDate: 3 March 2026\nTotal: £120.00\nInvoice to: Acme Ltd",
        "Acme Ltd\nDate: 3 March 2026\nFrom: Jo Bloggs\nThe office is shut on Friday.",
        "Minutes\n3 March 2026\nThe board heard that the total cost of the move may be £40,000.",
    ],
)
def test_what_is_no_invoice_gives_no_invoice_fields(text):
    assert stated(text, SPECS["invoice"]) == {}


def test_two_equally_good_totals_are_ambiguous():
    text = "Invoice 7\nTotal: £120.00\nThank you\nTotal: £480.00"
    total = next(f for f in findings(text, SPECS["invoice"]) if f.field == "total")
    assert total.status == "ambiguous"
    assert {f"{value.amount:f}" for value in total.candidates} == {"120.00", "480.00"}


def test_a_balance_after_a_deposit_is_not_the_total():
    text = "Invoice 7\nFitting  £500.00\nDeposit paid  £200.00\nBalance due  £300.00"
    assert "total" not in stated(text, SPECS["invoice"])


def test_only_a_labelled_value_is_established():
    text = "Acme Ltd\nInvoice no: 7\n3 March 2026\nTotal: £120.00"
    found = {f.field: f for f in findings(text, SPECS["invoice"]) if f.value}
    assert {field: finding.confidence for field, finding in found.items()} == {
        "invoice_number": "established",
        "total": "established",
        "issue_date": "inferred",
        "seller": "inferred",
    }
    assert "no label" in found["issue_date"].reason


def test_a_mails_own_date_is_only_a_guess_at_the_invoices():
    mail = "From: a@example.org\nSubject: Invoice 77\nDate: Tue, 2 Jun 2026 10:00:00 +0000\n\n"
    for body, expected in [
        ("Total: $40.00", ("2026-06-02", "inferred")),
        ("Date: 28 May 2026\nTotal: $40.00", ("2026-05-28", "established")),
    ]:
        found = findings(mail + body, SPECS["invoice"], name="mail.eml")
        date = next(finding for finding in found if finding.field == "issue_date")
        assert (to_json(date.value), date.confidence) == expected


def test_a_code_that_the_proof_would_refuse_is_not_offered():
    assert stated("Invoice-12\nTotal: £5.00", SPECS["invoice"]) == {"total": "5.00"}


@pytest.mark.parametrize(
    "note", ["In thousands of euros", "(Amounts in EUR million)", "All amounts in US dollars"]
)
def test_a_note_on_units_is_not_the_seller(note):
    bill = "\nInvoice no. 12\nTotal: 1,200.00"
    assert "seller" not in stated(note + bill, SPECS["invoice"])
    assert stated(f"{note}\nHolt Timber{bill}", SPECS["invoice"])["seller"] == "Holt Timber"


@pytest.mark.parametrize(
    "text",
    ["Total $19¹²\n¹² See our terms", "Million Dollar Bakery\nInvoice no. 12\nTotal: $1,200.00"],
)
def test_a_total_with_two_readings_is_ambiguous(text):
    assert stated(text, SPECS["invoice"])["total"] == "ambiguous"
