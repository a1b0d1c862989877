"""Rows that an engine doubled or swapped, and cells that it took from another column."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from sourcemark.domain.findings import Citation, Finding, doubted
from sourcemark.domain.spec import Field
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import key_of, unaccented
from sourcemark.extract.labels.targets import concept_of
from sourcemark.extract.labels.vocabulary import lexicon
from sourcemark.extract.proof.objections.row_forms import (
    LONGEST_ROW,
    bare,
    headings_of,
    is_sum,
    text_of,
)
from sourcemark.extract.proof.objections.surroundings import CELLS
from sourcemark.extract.proof.places import Locator, Place

# Only this many lines are searched for a heading above a table.
_LINES = 60
_FIGURE = re.compile(r"(?<!\S)\D{0,3}\d[\d.,/-]*\D{0,3}(?!\S)")
_NUMBER = re.compile(r"(?<![\w.,])\d[\d.,]*")
_COLUMNS = ("item_quantity", "item_price", "item_amount")
_ENDS_ROW = re.compile(r"\S*\d\S*|\W+|[A-Z]{3}")
_PRICE = re.compile(r"\d[.,]\d\d(?: ?(?:\W|[A-Z]{3}))?\Z")

RowFindings = list[Finding | None]


class _Spot(NamedTuple):
    line: Place
    cell: int  # from 0, in a line of `width` cells
    width: int
    rest: int  # how many figures follow it in its line


def checked_rows(
    content: Content, locator: Locator, columns: Sequence[Field], rows: list[RowFindings]
) -> list[RowFindings]:
    """The rows, with a doubt on each cell that does not fit the table on the page."""
    spots = [[_spot(content, locator, cell) for cell in row] for row in rows]
    lines = {
        number: Counter(spot.line for spot in row if spot).most_common(1)[0][0]
        for number, row in enumerate(spots)
        if any(row)
    }
    doubts = defaultdict(list)
    whole = [not any(cell and cell.status == "unverified" for cell in row) for row in rows]
    for number, reason in _row_doubts(content, lines, whole):
        for column in range(len(columns)):
            doubts[number, column].append(reason)
    for number, column, reason in _cell_doubts(content, columns, spots, lines):
        doubts[number, column].append(reason)
    for (number, column), reasons in doubts.items():
        if (cell := rows[number][column]) and cell.status == "found":
            rows[number][column] = doubted(cell, reasons[0])
    return rows


def _spot(content: Content, locator: Locator, cell: Finding | None) -> _Spot | None:
    if not cell or cell.status != "found" or not (cited := cell.citation):
        return None
    start = value_start(cited)
    line = locator.lines(Place(cited.page, start, start + 1))
    if line.end - line.start > LONGEST_ROW:
        return None
    text = content.page(cited.page).text
    width = len(CELLS.split(text[line.start : line.end]))
    once = cited.written and cited.quote.count(cited.words) == 1
    rest = len(_NUMBER.findall(text, start + len(cited.words), line.end))
    return _Spot(line, len(CELLS.split(text[line.start : start])) - 1, width if once else 0, rest)


def value_start(cited: Citation) -> int:
    """Where the value's words stand whole in the quote."""
    whole = re.search(rf"(?<![\w.,]){re.escape(cited.words)}(?![.,]?\w)", cited.quote)
    return (cited.start or 0) + whole.start() if whole else cited.words_start


def _shape(line: str) -> tuple[int, ...] | None:
    """What the rows of one table share: their cells, or else their figures. A sum has none."""
    cells = CELLS.split(line)
    if not _FIGURE.search(line) or is_sum(line):
        return None
    if len(cells) > 1:
        return len(cells), sum(bool(_FIGURE.search(cell)) for cell in cells[1:])
    last = line.split()[::-1]
    figures = sum(bool(_FIGURE.search(word)) for word in takewhile(_ENDS_ROW.fullmatch, last))
    return (1, figures) if figures > 1 or _PRICE.search(line[-12:]) else None


def _row_doubts(
    content: Content, lines: dict[int, Place], whole: list[bool]
) -> Iterator[tuple[int, str]]:
    taken = Counter(line for number, line in lines.items() if whole[number])
    texts = {line: text_of(content, line) for line in lines.values()}
    for (one, first), (other, second) in pairwise(lines.items()):
        if second < first:
            yield from ((n, "its row is out of the document's order") for n in (one, other))
    if not any(map(_shape, texts.values())):  # rows in prose, or records of several lines
        return
    for number, line in lines.items():
        if is_sum(texts[line]):
            yield number, "its line is a total, and may not be a row"
        if taken[line] > 1 and len(texts) * 2 >= len(lines):  # or a line holds several rows
            yield number, "another row is quoted from the same line"


def _cell_doubts(
    content: Content,
    columns: Sequence[Field],
    spots: list[list[_Spot | None]],
    lines: dict[int, Place],
) -> Iterator[tuple[int, int, str]]:
    for index, column in enumerate(columns):
        placed = {number: spot for number, row in enumerate(spots) if (spot := row[index])}
        usual = Counter((spot.width, spot.cell) for spot in placed.values())
        headed: dict[int, int | None] = {}
        for number, spot in placed.items():
            if spot.line != lines[number]:
                shape = _shape(text_of(content, spot.line))
                if shape and shape == _shape(text_of(content, lines[number])):
                    yield number, index, "it is quoted from the line of another row"
            if spot.width and _under_other_heading(content, column, spot):
                yield number, index, "it is quoted from another column"
            if spot.width < 2:
                continue
            if spot.width not in headed:
                headed[spot.width] = _headed(content, column, spot)
            cell = headed[spot.width]
            if cell is None and column.type == "text":
                cell = max(
                    range(spot.width), key=lambda at: (usual[spot.width, at], at == spot.cell)
                )
            own = CELLS.split(text_of(content, spot.line))
            if cell is not None and own[cell].strip() not in ("", own[spot.cell].strip()):
                yield number, index, "it is quoted from another column"


def _under_other_heading(content: Content, column: Field, spot: _Spot) -> bool:
    """A price for an amount, say. Headings are counted from the right, so they need no gaps."""
    own = concept_of(bare(column), column=True).name
    figures = len(_NUMBER.findall(text_of(content, spot.line)))
    index = lexicon(
        *(f"{name}.{kind}" for name in _COLUMNS for kind in ("labels", "short", "hints"))
    )
    for line in _lines_above(content, spot) if own in _COLUMNS else ():
        hits = [] if _FIGURE.search(line) else list(index.find(unaccented(line), 0, len(line)))
        if len(hits) > 1:
            named = [hit.meaning.partition(".")[0] for hit in hits]
            fits = len(named) == figures > spot.rest and named.count(own) == 1
            return fits and named[-1 - spot.rest] != own
    return False


def _lines_above(content: Content, spot: _Spot) -> list[str]:
    text = content.page(spot.line.page).text[max(spot.line.start - 5000, 0) : spot.line.start]
    return text.split("\n")[:-_LINES:-1]


def _headed(content: Content, column: Field, spot: _Spot) -> int | None:
    """The one cell of the table's heading that names this column."""
    own = headings_of(column)
    for line in _lines_above(content, spot):
        keys = list(map(key_of, CELLS.split(line)))
        if len(keys) == spot.width and not _FIGURE.search(line):
            named = [at for at, key in enumerate(keys) if key in own]
            return named[0] if len(named) == 1 else None
    return None
