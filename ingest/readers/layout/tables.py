"""Which column each cell of a row stands in, so that an empty cell shifts nothing."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise
from operator import attrgetter

from sourcemark.ingest.readers.layout.runs import TextRow, TextRun

# After this many line heights of blank paper, a row must line up with a table to be part of it.
_TABLE_GAP = 2.0
# This many lines in a row that run across a table's columns end it.
_MAX_CROSSING_LINES = 3

_LEFT, _RIGHT = attrgetter("left"), attrgetter("right")


@dataclass(slots=True, eq=False)
class _Column:
    left: float
    right: float
    rows: int  # a bit for each of the table's rows that has a cell here
    merged_into: "_Column | None" = None
    index: int = 0

    def absorb(self, other: "_Column") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.rows |= other.rows
        other.merged_into = self

    def final_index(self) -> int:
        return self.index if self.merged_into is None else self.merged_into.final_index()


@dataclass(slots=True)
class Grid:
    """The columns of the latest table with a heading, which may go on overleaf without one."""

    spans: list[tuple[float, float]] = field(default_factory=list)

    def places_of(self, columns: list[_Column]) -> list[int] | None:
        """Where these columns stand in it, if each stands under one of its own."""
        places = []
        for column in columns:
            under = [
                i for i, (x0, x1) in enumerate(self.spans) if x0 < column.right and column.left < x1
            ]
            if len(under) != 1 or under[0] in places:
                return None
            places += under
        return places


def columns_of(rows: list[TextRow], grid: Grid) -> Iterator[list[int]]:
    """For each row, the column of each of its cells."""
    table: _Table | None = None
    for row in rows:
        if table and table.take(row):
            continue
        if table:
            yield from table.indices(grid)
        table = _Table(row) if len(row) > 1 else None
        if table is None:
            yield [0]
    if table:
        yield from table.indices(grid)


def _is_heading(row: TextRow) -> bool:
    return len(row) > 2 and not any(run.is_figure for run in row)


class _Table:
    """Consecutive rows whose cells fall into the same columns, which never overlap."""

    def __init__(self, row: TextRow) -> None:
        self.columns = [_Column(run.left, run.right, 1) for run in row]
        for column, following in pairwise(self.columns):
            column.right = min(column.right, following.left)
        self.rows = [row]
        self.homes = [list(self.columns)]
        self.crossing_lines = 0

    def take(self, row: TextRow) -> bool:
        """Add the row if it belongs here."""
        columns = self.columns
        reaches = [
            (
                bisect_right(columns, run.left, key=_RIGHT),
                bisect_left(columns, run.right, key=_LEFT),
            )
            for run in row
        ]
        if not self._fits(row, reaches):
            return False
        bit = 1 << len(self.rows)
        homes: list[_Column] = []
        # From the right, so that a new or merged column moves none that is still to be used.
        for run, (first, stop) in zip(reversed(row), reversed(reaches), strict=True):
            if stop - first == 1 and (not homes or columns[first].right <= homes[-1].left):
                home = columns[first]
                if run.left < home.left:
                    home.left = run.left
                if run.right > home.right:
                    home.right = run.right
            else:
                home = self._home(run, homes[-1] if homes else None, alone=len(row) == 1)
            home.rows |= bit
            homes.append(home)
        self.rows.append(row)
        self.homes.append(homes[::-1])
        return True

    def _fits(self, row: TextRow, reaches: list[tuple[int, int]]) -> bool:
        above = self.rows[-1][0]
        height = above.bottom - above.top
        far = row[0].top - above.bottom > _TABLE_GAP * height
        if len(row) == 1:
            first, stop = reaches[0]
            self.crossing_lines = self.crossing_lines + 1 if stop - first > 1 else 0
            heading = first == 0 and len(self.columns) > 2
            return (heading or not far) and self.crossing_lines < _MAX_CROSSING_LINES
        self.crossing_lines = 0
        crowded = any(one[1] > other[0] for one, other in pairwise(reaches))
        reshapes = crowded or any(stop - first != 1 for first, stop in reaches)
        if reshapes and _is_heading(row) and (far or crowded or not _is_heading(self.rows[-1])):
            return False
        if not (far or crowded):
            return True
        lined_up = sum(
            stop - first == 1
            and min(
                abs(run.left - self.columns[first].left), abs(run.right - self.columns[first].right)
            )
            < 0.3 * height
            for run, (first, stop) in zip(row, reaches, strict=True)
        )
        if crowded:
            # Only a stray gap in a line of words may be closed; figures stay cells of their own.
            pairs = zip(pairwise(row), pairwise(reaches), strict=True)
            return lined_up > 2 and not any(
                one[1] > other[0] and run.is_figure and following.is_figure
                for (run, following), (one, other) in pairs
            )
        return lined_up > 1

    def _home(self, run: TextRun, following: _Column | None, *, alone: bool) -> _Column:
        """The column for a cell that touches none, several, or the same one as its neighbour."""
        columns = self.columns
        first = bisect_right(columns, run.left, key=_RIGHT)
        stop = bisect_left(columns, run.right, key=_LEFT)
        if first >= stop:
            columns.insert(first, _Column(run.left, run.right, 0))
            return columns[first]
        home, *others = touched = columns[first:stop]
        if len(others) == 1 and not alone and not home.rows & others[0].rows:
            home.absorb(columns.pop(first + 1))
            return home
        if run.is_figure:
            free = [column for column in touched if column is not following] or touched
            return min(free, key=lambda column: abs(column.right - run.right))
        return home

    def indices(self, grid: Grid) -> Iterator[list[int]]:
        self._join_headings()
        places = None
        if len(self.columns) > 2:
            if len(self.rows) > 1 and any(map(_is_heading, self.rows)):
                grid.spans = [(column.left, column.right) for column in self.columns]
            elif len(self.columns) < len(grid.spans):
                places = grid.places_of(self.columns)
        for index, column in zip(places or count(), self.columns, strict=False):
            column.index = index
        for homes in self.homes:
            yield [home.final_index() if home.merged_into else home.index for home in homes]

    def _join_headings(self) -> None:
        """Make one column of a heading and the cells under it that are aligned another way."""
        heading = max(range(len(self.rows)), key=lambda index: len(self.rows[index]))
        if len(self.rows[heading]) == len(self.columns):
            return
        figures = {
            home: run.is_figure
            for row, homes in zip(self.rows, self.homes, strict=True)
            for run, home in zip(row, homes, strict=True)
        }
        bit = 1 << heading
        for column in [column for column in self.columns if not column.rows & bit]:
            at = self.columns.index(column)
            # Figures are set to the right of their heading, and words to its left.
            for side in (at - 1, at + 1) if figures.get(column) else (at + 1, at - 1):
                if 0 <= side < len(self.columns):
                    other = self.columns[side]
                    if other.rows & bit and other.rows < 4 * bit and not other.rows & column.rows:
                        other.absorb(self.columns.pop(at))
                        break
