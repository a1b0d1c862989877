"""Reads a PDF: its pages, what it says of itself, and the files attached to it."""

import ctypes
import re
from contextlib import closing
from datetime import datetime

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from sourcemark.ingest.document import Page
from sourcemark.ingest.limits import MAX_PAGES
from sourcemark.ingest.readers import Reading, Unreadable
from sourcemark.ingest.readers.pdf_forms import Extras
from sourcemark.ingest.readers.pdf_page import PageReading, Remark, read_page
from sourcemark.ingest.readers.shortfall import Shortfall
from sourcemark.ingest.workers import heartbeat

# PDFium keeps what it has parsed until the document is closed, so a long one is opened afresh.
_PAGES_PER_OPENING = 200

_ENTRIES = {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT}
# Annotations that write on the page or can cover what it says.
_DRAWN = {
    raw.FPDF_ANNOT_FREETEXT,
    raw.FPDF_ANNOT_STAMP,
    raw.FPDF_ANNOT_SQUARE,
    raw.FPDF_ANNOT_WATERMARK,
}
_COMMENTS = {raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_STRIKEOUT, raw.FPDF_ANNOT_CARET}
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{4}(?:\d\d)?)?(Z|[+-]\d\d(?:'?\d\d)?)?")


def read(data: bytes) -> Reading:
    extras = Extras(data)
    shortfall = Shortfall()
    with closing(_open(data)) as document:
        count, metadata = len(document), _metadata(document)
        has_files = document.count_attachments() > 0
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise Unreadable("it is a dynamic XFA form; print it to PDF from Adobe Reader")
        if count > MAX_PAGES:
            raise Unreadable(f"it has {count:,} pages, and the limit is {MAX_PAGES:,}; split it")
        pages, pinned_on = _pages(data, document, extras, shortfall)
    files = []
    if has_files or pinned_on:
        try:
            files = extras.files(pinned_on)
        except Exception:  # pypdf raises many kinds on a damaged file
            shortfall.lose(None, Unreadable("the attached files are damaged"))
    return shortfall.reading(pages, metadata, files)


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("the PDF needs a password; save a copy without one") from error
        raise Unreadable("the PDF is damaged or cut short; get a new copy") from error


def _pages(
    data: bytes, first: pdfium.PdfDocument, extras: Extras, shortfall: Shortfall
) -> tuple[list[Page], list[int]]:
    """Every page, and the indices of those with a file pinned to them."""
    pages, pinned_on = [], []
    count, layered = len(first), b"/OCProperties" in data
    for start in range(0, count, _PAGES_PER_OPENING):
        with closing(_open(data) if start else first) as document:
            for index in range(start, min(count, start + _PAGES_PER_OPENING)):
                try:
                    reading, kinds = _page(document, index, extras, shortfall, layered=layered)
                except pdfium.PdfiumError:
                    reading = PageReading(Page(index + 1, ""), failure=Unreadable("it is damaged"))
                    kinds = []
                pages.append(reading.page)
                for remark in reading.remarks:
                    shortfall.remark(index + 1, remark.value)
                if reading.failure:
                    shortfall.lose(index + 1, reading.failure)
                if not _COMMENTS.isdisjoint(kinds):
                    shortfall.remark(index + 1, Remark.COMMENTS.value)
                if raw.FPDF_ANNOT_FILEATTACHMENT in kinds:
                    pinned_on.append(index)
                heartbeat()
    return pages, pinned_on


def _page(
    document: pdfium.PdfDocument, index: int, extras: Extras, shortfall: Shortfall, *, layered: bool
) -> tuple[PageReading, list[int]]:
    """A page, and the kinds of annotation on it."""
    page = document[index]
    try:
        kinds = [_kind(page, at) for at in range(raw.FPDFPage_GetAnnotCount(page))]
        if raw.FPDFPage_CountObjects(page) == 0 and extras.is_damaged(index):
            shortfall.lose(index + 1, Unreadable("it is damaged"))
        entries = []
        if not _ENTRIES.isdisjoint(kinds):
            try:
                entries = extras.entries(index)
            except Exception:  # pypdf raises many kinds on a damaged file
                shortfall.lose(index + 1, Unreadable("its form fields are damaged"))
        if not _DRAWN.isdisjoint(kinds):
            # Flattening, in memory, makes stamps and typed notes part of the page's own drawing.
            for at in reversed(range(len(kinds))):
                if kinds[at] not in _DRAWN:
                    raw.FPDFPage_RemoveAnnot(page, at)
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
            page.close()
            page = document[index]
        return read_page(page, index + 1, entries, layered=layered), kinds
    finally:
        page.close()


def _kind(page: pdfium.PdfPage, index: int) -> int:
    annotation = raw.FPDFPage_GetAnnot(page, index)
    kind: int = raw.FPDFAnnot_GetSubtype(annotation)
    if kind == raw.FPDF_ANNOT_WIDGET:
        name = (ctypes.c_ushort * 4)()
        raw.FPDFAnnot_GetStringValue(annotation, b"FT", name, ctypes.sizeof(name))
        if bytes(name).decode("utf-16-le") == "Sig\0":  # its drawing says who signed, and when
            kind = raw.FPDF_ANNOT_STAMP
    raw.FPDFPage_CloseAnnot(annotation)
    return kind


def _metadata(document: pdfium.PdfDocument) -> dict[str, str]:
    def stated(key: str) -> str:
        try:
            return str(document.get_metadata_value(key)).strip()
        except UnicodeDecodeError:
            return ""

    found = {
        "title": stated("Title"),
        "author": stated("Author"),
        "created": _iso(stated("CreationDate")),
        "modified": _iso(stated("ModDate")),
    }
    return {key: value for key, value in found.items() if value}


def _iso(written: str) -> str:
    """A PDF's date in ISO 8601, or nothing if it is not one."""
    if not (match := _DATE.match(written)):
        return ""
    day, time, zone = match.groups("")
    try:
        moment = datetime.fromisoformat(f"{day}T{time or '00'}{zone}".replace("'", ""))
    except ValueError:
        return ""
    return (moment if time else moment.date()).isoformat()
