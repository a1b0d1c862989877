"""What a document is, by its title and its words, and what follows for its amounts."""
# ruff: noqa: E501

import pytest

from sourcemark.domain.documents import Page
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.findings import Answer, Pointer
from sourcemark.domain.spec import Spec
from sourcemark.extract.content import Content
from sourcemark.extract.engines import Task
from sourcemark.extract.engines.rules import RulesEngine
from sourcemark.extract.proof.prove import prove, reread
from sourcemark.extract.spec.load import load_spec

PAYABLES, INVOICE = load_spec("payables"), load_spec("invoice")
HEAD = "Aldermoor Linen Ltd\n4 Mill Lane, Leeds\n"
FOOT = "\nSubtotal: £100.00\nVAT: £20.00\nTotal: £120.00\nPayment terms: 30 days\n"
TITLES = {
    "invoice": "Tax Invoice; FACTURE N° 12; Honorarrechnung Nr. 7; Factura; FATTURA N. 3; Fatura; Factuur",
    "credit_note": "CREDIT NOTE; Avoir n° 4; Gutschrift; FACTURA RECTIFICATIVA; Nota di credito n. 2; "
    "Nota de Crédito; Creditnota",
    "pro_forma": "PRO-FORMA INVOICE; Facture proforma; Proformarechnung; Factura pro forma; "
    "Fattura proforma n. 1; Fatura Pró-forma; Pro forma factuur",
    "purchase_order": "Purchase Order PO-7; BON DE COMMANDE; Bestellung Nr. 45; Orden de compra; "
    "Ordine d'acquisto; Nota de encomenda; Inkooporder",
    "delivery_note": "Delivery Note; Bon de livraison n° 8; LIEFERSCHEIN; Albarán; "
    "Documento di trasporto; Guia de remessa; Pakbon",
    "other": "QUOTATION; Devis n° 9; Auftragsbestätigung; Recordatorio de pago; Sollecito di pagamento; "
    "Orçamento; Betalingsherinnering; 2. Mahnung; Order Confirmation; Remittance Advice",
}
MENTIONS = [
    ("invoice", "INVOICE NO\tDATE\tORDER\n1041\t3 May\t77"),
    ("invoice", "Facture n° F-1 du 3 mai 2026\nDevis n° 12\nBon de commande n° 4"),
    ("credit_note", "C R E D I T   N O T E\nInvoice ref: 1041"),
    ("credit_note", "INVOICE / CREDIT NOTE\nCredit note no: 4"),
    ("pro_forma", "Invoice No: PF-1\nThis is a pro forma invoice and no demand for payment."),
    ("statement", "Statement of account as at 30 April 2026\n1 May\tINVOICE\t1\t60.00"),
    ("other", "This is a reminder that invoice 1041 is overdue.\nInvoice number: 1041"),
    ("other", "This is not an invoice."),
    ("credit_note", "Credit note CN-4\nAgainst invoice 123\nInvoice date: 1 March 2026"),
    ("credit_note", "Credit note number: CN-4\nInvoice number: 123\nDate: 1 March 2026"),
    ("credit_note", "Gutschrift Nr. 5 zur Rechnung 123\nRechnungsdatum: 01.03.2026"),
    ("credit_note", "CREDIT NOTE\tInvoice No: 123\nDate: 1 March 2026"),
    ("pro_forma", "INVOICE\nPRO FORMA\nInvoice number: 5"),
    ("pro_forma", "Invoice (pro forma)\nInvoice number: 5"),
    ("pro_forma", "Proforma Invoice No: 5\nThis is not a VAT invoice."),
    ("invoice", "INVOICE\nInvoice no: 9\nPurchase order PO-7\nDelivery note DN-3\nQuote Q-1"),
    ("invoice", "Purchase order: PO-7\nInvoice number: 9\nDelivery note: DN-3"),
    ("invoice", "Invoice 9\nThis replaces pro forma invoice 5.\nLess credit note 4\t-£10.00"),
    ("invoice", "INVOICE\nInvoice no: 9\nItem\tQty\tAmount\nCredit note CN-4\t1\t£10.00"),
    ("invoice", "INVOICE\nInvoice no: 9\nCredit note CN-4 applied\nReminder: we close in August"),
    ("invoice", "INVOICE\nInvoice no: 9\nPlease find attached our timesheets."),
    ("invoice", "Rechnung Nr. 9\nIhre Bestellung 45\nLieferschein 12 vom 01.03.2026"),
    ("invoice", "Invoice number: 9\nService agreement\t1\t£100.00\nREMITTANCE ADVICE"),
    ("invoice", "Invoice no: 9\nInvoice date: 1 March 2026\nAnnual maintenance contract"),
    ("delivery_note", "Delivery note DN-3\nPurchase order: PO-7\nThis is not an invoice."),
    ("purchase_order", "PURCHASE ORDER\nInvoice to: Acme\nQuote this number on your invoice."),
    (
        "statement",
        "STATEMENT\nDate\tItem\tAmount\n1 May\tInvoice 12\t£60\n2 May\tCredit note 4\t£6",
    ),
    ("statement", "Statement of Account\nInvoice 12\nInvoice 13\nBalance due: £120.00"),
    ("statement", "Kontoauszug\nRechnung 12\tfällig 01.03.2026\nOffener Betrag: 120,00 €"),
    (
        "other",
        "Payment reminder\nInvoice number: 123\nInvoice date: 1 May 2026\nDue date: 1 June 2026",
    ),
    (
        "other",
        "Dear Sirs,\nRe: Overdue invoice 123\nInvoice 123 remains unpaid. Please disregard this if paid.",
    ),
    ("other", "Objet : Relance facture n° 123\nFacture n° 123\nDate d'échéance : 01/03/2026"),
    (
        "other",
        "Subject: Invoice 123\n\nHello,\nPlease find attached invoice 123.\nInvoice number: 123",
    ),
    ("other", "Betreff: Rechnung 123\n\nGuten Tag,\nanbei erhalten Sie unsere Rechnung 123."),
    (
        "other",
        "Order confirmation 77\nThis is not an invoice.\nInvoice address: Acme\nDue date: on delivery",
    ),
    ("other", "Dear Sirs,\nThe invoice below is now overdue.\nInvoice number: 123"),
    ("invoice", "INVOICE\nInvoice no: 9\nThank you for your payment. Invoice 8 is still unpaid."),
    ("other", "DRAFT INVOICE\nInvoice no: 9"),
    ("other", "Rechnung Nr. 9\nSTORNIERT"),
    ("invoice", "INVOICE\nInvoice no: 9\nDraft\nBank draft accepted"),
    ("pro_forma", "INVOICE\nInvoice no: 9\nThis is a pro forma and not a VAT invoice."),
    ("invoice", "Tipo documento\tNumero\tData\nFattura\t12/2026\t14/03/2026"),
    ("purchase_order", "PO number: 4471\nPlease supply the following."),
    ("other", "Quotation No: Q-9\nValid until: 1 May 2026"),
]


def read(text, spec=PAYABLES, answer=None):
    content = Content([Page(1, text)], {}, "en_GB")
    answers = [answer] if answer else RulesEngine().answer(Task(content, spec), {}).answers
    return {each.field: each for each in prove(content, spec, answers)}


def test_a_title_gives_the_kind_in_seven_languages():
    titles = {title: kind for kind, each in TITLES.items() for title in each.split("; ")}
    found = {title: read(HEAD + title + FOOT)["kind"] for title in titles}
    assert {title: each.value or "other" for title, each in found.items()} == titles
    assert [each.citation.quote for each in found.values()] == list(titles)


@pytest.mark.parametrize(("kind", "text"), MENTIONS)
def test_a_mention_of_another_document_is_no_title(kind, text):
    assert (read(HEAD + text + FOOT)["kind"].value or "other") == kind


@pytest.mark.parametrize(("kind", "text"), MENTIONS)
def test_under_the_invoice_spec_only_an_invoice_has_an_established_total(kind, text):
    model = Answer({"total": [Pointer(1, "Total: £120.00", "£120.00")]}, {}, "a model")
    for answer in (None, model):
        total = read(HEAD + text + FOOT, INVOICE, answer)["total"]
        assert (total.confidence == "established") == (kind == "invoice")


def test_a_bank_statement_is_told_from_a_suppliers_by_its_words():
    rows = "Date\tDetails\tPaid out\tPaid in\tBalance\n1 May 2026\tInvoice 12\t60.00\t\t40.00"
    assert read(f"Northern Bank\nStatement of Account\n{rows}")["kind"].value == "bank_statement"
    assert (
        read("Date\tText\tAmount\tBalance\n1 May\tRent\t-6.00\t4.00")["kind"].value
        == "bank_statement"
    )
    assert (
        read("Date\tInvoice\tAmount\tBalance\n1 May\t7\t6.00\t6.00")["kind"].value
        != "bank_statement"
    )


def test_thanks_for_a_payment_are_no_invoice():
    text = "Thank you for your payment\nInvoice number: 123\nAmount paid: £120.00"
    assert read(HEAD + text)["kind"].value is None


@pytest.mark.parametrize(
    "line",
    [
        "Handelsregister HRB 1234",
        "Company register: Companies House",
        "Please send:\n- Certificate of incorporation",
        "Passport application form",
    ],
)
def test_a_letter_or_a_form_is_not_the_paper_that_it_names(line):
    assert read(HEAD + line, load_spec("kyc"))["kind"].value is None


def test_a_credit_note_does_not_take_the_number_of_its_invoice():
    found = read(f"{HEAD}Credit Note\nInvoice number: INV-1\nTotal credit: £12.00")
    assert found["invoice_number"].confidence != "established"
    assert found["total"].value.amount == -12


@pytest.mark.parametrize("printed", ["£120.00", "-£120.00", "(£120.00)", "£120.00 CR"])
def test_a_credit_notes_total_is_negative_however_it_is_printed(printed):
    text = f"{HEAD}CREDIT NOTE\nSubtotal: £100.00\nVAT: £20.00\nTotal: {printed}"
    total = read(text)["total"]
    assert total.value.amount == -120 and "does not equal" not in str(total.reason)
    content = Content([Page(1, text)], {}, "en_GB")
    assert reread(content, PAYABLES.of("credit_note"), total).value == total.value


def spec_of(tmp_path, text):
    (tmp_path / "spec.toml").write_text(text)
    return load_spec(tmp_path / "spec.toml")


def test_a_kind_of_ones_own_is_found_by_its_labels_or_its_fields(tmp_path):
    spec = spec_of(
        tmp_path,
        """
        fields.date.type = "date"
        kinds.bill.spec = "invoice"
        kinds.timesheet.labels = ["Time sheet", "Stundenzettel"]
        kinds.airtime.fields = {advertiser.type = "text", station.type = "text"}
        """,
    )
    assert Spec.from_json(spec.to_json()) == spec
    texts = ("Facture", "STUNDENZETTEL", "INVOICE\nAdvertiser: Acme\nStation: WXYZ", "Hello")
    found = [read(f"{text}\nDate: 1 May 2026", spec) for text in texts]
    assert [each["kind"].value for each in found] == ["bill", "timesheet", "airtime", None]
    assert [list(each) for each in found[1::2]] == [["kind", "date"]] * 2
    assert all(each["date"].status == "found" for each in found)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[kinds.other]", "no listed kind"),
        ('kinds = ["invoice"]', r"as in \[kinds.invoice\]"),
        ('kinds.a.spec = "payables"', "has kinds itself"),
        ('kinds.a.spec = "spec.toml"', "has kinds itself"),
        ('kinds.a.spec = "invoce"', 'kind "a".*no such spec'),
        ('kinds.a.label = "x"', "labels"),
        ('kinds.a.fields.kind.type = "text"', "rename it"),
        ('kinds.a = {spec = "invoice", negative = "seller"}', "no money field"),
        ('kinds.a.spec = "invoice"\nkinds.b.fields.total.type = "number"', 'money in kind "a"'),
    ],
)
def test_a_fault_in_the_kinds_is_named(tmp_path, text, message):
    with pytest.raises(ConfigError, match=message):
        spec_of(tmp_path, text)
