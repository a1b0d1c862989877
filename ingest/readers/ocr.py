"""Reads the text in a picture of a page: which way up, in what language, and twice if unsure."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from PIL import Image, ImageDraw

from sourcemark.ingest.readers import ocr_tesseract as tesseract
from sourcemark.ingest.readers.ocr_image import Levelled, Prepared, ink_of, levelled
from sourcemark.ingest.readers.ocr_tesseract import Line, Word
from sourcemark.ingest.readers.page_layout import Flow
from sourcemark.ingest.readers.page_runs import Run
from sourcemark.normalize.conventions import survey

ILLEGIBLE = "OCR could read little of the scan; it may be handwritten, faint or a photograph"

# Tesseract's confidence, out of 100. A word at or above the first needs no second look. A page
# below the second may be the wrong way up, and below the third it is not read to any purpose.
_SURE = 80
_UPRIGHT = 62
_LEGIBLE = 45
# The height of a line in pixels, and the blur, for the first look and the second.
_FIRST_LINE, _FIRST_BLUR = 24, 0.7
_SECOND_LINE, _SECOND_BLUR = 32, 1.2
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
    sheet, prepared, lines = _first_look(ink)
    language = _language(lines)
    if language != "eng":
        lines = tesseract.recognise(prepared.image, language)
    if any(map(_is_promising, lines)) and not all(map(_is_sure, lines)):
        lines = _second_look(sheet, prepared, lines, language)
    words = [word for line in lines for word in line if _letters(word)]
    legible = len(words) < 5 or _confidence(words) >= _LEGIBLE
    if not any(map(_is_promising, lines)):
        return list(known), legible
    runs = [run for line in lines for run in _runs(line)]
    apart = []
    for flow in known:
        if flow.upright and abs(sheet.angle) < 45:
            for run in flow.runs:
                place = flow.place(run.left, run.top, run.right, run.bottom)
                runs.append(Run(run.text, *prepared.from_page(*place), run.ocr))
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
    if lines and _confidence([word for line in lines for word in line]) >= _UPRIGHT:
        return sheet, prepared, lines
    best, most = None, _yield(tesseract.recognise(_sample(prepared.image), "eng"))
    for turns in (2, 1, 3):
        turned = levelled(ink, turns)
        candidate = turned.prepare(line=_FIRST_LINE, blur=_FIRST_BLUR)
        if (found := _yield(tesseract.recognise(_sample(candidate.image), "eng"))) > most:
            best, most = (turned, candidate), found
    if best and _yield(again := tesseract.recognise(best[1].image, "eng")) > _yield(lines):
        return *best, again
    return sheet, prepared, lines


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


def _second_look(sheet: Levelled, first: Prepared, lines: list[Line], language: str) -> list[Line]:
    """Read the doubtful lines again, larger and bolder, and keep the surer reading of each."""
    second = sheet.prepare(line=_SECOND_LINE, blur=_SECOND_BLUR, bold=True)
    scale = second.image.width / first.image.width
    draw = ImageDraw.Draw(second.image)
    for line in filter(_is_sure, lines):
        for _, _, left, top, right, bottom in line:
            corners = (left - 1, top - 1, right + 1, bottom + 1)
            draw.rectangle([scale * edge for edge in corners], fill=255)
    kept = list(lines)
    middles = list(map(_middle, lines))
    for found in tesseract.recognise(second.image, language):
        line = [Word(word.text, word.confidence, *(e / scale for e in word[2:])) for word in found]
        middle = _middle(line)
        at = min(range(len(lines)), key=lambda index: abs(middles[index] - middle))
        if abs(middles[at] - middle) > max(_height(line), _height(lines[at])) / 2:
            if _is_promising(line):
                kept.append(line)
        elif not _is_sure(lines[at]) and _merit(line) > _merit(kept[at]):
            kept[at] = line
    return kept


def _runs(line: Line) -> Iterator[Run]:
    """A line's cells, all set at one height so that a warped line stays one row."""
    words = [word for word in line if _letters(word) or not _is_speck(word)]
    if not any(map(_letters, words)) or _confidence(words) < _LEGIBLE / 3:
        return
    middle, height = _middle(words), 0.6 * _height(words)
    pitch = median((word.right - word.left) / len(word.text) for word in words if _letters(word))
    cells = [[words[0]]]
    for before, word in pairwise(words):
        if word.left - before.right > 1.9 * pitch:
            cells.append([])
        cells[-1].append(word)
    for cell in cells:
        text = " ".join(word.text for word in cell)
        yield Run(text, cell[0].left, middle - height, cell[-1].right, middle + height, ocr=True)


def _is_speck(word: Word) -> bool:
    """Whether marks with no letter or digit are dirt, or what is left of a rule."""
    return not word.text.strip("|_~") or (word.confidence < _LEGIBLE and word.text not in "-$€£%")


def _letters(word: Word) -> int:
    return sum(map(str.isalnum, word.text))


def _confidence(words: list[Word]) -> float:
    return sum(w.confidence * len(w.text) for w in words) / sum(len(w.text) for w in words)


def _merit(line: Line) -> float:
    """More letters are better only while they are more likely right than not."""
    return sum((word.confidence - 40) * _letters(word) for word in line)


def _yield(lines: list[Line]) -> int:
    """How many letters were read with confidence, in words long enough to be no accident."""
    counts = (_letters(word) for line in lines for word in line if word.confidence >= _SURE)
    return sum(count for count in counts if count > 2)


def _is_sure(line: Line) -> bool:
    return all(word.confidence >= _SURE for word in line if _letters(word))


def _is_promising(line: Line) -> bool:
    return any(word.confidence >= _UPRIGHT and _letters(word) > 2 for word in line)


def _middle(line: Line) -> float:
    return median((word.top + word.bottom) / 2 for word in line)


def _height(line: Line) -> float:
    return median([word.bottom - word.top for word in line if _letters(word)] or [_FIRST_LINE])
