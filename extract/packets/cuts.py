"""Where each document of a packet starts, and the evidence for it."""

from collections.abc import Sequence

from sourcemark.domain.documents import Page
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.packets.cues import DEMANDS, REPORT, Cues, Title

# Raise it whenever a cut can change: files are then cut again, from their stored readings.
VERSION = "1"

# With no title, numbering or number to go by, a cut needs this many lesser signs.
_LESSER_SIGNS = 3
# Print this much larger or smaller, beside the page, is on other paper or in another layout.
_RESCALED = 1.3
# "Exhibit 10.3" is how a US filing numbers a whole contract. A contract's own exhibits start lower.
_FILED_CONTRACTS = (10, 99)


def find_cuts(pages: Sequence[Page]) -> dict[int, list[str]]:
    """The evidence for each page that starts a document, but the first. Blank pages start none."""
    cuts: dict[int, list[str]] = {}
    part = None
    for page in map(Cues, pages):
        if page.blank:
            continue
        if part and not (evidence := part.ended_by(page)):
            part.add(page)
            continue
        if part:
            cuts[page.page.number] = list(dict.fromkeys([*evidence, *part.breaks(page)]))
        part = _Part(page)
    return cuts


def _alike(one: Title, other: Title) -> bool:
    return key_of(one.quote) in key_of(other.quote) or key_of(other.quote) in key_of(one.quote)


class _Part:
    """The document that the pages so far belong to."""

    def __init__(self, first: Cues) -> None:
        self.first = self.last = first
        self.title, self.numbers = first.title, dict(first.numbers)
        self.totalled = first.totalled
        self.length, self.signed, self.prose = 1, first.signed, first.prose

    def add(self, page: Cues) -> None:
        self.length += 1
        if self.length <= 3 and (self.first.cover or self.first.prose or self.first.filed):
            self.prose |= page.prose  # after a cover or a table of contents
            self.title = self.title or page.title
        if not self.long:
            self.numbers = page.numbers | self.numbers
            self.totalled = self.totalled or page.totalled
        self.signed = self.signed or (self.long and page.signed)
        self.last = page

    @property
    def kind(self) -> str | None:
        return self.title.kind if self.title else None

    @property
    def long(self) -> bool:
        """A contract or a report, whose exhibits have titles and numbering of their own."""
        opened = self.prose or self.first.cover or not self.numbers
        if self.kind == "contract":
            return opened
        return self.kind == REPORT or (self.prose and not self.kind)

    def ended_by(self, page: Cues) -> list[str]:
        """Why the page starts another document. Empty if it carries this one on."""
        count, before = page.numbering, self.last.numbering
        follows = bool(count and before and (count.page - 1, count.of) == before[:2])
        if changed := self._changed(page, follows):
            return [changed]
        if follows or (count and count.page > 1 and not self._is_stray(page)):
            return []
        titled = [f'it has the title "{page.title.quote}"'] if page.title else []
        restart = (
            [f'its numbering starts again: "{count.quote}"'] if count and count.page == 1 else []
        )
        if self.long:
            evidence = titled + restart or ["it is headed as a filed contract"]
            return evidence if self._ends_long(page) else []
        invoiced = page.title and page.title.kind == "invoice" and not self._same_number(page)
        if page.annexed and not (invoiced and page.totalled) and not page.filed:
            return []
        if page.title:
            return titled + restart if restart or self._is_new_title(page, page.title) else []
        if page.filed in _FILED_CONTRACTS:
            return ["it is headed as a filed contract"]
        if page.prose or (before and before.of and before.page < before.of and not restart):
            return []
        if restart and (before or page.numbers or page.totalled or (self.totalled and page.date)):
            return restart
        whole = page.totalled and page.date and (self.totalled or self._complete)
        again = page.lines[0] == self.first.lines[0] and page.date != self.first.date
        if whole and again and self.length == 1 and not (self.title or count or self.numbers):
            return ["the letterhead comes again, with another date and total"]
        signs = ["it has a date and a total of its own", *self.breaks(page)] if whole else []
        return signs if len(signs) >= _LESSER_SIGNS and not self._same_number(page) else []

    def _changed(self, page: Cues, follows: bool) -> str | None:
        """A page with a title or a total, whose own number is not this document's."""
        own = [self.kind] if page.title and page.title.kind == self.kind else []
        kinds = [*own, *(DEMANDS if self.totalled and page.totalled else ())]
        kind = next((each for each in kinds if each in page.numbers and each in self.numbers), None)
        if self.long or not kind:
            return None
        (old, was), (new, now) = self.numbers[kind], page.numbers[kind]
        # A print run numbers its pages through, so the number outweighs them, unless OCR read it.
        misread = (page.page.ocr or self.first.page.ocr) and not self.totalled
        if old == new or (follows and (misread or (kind != "invoice" and not self.totalled))):
            return None
        return f'the number changes from "{was}" to "{now}"'

    def _is_stray(self, page: Cues) -> bool:
        """A later page of another document, whose first is missing."""
        alike = page.shares_letterhead(self.first) or self._same_number(page)
        return self._complete and bool(page.title and page.numbers) and not alike

    def _same_number(self, page: Cues) -> bool:
        ours = {key for key, _ in self.numbers.values()}
        own = page.numbers.get(page.title.kind) if page.title else None
        return any(key in ours for key, _ in ([own] if own else page.numbers.values()))

    def _is_new_title(self, page: Cues, title: Title) -> bool:
        same, alike = self._same_number(page), page.shares_letterhead(self.first)
        closed, count = self.totalled or self._complete, self.last.numbering
        if title.parties and title != self.title and not (alike or same):
            return True
        if title.plain and self.first.letter and not (self.title and self.title.plain):
            return True
        if title.kind != self.kind:
            if count and count.of and count.page < count.of and page.shares_letterhead(self.last):
                return False
            if title.plain:  # but a payment slip belongs to its invoice
                return not (same and title.kind == "remittance_advice")
            # Until its total, an invoice may head its lines with their orders and deliveries.
            return not same and (closed or (not alike and self.kind != "invoice"))
        both = self.totalled and page.totalled
        redated = both and page.date != self.first.date
        if same:
            return (both and page.repeats(self.first)) or (redated and title.plain and not alike)
        if both and title.plain and not (page.numbers or self.numbers):
            return True
        return self._complete or redated or (not alike and (closed or bool(page.numbers)))

    def _ends_long(self, page: Cues) -> bool:
        if page.filed in _FILED_CONTRACTS:
            return self.kind != REPORT and (self.signed or self.length > 3 or not self.kind)
        if not page.title or page.annexed or (self.last.annexed and self.last.cover):
            return False
        if page.title.kind == REPORT:
            return self.kind != REPORT or (self.signed and page.shares_letterhead(self.first))
        if page.numbers and (page.totalled or (not page.prose and (page.numbering or page.date))):
            return page.title.plain or page.totalled or not self._same_number(page)
        if page.title.kind == "contract" and (page.prose or page.cover or not page.numbering):
            # The same title again is a running head, unless the whole form is filled in again.
            repeated = page.title == self.last.title and not page.repeats(self.last)
            # A cover's title comes again after the contents, so only another ends it unsigned.
            named = self.title and self.last.prose and not _alike(self.title, page.title)
            ended = self.signed or self._complete or not self.kind or bool(named and page.prose)
            return ended and page.title.parties and not repeated
        return page.title.plain and (page.totalled or bool(page.numbering and page.numbering.of))

    @property
    def _complete(self) -> bool:
        count = self.last.numbering
        return bool(count and count.page == count.of)

    def breaks(self, page: Cues) -> list[str]:
        """The lesser signs, none of which makes a cut by itself."""
        count = self.last.numbering
        scales = zip(page.scale or (), self.last.scale or (), strict=False)
        signs = {
            f'the page before is "{count and count.quote}"': self._complete,
            "a blank page comes before it": page.page.number > self.last.page.number + 1,
            "the letterhead changes": not page.shares_letterhead(self.first),
            "the size of the page or its print changes": any(
                max(pair) > _RESCALED * min(pair) for pair in scales
            ),
        }
        return [sign for sign, holds in signs.items() if holds]
