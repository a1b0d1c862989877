"""A quote in pieces: where they stand together, and which words the page itself joins."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sourcemark.domain.documents import CELL, Page
from sourcemark.extract.quotes import Offsets, Searchable, cuts_token
from sourcemark.normalize.typography import evened

# Pieces further apart than this many characters are not one passage.
REACH = 1000
# A block goes on past this many lines that hold only its neighbour's words.
_LINES_SKIPPED = 2

_CELL = re.compile(r"\S+(?:[^\S\t\n]\S+)*")  # it ends at a tab, or at two spaces


def together(
    page: Page, pieces: Sequence[str], found: Sequence[Sequence[Offsets]], value: str
) -> list[Offsets]:
    """The passages to read, given where each piece occurs on the page.

    A piece that holds the whole value is read alone, and the others only say which of its repeats
    is meant. Otherwise a passage runs over the pieces, with all that the page has between them.
    """
    text, words = page.text, evened(value)

    def share(index: int) -> tuple[bool, bool, int, int]:
        piece = evened(pieces[index])
        held = "".join(word for word in words.split() if word in piece)
        return words in piece, any(map(str.isdigit, held)), len(held), index

    whole, _, _, main = max(map(share, range(len(pieces))))
    scored = []
    for span in found[main]:
        near = [_nearest(page, span, each) for at, each in enumerate(found) if at != main]
        spans = [span, *(s for _, s in near if s and not (whole and _breaks(text, s, span)))]
        start, end = min(s[0] for s in spans), max(s[1] for s in spans)
        alone = whole and len(Searchable(text[start:end]).find(value)) != 1
        scored.append((sum(aligned for aligned, _ in near), span if alone else (start, end)))
    best = max(score for score, _ in scored)
    return sorted({span for score, span in scored if score == best})


def _nearest(page: Page, span: Offsets, others: Sequence[Offsets]) -> tuple[bool, Offsets | None]:
    """The other piece's repeat that is in line with the span, or else near it; and if in line."""
    low, high = (bisect_left(others, (span[0] + way * REACH,)) for way in (-1, 1))
    at = bisect_left(others, span)
    ranked = (
        (_breaks(page.text, s, span) and not _stacked(page, s, span), abs(s[0] - span[0]), s)
        for s in others[max(low, at - 8) : min(high, at + 8)]
    )
    apart, _, nearest = min(ranked, default=(True, 0, None))
    return not apart, nearest


def _breaks(text: str, one: Offsets, other: Offsets) -> bool:
    return text.find("\n", min(one[0], other[0]), max(one[1], other[1])) >= 0


def _stacked(page: Page, one: Offsets, other: Offsets) -> bool:
    """Whether two spans are in one column: by their boxes, their tabs, or their characters."""
    text, extents = page.text, list[tuple[float, float]]()
    lines = [text.rfind("\n", 0, start) + 1 for start, _ in (one, other)]
    for (start, end), line in zip((one, other), lines, strict=True):
        first = bisect_left(page.boxes, start + 1, key=lambda box: box.end)
        boxes = page.boxes[first : bisect_left(page.boxes, end, key=lambda box: box.start)]
        if boxes:
            extents.append((min(box.left for box in boxes), max(box.right for box in boxes)))
        elif text.find(CELL, min(lines), max(one[1], other[1])) >= 0:
            return text.count(CELL, lines[0], one[0]) == text.count(CELL, lines[1], other[0])
        else:
            extents.append((start - line, end - line))
    return extents[0][0] < extents[1][1] and extents[1][0] < extents[0][1]


def down_a_column(page: Page, start: int, end: int, words: str) -> Iterator[tuple[Offsets, str]]:
    """Where the words run down one block of the passage, none left out; and the block's words."""
    text = page.text
    if end - start > 3 * REACH:
        return
    # Whole cells, even where the passage starts or ends inside one.
    low, high = text.rfind("\n", 0, start) + 1, text.find("\n", end)
    cells = [m.span() for m in _CELL.finditer(text, low, len(text) if high < 0 else high)]
    for index, top in enumerate(cells):
        if top[1] <= start or top[0] >= end:
            continue
        column = [top]
        for cell in cells[index + 1 :]:
            down = text.count("\n", column[-1][1], cell[0])
            if down > _LINES_SKIPPED + 1:
                break
            if down and _stacked(page, column[-1], cell):
                column.append(cell)
        block = "\n".join(text[slice(*cell)] for cell in column)
        for first, last in Searchable(block).find(words):
            lines = block[first:last].split("\n")
            if first >= top[1] - top[0] or len(lines) < 2 or cuts_token(block, (first, last)):
                continue
            span = top[0] + first, column[len(lines) - 1][0] + len(lines[-1])
            # Two figures, one above the other, are not one.
            lettered = [any(map(str.isalpha, line)) for line in lines]
            if start <= span[0] and span[1] <= end and all(map(any, pairwise(lettered))):
                yield span, block[first:last]
