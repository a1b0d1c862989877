"""What stands over and beside a value: its column's heading, its label, its row."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from sourcemark.normalize.lexicon.folds import Index

LONGEST_LABEL = 200

_TABLE = re.compile(r"^(?>(?:[^\t\n]*+\t[^\n]*+(?:\n++|\Z))+)", re.MULTILINE)
_HEADER_ROWS = 3
_FIGURE = re.compile(r"[-+(]?[$€£]? ?(?!000)\d[\d .,'/-]*\)?(?: ?[$€£%])?")
_PERIOD = re.compile(r"(?:\d\d?[./]\d\d?[./])?(?:19|20)\d\d(?:-\d\d-\d\d)?")


class TextTable(NamedTuple):
    """Rows whose cells are parted by tabs."""

    start: int
    end: int
    body: int  # where the rows under the header start
    headings: list[str]


class ValueLabels(NamedTuple):
    """The words that say what a value is."""

    label: str  # before it on its line: a key, or the row's first cell
    table: TextTable | None = None
    row: list[str] = []  # noqa: RUF012 (never changed)
    column: int = 0

    @property
    def heading(self) -> str:
        """The heading of its column, if it is under the header."""
        headings = self.table.headings if self.table else []
        return headings[self.column] if self.column < len(headings) else ""

    def beside(self, offset: int) -> str:
        """The cell so many places to its right, or left if negative."""
        column = self.column + offset
        return self.row[column].strip()[:LONGEST_LABEL] if 0 <= column < len(self.row) else ""


@lru_cache(maxsize=8)
def _line_starts(page: Index) -> list[int]:
    return [0, *(found.end() for found in re.finditer("\n", page.text))]


@lru_cache(maxsize=8)
def _tables(page: Index) -> list[TextTable]:
    return [_table(found) for found in _TABLE.finditer(page.text)] if "\t" in page.text else []


def _table(rows: re.Match[str]) -> TextTable:
    """A table, whose header is its first full row of words and any row of units under that."""
    headings: list[str] = []
    body, full = rows.start(), False
    for row in rows[0].split("\n", _HEADER_ROWS)[:_HEADER_ROWS]:
        cells = [cell.strip() for cell in row.split("\t")]
        figures = [cell for cell in cells if _FIGURE.fullmatch(cell)]
        labelled_date = len(cells) == 2 and cells[0] and len(cells[1]) > 4
        if figures and (labelled_date or not all(map(_PERIOD.fullmatch, figures))):
            break
        if full and cells[0]:
            break
        body += len(row) + 1
        headings += [""] * (len(cells) - len(headings))
        for column, cell in enumerate(cells):
            headings[column] = f"{headings[column]} {cell}".strip()[:LONGEST_LABEL]
        full = full or sum(map(bool, cells)) > len(cells) / 2
    return TextTable(rows.start(), rows.end(), body, headings)


@lru_cache(maxsize=8)
def _row(page: Index, start: int) -> tuple[list[str], list[int]]:
    """The cells of the line that starts there, and where each ends."""
    end = page.text.find("\n", start)
    cells = page.text[start : end if end >= 0 else None].split("\t")
    return cells, list(accumulate((len(cell) + 1 for cell in cells), initial=start))[1:]


def surroundings(page: Index, position: int) -> ValueLabels:
    """The heading, label and row of the value that starts at a position."""
    starts, tables = _line_starts(page), _tables(page)
    line = starts[bisect_right(starts, position) - 1]
    before = page.text[max(line, position - LONGEST_LABEL) : position]
    number = bisect_right(tables, position, key=lambda table: table.start) - 1
    if number < 0 or position >= tables[number].end:
        return ValueLabels(before)
    table = tables[number]
    if position < table.body:
        table = table._replace(headings=[])
    cells, ends = _row(page, line)
    column = bisect_right(ends, position)
    return ValueLabels(cells[0][-LONGEST_LABEL:] if column else before, table, cells, column)
