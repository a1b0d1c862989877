"""What a model knows of a place on a page. Each feature is a phrase that `explain` can show."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from string import ascii_letters, digits
from typing import NamedTuple

from sourcemark.domain.spec import Field
from sourcemark.extract.content import Content
from sourcemark.extract.layout import REACH, Layout, Span
from sourcemark.extract.proof.fieldtypes.date_ranges import DateRange

# Features that many candidates share, so that they are made and weighed once.
FeatureGroup = tuple[str, ...]

_WORD = re.compile(r"[^\W\d_]+|\d(?:[\d.,/:-]*\d)?|[#%]")
_CAPTION = re.compile(r"([^\W\d_]{2}[^\d\t]*)[^a-zA-Z]*\Z")
_SHAPES = str.maketrans(ascii_letters + digits, "a" * 26 + "A" * 26 + "0" * 10)
_RUN = re.compile(r"([Aa])\1+")
_EARLIER = 12  # words, which reach back to the verb of a clause


@lru_cache(4096)
def words(text: str) -> FeatureGroup:
    """In lower case, with 0 for any number."""
    return tuple("0" if word[0].isdigit() else word for word in _WORD.findall(text.lower()))


@lru_cache(4096)
def shape(text: str) -> str:
    """`Aa-0000` for `Inv-1042`."""
    return _RUN.sub(r"\1", text.translate(_SHAPES))


def size(count: float) -> int:
    """The next power of two, since only the order of a count matters."""
    return 1 << max(int(count) - 1, 0).bit_length()


class Captions(NamedTuple):
    """The words that may name a value."""

    before: FeatureGroup
    above: FeatureGroup
    heading: FeatureGroup


class FeaturedPage(Layout):
    """A page, and the features of the places on it."""

    def __init__(self, content: Content, index: int, previous: "FeaturedPage | None") -> None:
        super().__init__(content, content.pages[index])
        self._previous = previous
        self._where = f"page: {size(index + 1)}", f"last page: {index + 1 == len(content.pages)}"
        self._across: dict[Span, tuple[float, float]] = {}
        self._around: dict[Span, tuple[FeatureGroup, FeatureGroup, FeatureGroup]] = {}
        self._opening: dict[int, tuple[Captions, FeatureGroup, FeatureGroup]] = {}
        self._closing: dict[int, FeatureGroup] = {}
        self.ranges: dict[tuple[int, int], list[DateRange]] = {}  # by the date that they hold

    def across(self, cell: Span) -> tuple[float, float]:
        if cell not in self._across:
            self._across[cell] = super().across(cell)
        return self._across[cell]

    def every_cell(self) -> Iterator[Span]:
        return (cell for row in range(self.line_count) for cell in self.cells(row))

    @cached_property
    def _headers(self) -> list[tuple["FeaturedPage", int] | None]:
        """For each line, the last one above it that could head a table."""
        headers = [self._previous._headers[-1] if self._previous else None]
        for row in range(self.line_count):
            cells = self.cells(row)
            heads = len(cells) > 1 and not any("0" in words(self.of(cell)) for cell in cells)
            headers.append((self, row) if heads else headers[-1])
        return headers

    def _cell(self, cell: Span) -> tuple[FeatureGroup, FeatureGroup, FeatureGroup]:
        if cell not in self._around:
            row, over = self.row(cell.start), next(self.column(cell, -1), None)
            above, heading = words(self.of(over)[-REACH:])[-6:] if over else (), words("")
            if (header := self._headers[row]) and (top := header[0].aligned(cell, header[1], self)):
                heading = words(header[0].of(top)[:REACH])[:4]
            line, cells = words(self.of(self.line(row))[:REACH]), self.cells(row)
            features = [
                *self._where,
                f"line: {size(row + 1)} of page {self._where[0][6:]}",
                f"lines from the foot: {size(self.line_count - row)}",
                f"cells on its line: {size(len(cells))}",
                f"last cell: {[cell] == cells[-1:]}",
                f"line starts: {' '.join(line[:1])}",
                f"cell above: {' '.join(above)}",
                *(f"above: {word}" for word in above),
                *(f"heading: {word}" for word in heading),
            ]
            if box := self.box(cell):
                features.append(f"place: {int(box.left * 4)} across, {int(box.top * 8)} down")
            self._around[cell] = above, heading, tuple(features)
        return self._around[cell]

    def opening(self, at: int) -> tuple[Captions, FeatureGroup, FeatureGroup]:
        """For a value that starts here: its captions, and its cell's and start's features."""
        if at not in self._opening:
            cell, line = self.cell(at), self.line_at(at)
            above, heading, around = self._cell(cell)
            lead = self.text[max(line.start, at - REACH // 2) : at]
            caption = _CAPTION.search(lead)
            before, last = words(caption[1])[-4:] if caption else (), words(lead)[-2:]
            earlier = words(self.text[max(0, at - REACH // 2) : at])[-_EARLIER:]
            features = (
                f"starts its cell: {at == cell.start}",
                f"mark before: {shape(lead.rstrip()[-1:])}",
                f"word before: {' '.join(last[-1:])}",
                f"words before: {' '.join(last)}",
                f"caption: {' '.join(before[-2:])}",
                *(f"in caption: {word}" for word in before),
                *(f"earlier: {word}" for word in dict.fromkeys(earlier) if word != "0"),
            )
            self._opening[at] = Captions(before, above, heading), around, features
        return self._opening[at]

    def closing(self, at: int) -> FeatureGroup:
        """The features of a value that ends here."""
        if at not in self._closing:
            rest = self.text[at : at + REACH // 4].partition("\n")[0]
            after = words(rest)
            self._closing[at] = (
                f"ends its cell: {at >= self.cell(at - 1).end}",
                f"mark after: {shape(rest.lstrip()[:1])}",
                f"last mark: {shape(self.text[at - 1])}",
                f"word after: {' '.join(after[:1])}",
                *(f"later: {word}" for word in dict.fromkeys(after[:4]) if word != "0"),
            )
        return self._closing[at]


@lru_cache(8192)
def named_by(field: Field, captions: Captions) -> FeatureGroup:
    """How far the spec's own words for a field are among a value's captions."""
    features = []
    own = {word for name in (field.name, *field.labels) for word in words(name)}
    for where, caption in zip(captions._fields, captions, strict=True):
        said = f" {' '.join(caption)} "
        for what, phrases in (("label", field.labels), ("rival", field.rivals)):
            if any(f" {' '.join(words(phrase))} " in said for phrase in phrases):
                features.append(f"the spec's {what}: {where}")
        if not own.isdisjoint(caption):
            features.append(f"a word of the field's name or labels: {where}")
    return tuple(features)
