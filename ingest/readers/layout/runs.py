"""Runs: stretches of text on one line, and which gaps between them are only spaces."""

import re
from dataclasses import dataclass

Rect = tuple[float, float, float, float]  # left, top, right, bottom

# Gaps, in line heights. The first is a space whatever is beside it; up to the second, a gap is a
# space unless it parts two numbers; below the third there is no gap to see.
SPACE = 0.42
WIDE_SPACE = 0.7
TOUCHING = 0.09

_SIGNS = {minus + sign for minus in ("", "-") for sign in "$£€¥"}
# A euro sign may belong to the figure before it, so it takes no whole number for its own.
_SIGNED = re.compile(r"-?(?:[$£¥] |€ (?=.*[.,]))[-(]?\d[\d .,]*\)?")
_FIGURE = re.compile(r"\D{0,5}\d[\d\s.,'’/-]*\D{0,5}")


@dataclass(slots=True)
class TextRun:
    """Mutable, because a page has hundreds and each grows word by word."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    ocr: bool = False
    walled: bool = False  # a table's rule stands just left of it

    @property
    def is_figure(self) -> bool:
        return _FIGURE.fullmatch(self.text) is not None

    def extend(self, joint: str, other: "TextRun") -> None:
        self.text += joint + other.text
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.top, self.bottom = min(self.top, other.top), max(self.bottom, other.bottom)
        self.ocr |= other.ocr


TextRow = list[TextRun]


def join_neighbours(row: TextRow) -> TextRow:
    """The cells of a row whose runs, given left to right, may have been drawn in any order."""
    cells = [row[0]]
    for run in row[1:]:
        last = cells[-1]
        gap = run.left - last.right
        height = last.bottom - last.top
        if last.text in _SIGNS and not run.walled and _SIGNED.fullmatch(f"{last.text} {run.text}"):
            last.extend(" ", run)  # accountants set the sign at the far side of its cell
            continue
        if gap > WIDE_SPACE * height or run.walled:
            cells.append(run)
            continue
        its_height = run.bottom - run.top
        gap /= min(height, its_height) or 1.0
        numbers = last.text[-1].isdigit() and run.text[0].isdigit()
        if run.text == last.text and abs(run.left - last.left) < 0.15 * height:
            continue  # drawn twice to look bold
        if gap > WIDE_SPACE or gap < -SPACE or (numbers and gap > TOUCHING):
            cells.append(run)
        else:
            level = abs(height - its_height) < 0.15 * height
            last.extend("" if gap < TOUCHING and (level or not numbers) else " ", run)
    return cells
