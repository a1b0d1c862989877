"""Tesseract's lines of words → cells, and the surer of two readings of each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, product
from statistics import median

from sourcemark.ingest.readers.layout.runs import TextRun
from sourcemark.ingest.readers.ocr.tesseract import Line, Word

# Tesseract's confidence, out of 100: of a word that needs no second look, of one that is as
# likely right as not, and of marks that are probably not writing.
SURE, EVEN, JUNK = 80, 40, 20
# A gap of this many letters' widths parts two cells. A single space is up to about 1.7.
_CELL_GAP = 1.9

# A date or an amount, in which an O can only be a zero.
_NUMERAL = re.compile(r"(?=.*\d.*\d)[\dO]+([-/.][\dO]{2}[-/.][\dO]{2,4}|[.,][\dO]{2})")
# A number with a small letter among its digits, which is a misreading whatever Tesseract thinks.
_MARRED = re.compile(r"\d[-/.,]?[a-gi-wyz][-/.,]?\d")
_SIGNS = frozenset("-$€£¥%")
_DIGITS = re.compile(r"\d\W?\d")


@dataclass(frozen=True, slots=True)
class Cell:
    words: list[Word]
    run: TextRun

    @property
    def is_sure(self) -> bool:
        return all(word.confidence >= SURE for word in self.words if letters(word))

    @property
    def is_junk(self) -> bool:
        return confidence(self.words) < JUNK and not _DIGITS.search(self.run.text)

    def overlaps(self, other: "Cell") -> bool:
        if self.run.left >= other.run.right or other.run.left >= self.run.right:
            return False
        # A run stands at its whole line's height, which may not be where its own words are.
        return _overlap(self.run, other.run) or any(
            _overlap(ours, theirs) for ours, theirs in product(self.words, other.words)
        )


def _overlap(a: TextRun | Word, b: TextRun | Word) -> bool:
    shared = min(a.bottom, b.bottom) - max(a.top, b.top)
    lower = min(a.bottom - a.top, b.bottom - b.top)
    return shared > 0.4 * lower and a.left < b.right and b.left < a.right


def letters(word: Word) -> int:
    return sum(map(str.isalnum, word.text))


def confidence(words: list[Word]) -> float:
    length = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / (length or 1)


def cells_of(lines: Iterable[Line]) -> Iterator[Cell]:
    """Each line's cells, all set at one height so that a warped line stays one row."""
    for line in lines:
        words = [word for word in line if letters(word) or not _is_speck(word)]
        if not (written := list(filter(letters, words))):
            continue
        middle = median((word.top + word.bottom) / 2 for word in written)
        reach = 0.6 * median(word.bottom - word.top for word in written)
        pitch = median((word.right - word.left) / len(word.text) for word in written)
        groups = [[words[0]]]
        for before, word in pairwise(words):
            if word.left - before.right > _CELL_GAP * pitch:
                groups.append([])
            groups[-1].append(word)
        for group in groups:
            if not any(letters(word) or word.text in _SIGNS for word in group):
                continue
            text = " ".join(_spelt(word.text) for word in group)
            place = group[0].left, middle - reach, group[-1].right, middle + reach
            yield Cell(group, TextRun(text, *place, ocr=True))


def surer(first: list[Cell], second: list[Cell]) -> list[Cell]:
    """Wherever two readings of a page overlap, the better one. A sure first reading stands."""
    contests: list[tuple[list[Cell], list[Cell]]] = [([cell], []) for cell in first]
    kept = []
    for cell in second:
        met = [contest for contest in contests if any(map(cell.overlaps, contest[0]))]
        if not met:
            if confidence(cell.words) > (EVEN + SURE) / 2:
                kept.append(cell)
            continue
        for ours, theirs in met[1:]:
            met[0][0].extend(ours)
            met[0][1].extend(theirs)
            ours.clear()
            theirs.clear()
        met[0][1].append(cell)
    for ours, theirs in contests:
        stands = not theirs or any(cell.is_sure for cell in ours) or _merit(ours) >= _merit(theirs)
        kept += ours if stands else theirs
    return kept


def _merit(cells: list[Cell]) -> float:
    """More letters are better, unless they are junk."""
    words = (word for cell in cells for word in cell.words)
    return sum((w.confidence - JUNK) * letters(w) for w in words if not _MARRED.search(w.text))


def _is_speck(word: Word) -> bool:
    """Whether marks with no letter or digit are dirt, or what is left of a rule."""
    return not word.text.strip("|_~=") or (word.confidence < EVEN and word.text not in _SIGNS)


def _spelt(text: str) -> str:
    return text.replace("O", "0") if _NUMERAL.fullmatch(text) else text
