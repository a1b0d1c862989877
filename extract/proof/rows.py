"""Proving a table's rows: each is tied to its own place, and none is counted twice."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from sourcemark.domain.documents import CELL
from sourcemark.domain.findings import Answer, Finding, Pointer, doubted
from sourcemark.domain.spec import SUMMABLE, Field
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.vocabulary import phrases
from sourcemark.extract.proof.evidence import examine, settle
from sourcemark.extract.proof.objections.row_forms import LONGEST_ROW
from sourcemark.extract.proof.objections.table_rows import checked_rows
from sourcemark.extract.proof.pictures import seen_on
from sourcemark.extract.proof.places import Locator, Place

# A line that holds a cell's quote more often than this is not one row.
_MOST_ON_A_LINE = 16

_NOT_ZERO = re.compile("[1-9]")  # a zero often stands for an empty cell
CELL_LEFT_OUT = "the reply left out a cell that the page fills"

# A row's pointers, for each column in order.
RowPointers = tuple[tuple[Pointer, ...], ...]


class _Anchor(NamedTuple):
    """Where a row is: its rarest quote, that quote's lines, and whether it could be elsewhere."""

    place: Place
    lines: Place
    certain: bool


class RowProver:
    """Proves the rows of one table, or the values of one list as a table of one column."""

    def __init__(self, content: Content, locator: Locator, columns: Sequence[Field]) -> None:
        self._content = content
        self._locator = locator
        self._columns = columns
        self._overall: dict[Hashable, Finding] = {}

    def prove(self, rows: Sequence[tuple[RowPointers, Answer]]) -> list[list[Finding | None]]:
        """Each distinct row's cells, in the order given. None is a cell with no pointer."""
        anchors = self._anchors([cells for cells, _ in rows])
        taken = {anchor.lines for anchor in anchors if anchor and anchor.certain}
        proved: dict[Hashable, list[Finding | None]] = {}
        for (cells, answer), anchor in zip(rows, anchors, strict=True):
            findings = [
                self._cell(column, pointers, answer, anchor, taken) if pointers else None
                for column, pointers in zip(self._columns, cells, strict=True)
            ]
            proved.setdefault(tuple(map(_identity, findings, cells)), findings)
        pointers = (pointer for cells, _ in rows for cell in cells for pointer in cell)
        distinct = list(proved.values())
        if len(self._columns) > 1 and any(pointer.start is None for pointer in pointers):
            distinct = checked_rows(self._content, self._locator, self._columns, distinct)
            for index, column in enumerate(self._columns):
                if column.type in (*SUMMABLE, "date", "text"):
                    self._mark_left_out(distinct, index, column)
        return distinct

    def _mark_left_out(self, rows: list[list[Finding | None]], index: int, column: Field) -> None:
        """A cell with no answer is not empty if its line has a value where the others stand."""
        if all(row[index] for row in rows):
            return
        answered = [self._spot(row[index]) for row in rows if row[index]]
        given = {spot[1:] for spot in answered if spot}
        # Any words pass for a text, so the page's column must hold this field and nothing else.
        if len(given) != 1 or (column.type == "text" and not all(answered)):
            return
        [(at, width)] = given
        for row in rows:
            spots = [] if row[index] else list(filter(None, map(self._spot, row)))
            if len({line for line, _, _ in spots}) != 1 or any(at == own for _, own, _ in spots):
                continue
            cells = self._text(spots[0][0]).split(CELL)
            words = cells[at] if len(cells) == width else ""
            if self._fills(column, words):
                beside = next(filter(None, row))
                left_out = Finding(column.name, "unverified", reason=CELL_LEFT_OUT)
                row[index] = replace(
                    left_out, answered_by=beside.answered_by, custom_id=beside.custom_id
                )

    def _fills(self, column: Field, words: str) -> bool:
        if column.type == "text":
            return any(map(str.isalnum, words)) and key_of(words) not in phrases("words.blank")
        return bool(_NOT_ZERO.search(words) and self._content.read_as(column.type, words))

    def _spot(self, cell: Finding | None) -> tuple[Place, int, int] | None:
        """The line, the index and the line's width, of a value that is a whole cell on the page."""
        if not cell or not (cited := cell.citation) or cited.start is None:
            return None
        line = self._locator.lines(Place(cited.page, cited.words_start, cited.words_start + 1))
        if line.end - line.start > LONGEST_ROW:
            return None
        cells = self._text(line).split(CELL)
        at = self._text(line).count(CELL, 0, cited.words_start - line.start)
        return (line, at, len(cells)) if cells[at].strip() == cited.words else None

    def _text(self, line: Place) -> str:
        return self._content.page(line.page).text[line.start : line.end]

    def _anchors(self, rows: Sequence[RowPointers]) -> list[_Anchor | None]:
        """A row given again takes the next place that fits it, or the last if there is no more."""
        fitting = {cells: self._fitting(cells) for cells in dict.fromkeys(rows)}
        given: Counter[RowPointers] = Counter()
        anchors: list[_Anchor | None] = []
        for cells in rows:
            if places := fitting[cells]:
                place = places[min(given[cells], len(places) - 1)]
                anchors.append(_Anchor(place, self._locator.lines(place), len(places) == 1))
            else:
                anchors.append(None)
            given[cells] += 1
        return anchors

    def _fitting(self, cells: RowPointers) -> list[Place]:
        """The places of the row's rarest quote whose lines hold most of its other quotes."""
        quotes = [found for cell in cells for p in cell if (found := self._locator.places(p))]
        rarest = min(quotes, key=len, default=[])
        if len(rarest) < 2:
            return rarest
        lines = map(self._locator.lines, rarest)
        scores = [sum(bool(_within(places, line)) for places in quotes) for line in lines]
        best = max(scores)
        return [place for place, score in zip(rarest, scores, strict=True) if score == best]

    def _cell(
        self,
        column: Field,
        pointers: tuple[Pointer, ...],
        answer: Answer,
        anchor: _Anchor | None,
        taken: set[Place],
    ) -> Finding:
        everywhere = [self._locator.places(pointer) for pointer in pointers]
        if anchor is None:
            return self._settle(column, pointers, answer, everywhere)

        on_line = [_within(places, anchor.lines) for places in everywhere]
        if anchor.certain and all(0 < len(found) <= _MOST_ON_A_LINE for found in on_line):
            own = [[places[i] for i in at] for places, at in zip(everywhere, on_line, strict=True)]
            return self._settle(column, pointers, answer, own)

        # The row's line does not say which repeat is meant, so all must agree.
        key = (column.name, pointers, answer.answered_by, answer.custom_id)
        if key not in self._overall:
            self._overall[key] = self._settle(column, pointers, answer, everywhere)
        finding = self._overall[key]
        if finding.status == "found" and any(len(places) > 1 for places in everywhere):
            nearest = [_nearest(places, anchor) for places in everywhere]
            near = self._settle(column, pointers, answer, nearest)
            finding = near if near.status == "found" else finding
        if finding.status == "found" and not any(on_line) and (cited := finding.citation):
            place = Place(cited.page, cited.start or 0, cited.end or 0)
            if self._locator.lines(place) in taken:
                return doubted(finding, "it is quoted from the line of another row")
        return finding

    def _settle(
        self, column: Field, pointers: Sequence[Pointer], answer: Answer, places: list[list[Place]]
    ) -> Finding:
        evidence = [
            examine(self._content, column, pointer, answer, found, (column,))
            for pointer, found in zip(pointers, places, strict=True)
        ]
        return settle(self._content, column, evidence)


def _within(places: list[Place], lines: Place) -> range:
    """The indexes of the places that start on these lines."""
    page, start, end = lines
    return range(bisect_left(places, (page, start)), bisect_left(places, (page, end)))


def _nearest(places: list[Place], anchor: _Anchor) -> list[Place]:
    page, start, _ = anchor.place
    at = bisect_left(places, anchor.place)

    def distance(place: Place) -> tuple[int, bool, int]:
        on_line = anchor.lines.start <= place.start < anchor.lines.end
        return abs(place.page - page), not on_line, abs(place.start - start)

    return sorted(places[max(at - 1, 0) : at + 1], key=distance)[:1]


def _identity(finding: Finding | None, pointers: tuple[Pointer, ...]) -> Hashable:
    """What makes a cell the same as another: its value's place, however much was quoted."""
    if finding and seen_on(finding):  # with no place, nothing says that two equal cells are one
        return object()
    if finding is None or finding.status == "unverified" or not (cited := finding.citation):
        return pointers
    return cited.page, cited.words_start, cited.written, finding.value
