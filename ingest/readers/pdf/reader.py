"""Reads a PDF: its pages, what it says of itself, and the files attached to it."""

import ctypes
import gc
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from sourcemark.domain.documents import Page
from sourcemark.ingest.limits import MAX_PAGES
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.einvoice.hybrid import with_embedded_invoice
from sourcemark.ingest.readers.layout.tables import Grid
from sourcemark.ingest.readers.page_warnings import Shortfall
from sourcemark.ingest.readers.pdf.calls import Four
from sourcemark.ingest.readers.pdf.forms import Extras, FormEntry
from sourcemark.ingest.readers.pdf.page import PageReading, Remark, read_page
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
_STRIKES = {raw.FPDF_ANNOT_STRIKEOUT, raw.FPDF_ANNOT_LINE}
_DAMAGED = "it is damaged"
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{4}(?:\d\d)?)?(Z|[+-]\d\d(?:'?\d\d)?)?")


def read(data: bytes) -> ReaderOutput:
    with closing(_open(data)) as document:
        count, metadata = len(document), _metadata(document)
        has_files = document.count_attachments() > 0
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise Unreadable("it is a dynamic XFA form; print it to PDF from Adobe Reader")
        if count > MAX_PAGES:
            raise Unreadable(f"it has {count:,} pages, and the limit is {MAX_PAGES:,}; split it")
        leafing = _Leafing(data)
        pages = list(leafing.pages(document))
    files = []
    if has_files or leafing.pinned_on:
        try:
            files = leafing.extras.files(leafing.pinned_on)
        except Exception:  # pypdf raises many kinds on a damaged file
            leafing.shortfall.lose(None, Unreadable("the attached files are damaged"))
    return with_embedded_invoice(leafing.shortfall.reading(pages, metadata, files))


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(
                "the PDF needs a password; save a copy without one", category="permission"
            ) from error
        raise Unreadable("the PDF is damaged or cut short; get a new copy") from error


class _Leafing:
    """Reads the pages in turn, and holds what is learnt on the way."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._grid = Grid()
        self.extras = Extras(data)
        self._layered = self.extras.has_layers()
        self.shortfall = Shortfall()
        self.pinned_on: list[int] = []  # the indices of the pages with a file pinned to them

    def pages(self, first: pdfium.PdfDocument) -> Iterator[Page]:
        count = len(first)
        for start in range(0, count, _PAGES_PER_OPENING):
            with closing(_open(self._data) if start else first) as document:
                for index in range(start, min(count, start + _PAGES_PER_OPENING)):
                    try:
                        with _collector_paused():
                            reading = self._page(document, index)
                    except pdfium.PdfiumError:
                        reading = PageReading(Page(index + 1, ""), failure=Unreadable(_DAMAGED))
                    for remark in reading.remarks:
                        self.shortfall.remark(index + 1, remark.value)
                    if reading.failure:
                        self.shortfall.lose(index + 1, reading.failure)
                    heartbeat()
                    yield reading.page

    def _page(self, document: pdfium.PdfDocument, index: int) -> PageReading:
        page = document[index]
        try:
            if raw.FPDFPage_CountObjects(page) == 0 and self.extras.is_damaged(index):
                self.shortfall.lose(index + 1, Unreadable(_DAMAGED))
            kinds = [_kind(page, at) for at in range(raw.FPDFPage_GetAnnotCount(page))]
            entries, strikes = self._marks(index, kinds) if kinds else ([], [])
            if not _DRAWN.isdisjoint(kinds):
                # Flattening, in memory, makes stamps and typed notes part of the page's drawing.
                for at in reversed(range(len(kinds))):
                    if kinds[at] not in _DRAWN:
                        raw.FPDFPage_RemoveAnnot(page, at)
                raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
                page.close()
                page = document[index]
            return read_page(
                page, index + 1, entries, self._grid, layered=self._layered, strikes=strikes
            )
        finally:
            page.close()

    def _marks(self, index: int, kinds: list[int]) -> tuple[list[FormEntry], list[Four]]:
        """What is filled in and struck out on a page. Boxes of comment become notes in `kinds`."""
        entries, strikes = [], []
        try:
            for at in self.extras.comments(index) if raw.FPDF_ANNOT_FREETEXT in kinds else ():
                kinds[at] = raw.FPDF_ANNOT_TEXT
            entries = [] if _ENTRIES.isdisjoint(kinds) else self.extras.entries(index)
            strikes = [] if _STRIKES.isdisjoint(kinds) else self.extras.strikes(index)
        except Exception:  # pypdf raises many kinds on a damaged file
            self.shortfall.lose(index + 1, Unreadable("its form fields are damaged"))
        if not _COMMENTS.isdisjoint(kinds):
            self.shortfall.remark(index + 1, Remark.COMMENTS.value)
        if raw.FPDF_ANNOT_FILEATTACHMENT in kinds:
            self.pinned_on.append(index)
        return entries, strikes


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A page makes thousands of tuples that die with it, which the collector would only revisit."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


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
