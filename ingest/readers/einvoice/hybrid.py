"""A PDF that holds its invoice as XML too, as Factur-X and ZUGFeRD do, is one document."""

from contextlib import suppress
from dataclasses import replace

from sourcemark.domain.documents import SUMMARY_PAGE
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.einvoice import reader


def with_embedded_invoice(pdf: ReaderOutput) -> ReaderOutput:
    """The PDF's pages and then its one XML invoice's. Anything else stays an attachment."""
    files, invoices = list(pdf.files), {}
    for index, (name, data) in enumerate(files):
        if isinstance(data, bytes) and name.lower().endswith(".xml"):
            with suppress(Unreadable):  # it is then reported as an attachment
                if SUMMARY_PAGE in (invoice := reader.read(data)).metadata:
                    invoices[index] = invoice
    if len(invoices) != 1:
        return pdf
    (index, invoice), count = invoices.popitem(), len(pdf.pages)
    return replace(
        pdf,
        pages=(*pdf.pages, *(replace(page, number=page.number + count) for page in invoice.pages)),
        metadata=pdf.metadata | invoice.metadata | {SUMMARY_PAGE: str(count + 1)},
        warnings=pdf.warnings + invoice.warnings,
        partial=pdf.partial or invoice.partial,
        files=[*files[:index], *files[index + 1 :], *invoice.files],
    )
