"""One PDF page → what a person sees on it, from its text, its fields and, where needed, OCR."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import pypdfium2 as pdfium

from sourcemark.domain.documents import Page
from sourcemark.ingest.readers import STRUCK, Unreadable
from sourcemark.ingest.readers.layout.page import Flow, compose, fractions
from sourcemark.ingest.readers.layout.runs import Rect, TextRun
from sourcemark.ingest.readers.layout.tables import Grid
from sourcemark.ingest.readers.ocr import ILLEGIBLE
from sourcemark.ingest.readers.page_warnings import PageWarnings
from sourcemark.ingest.readers.pdf import calls, paint
from sourcemark.ingest.readers.pdf.calls import Four
from sourcemark.ingest.readers.pdf.forms import FormEntry
from sourcemark.ingest.readers.pdf.words import (
    SLANTED,
    PdfText,
    characters,
    crossed_out,
    text_of,
    upright,
)

# Pictures that together cover less of the page than this are not a scan, and are read singly.
_PICTURE_SHARE = 0.12
# If they cover more than this, it is one whatever is typed on it.
_SCAN_SHARE = 0.5
# One that covers more than this is too large to pass over without a word.
_NOTABLE_SHARE = 0.05
# A picture with more characters than this printed over it may be a letterhead, and not a scan.
_STAMP_CHARACTERS = 300
# With this many curves and hardly any text, a page's words may have been drawn as outlines.
_OUTLINE_CURVES = 3000
# Scans are rendered for OCR at 300 dots an inch, up to the pixels of an A3 page.
_OCR_SCALE = 300 / 72
# The height of a line typed in a form field, and the margin beside it, in points.
_FIELD_LINE, _FIELD_MARGIN = 12.0, 2.0

_UNMAPPED = re.compile("[\ufffd\ue000-\uf8ff]")
_UNMAPPED_WORD = re.compile(r"([\ufffd\ue000-\uf8ff])(?:\S?[\ufffd\ue000-\uf8ff]){2}")
_LATIN_WORD = re.compile(r"[A-Za-z]{5,}")
_NO_VOWELS = re.compile(r"[^aeiouy]{5}", re.IGNORECASE)
_BLANK_LINE = re.compile(r"_{3,}|\.{5,}")

_LAYER = "the text is the scan's own OCR layer"


def read_page(
    page: pdfium.PdfPage,
    number: int,
    entries: list[FormEntry],
    strikes: list[Four],
    grid: Grid,
    warnings: PageWarnings,
    *,
    layered: bool,
) -> Page:
    left, bottom, right, top = page.get_bbox()
    frame = _Frame((left, top, right, bottom), page.get_rotation() // 90)
    painted = paint.survey(page, strikes, layered=layered)
    pictures = [
        frame.place(0, *upright((x0, y1, x1, y0), 0)) for x0, y0, x1, y1 in painted.pictures
    ]
    shares = [(x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in pictures]
    small, pictures = (pictures, []) if sum(shares) < _PICTURE_SHARE else ([], pictures)

    text_page = page.get_textpage()
    everything = characters(text_page)
    text, remarks = _seen(page, text_page, everything, frame, painted, pictures)
    is_scan = bool(pictures) and _LAYER not in remarks
    if is_scan and frame.count_within(text, pictures) > _STAMP_CHARACTERS:
        is_scan = not paint.is_letterhead(page)
    words = " ".join([run.text for runs in text.runs.values() for run in runs])
    garbled = _is_garbled(words, everything, calls.address(text_page.raw))
    if garbled:
        text.runs.clear()
    elif "\ufffd" in words:
        remarks.append("some characters have no known meaning and are shown as \ufffd")
    if entries:
        _fill_in(text, entries, frame)
    flows = frame.flows(text)
    if words:
        drawn = painted.curves > max(_OUTLINE_CURVES, 10 * len(words))
    else:
        drawn = bool(painted.pictures or painted.curves)
    whole, legible, failure = is_scan or garbled or drawn, True, None
    try:
        if whole:
            flows, legible = _scanned(page, flows)
            remarks += ["the font gives no usable text, so OCR read the page"] * garbled
        elif small and (pasted := _pasted(page, small, text, frame)):
            flows = frame.flows(text) + [flow for flow in pasted if flow and not flow.upright]
            legible = None not in pasted
        elif _LAYER not in remarks and max(shares, default=0) > _NOTABLE_SHARE:
            remarks.append("a picture was taken for a letterhead or a logo, and not read")
    except Unreadable as error:
        failure = error
    if not legible and not garbled and len(words) > _STAMP_CHARACTERS:
        remarks.append("a picture beside the text holds nothing that OCR can read well")
    elif not legible:
        failure = Unreadable(ILLEGIBLE)
    # A typed page with an illustration is no scan, though OCR looks at it.
    mostly = sum(shares) > _SCAN_SHARE or len(words) <= _STAMP_CHARACTERS
    scanned = (is_scan and mostly) or _LAYER in remarks or bool(small and not words)
    for remark in remarks:
        warnings.remark(number, remark)
    if failure:
        warnings.lose(number, failure)
    return replace(compose(number, flows, None if whole else grid), scanned=scanned)


def _scanned(page: pdfium.PdfPage, typed: list[Flow]) -> tuple[list[Flow], bool]:
    from sourcemark.ingest.readers.ocr.image import MAX_OCR_PIXELS, recognise

    width, height = page.get_size()
    scale = min(_OCR_SCALE, (MAX_OCR_PIXELS / (width * height)) ** 0.5)
    return recognise(page.render(scale=scale, grayscale=True, draw_annots=False).to_pil(), typed)


@dataclass(frozen=True, slots=True)
class _Frame:
    """How PDF space lies on the displayed page."""

    crop: Four  # left, top, right, bottom
    rotation: int  # quarter turns clockwise

    def flow(self, turns: int, runs: list[TextRun]) -> Flow:
        x, y, right, bottom = upright(self.crop, turns)
        width, height = right - x, bottom - y
        shown = (turns + self.rotation) % 4

        def place(left: float, top: float, right: float, bottom: float) -> Rect:
            x0, x1 = (left - x) / width, (right - x) / width
            y0, y1 = (top - y) / height, (bottom - y) / height
            for _ in range(shown):
                x0, y0, x1, y1 = 1 - y1, x0, 1 - y0, x1
            return fractions(x0, y0, x1, y1)

        return Flow(runs, place, upright=shown == 0 and turns != SLANTED)

    def flows(self, text: PdfText) -> list[Flow]:
        """The direction with the most text comes first."""
        by_size = sorted(text.runs.items(), key=lambda item: -len(item[1]))
        return [self.flow(turns, runs) for turns, runs in by_size]

    def place(self, turns: int, *box: float) -> Rect:
        return self.flow(turns, []).place(*box)

    def is_within(self, run: TextRun, turns: int, pictures: Iterable[Rect]) -> bool:
        left, top, right, bottom = self.place(turns, run.left, run.top, run.right, run.bottom)
        x, y = (left + right) / 2, (top + bottom) / 2
        return any(x0 <= x <= x1 and y0 <= y <= y1 for x0, y0, x1, y1 in pictures)

    def count_within(self, text: PdfText, pictures: list[Rect]) -> int:
        """How many of the text's characters lie on the pictures."""
        return sum(
            len(run.text)
            for turns, runs in (text.runs.items() if pictures else ())
            for run in runs
            if self.is_within(run, turns, pictures)
        )


def _pasted(
    page: pdfium.PdfPage, places: list[Rect], text: PdfText, frame: _Frame
) -> list[Flow | None]:
    """What the small pictures say. Level text joins the typed text, line by line."""
    from sourcemark.ingest.readers.pdf import small_pictures

    pasted = list(small_pictures.read(page, places, typed_on=frame.count_within(text, places) > 0))
    turns = -frame.rotation % 4
    x, y, right, bottom = upright(frame.crop, turns)
    width, height = right - x, bottom - y
    for flow in (flow for flow in pasted if flow and flow.upright):
        for run in flow.runs:
            x0, y0, x1, y1 = flow.place(run.left, run.top, run.right, run.bottom)
            place = x + x0 * width, y + y0 * height, x + x1 * width, y + y1 * height
            text.runs[turns].append(TextRun(run.text, *place, ocr=True))
    return pasted


def _seen(
    page: pdfium.PdfPage,
    text_page: pdfium.PdfTextPage,
    everything: str,
    frame: _Frame,
    painted: paint.Paint,
    pictures: list[Rect],
) -> tuple[PdfText, list[str]]:
    """The text that shows on the page, with a scan's own OCR layer if it has one."""
    unseen = paint.unseen(page, text_page, everything, painted)
    struck = paint.struck_out(text_page, everything, painted) - unseen
    remarks = [STRUCK] if struck else []
    shown = crossed_out(_blanked(everything, unseen, keep=False), struck)
    text = text_of(text_page, shown, frame.crop, walls=painted.walls, rules=painted.rules)
    hidden = text.hidden + sum(everything[index].isalnum() for index in unseen)
    if pictures and unseen:
        invisible = _blanked(everything, unseen, keep=True)
        layer = text_of(text_page, invisible, frame.crop, is_layer=True)
        printed = frame.count_within(text, pictures)
        if frame.count_within(layer, pictures) > printed and not (
            printed > _STAMP_CHARACTERS and paint.is_letterhead(page)
        ):
            hidden = text.hidden + layer.hidden + _adopt(layer, text, frame, pictures)
            remarks.append(_LAYER)
    return text, remarks + ["invisible text was left out"] * bool(hidden)


def _blanked(text: str, indices: set[int], *, keep: bool) -> str:
    """The text with spaces for the characters at the indices or, to `keep` those, for the rest."""
    if not indices:
        return text
    return "".join(char if (at in indices) == keep else " " for at, char in enumerate(text))


def _adopt(layer: PdfText, text: PdfText, frame: _Frame, pictures: list[Rect]) -> int:
    """Add a scan's OCR layer to the text, and count its characters that lie on no picture."""
    stray = 0
    for turns, runs in layer.runs.items():
        for run in runs:
            if frame.is_within(run, turns, pictures):
                run.ocr = True
                text.runs[turns].append(run)
            else:
                stray += len(run.text)
    return stray


def _is_garbled(words: str, everything: str, text_page: int) -> bool:
    """Whether the page's fonts draw letters other than those that they name."""
    if not words.isascii():
        unmapped = len(_UNMAPPED.findall(words))
        # One symbol repeated is an ornament; a replacement character stands for many.
        if unmapped > 0.3 * len(words) or any(
            found[1] == "\ufffd" or len(set(found[0])) > 2
            for found in _UNMAPPED_WORD.finditer(words)
        ):
            return True
    sample = range(0, len(everything), len(everything) // 12 + 1)
    if sum(calls.char_is_unmapped(text_page, at) == 1 for at in sample) > len(sample) / 2:
        return True
    latin = set(_LATIN_WORD.findall(words, 0, 400))
    return len(latin) > 7 and sum(map(bool, map(_NO_VOWELS.search, latin))) > 0.5 * len(latin)


def _fill_in(text: PdfText, entries: list[FormEntry], frame: _Frame) -> None:
    """Put each field's value where the page shows it, in place of the line to write it on."""
    turns = -frame.rotation % 4
    runs = text.runs[turns] = [piece for run in text.runs[turns] for piece in _unruled(run)]
    for value, box, from_top in entries:
        left, top, right, bottom = upright(box, turns)
        left, right = left + _FIELD_MARGIN, max(right - _FIELD_MARGIN, left + _FIELD_MARGIN + 1)
        lines = [" ".join(line.split()) for line in value.splitlines() if line.strip()]
        step = min((bottom - top) / len(lines), _FIELD_LINE)
        if not from_top or bottom - top < 3 * _FIELD_LINE:
            top = (top + bottom - step * len(lines)) / 2
        for index, line in enumerate(lines):
            end = min(right, left + step * len(line))
            runs.append(TextRun(line, left, top + index * step, end, top + (index + 1) * step))


def _unruled(run: TextRun) -> Iterable[TextRun]:
    """A run without its blanks to write on. The pieces' places are estimates."""
    width = (run.right - run.left) / len(run.text)
    parted = _BLANK_LINE.sub(lambda blank: "\t" * len(blank[0]), run.text)
    for piece in re.finditer(r"\S+(?: \S+)*", parted):
        left, right = (run.left + width * at for at in piece.span())
        yield TextRun(piece[0], left, run.top, right, run.bottom, run.ocr)
