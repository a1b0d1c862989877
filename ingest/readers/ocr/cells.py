"""Lines of recognised words → the cells of each line."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from sourcemark.ingest.readers.layout.runs import TextRun

SURE = 85  # the confidence in a word that needs no second look
RULE = "|"  # the word that stands for an upright rule
# A gap of this many letters' widths parts two cells. A single space is up to about 1.7.
_CELL_GAP = 1.9

# A date or an amount, in which an O can only be a zero.
_NUMERAL = re.compile(r"(?=.*\d.*\d)[\dO]+([-/.][\dO]{2}[-/.][\dO]{2,4}|[.,][\dO]{2})")
_SIGNS = frozenset("-$€£¥%")


class OcrWord(NamedTuple):
    text: str
    confidence: float  # from 0 to 100
    left: float
    top: float
    right: float
    bottom: float

    def moved(self, x: float, y: float) -> "OcrWord":
        return OcrWord(*self[:2], self.left + x, self.top + y, self.right + x, self.bottom + y)


Line = list[OcrWord]


def confidence(words: list[OcrWord]) -> float:
    length = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / (length or 1)


def cells_of(lines: Iterable[Line]) -> Iterator[TextRun]:
    """Each line's cells, all set at one height so that a warped line stays one row."""
    for line in lines:
        words = [word for word in line if word.text.strip("_~=")]
        if not (written := list(filter(_is_written, words))):
            continue
        middle = median((word.top + word.bottom) / 2 for word in written)
        reach = 0.6 * median(word.bottom - word.top for word in written)
        pitch = median((word.right - word.left) / len(word.text) for word in written)
        groups: list[tuple[bool, Line]] = []
        for before, word in pairwise([words[0]._replace(text=RULE), *words]):
            if word.text != RULE:
                if before.text == RULE or word.left - before.right > _CELL_GAP * pitch:
                    groups.append((before.text == RULE, []))
                groups[-1][1].append(word)
        for walled, group in groups:
            if any(_is_written(word) or word.text in _SIGNS for word in group):
                text = " ".join(_spelt(word.text) for word in group)
                place = group[0].left, middle - reach, group[-1].right, middle + reach
                yield TextRun(text, *place, ocr=True, walled=walled and group is not groups[0][1])


def _is_written(word: OcrWord) -> bool:
    return any(map(str.isalnum, word.text))


def _spelt(text: str) -> str:
    return text.replace("O", "0") if _NUMERAL.fullmatch(text) else text
