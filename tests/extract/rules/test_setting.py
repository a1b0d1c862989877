"""A value that may be another message's, document's or party's is never established."""

import pytest

from sourcemark.extract.engines.rules.unasked import with_unasked
from sourcemark.extract.spec.load import load_spec
from support.pointing import findings, plain
from support.standards import by_rules, content_of, values

SPECS = {name: load_spec(name) for name in ("invoice", "receipt", "contract", "kyc", "payables")}
BILL = "Invoice no: 7|Total: £12.00"
TERM = "The parties agree as follows.|Start date: 1 May 2020"


def found(spec, field, text):
    spec = SPECS[spec]
    asked = spec if spec.sorts else spec.asked
    [one] = (each for each in findings(text.replace("|", "\n"), asked) if each.field == field)
    return plain(one), one.confidence


@pytest.mark.parametrize(
    ("spec", "field", "text", "setting"),
    [
        ("invoice", "total", "{}" + BILL, "Wrong, sorry.|On 3 May 2026, Kim wrote:|"),
        ("invoice", "total", "{}" + BILL, "Falsch.|Von: Kim|Gesendet: Montag|"),
        ("invoice", "total", "{}" + BILL, "Wrong.|> Hello|> "),
        ("invoice", "total", "Invoice no: 7|{}Grand total: GBP 12.00", "Total: USD 15.00|"),
        ("invoice", "total", "{}INVOICE|Order total: £12.00", "DEPOSIT "),
        ("invoice", "total", BILL + "{}", " in your favour"),
        ("invoice", "invoice_number", "INVOICE|{}" + BILL, "This replaces:|"),
        ("invoice", "tax", BILL + "|{}VAT: £2.40", "Reverse charge applies|"),
        ("invoice", "total", "INVOICE|{}" + BILL, "Agreement summary|"),
        ("invoice", "issue_date", "Date: 3 May 2026|" + BILL + "{}", "|Late fee £2.00"),
        ("invoice", "tax", BILL + "|VAT £2.40|{}Total tax £1.40", "Withholding -£1.00|"),
        (
            "contract",
            "governing_law",
            "SUBLEASE|The {}Lease is governed by the laws of the State of Ohio.",
            "Master ",
        ),
        ("receipt", "total", "RECEIPT|Total £12.00|{}", "DECLINED"),
        ("contract", "effective_date", "LEASE{}|" + TERM, " RENEWAL"),
        ("kyc", "legal_name", "Client form|{}Company name: Pike LLP", "Your accountant|"),
    ],
)
def test_its_setting_sends_a_value_to_a_person(spec, field, text, setting):
    assert found(spec, field, text.format(""))[1] == "established"
    assert found(spec, field, text.format(setting))[1] == "to_verify"


@pytest.mark.parametrize(
    ("spec", "field", "text", "expected"),
    [
        ("invoice", "total", "Invoice 7|Arrears £4.00|Water £8.00|Total £12.00", "12.00"),
        ("invoice", "tax", "Invoice 7|CGST 9.00|Round off 0.00|SGST 9.00", "9.00"),
        ("receipt", "seller", "Martin SARL|Ticket de caisse|Vendeur : Sophie", "Martin SARL"),
        ("payables", "kind", "Gutschrift|Abrechnung im Gutschriftverfahren", "invoice"),
        (
            "contract",
            "agreement_date",
            "ADDENDUM|Il contratto stipulato il 20 giugno 2023 è prorogato.|Milano, 16 marzo 2026",
            "2026-03-16",
        ),
    ],
)
def test_a_part_or_a_guess_is_only_inferred(spec, field, text, expected):
    assert found(spec, field, text) == (expected, "inferred")


@pytest.mark.parametrize(
    ("spec", "field", "text"),
    [
        ("invoice", "total", "INVOICE|To: Kim|Sent: by post|" + BILL),
        ("invoice", "total", "Invoice 7|Previous balance £8.00|Payments -£8.00|Total £12.00"),
        ("invoice", "issue_date", "Date: 3 May 2026|" + BILL + "|Late fee: £2.00 after 30 days"),
        ("invoice", "seller", "INVOICE|Supplier: Studio101"),
        ("invoice", "seller", "FACTURE|Vendeur : Jean Dupont|Acheteur : Anne Roy"),
        ("receipt", "total", "RECEIPT|Total £12.00|Refund|within 28 days"),
        ("contract", "effective_date", "LEASE|1. Amendment|" + TERM),
        ("contract", "effective_date", "LEASE|Lease renewal: annual|" + TERM),
        ("kyc", "revenue", "Pike Inc. and Subsidiaries|Revenue: $1,200"),
    ],
)
def test_an_ordinary_document_with_such_words_keeps_its_value(spec, field, text):
    assert found(spec, field, text)[1] == "established"


@pytest.mark.parametrize(
    ("subject", "note", "confidence"),
    [
        ("FW", "Please pay.", "established"),
        ("FW", "It should be £9.00.", "to_verify"),
        ("RE", "Wrong.", "to_verify"),
    ],
)
def test_a_bare_forward_corrects_nothing(subject, note, confidence):
    mail = f"From: a@b.example|Subject: {subject}: Bill||{note}||From: Kim|Sent: Monday||{BILL}"
    every = findings(mail.replace("|", "\n"), SPECS["invoice"].asked, name="a.eml")
    assert [each.confidence for each in every if each.field == "total"] == [confidence]


def test_a_deposit_beside_another_payment_is_not_all_that_was_paid():
    content = content_of("INVOICE\nDeposit paid £5.00\nPayment £4.00", "a.txt")
    every = with_unasked(content, SPECS["payables"], by_rules(content, "payables"))
    assert values(every)["amount_paid"] == "5.00 GBP (inferred)"


def test_an_amendment_establishes_what_it_says_of_itself():
    text = "FIRST AMENDMENT|This Amendment takes effect on 1 May 2026 for both the parties."
    assert found("contract", "effective_date", text) == ("2026-05-01", "established")


def test_a_credit_note_s_date_is_not_its_invoice_s():
    text = "CREDIT NOTE|Date: 18 March 2026|Returned toner|Invoice date: 13 February 2026"
    assert found("payables", "issue_date", text) == ("2026-03-18", "established")


def test_a_correction_with_no_minus_may_go_either_way():
    text = "FACTURA RECTIFICATIVA|Total {}60,50 €"
    assert found("payables", "total", text.format(""))[1] == "to_verify"
    assert found("payables", "total", text.format("-")) == ("-60.50", "established")


def test_a_code_or_a_denial_is_no_name():
    assert found("invoice", "seller", "Nolan Ltd|INVOICE|Supplier: NOL001")[0] == "Nolan Ltd"
    text = "Beneficial owner: No individual holds more than 25%"
    assert found("kyc", "beneficial_owner", text)[0] == "not_stated"
