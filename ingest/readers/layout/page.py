"""Runs of text with places → a page's lines, in the order in which a person reads them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter

from sourcemark.domain.documents import CELL, Box, Page
from sourcemark.ingest.readers.layout.runs import Rect, TextRow, TextRun, join_neighbours
from sourcemark.ingest.readers.layout.tables import Grid, columns_of

# A column of prose has at least this many lines, most with at least this many words.
_PROSE_LINES = 3
_PROSE_WORDS = 4

# What hangs before a clause or an item of a list: "3.", "3.1", "(a)" or a bullet.
_MARKER = re.compile(r"\d\d?(\.\d)*\.|\d\d?(\.\d)+|\(?\w{1,3}\)|[•●▪–\ue000-\uf8ff]")
_LEFT = attrgetter("left")


@dataclass(frozen=True, slots=True)
class Flow:
    """Runs that read in one direction, in a frame where that is left to right and y grows down."""

    runs: list[TextRun]
    place: Callable[[float, float, float, float], Rect]  # to fractions of the displayed page
    upright: bool = True  # as the page is displayed


def compose(number: int, flows: Iterable[Flow], grid: Grid | None = None) -> Page:
    """A page with one line a row, a tab between cells, and a box for every run."""
    pieces: list[str] = []
    boxes: list[Box] = []
    ocr: list[tuple[int, int]] = []
    end = 0
    for flow in flows:
        place = flow.place
        for block in _blocks(_rows(flow.runs)):
            for row, columns in _placed(block, grid or Grid()):
                previous = None
                for run, column in zip(row, columns, strict=True):
                    if previous is None:
                        lead = ("\n" if end else "") + CELL * column
                    else:
                        # Two spaces keep two numbers in one cell from reading as one.
                        lead = CELL * (column - previous) or "  "
                    previous = column
                    start = end + len(lead)
                    pieces += lead, run.text
                    if run.ocr:
                        low = ocr.pop()[0] if ocr and ocr[-1][1] == end else start
                        ocr.append((low, start + len(run.text)))
                    end = start + len(run.text)
                    boxes.append(Box(start, end, *place(run.left, run.top, run.right, run.bottom)))
    return Page(number, "".join(pieces), tuple(boxes), tuple(ocr))


def fractions(left: float, top: float, right: float, bottom: float) -> Rect:
    """Shares of the page, held within it, to four decimals."""
    if left < 0 or top < 0 or right > 1 or bottom > 1:
        left, top, right, bottom = (min(max(edge, 0), 1) for edge in (left, top, right, bottom))
    return (
        (left * 1e4 + 0.5) // 1 / 1e4,
        (top * 1e4 + 0.5) // 1 / 1e4,
        (right * 1e4 + 0.5) // 1 / 1e4,
        (bottom * 1e4 + 0.5) // 1 / 1e4,
    )


def _placed(block: list[TextRow], grid: Grid) -> Iterator[tuple[TextRow, list[int]]]:
    """Each row with its cells' columns. A clause's further lines are prose, not a table's cells."""
    clause: TextRun | None = None
    for row, columns in zip(block, columns_of(block, grid), strict=True):
        if len(row) > 1:
            marked = _is_wordy(row[-1]) and all(_MARKER.fullmatch(run.text) for run in row[:-1])
            clause = row[-1] if marked else None
        elif clause and row[0].left < clause.left + clause.bottom - clause.top:
            columns = [0]
        yield row, columns


def _rows(runs: Iterable[TextRun]) -> list[TextRow]:
    """Runs grouped by the line that they stand on, top to bottom and left to right."""
    rows: list[TextRow] = []
    middle = height = 0.0
    for run in sorted(runs, key=lambda run: run.top + run.bottom):
        its_middle, its_height = (run.top + run.bottom) / 2, run.bottom - run.top
        drop = its_middle - middle
        if drop < 0.1 * height and rows:
            rows[-1].append(run)
        elif drop < 0.25 * (height + its_height) and rows and _is_beside(run, rows[-1]):
            rows[-1].append(run)
            if its_height < height:
                middle, height = its_middle, its_height
        else:
            rows.append([run])
            middle, height = its_middle, its_height
    for above, row in pairwise(rows):
        if len(above) > 2 and len(above) > len(row):
            _lift_centred(above, row)
    return [join_neighbours(sorted(row, key=_LEFT)) if len(row) > 1 else row for row in rows if row]


def _is_beside(run: TextRun, row: TextRow) -> bool:
    slack = (run.bottom - run.top) / 2
    return not any(min(run.right, o.right) - max(run.left, o.left) > slack for o in row)


def _lift_centred(above: TextRow, row: TextRow) -> None:
    """Return to its row an amount that is set lower, as when centred beside taller cells."""
    if len(row) == 1 and (last := row[0]).is_figure and any(run.is_figure for run in above):
        close = last.top - above[0].bottom < 0.3 * (last.bottom - last.top)
        if close and last.left > max(run.right for run in above):
            above.append(row.pop())
    for run in [run for run in row if run.is_figure]:
        height = run.bottom - run.top
        on_a_line = any(abs(o.bottom - run.bottom) < 0.1 * height for o in row if o is not run)
        reach = above[0].bottom + (0.2 * height if len(row) > 1 else -0.1 * height)
        if not on_a_line and run.top < reach and _is_beside(run, above):
            row.remove(run)
            above.append(run)


def _blocks(rows: list[TextRow]) -> Iterator[list[TextRow]]:
    """The rows, with each stretch of side-by-side prose turned into one column after another."""
    for gutter in _gutters(rows):
        done = 0
        for start, stop in _bands(rows, gutter):
            band = [run for row in rows[start:stop] for run in row]
            left = [run for run in band if run.left < gutter]
            right = [run for run in band if run.left >= gutter]
            if _is_prose(left) and _is_prose(right):
                yield from _blocks(rows[done:start])
                yield _rows(left)
                yield from _blocks(_rows(right))
                done = stop
        if done:
            yield from _blocks(rows[done:])
            return
    if rows:
        yield rows


def _gutters(rows: list[TextRow]) -> list[float]:
    """Places just left of where several wordy runs begin, with other wordy runs ending before."""
    wordy = [run for row in rows for run in row if _is_wordy(run)]
    if len(wordy) < 2 * _PROSE_LINES:
        return []
    step = (wordy[0].bottom - wordy[0].top) / 2 or 1.0
    room = sorted(run.right for run in wordy)[_PROSE_LINES - 1]
    starts = Counter(run.left // step for run in wordy if run.left > room)
    return sorted((at - 0.2) * step for at, count in starts.items() if count > 1)


def _bands(rows: list[TextRow], gutter: float) -> Iterator[tuple[int, int]]:
    """Stretches of rows that leave the gutter clear and do not look like a table's."""

    def is_clear(index: int) -> bool:
        row = rows[index]
        if any(run.left < gutter < run.right for run in row):
            return False
        cells = [run for run in row if not _MARKER.fullmatch(run.text)]
        return len(cells) < 2 or not (cells[1].left < gutter or cells[-1].is_figure)

    def is_apart(index: int, neighbour: int) -> bool:
        run, other = rows[index][0], rows[neighbour][0]
        return abs(run.top - other.top) > 3 * (other.bottom - other.top)

    for clear, group in groupby(range(len(rows)), is_clear):
        indices = list(group)
        first, last = indices[0], indices[-1]
        if clear and last - first + 1 >= _PROSE_LINES:
            # A running head or a page number belongs to neither column.
            yield first + is_apart(first, first + 1), last + 1 - is_apart(last, last - 1)


def _is_wordy(run: TextRun) -> bool:
    return run.text.count(" ") >= _PROSE_WORDS - 1


def _is_prose(runs: list[TextRun]) -> bool:
    """Whether these are full lines of running text, and not labels, values or an address."""
    lines = [run for run in runs if _is_wordy(run)]
    if len(lines) < max(_PROSE_LINES, 0.6 * sum(not _MARKER.fullmatch(r.text) for r in runs)):
        return False
    widths = sorted(run.right - run.left for run in lines)
    words = [word for run in lines for word in run.text.split()]
    # A table's cells can be as wordy, but each starts afresh and they are ragged.
    runs_on = sum(run.text[0].islower() or run.text[-1] == "." for run in lines) > len(lines) / 4
    return (
        (runs_on or widths[len(widths) // 5] > 0.9 * widths[-1])
        and widths[len(widths) // 2] > 0.75 * widths[-1]
        and sum(word[0].islower() for word in words) > 0.4 * len(words)
        and sum(run.text.endswith((":", "?")) for run in lines) < len(lines) / 2
    )
