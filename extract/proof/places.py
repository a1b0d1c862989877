"""Where in a document a pointer's quote stands."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from sourcemark.domain.findings import Pointer
from sourcemark.extract.content import Content
from sourcemark.extract.proof.pieces import together
from sourcemark.extract.quotes import Offsets, Searchable, whole_first

# No page holds it, so a quote without it cannot run from one page into the next.
_PAGE_BREAK = "\0"


class Place(NamedTuple):
    """A span of one page. Places sort in reading order."""

    page: int
    start: int
    end: int


class Locator:
    """Finds quotes in one document, and remembers what it found."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self._joined: dict[Pointer, list[Place]] = {}
        self._found: dict[tuple[int | None, str], list[Place]] = {}
        self._on_pages: dict[tuple[int, str], list[Offsets]] = {}
        self._line_ends: dict[int, list[int]] = {}

    def places(self, pointer: Pointer) -> list[Place]:
        """Each occurrence on the named page or, failing that, on any other."""
        if not pointer.quote.strip() or _PAGE_BREAK in pointer.quote:
            return []
        page = self._content.by_number.get(pointer.page)
        if pointer.start is not None:
            if page and pointer.start >= 0 and page.text.startswith(pointer.quote, pointer.start):
                return [Place(pointer.page, pointer.start, pointer.start + len(pointer.quote))]
            return []
        if pointer.pieces:
            if pointer not in self._joined:
                self._joined[pointer] = self._in_pieces(pointer)
            return self._joined[pointer]
        if page and (places := self._on_page(pointer.page, pointer.quote)):
            return places
        return [] if page and len(self._pages) == 1 else self._anywhere(pointer.quote)

    def lines(self, place: Place) -> Place:
        """The place, widened to whole lines."""
        if place.page not in self._line_ends:
            text = self._content.page(place.page).text
            breaks = (match.start() for match in re.finditer("\n", text))
            self._line_ends[place.page] = [-1, *breaks, len(text)]
        ends = self._line_ends[place.page]
        first, last = bisect_left(ends, place.start), bisect_left(ends, place.end)
        return Place(place.page, ends[first - 1] + 1, ends[last])

    def _in_pieces(self, pointer: Pointer) -> list[Place]:
        """Every piece must be on one page."""

        def on(number: int) -> list[Place]:
            found = [self._spans(number, piece) for piece in pointer.pieces]
            page = self._content.page(number)
            spans = together(page, pointer.pieces, found, pointer.value) if all(found) else []
            return [Place(number, *span) for span in spans]

        if pointer.page in self._pages and (places := on(pointer.page)):
            return places
        others = {place.page for place in self._anywhere(max(pointer.pieces, key=len))}
        return [place for number in sorted(others) for place in on(number)]

    def _spans(self, number: int, quote: str) -> list[Offsets]:
        if (number, quote) not in self._on_pages:
            page = self._pages[number]
            self._on_pages[number, quote] = whole_first(page.text, page.find(quote))
        return self._on_pages[number, quote]

    def _on_page(self, number: int, quote: str) -> list[Place]:
        if (number, quote) not in self._found:
            self._found[number, quote] = [Place(number, *at) for at in self._spans(number, quote)]
        return self._found[number, quote]

    def _anywhere(self, quote: str) -> list[Place]:
        if (None, quote) not in self._found:
            whole, numbers, starts = self._whole
            places = self._found[None, quote] = []
            for start, end in whole_first(whole.text, whole.find(quote)):
                at = bisect_right(starts, start) - 1
                places.append(Place(numbers[at], start - starts[at], end - starts[at]))
        return self._found[None, quote]

    @cached_property
    def _pages(self) -> dict[int, Searchable]:
        return {page.number: Searchable(page.text) for page in self._content.pages}

    @cached_property
    def _whole(self) -> tuple[Searchable, list[int], list[int]]:
        texts = [page.text for page in self._pages.values()]
        starts = [0, *accumulate(len(text) + 1 for text in texts)]
        return Searchable(_PAGE_BREAK.join(texts)), list(self._pages), starts
