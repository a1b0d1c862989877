"""E-invoices are read by their tags, and a PDF is held against the XML inside it."""

import io

import pypdf
import pytest

from sourcemark.extract.engines.rules.unasked import with_unasked
from sourcemark.extract.spec.load import load_spec
from sourcemark.ingest.read import read_bytes
from support.paper import lines, pdf
from support.proving import answer, at, proved
from support.standards import by_rules, cii, content_of, fattura, ubl, values

INVOICE = {
    "invoice_number": "A/7",
    "issue_date": "2026-03-04",
    "seller": "Ulme GmbH",
    "net": "1000.00 EUR",
    "tax": "190.00 EUR",
    "total": "1190.00 EUR",
}
FILES = {
    "UBL": (ubl(), "Invoice"),
    "UBL credit note": (ubl("CreditNote"), "Credit note"),
    "Peppol": (f"<StandardBusinessDocument><Header/>{ubl()}</StandardBusinessDocument>", "Invoice"),
    "CII": (cii(), "Invoice"),
    "CII credit note": (cii(code=381), "Credit note"),
    "ZUGFeRD 1": (cii(version=1), "Invoice"),
    "FatturaPA": (fattura(), "Invoice"),
    "FatturaPA credit note": (fattura(["TD04"]), "Credit note"),
}


def with_lines(content, spec="invoice"):
    return with_unasked(content, load_spec(spec), by_rules(content, spec))


@pytest.mark.parametrize(("net", "doubt"), [("30.00", ""), ("45.00", " (to_verify)")])
def test_printed_lines_are_established_only_if_they_add_up(net, doubt):
    rows = "Description   Amount\nBolts         10.00\nNuts          20.00"
    text = f"Invoice\nInvoice number: 7\n\n{rows}\nSubtotal      {net}\nTotal         {net}"
    found = values(with_lines(content_of(text, "a.txt")))
    assert found["lines.amount"] == f"10.00{doubt}, 20.00{doubt}"
    assert found["total"] == net


@pytest.mark.parametrize("locale", [None, "de_DE"])
@pytest.mark.parametrize(("file", "title"), FILES.values(), ids=FILES)
def test_each_standard_is_read_by_its_tags(file, title, locale):
    content = content_of(file, "a.xml", locale)
    assert content.pages[0].text.startswith(f"{title}\n")
    doubt = " (to_verify)" if title == "Credit note" else ""  # it is no invoice
    expected = {name: value + doubt * value.endswith("EUR") for name, value in INVOICE.items()}
    assert values(by_rules(content, "invoice")) == expected
    items = values(with_lines(content))
    assert items["lines.amount"] == f"500 EUR{doubt}, 500 EUR{doubt}"
    assert values(by_rules(content, "bank_statement")) == {}


def test_three_decimals_are_not_thousands_in_any_locale():
    found = values(with_lines(content_of(ubl(lines=1), locale="de_DE")))
    assert found["lines.unit_price"] == "1.2500 EUR"


def test_a_tag_outside_the_summary_is_there_for_an_own_spec(tmp_path):
    (spec := tmp_path / "own.toml").write_text('[fields.accounting_cost]\ntype = "text"')
    assert values(by_rules(content_of(ubl()), spec))["accounting_cost"].startswith("K9")


def test_a_total_that_is_only_added_up_is_inferred():
    found = values(by_rules(content_of(fattura(total="")), "invoice"))
    assert found["total"] == "1190.00 EUR (inferred)"


def test_a_namespace_that_is_no_uri_is_the_only_fault_let_pass():
    file = fattura().replace("urn:f", "urn:f v1&quot;")
    assert values(by_rules(content_of(file), "invoice"))["total"] == "1190.00 EUR"
    assert "not valid XML" in read_bytes(file[:-9].encode(), "a.xml").error


def test_each_body_is_a_document_with_its_own_attachments():
    note = (
        "<Allegati><NomeAttachment>a.txt</NomeAttachment><Attachment>SGk=</Attachment></Allegati>"
    )
    file = read_bytes(fattura(["TD01", "TD04"], more=note).encode(), "a.xml")
    first, second = (each.document for each in file.attachments)
    assert file.container
    assert "Invoice number: A/7" in first.pages[0].text
    assert "Credit note number: A/8\nIssue date: 2026-03-04\nSeller: Ulme" in second.pages[0].text
    assert [(each.name, each.data) for each in second.attachments] == [("a.txt", b"Hi")]


def hybrid(net="1.000,00", tax="190,00", total="1.190,00"):
    head = ("Ulme GmbH", "Rechnung", "Rechnungsnummer: A/7", "Rechnungsdatum: 04.03.2026")
    sums = (f"Nettobetrag {net} EUR", f"Umsatzsteuer {tax} EUR", f"Gesamtbetrag {total} EUR")
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(lines(*head, *sums))))
    writer.add_attachment("factur-x.xml", cii().encode())
    writer.write(file := io.BytesIO())
    return file.getvalue()


def test_a_pdf_that_agrees_with_its_xml_is_one_invoice():
    assert read_bytes(hybrid(), "a.pdf").attachments == ()
    assert values(by_rules(content_of(hybrid()), "invoice")) == INVOICE


def test_a_pdf_that_disagrees_with_its_xml_is_a_conflict_for_any_engine():
    content, spec = content_of(hybrid("2.000,00", "380,00", "2.380,00")), load_spec("invoice")

    def by_model(*pointer):
        return values(proved(content, spec, answer(spec, total=[at(*pointer)])))["total"]

    assert values(by_rules(content, "invoice"))["total"] == "2380.00 EUR or 1190.00 EUR"
    assert by_model("Gesamtbetrag 2.380,00 EUR", "2.380,00 EUR") == "2380.00 EUR or 1190.00 EUR"
    assert by_model("Grand total: 1190.00 EUR", "1190.00 EUR", 2) == "1190.00 EUR (to_verify)"
