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
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.einvoice import add_embedded_invoice
from sourcemark.ingest.readers.layout.tables import Grid
from sourcemark.ingest.readers.page_warnings import PageWarnings
from sourcemark.ingest.readers.pdf.calls import Four
from sourcemark.ingest.readers.pdf.forms import FormEntry, PdfExtras
from sourcemark.ingest.readers.pdf.page import read_page
from sourcemark.ingest.readers.refusals import check_pages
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
        metadata, has_files = _metadata(document), document.count_attachments() > 0
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise Unreadable("it is a dynamic XFA form; print it to PDF from Adobe Reader")
        check_pages(len(document))
        reader = _PageReader(data)
        pages = list(reader.pages(document))
    files = []
    if has_files or reader.pinned_on:
        try:
            files = reader.extras.files(reader.pinned_on)
        except Exception:  # pypdf raises many kinds on a damaged file
            reader.warnings.lose(None, Unreadable("the attached files are damaged"))
    add_embedded_invoice(output := reader.warnings.output(pages, metadata, files))
    return output


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            reason = "the PDF needs a password; save a copy without one"
            raise Unreadable(reason, category="permission") from error
        raise Unreadable("the PDF is damaged or cut short; get a new copy") from error


class _PageReader:
    """Reads the pages in turn, and holds what is learnt on the way."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._grid = Grid()
        self.extras = PdfExtras(data)
        self._layered = self.extras.has_layers()
        self.warnings = PageWarnings()
        self.pinned_on: list[int] = []  # the indices of the pages with a file pinned to them

    def pages(self, first: pdfium.PdfDocument) -> Iterator[Page]:
        count = len(first)
        for start in range(0, count, _PAGES_PER_OPENING):
            with closing(_open(self._data) if start else first) as document:
                for index in range(start, min(count, start + _PAGES_PER_OPENING)):
                    try:
                        with _collector_paused():
                            page = self._page(document, index)
                    except pdfium.PdfiumError:
                        page = Page(index + 1, "")
                        self.warnings.lose(index + 1, Unreadable(_DAMAGED))
                    heartbeat()
                    yield page

    def _page(self, document: pdfium.PdfDocument, index: int) -> Page:
        page = document[index]
        try:
            if raw.FPDFPage_CountObjects(page) == 0 and self.extras.is_damaged(index):
                self.warnings.lose(index + 1, Unreadable(_DAMAGED))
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
                page, index + 1, entries, strikes, self._grid, self.warnings, layered=self._layered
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
            self.warnings.lose(index + 1, Unreadable("its form fields are damaged"))
        if not _COMMENTS.isdisjoint(kinds):
            self.warnings.remark(index + 1, "comments in the margin were not read")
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

    return {
        "title": stated("Title"),
        "author": stated("Author"),
        "created": _iso(stated("CreationDate")),
        "modified": _iso(stated("ModDate")),
    }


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
