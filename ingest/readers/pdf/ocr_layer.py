"""A scan's own OCR layer → runs. Its words stand singly, on lines as skewed as the scan's."""

from collections.abc import Iterator

from sourcemark.ingest.readers.layout.runs import TextRun
from sourcemark.ingest.readers.ocr.cells import SURE, Line, OcrWord, cells_of
from sourcemark.ingest.readers.pdf import calls
from sourcemark.ingest.readers.pdf.joints import PdfWord

# The slope of a line on a page fed in askew, and the width of a space in letters.
_SKEW, _SPACE = 0.03, 0.7


def runs_of(handle: int, text: str, words: list[PdfWord]) -> list[TextRun]:
    return list(cells_of(_lines(handle, text, words)))


def _lines(handle: int, text: str, words: list[PdfWord]) -> Iterator[Line]:
    line: Line = []
    end_before = 0
    for start, end, left, top, right, bottom in words:
        if line:
            last = line[-1]
            drift = abs(bottom - last.bottom) - _SKEW * (left - last.right)
            if left < last.left or drift > (bottom - top) / 2 or "\n" in text[end_before:start]:
                yield line
                line = []
        # Some programs squeeze a word to make room in its box for the space after it.
        if text[end : end + 1] == " " and not calls.char_is_generated(handle, end):
            right += (right - left) / (end - start) * _SPACE
        if line and start == end_before:  # one word, cut where its letters jump
            last = line.pop()
            line.append(last._replace(text=last.text + text[start:end], right=right))
        else:
            line.append(OcrWord(text[start:end], SURE, left, top, right, bottom))
        end_before = end
    yield line
