"""An XML invoice as a summary and then its tags. Several in one file are a document each."""

from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.markup import Element
from sourcemark.ingest.readers.summary import standards, summarised, without_namespaces
from sourcemark.ingest.readers.text import xml


def read(data: bytes) -> ReaderOutput:
    root = without_namespaces(xml.root_of(data))
    for standard in standards("einvoices").values():
        invoices = standard.find("each", root)
        if len(invoices) > 1 and root not in invoices:
            return ReaderOutput(container=True, files=_each_alone(root, invoices))
        if invoices:
            summary, files = standard.summary(invoices[0]), []
            for packed in standard.find("files", invoices[0]):
                name = "".join(each.text or "" for each in standard.find("file_name", packed))
                files.append((name, xml.unpacked(packed.text or "")))
                packed.text = None
            tags = xml.read_root(root)
            return summarised(standard.name, [summary], replace(tags, files=[*tags.files, *files]))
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
