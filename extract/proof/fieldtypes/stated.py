"""What a field type is given, and what it gives back."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple

from sourcemark.domain.documents import Page
from sourcemark.domain.findings import Confidence, weaker
from sourcemark.domain.spec import Field
from sourcemark.domain.values import Value
from sourcemark.extract.content import Content
from sourcemark.extract.quotes import Offsets, Searchable, escape


class Unproved(Exception):
    """The quote does not state the value. The message holds no document or model text."""


class LocatedPointer(NamedTuple):
    """A pointer whose quote was found at `page.text[start:end]`."""

    page: Page
    start: int
    end: int
    words: str
    placed: bool  # whoever pointed gave the position too, and so read the page itself
    pieced: bool = False  # the quote came in pieces, so the page may part the value's words

    def spans(self) -> list[Offsets]:
        """Where the value's words lie in the quote."""
        # Only a model has seen the page escaped, so another's "&amp;" is those five characters.
        words = escape(self.words) if self.placed else self.words
        found = Searchable(self.page.text[self.start : self.end]).find(words)
        if not found:
            raise Unproved("the value's words are not in the quote")
        return [(self.start + start, self.start + end) for start, end in found]


@dataclass(frozen=True, slots=True)
class StatedValue:
    """What the words at one place state."""

    # Each value, under a key that equal values share. Several are ambiguous.
    values: dict[Hashable, Value]
    span: Offsets | None  # the value's own words; None when it was judged from the whole quote
    basis: str
    confidence: Confidence = "established"
    reason: str | None = None
    implies: Hashable = None  # the key of the same value said less fully: without its currency

    def capped(self, ceiling: Confidence, reason: str | None) -> "StatedValue":
        """The same statement, claiming no more than `ceiling`, and saying why."""
        if ceiling == "established":
            return self
        reasons = "; ".join(filter(None, (self.reason, reason))) or None
        return replace(self, confidence=weaker(self.confidence, ceiling), reason=reasons)


@dataclass(frozen=True, slots=True)
class FieldTypeReader:
    """How one type of field is asked for and read."""

    # It gives at least one, or raises Unproved.
    read: Callable[[Content, Field, LocatedPointer], list[StatedValue]]
    asks_for: str  # what the prompt says that `value` should hold
    allowed: Callable[[Field], list[str]] | None = None  # the only values that it admits
