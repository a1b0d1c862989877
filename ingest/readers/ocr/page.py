"""Reads the text in a picture of a page: which way up, in what language, and twice if unsure."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

from sourcemark.ingest.readers.layout.page import Flow
from sourcemark.ingest.readers.layout.runs import TextRun
from sourcemark.ingest.readers.ocr import tesseract
from sourcemark.ingest.readers.ocr.cells import SURE, Cell, cells_of, confidence, letters, surer
from sourcemark.ingest.readers.ocr.prepare import Levelled, Prepared, ink_of, levelled
from sourcemark.ingest.readers.ocr.tesseract import Line, Word
from sourcemark.normalize.context.conventions import survey

ILLEGIBLE = "OCR could read little of the scan; it may be handwritten, faint or a photograph"

# Tesseract's confidence, out of 100. A page below the first may be the wrong way up, and below
# the second it was not read to any purpose.
_UPRIGHT = 62
_LEGIBLE = 45
# Read the wrong way up, hardly any letters are sure; a faint page read upright has this share,
# which says nothing of a page with only a few.
_UPRIGHT_SHARE, _LEAST_LETTERS = 0.2, 100
# The height of a line in pixels, and the blur, for the first look and the second.
_FIRST_LINE, _FIRST_BLUR = 24, 0.7
_SECOND_LINE, _SECOND_BLUR = 32, 1.2
# A till receipt is narrower than this many line heights, and a letter is wider.
_WIDE_PAGE = 55
# Enough lines of a page to tell which way up it is.
_SAMPLE_LINES = 16

_LANGUAGES = {"fr": "fra", "de": "deu", "es": "spa", "it": "ita", "nl": "nld", "pt": "por"}


def read(page: Image.Image, known: Sequence[Flow] = ()) -> tuple[list[Flow], bool]:
    """All the text on a grey page, and whether it was legible. `known` text is not read again."""
    ink = ink_of(page)
    if ink is not None and known:
        ink = _without(ink, known)
    if ink is None:
        return list(known), True
    tesseract.program()  # without it, there is no point in preparing the page
    sheet, prepared, lines = _first_look(ink)
    language = _language(lines)
    if language != "eng":
        lines = tesseract.recognise(prepared.image, language)
    cells = list(cells_of(lines))
    has_text = any(w.confidence >= _UPRIGHT and letters(w) > 2 for line in lines for w in line)
    if has_text and not all(cell.is_sure for cell in cells):
        cells = surer(cells, _second_look(sheet, prepared, cells, language))
    words = [word for cell in cells for word in cell.words]
    legible = len(words) < 5 or confidence(words) >= _LEGIBLE
    if not has_text and confidence(words) < SURE:
        return list(known), legible
    runs = [cell.run for cell in cells if not cell.is_junk]
    apart = []
    for flow in known:
        if flow.upright and abs(sheet.angle) < 45:
            for run in flow.runs:
                place = flow.place(run.left, run.top, run.right, run.bottom)
                runs.append(TextRun(run.text, *prepared.from_page(*place), run.ocr))
        else:
            apart.append(flow)
    return [Flow(runs, prepared.place), *apart], legible


def _without(ink: Image.Image, known: Sequence[Flow]) -> Image.Image | None:
    draw = ImageDraw.Draw(ink)
    for flow in known:
        for run in flow.runs:
            left, top, right, bottom = flow.place(run.left, run.top, run.right, run.bottom)
            across = left * ink.width - 2, right * ink.width + 2
            draw.rectangle((across[0], top * ink.height, across[1], bottom * ink.height), fill=0)
    return ink if sum(ink.histogram()[90:]) else None


def _first_look(ink: Image.Image) -> tuple[Levelled, Prepared, list[Line]]:
    """The page read as it lies or, if that goes badly, whichever way up a sample reads best."""
    sheet = levelled(ink, 0)
    prepared = sheet.prepare(line=_FIRST_LINE, blur=_FIRST_BLUR)
    lines = tesseract.recognise(prepared.image, "eng")
    if _is_upright(lines):
        return sheet, prepared, lines
    best, most = None, _yield(tesseract.recognise(_sample(prepared.image), "eng"))
    for turns in (2, 1, 3):
        turned = levelled(ink, turns)
        candidate = turned.prepare(line=_FIRST_LINE, blur=_FIRST_BLUR)
        sample = tesseract.recognise(_sample(candidate.image), "eng")
        if _yield(sample) > most:
            best, most = (turned, candidate), _yield(sample)
            if _is_upright(sample):
                break
    if best and _yield(again := tesseract.recognise(best[1].image, "eng")) > _yield(lines):
        return *best, again
    return sheet, prepared, lines


def _is_upright(lines: list[Line]) -> bool:
    words = [word for line in lines for word in line]
    sure_share = _yield(lines) / max(sum(map(letters, words)), _LEAST_LETTERS)
    return confidence(words) >= _UPRIGHT or sure_share >= _UPRIGHT_SHARE


def _sample(image: Image.Image) -> Image.Image:
    """The strip of the page that holds the most ink."""
    height = min(image.height, _SAMPLE_LINES * _FIRST_LINE * 3 // 2)
    rows = image.resize((1, image.height), Image.Resampling.BOX).tobytes()
    tops = range(0, image.height - height + 1, _FIRST_LINE)
    top = min(tops, key=lambda top: sum(rows[top : top + height]))
    return image.crop((0, top, image.width, top + height))


def _language(lines: list[Line]) -> str:
    """The page's language if Tesseract has it. Asking for all at once is several times slower."""
    text = "\n".join(" ".join(word.text for word in line) for line in lines)
    name = _LANGUAGES.get(survey([text], None).language or "")
    return name if name and name in tesseract.languages() else "eng"


def _second_look(sheet: Levelled, first: Prepared, cells: list[Cell], language: str) -> list[Cell]:
    """All but the sure cells read again, larger and bolder, and placed as in the first image."""
    image = sheet.prepare(line=_SECOND_LINE, blur=_SECOND_BLUR, bold=True).image
    scale = image.width / first.image.width
    draw = ImageDraw.Draw(image)
    for run in (cell.run for cell in cells if cell.is_sure):
        corners = run.left - 2, run.top, run.right + 2, run.bottom
        draw.rectangle([scale * edge for edge in corners], fill=255)
    # Across a wide page, blocks side by side have lines at different heights.
    lines = tesseract.recognise(image, language, sparse=image.width > _WIDE_PAGE * _SECOND_LINE)
    return list(
        cells_of(
            [
                Word(word.text, word.confidence, *(edge / scale for edge in word[2:]))
                for word in line
            ]
            for line in lines
        )
    )


def _yield(lines: list[Line]) -> int:
    """How many letters were read with confidence, in words long enough to be no accident."""
    counts = (letters(word) for line in lines for word in line if word.confidence >= SURE)
    return sum(count for count in counts if count > 2)
