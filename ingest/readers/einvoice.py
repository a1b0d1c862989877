"""E-invoices (UBL, CII, FatturaPA), on their own or in a PDF, as a summary and then their tags."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from lxml import etree

from sourcemark.domain.documents import SUMMARY_PAGE
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.markup import Element
from sourcemark.ingest.readers.summary import standards, summarised, without_namespaces
from sourcemark.ingest.readers.text import xml


def read(data: bytes) -> ReaderOutput:
    """Several invoices in one file are a document each."""
    root = without_namespaces(xml.root_of(data))
    for standard in standards("einvoices").values():
        invoices = standard.find("each", root)
        if len(invoices) > 1 and root not in invoices:
            return ReaderOutput(members=_each_alone(root, invoices))
        if invoices:
            summary, files = standard.summary(invoices[0]), []
            for packed in standard.find("files", invoices[0]):
                name = "".join(each.text or "" for each in standard.find("file_name", packed))
                files.append((name, xml.unpacked(packed.text or "")))
                packed.text = None
            tags = xml.read_root(root)
            tags.files += files
            return summarised(standard.name, [summary], tags)
    return xml.read_root(root)


def _each_alone(root: Element, invoices: list[Element]) -> Iterator[tuple[str, bytes]]:
    """The file once for each invoice, without the others but with the header that they share."""
    parents = [next(invoice.iterancestors()) for invoice in invoices]
    for parent, invoice in zip(parents, invoices, strict=True):
        parent.remove(invoice)
    for number, (parent, invoice) in enumerate(zip(parents, invoices, strict=True), 1):
        parent.append(invoice)
        yield f"invoice {number}.xml", etree.tostring(root, encoding="utf-8", xml_declaration=True)
        parent.remove(invoice)


def add_embedded_invoice(pdf: ReaderOutput) -> None:
    """A PDF that holds its one invoice as XML too, as Factur-X and ZUGFeRD do, is one document."""
    invoices = {}
    for index, (name, data) in enumerate(pdf.files):
        if isinstance(data, bytes) and name.lower().endswith(".xml"):
            with suppress(Unreadable):  # it is then reported as an attachment
                if SUMMARY_PAGE in (invoice := read(data)).metadata:
                    invoices[index] = invoice
    if len(invoices) == 1:
        (index, invoice), count = invoices.popitem(), len(pdf.pages)
        del pdf.files[index]
        pdf.pages += (replace(page, number=page.number + count) for page in invoice.pages)
        pdf.metadata |= invoice.metadata | {SUMMARY_PAGE: str(count + 1)}
        pdf.take_in(invoice)
