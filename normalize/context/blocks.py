"""A statement's rows under one header, and the words that stand over each figure."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from sourcemark.normalize.context.captions import StatedScale, says, subject_of
from sourcemark.normalize.context.rows import PageLine, over
from sourcemark.normalize.context.scale_headings import scale_in_name

_CENTS = re.compile(r"\d[.,]\d\d(?![\d.,])")
_LARGE_WITH_CENTS = re.compile(r"\d[.,]\d{3}[.,]\d\d(?![\d.,])")


@dataclass(eq=False)
class Block:
    """Rows under one header, with the scales that may govern them."""

    scales: tuple[StatedScale, ...] = ()
    sure: bool = False  # the one scale surely reaches it
    general: bool = False  # that scale was said once for many tables
    above: list[PageLine] = field(default_factory=list)  # its titles and header rows
    rows: list[PageLine] = field(default_factory=list)
    shapes: set[tuple[str, int]] = field(default_factory=set)
    footnotes: dict[str, StatedScale] = field(default_factory=dict)  # by their marks

    @cached_property
    def has_cents(self) -> bool:
        """Whether nearly all its figures have two decimals, so that these mark no price."""
        cells = [c.words for row in self.rows for c in row.cells if re.search("[1-9]", c.words)]
        if any(map(_LARGE_WITH_CENTS.search, cells)):  # then short ones are the numbers of notes
            cells = [words for words in cells if len(words.strip("()")) > 3]
        return sum(bool(_CENTS.search(words)) for words in cells) > 0.75 * len(cells)

    @cached_property
    def _fullest(self) -> PageLine:
        return max(self.rows, key=lambda row: len(row.cells))

    def in_full(self, row: PageLine, number: int) -> tuple[PageLine, int]:
        """For a figure in a row with empty cells, a full row and the figure's place in that."""
        if len(row.cells) == len(self._fullest.cells):
            return row, number
        columns = [cell.column for cell in self._fullest.cells]
        own = [cell.column for cell in row.cells]
        keeps_gaps = own[-1] > len(own) or row.width == self._fullest.width > 1
        if keeps_gaps and set(own) <= set(columns):
            return self._fullest, columns.index(own[number])
        return row, number

    def headers(self, row: PageLine, number: int) -> tuple[list[str], list[str]]:
        """The words over a row's nth figure, the nearest first, and those that only may be."""
        row, number = self.in_full(row, number)
        columns: list[str] = []
        # Where single spaces part the columns, a header reads as captions.
        lost = [line.label for line in self.above[-3:] if line.kind == "caption" and row.width == 1]
        astray = [re.sub(r"\(?[^()]*\)", "", words) for words in lost]
        astray = [words for words in astray if not scale_in_name(words, whole=False)]
        for header in reversed([line for line in self.above if line.kind == "header"]):
            if len(header.cells) == 1 and says("margin", header.cells[0].words):
                continue
            try:
                cell = over(header, row, number)
            except LookupError:
                astray += [header.label, *(cell.words for cell in header.cells)]
                continue
            left = [c.words for c in header.cells if c.column < row.cells[number].column]
            if cell:
                columns.append(cell.words)
            elif left and self._may_span(left[-1]):
                astray.append(left[-1])
        return columns, astray

    def _may_span(self, words: str) -> bool:
        """Whether a header would matter to the next column, if it went on over that."""
        scales = not self.sure and scale_in_name(words, whole=False)
        return bool(scales) or subject_of(words) == "ratio"


@dataclass(eq=False)
class GovernedLine:
    """A line, and what governs it. Outside a table, `loose` holds the scales that may apply."""

    line: PageLine
    block: Block | None = None
    section: str = ""  # the sub-heading over it
    wrapped: str = ""  # the caption right above, which may start its label
    first: PageLine | None = None  # the first row under that sub-heading
    own: StatedScale | None = None  # that sub-heading's scale
    loose: tuple[StatedScale, ...] = ()
    standing: bool = False  # that scale was said once for all the notes
