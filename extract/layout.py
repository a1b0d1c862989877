"""A page as lines and cells, and what lies above and below each cell."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from sourcemark.domain.documents import CELL, Box, Page
from sourcemark.domain.values import Mention
from sourcemark.extract.content import Content
from sourcemark.extract.labels.ocr_variants import mend
from sourcemark.extract.labels.phrase_index import key_of, unaccented
from sourcemark.extract.labels.vocabulary import lexicon, names_of, phrases

# Plain text parts its cells with a run of spaces or a bar.
_CELL = re.compile(r"[^\s|]+(?: [^\s|]+)*")
_TABBED_CELL = re.compile(r"[^\s]+(?: +[^\s]+)*")
_PATH = re.compile(r"[\w@\[][^\s:]*(?:\.|\[\d+\])[^\s:]+: ")
_SENTENCE_END = re.compile(
    r"[.!?;](?:(?<=;)|(?<=[a-z]{4}.|..\d\d.|...[)\"].)(?=\s+[A-Z\d(\"]|\s*\Z))"
)
# Justified text has wide gaps too, but before any word.
_NEXT_CAPTION, _PADDED_WORD = re.compile(r"[a-z] {3,}[A-Z]"), re.compile(r"\S {2,}[a-z]")
_LAST_WORD = re.compile(r"([A-Za-z]+)\.\Z")
# A line this long is running text, which a line break does not end.
_PROSE_WORDS = 7
# So is a shorter one that ends in a full stop.
_SENTENCE_WORDS = 5
# No caption is further than this many characters from its value.
REACH = 240
# A column's next cell may be this many lines on, past rules and other columns' lines.
_LINES_APART = 3
# This many different values show well enough that a column holds no single one.
_MOST_DISTINCT = 5
# More characters than this are wider than they are tall, unless they run up or down the page.
_LONG_RUN = 5


class Span(NamedTuple):
    start: int
    end: int


def _mostly_lower(words: list[str]) -> bool:
    return 2 * sum(word[0].islower() for word in words) >= len(words)


class Layout:
    """One page. `text` is its folded text, which has the same offsets as the page's own."""

    def __init__(
        self, content: Content, page: Page, offset: int = 0, words: frozenset[str] = frozenset()
    ) -> None:
        self.content = content
        self.page = page
        self.is_sheet = page.sheet is not None
        self.offset = offset  # characters on the pages before it
        self.text = mend(unaccented(page.text), words) if page.ocr else unaccented(page.text)
        self._cells: dict[int, list[Span]] = {}
        self._headings: dict[tuple[int, str], Span] = {}

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text)), len(self.text) + 1]

    @property
    def line_count(self) -> int:
        return len(self._starts) - 1

    def row(self, at: int) -> int:
        """The index of the line that holds this offset."""
        return bisect_right(self._starts, at) - 1

    def line(self, row: int) -> Span:
        return Span(self._starts[row], self._starts[row + 1] - 1)

    def line_at(self, at: int) -> Span:
        return self.line(self.row(at))

    def cells(self, row: int) -> list[Span]:
        """The line's cells that hold something."""
        if row not in self._cells:
            pattern = _TABBED_CELL if self.is_sheet else _CELL
            found = pattern.finditer(self.text, *self.line(row))
            self._cells[row] = [Span(*cell.span()) for cell in found]
        return self._cells[row]

    def cell(self, at: int) -> Span:
        """The cell that holds this offset."""
        cells = self.cells(self.row(at))
        index = bisect_right(cells, at, key=lambda cell: cell.start) - 1
        return cells[index] if index >= 0 else Span(at, at)

    def after(self, at: int) -> Span | None:
        """The first cell that starts past this offset, on its line."""
        cells = self.cells(self.row(at))
        index = bisect_right(cells, at, key=lambda cell: cell.start)
        return cells[index] if index < len(cells) else None

    def of(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def key(self, span: Span) -> str:
        return key_of(self.of(span))

    def says(self, start: int, end: int, *lists: str) -> bool:
        """Whether a phrase of these lists stands there."""
        return any(lexicon(*lists).find(self.text, start, end))

    def skip(self, pattern: re.Pattern[str], start: int, end: int) -> int:
        """Where the text goes on after whatever the pattern matches at `start`."""
        found = pattern.match(self.text, start, max(start, end))
        return found.end() if found else start

    def mentions(self, start: int, end: int) -> list[Mention]:
        """The mentions that start in this span."""
        return self.content.mentions_in(self.page.number, start, end)

    def path(self, at: int) -> Span | None:
        """The `path.to.key` that holds this offset, in a line from JSON or XML."""
        start, end = self.line_at(at)
        found = _PATH.match(self.text, start, min(end, start + 2 * REACH))
        return Span(start, found.end() - 2) if found and at < found.end() else None

    def is_prose(self, at: int) -> bool:
        """Whether this offset is in running text, rather than in a form or a table."""
        start, end = self.line_at(at)
        near = self.text[max(start, at - REACH) : min(end, at + REACH)]
        captions = _NEXT_CAPTION.search(near) and not _PADDED_WORD.search(near)
        if CELL in near or captions or ("  " in near and not _mostly_lower(near.split())):
            cell = self.cell(at)
            near = self.text[max(cell.start, at - REACH) : min(cell.end, at + REACH)]
        words = [word for word in near.split() if word[0].isalpha()]
        lower = _mostly_lower(words)
        if lower and near.rstrip().endswith(".") and ":" not in near:
            return len(words) >= _SENTENCE_WORDS
        short = (word.lower() for word in words if len(word) < 5)
        joined = lower or not phrases("words.filler").isdisjoint(short)
        return joined and len(words) >= _PROSE_WORDS and near.count(":") < 2

    def abbreviates(self, stop: int) -> bool:
        """Whether the character here is the full stop of a word such as `incl.`."""
        word = _LAST_WORD.search(self.text, max(0, stop - 8), stop + 1)
        return word is not None and word[1].lower() in phrases("words.abbreviations")

    def is_total(self, row: int) -> bool:
        """Whether the line's first cell is a word such as "Total", with more cells after it."""
        cells = self.cells(row)
        totals = phrases(*names_of("total"), *names_of("subtotal"))
        return len(cells) > 1 and key_of(self.of(cells[0])[:REACH]) in totals

    def sentence(self, at: int) -> Span:
        """The sentence around this offset, as far as REACH each way."""
        low, high = max(0, at - REACH), min(len(self.text), at + REACH)
        for stop in _SENTENCE_END.finditer(self.text, low, min(len(self.text), high + 8)):
            if self.abbreviates(stop.start()):
                continue
            if stop.start() >= at:
                return Span(low, stop.start())
            low = stop.end()
        return Span(low, high)

    def column(self, cell: Span, step: int = 1) -> Iterator[Span]:
        """The cells below this one, or above it with a step of -1, until the column breaks off."""
        row, last, missed = self.row(cell.start), cell, 0
        while missed < _LINES_APART and 0 <= (row := row + step) < self.line_count:
            found = self.aligned(cell, row)
            if found is None or not any(map(str.isalnum, self.of(found)[:REACH])):
                missed += not self.is_sheet
                continue
            if self._far_apart(last, found, step):
                return
            yield found
            last, missed = found, 0

    def under_heading(self, cell: Span, *, many: bool) -> Iterator[Span]:
        """The cells that a heading may speak for: the next, or for a list or a sheet the column."""
        if not self.is_sheet:
            # A list ends where its heading comes again.
            again, below = self.of(cell).partition(" ")[0], self.column(cell)
            listed = takewhile(lambda one: not self.text.startswith(again, one.start), below)
            return listed if many else islice(below, 1)
        index = self.text.count(CELL, self.line_at(cell.start).start, cell.start)
        # A word that a column repeats is no heading, and would have it read once for each row.
        if self._headings.setdefault((index, self.of(cell)), cell) != cell:
            return islice(self.column(cell), 1)
        return self.column(cell) if many else islice(self._distinct(cell, index), _MOST_DISTINCT)

    def _distinct(self, cell: Span, index: int) -> Iterator[Span]:
        seen = set()
        for row in range(self.row(cell.start) + 1, self.line_count):
            words = "".join(self.of(self.line(row)).split(CELL, index + 1)[index : index + 1])
            if words not in seen:
                seen.add(words)
                if any(map(str.isalnum, words)) and (found := self.aligned(cell, row)):
                    yield found

    def aligned(self, cell: Span, row: int, home: "Layout | None" = None) -> Span | None:
        """The cell of a line that is in another cell's column. `home` is that one's page."""
        home = home or self
        own, cells = home.cells(home.row(cell.start)), self.cells(row)
        if not cells or max(len(own), len(cells)) > REACH:
            return None
        if self.page.boxes:
            return self._most_overlapping(home.across(cell), cells)
        (start, end), (other, other_end) = home.line_at(cell.start), self.line(row)
        if self.is_sheet or home.text.find(CELL, start, end) >= 0:
            index = home.text.count(CELL, start, cell.start)
            pieces = self.text[other:other_end].split(CELL)
            if index >= len(pieces) or (len(pieces) == 1 and len(own) > 1):
                return None
            low = other + sum(map(len, pieces[:index])) + index
            inside = [one for one in cells if low <= one.start < low + len(pieces[index])]
            return Span(inside[0].start, inside[-1].end) if inside else None
        if len(own) == len(cells) and cell in own:
            return cells[own.index(cell)]
        return self._most_overlapping(home.across(cell), cells)

    def box(self, span: Span) -> Box | None:
        boxes = self._boxes
        low = bisect_right(boxes, span.start, key=lambda box: box.end)
        inside = boxes[low : bisect_left(boxes, span.end, low, key=lambda box: box.start)]
        if not inside:
            return None
        first, last = inside[0], inside[-1]
        return Box(*span, first.left, first.top, last.right, first.bottom)

    @cached_property
    def _boxes(self) -> Sequence[Box]:
        """The page's boxes as its reader would hold it, if its text is printed sideways."""
        boxes = self.page.boxes
        long = [box for box in boxes if box.end - box.start > _LONG_RUN]
        if 2 * sum(box.bottom - box.top > box.right - box.left for box in long) <= len(long):
            return boxes
        if boxes[0].left < boxes[-1].left:
            return [
                Box(a, b, 1 - foot, left, 1 - top, right) for a, b, left, top, right, foot in boxes
            ]
        return [Box(a, b, top, 1 - right, foot, 1 - left) for a, b, left, top, right, foot in boxes]

    def left_of(self, at: int) -> float | None:
        """About where on the page this character starts, as one box may hold many words."""
        index = bisect_left(self._boxes, at, key=lambda box: box.end)
        if index == len(self._boxes) or (box := self._boxes[index]).start > at:
            return None
        return box.left + (box.right - box.left) * (at - box.start) / max(1, box.end - box.start)

    def across(self, cell: Span) -> tuple[float, float]:
        """A cell's left and right: on the page if it has a box, or else in characters."""
        if box := self.box(cell):
            return box.left, box.right
        start = self.line_at(cell.start).start
        return cell.start - start, cell.end - start

    def _most_overlapping(self, column: tuple[float, float], cells: list[Span]) -> Span | None:
        left, right = column

        def overlap(other: Span) -> float:
            low, high = self.across(other)
            return min(right, high) - max(left, low)

        best = max(cells, key=overlap)
        return best if overlap(best) > 0 else None

    def _far_apart(self, one: Span, other: Span, step: int) -> bool:
        first, second = self.box(one), self.box(other)
        if not (first and second):
            return False
        return not 0 < (second.top - first.top) * step < 5 * (first.bottom - first.top)
