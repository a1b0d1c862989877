"""The rows of a table, found by its columns' labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import combinations
from typing import Literal

from sourcemark.domain.findings import Row
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.captions import weigh
from sourcemark.extract.engines.rules.figures.labelled import (
    key_of_mention,
    only_value,
    words_of_mention,
)
from sourcemark.extract.engines.rules.texts.check_boxes import judge
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import lexicon, names_of, phrases
from sourcemark.extract.layout import Layout, Span

FIGURES = ("date", "money", "quantity", "number")
_ITEM = re.compile(r".*(?:\[\d+\]|\.\d+(?=\.))")
_LONGEST_HEADING = 60
# A total's label is among the first cells of its line.
_MOST_CELLS = 8
# This many lines from the last row, only a line that is plainly a row carries the table on.
_FAR = 7
_SUMS = tuple(name for concept in ("total", "subtotal", "amount_due") for name in names_of(concept))

Labels = Mapping[Target, list[Span]]
Header = dict[Target, Span]
RowCandidates = dict[Target, Candidate]


class TableRows:
    """One table field's rows, gathered a page at a time."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._needed = max(min(2, len(target.columns)), len(target.columns) // 2)
        self._found: list[RowCandidates] = []
        self._amount = next((c for c in target.columns[::-1] if c.field.type == "money"), None)
        labels = self._amount.field.labels if self._amount else ()
        self._wants_net = not phrases(*names_of("subtotal")).isdisjoint(map(key_of, labels))
        self._sums = [Decimal()]  # of the amounts so far, after each row
        self._page_start = 0  # the index in those of the last sum that the table printed
        self._open: tuple[Layout, Header] | None = None  # a header whose rows no total has closed

    def read(self, layout: Layout, labels: Labels) -> None:
        """Take the rows under each header, those that go on from the last page, and JSON items."""
        items = _items(self._target, layout, labels)
        self._found += (cells for cells in items if len(cells) >= self._needed)
        lines = _headers(self._target, layout, labels)
        headers = {row: header for row, header in lines if len(header) >= self._needed}
        if layout.is_sheet:
            self._open = None
        missed = _FAR
        for row in range(layout.line_count):
            if row in headers:
                self._open, missed = (layout, headers[row]), 0
            elif self._open:
                missed = self._take(*self._open, layout, row, missed)

    def _take(self, home: Layout, header: Header, layout: Layout, row: int, missed: int) -> int:
        """Take the line if it is a row. Gives how far the table now is from its last row."""
        width = len(home.cells(home.row(next(iter(header.values())).start)))
        if summed := _sum_in(layout, row, width):
            # A subtotal may close only a section, but in two columns nothing tells rows from taxes.
            if width < 3 or (summed == "total" and not layout.is_sheet):
                self._open = None
            return _FAR
        if missed >= _FAR and len(layout.cells(row)) < _full(width):
            return missed
        cells = _under(header, home, layout, row)
        least = max(len(header) - 1, 2) if missed >= _FAR else min(len(header), 2)
        if len(cells) >= least and (_figures(cells) or not (_figures(header) or missed >= _FAR)):
            self._take_net(home, header, cells)
            if not self._sums_up(cells):
                self._found.append(cells)
            return 0
        if layout.is_sheet:
            return missed
        return missed + (1 if _figures(header) else _FAR // 2 + 1)

    def _take_net(self, home: Layout, header: Header, cells: RowCandidates) -> None:
        """Where a line's amount is two cells before it, of which one is a tax, take the other."""
        column = self._amount
        if not (column and self._wants_net and column in cells):
            return
        if not home.says(*home.line_at(header[column].start), *names_of("tax")):
            return
        layout, gross = cells[column].layout, cells[column].value
        before = [cell for cell in layout.cells(layout.row(gross.start)) if cell.end <= gross.start]
        for net, tax in combinations(before[-3:], 2):
            base, added, whole = (abs(_amount(layout, cell)) for cell in (net, tax, gross))
            if 0 < 3 * added < base == whole - added and "%" not in layout.of(tax):
                cells[column] = cell_value(column, layout, net) or cells[column]

    def _sums_up(self, cells: RowCandidates) -> bool:
        """Whether a line lacks an item's figures, and has the sum of the items above it."""
        cell = cells.get(self._amount) if self._amount else None
        if cell is None or not (amount := _amount(cell.layout, cell.value)):
            return False
        if self._found and _figures(cells) < _figures(self._found[-1]):
            starts = (at for at in (0, self._page_start) if len(self._sums) - at > 2)
            if any(amount == self._sums[-1] - self._sums[at] for at in starts):
                self._page_start = len(self._sums) - 1
                return True
        self._sums.append(self._sums[-1] + amount)
        return False

    def rows(self) -> list[Row]:
        empty: Row = {column.field.name: [] for column in self._target.columns}
        return [
            empty | {column.field.name: [cell.pointer()] for column, cell in cells.items()}
            for cells in self._found
        ]


def _headers(table: Target, layout: Layout, labels: Labels) -> Iterator[tuple[int, Header]]:
    """Each line that has any of the columns' labels, and the cell that heads each column."""
    lines: dict[int, dict[Target, tuple[float, Span]]] = defaultdict(dict)
    for column in table.columns:
        for label in labels.get(column, ()):
            cell = layout.cell(label.start)
            if cell.end - cell.start >= _LONGEST_HEADING or layout.path(label.start):
                continue
            caption = weigh(column, layout, cell.start, label, cell.end)
            if caption and caption.strays < 3:
                line = lines[layout.row(cell.start)]
                heading = (caption.score, cell)
                line[column] = max(line.get(column, heading), heading)
    return ((row, _one_each(line)) for row, line in lines.items())


def _items(table: Target, layout: Layout, labels: Labels) -> Iterable[RowCandidates]:
    items: dict[str, RowCandidates] = {}
    for column in table.columns:
        for label in labels.get(column, ()):
            if path := layout.path(label.start):
                _add_item(items, column, layout, path, label)
    return sorted(items.values(), key=lambda cells: min(one.position for one in cells.values()))


def _one_each(header: dict[Target, tuple[float, Span]]) -> dict[Target, Span]:
    """Give each heading to the column that it names best."""
    owners = {cell: column for column, (_, cell) in sorted(header.items(), key=lambda i: i[1])}
    return {column: cell for cell, column in owners.items()}


def _add_item(
    items: dict[str, RowCandidates], column: Target, layout: Layout, path: Span, label: Span
) -> None:
    if not (item := _ITEM.match(layout.text, *path)) or item.end() > label.start:
        return
    caption = weigh(column, layout, item.end(), label, path.end)
    if caption and not caption.strays:
        place = Span(path.end + 2, layout.line_at(path.start).end)
        if cell := cell_value(column, layout, place):
            cell.quote, cell.score = Span(path.start, cell.value.end), caption.score
            cells = items.setdefault(item[0], {})
            if column not in cells or cells[column].score < cell.score:
                cells[column] = cell


def _under(header: Header, home: Layout, layout: Layout, row: int) -> RowCandidates:
    places = {column: layout.aligned(cell, row, home) for column, cell in header.items()}
    taken = list(places.values())
    return {
        column: cell
        for column, place in places.items()
        if place and taken.count(place) == 1 and (cell := cell_value(column, layout, place))
    }


def _amount(layout: Layout, cell: Span) -> Decimal:
    keys = map(key_of_mention, layout.mentions(*cell))
    return next((key for key in keys if isinstance(key, Decimal)), Decimal())


def _figures(columns: Iterable[Target]) -> int:
    return sum(column.field.type in FIGURES for column in columns)


def _sum_in(layout: Layout, row: int, width: int) -> Literal["total", "subtotal"] | None:
    """Whether a line sums the rows above. "Total care kit", in a line that is full, is an item."""
    cells = layout.cells(row)
    if not cells or any(one.kind == "date" for one in layout.mentions(*cells[0])):
        return None
    if layout.key(cells[0]) in phrases("packets.carried", "opening_balance.hints"):
        return "subtotal"
    known = lexicon(*_SUMS, *names_of("tax"), "total.rivals", "words.including", "words.filler")
    for cell in cells[:_MOST_CELLS]:
        words = known.read(layout.text, cell.start, min(cell.end, cell.start + _LONGEST_HEADING))
        if not words or words[0].meaning not in _SUMS:
            continue
        unknown = (layout.text[word.start : word.end] for word in words if word.meaning is None)
        if not any(len(word) > 2 and word.isalpha() for word in unknown):
            part = words[0].meaning in names_of("subtotal") or layout.says(*cell, "packets.page")
            return "subtotal" if part else "total"
        if len(cells) < _full(width):
            return "subtotal"
    return None


def _full(width: int) -> int:
    """How many cells make a full line under a header of this many."""
    return max(width - 1, min(width, 3))


def cell_value(column: Target, layout: Layout, place: Span) -> Candidate | None:
    field, value, judged = column.field, place, None
    if place.start >= place.end:
        return None
    if field.type in FIGURES:
        mention = only_value(field, layout, place)
        if mention is None:
            return None
        value = words_of_mention(layout, mention)
        place = Span(place.start, max(place.end, mention.end))
    elif field.type != "text":
        value, judged = next(judge(field, layout, place), (place, None))
        if judged is None:
            return None
    found = Candidate(layout, place, value, None, PhraseRole.LABEL, judged=judged)
    return found if field.type != "text" or found.is_whole_text else None
