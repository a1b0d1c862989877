"""A document's pages as engines and the proof see them, with their mentions found on demand."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from sourcemark.domain.documents import SUMMARY_PAGE, Page
from sourcemark.domain.pictures import Picture
from sourcemark.domain.values import Kind, Mention
from sourcemark.normalize.context.conventions import Conventions, survey
from sourcemark.normalize.mentions import PageScan, read_as

T = TypeVar("T")

_SIGNS = "£€$¥"


def _without_specks(page: Page) -> str:
    """OCR makes a "£" of a smudge, so a sign that it read just once speaks for no other amount."""
    text = page.text
    for sign in _SIGNS if page.ocr else ():
        at = text.find(sign)
        if text.count(sign) == 1 and page.read_by_ocr(at, at + 1):
            text = text.replace(sign, " ")
    return text


class Content:
    """One document under one locale. `partial` says that some of it could not be read."""

    def __init__(
        self,
        pages: Sequence[Page],
        metadata: Mapping[str, str],
        locale: str | None,
        *,
        partial: bool = False,
        warnings: Sequence[str] = (),
    ) -> None:
        self.pages = tuple(pages)
        self.metadata = dict(metadata)
        self.locale = locale
        self.partial = partial
        self.warnings = tuple(warnings)
        self.pictures: Mapping[int, Picture] = {}  # by page: those that a model is shown
        self.by_number = {page.number: page for page in self.pages}
        self._scans: dict[int, PageScan] = {}
        # The page that sets out an e-invoice or a bank file, and a PDF's own pages before it.
        self.summary = self.by_number.get(int(self.metadata.get(SUMMARY_PAGE, 0)))
        self.printed = [p for p in self.pages if self.summary and p.number < self.summary.number]
        self._derived: dict[Callable[..., Any], Any] = {}

    @cached_property
    def conventions(self) -> Conventions:
        return survey([_without_specks(page) for page in self.printed or self.pages], self.locale)

    def derived(self, make: Callable[["Content"], T]) -> T:
        """What `make` gives for it, worked out once for an engine and the proof."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast(T, self._derived[make])

    def page(self, number: int) -> Page:
        """The page with this number, or KeyError."""
        return self.by_number[number]

    def mentions(self, page_number: int, *, until: int | None = None) -> list[Mention]:
        """The page's dates, amounts, quantities and bare numbers, in order.

        Those that start at `until` or later may be left out, which saves finding them.
        """
        text = self.page(page_number).text
        if page_number not in self._scans:
            self._scans[page_number] = PageScan(text, self.conventions)
        return self._scans[page_number].past(len(text) if until is None else until)

    def mentions_in(self, page_number: int, start: int, end: int) -> list[Mention]:
        """Those that start in this span."""
        mentions = self.mentions(page_number, until=end)
        low = bisect_left(mentions, start, key=lambda mention: mention.start)
        return mentions[low : bisect_left(mentions, end, low, key=lambda mention: mention.start)]

    def read_as(self, kind: str, words: str) -> Mention | None:
        """What words that are on no page would mean to a field of this type, in this document."""
        return read_as(cast(Kind, kind), words, 0, len(words), self.conventions)

    def read_at(self, kind: str, page: int, start: int, end: int) -> Mention | None:
        """What a span gives a field of this type, read from the whole mention there."""
        text, mentions = self.page(page).text, self.mentions(page, until=end)
        return read_as(cast(Kind, kind), text, start, end, self.conventions, mentions)
