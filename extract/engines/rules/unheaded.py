"""A statement's lines that look like transactions, under headings that are unknown or absent."""

import re
from collections import defaultdict
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from sourcemark.domain.documents import CELL
from sourcemark.extract.layout import Layout, Span
from sourcemark.extract.statements import BankStatement, StatementFigure, figure_in

_DAY = re.compile(r"\d\d?(?:/\d\d?|\.\d\d\.| ?[A-Z][A-Za-z]{2})|[A-Z][A-Za-z]{2} \d\d?")
_PRICED = re.compile(r"\d[.,]\d\d?(?![.,]?\d)|^[-+]\d+$")
# A statement's head has a few dated amounts too, such as a payment that is due.
_FEWEST_PRINTED = 3


class DatedLine(NamedTuple):
    layout: Layout
    date: Span
    figures: dict[int, StatementFigure]  # by column


def dated_lines(statement: BankStatement) -> list[DatedLine]:
    """The lines outside any known table that have a date and a figure, less running balances."""
    lines = [line for each in statement.unheaded if (line := _dated(*each))]
    sheet = not statement.entries and all(line.layout.is_sheet for line in lines)
    priced = [[at for at, one in line.figures.items() if _is_priced(one)] for line in lines]
    if sum(map(bool, priced)) < (1 if sheet else _FEWEST_PRINTED) or statement.adds_up:
        return []
    columns = {at for each in priced for at in each}
    columns -= _balances(lines, columns)
    kept = (
        line._replace(figures={at: one for at, one in line.figures.items() if at in columns})
        for line in lines
    )
    return [line for line in kept if line.figures]


def _dated(layout: Layout, row: int) -> DatedLine | None:
    cells, start = layout.cells(row), layout.line(row).start
    dates = (cell for cell in (cells if layout.is_sheet else cells[:1]) if _is_day(layout, cell))
    if not (date := next(dates, None)):
        return None
    # A printed line has no empty cells, so its figures are counted from the right.
    figures = {
        layout.text.count(CELL, start, cell.start) if layout.is_sheet else index - len(cells): one
        for index, cell in enumerate(cells)
        if cell != date and (one := figure_in(layout, cell)) and one.written
    }
    return DatedLine(layout, date, figures)


def _is_day(layout: Layout, cell: Span) -> bool:
    dated = any(one.kind == "date" and one.start == cell.start for one in layout.mentions(*cell))
    return dated or bool(_DAY.fullmatch(layout.text, *cell))


def _is_priced(one: StatementFigure) -> bool:
    words = one.layout.text[one.mention.start : one.mention.end]
    return one.mention.kind == "money" or bool(_PRICED.search(words))


def _balances(lines: list[DatedLine], columns: set[int]) -> set[int]:
    """The columns that mostly move from line to line by another column's figure."""
    fits: dict[int, set[int]] = defaultdict(set)
    for index, (above, below) in enumerate(pairwise(line.figures for line in lines)):
        sizes: dict[Decimal, set[int]] = defaultdict(set)
        for column, one in (*above.items(), *below.items()):
            sizes[abs(one.written)].update({column} & columns)
        for balance in columns.intersection(above, below):
            if sizes[abs(above[balance].written - below[balance].written)] - {balance}:
                fits[balance].add(index)
    return {column for column, steps in fits.items() if 2 * len(steps) >= len(lines)}
