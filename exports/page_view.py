"""A page of a document laid out for a person: marks on its picture, and its text in pieces.

The text is what the reader stored, so a document's own markup never reaches the browser.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from PIL import ImageFont

from sourcemark.domain.documents import CELL, Box, Page

# A sheet can be one page of millions of characters, so its text is shown this much at a time.
WINDOW = 24_000
# A dense page has a fifth as many words. Past this, they are selected in the text view.
_MOST_WORDS = 8000
_LONGEST_LINE = 2000
_WORD = re.compile(r"\S+")
_FONT = ImageFont.load_default(100)


class Highlight(NamedTuple):
    kind: str  # quote, value or decided
    page: int
    start: int
    end: int


class TextPiece(NamedTuple):
    start: int
    text: str
    kinds: str  # of the marks that cover it


class TextLine(NamedTuple):
    label: int | None  # its row number in a sheet
    cells: list[list[TextPiece]]


@dataclass(frozen=True)
class PageView:
    page: Page
    marks: Sequence[Highlight]
    start: int
    end: int

    @classmethod
    def of(cls, page: Page, marks: Sequence[Highlight], at: int | None) -> "PageView":
        """The part of the page from `at`, or around its first mark."""
        here = [mark for mark in marks if mark.page == page.number]
        text = page.text
        if at is None:
            at = here[0].start - WINDOW // 2 if here else 0
        start = 0 if len(text) <= WINDOW else max(0, min(at, len(text) - 1))
        start = text.rfind("\n", max(start - _LONGEST_LINE, 0), start) + 1 or start
        end = text.find("\n", start + WINDOW, start + WINDOW + _LONGEST_LINE)
        if end < 0:
            end = min(len(text), start + WINDOW + _LONGEST_LINE)
        return cls(page, here, start, end)

    @property
    def earlier(self) -> int:
        return max(self.start - WINDOW, 0)

    def blocks(self) -> list[tuple[bool, list[TextLine]]]:
        """Runs of lines, each with whether they are the rows of a table."""
        runs = groupby(self._lines(), lambda line: bool(self.page.sheet) or len(line.cells) > 1)
        return [(table, list(lines)) for table, lines in runs]

    def _lines(self) -> Iterator[TextLine]:
        text, rows, at = self.page.text, self.page.rows, self.start
        first = text.count("\n", 0, self.start) if rows else 0
        for number, line in enumerate(text[self.start : self.end].split("\n"), first):
            cells = []
            for cell in line.split(CELL):
                cells.append(self._pieces(at, at + len(cell)))
                at += len(cell) + 1
            yield TextLine((rows[number] or None) if number < len(rows) else None, cells)

    @cached_property
    def _starting(self) -> dict[int, list[Highlight]]:
        found: dict[int, list[Highlight]] = {}
        for mark in self.marks:
            found.setdefault(mark.start, []).append(mark)
        return found

    def marks_at(self, start: int) -> list[Highlight]:
        return self._starting.get(start, [])

    @cached_property
    def _edges(self) -> list[tuple[int, str]]:
        """Each place where a mark starts or ends, with the kinds of those that go on from it."""
        order = {mark: number for number, mark in enumerate(self.marks)}
        edges, covering = [(-1, "")], list[Highlight]()
        for at in sorted({at for mark in self.marks for at in (mark.start, mark.end)}):
            covering = [mark for mark in (*covering, *self.marks_at(at)) if at < mark.end]
            edges.append((at, " ".join(m.kind for m in sorted(covering, key=order.__getitem__))))
        return edges

    def _pieces(self, start: int, end: int) -> list[TextPiece]:
        first = bisect_right(self._edges, start, key=itemgetter(0))
        within = self._edges[first : bisect_left(self._edges, end, key=itemgetter(0))]
        edges = [(start, self._edges[first - 1][1]), *within, (end, "")] if start < end else []
        text = self.page.text
        return [
            TextPiece(low, text[low:high], kinds) for (low, kinds), (high, _) in pairwise(edges)
        ]

    def highlights(self) -> Iterator[tuple[str, Box]]:
        """For each mark, a rectangle for each stretch of a line that it covers."""
        for mark in self.marks:
            touched = (b for b in self.page.boxes if b.start < mark.end and mark.start < b.end)
            span = [(mark.start, mark.end)]
            for box in _joined([part for b in touched for part in _parts(self.page.text, b, span)]):
                yield mark.kind, box

    def words(self) -> list[Box]:
        """What can be selected on the picture."""
        text, found = self.page.text, list[Box]()
        for box in self.page.boxes[: _MOST_WORDS + 1]:
            found += _parts(text, box, (w.span() for w in _WORD.finditer(text, box.start, box.end)))
        return found if len(found) <= _MOST_WORDS else []


def _parts(text: str, box: Box, spans: Iterable[tuple[int, int]]) -> Iterator[Box]:
    """Where spans lie within a box. The reader keeps no letter's place, so a usual font's do."""
    edges = [0, *accumulate(map(_width, text[box.start : box.end]))]
    scale = (box.right - box.left) / (edges[-1] or 1)
    for start, end in spans:
        start, end = max(start, box.start), min(end, box.end)
        left, right = (box.left + edges[at - box.start] * scale for at in (start, end))
        yield box._replace(start=start, end=end, left=left, right=right)


@lru_cache(4096)
def _width(character: str) -> float:
    return _FONT.getlength("t" if character.isspace() else character)


def _joined(boxes: Sequence[Box]) -> list[Box]:
    joined: list[Box] = []
    for box in boxes:
        last = joined[-1] if joined else None
        height = box.bottom - box.top
        if (
            last
            and last.top < box.top + height / 2 < last.bottom
            and abs(box.left - last.right) < 2 * height
        ):
            top, bottom = min(last.top, box.top), max(last.bottom, box.bottom)
            joined[-1] = Box(last.start, box.end, last.left, top, box.right, bottom)
        else:
            joined.append(box)
    return joined
