"""What engines claim, and what the proof makes of it."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from sourcemark.domain.spec import Spec
from sourcemark.domain.values import Value, to_json

BY_RULES = "rules"  # who answered, where the built-in rules did, under whichever engine

Status = Literal[
    "found",
    "not_stated",
    "ambiguous",
    "unverified",
    "unreadable",
    "failed",
    "pending",
    "rejected",  # only by a person
]
Confidence = Literal["established", "inferred", "to_verify"]
CONFIDENCES: tuple[Confidence, ...] = ("established", "inferred", "to_verify")  # strongest first


@dataclass(frozen=True, slots=True)
class Pointer:
    """An engine's claim that these words, in this quote, state a field's value."""

    page: int
    quote: str
    value: str
    # Only an engine that reads the pages itself can set the next three.
    start: int | None = None  # where the quote starts, so that its repeats are not consulted
    ceiling: Confidence = "established"  # the most that the finding may claim
    note: str | None = None  # why it claims no more
    pieces: tuple[str, ...] = ()  # of a quote that has several; `quote` is then all of them


# A table's row maps each column to its pointers.
Row = dict[str, list[Pointer]]


@dataclass(frozen=True, slots=True)
class Answer:
    """An engine's pointers for a document or a part of one, by field. Empty means not stated."""

    pointers: dict[str, list[Pointer]]
    tables: dict[str, list[Row]]
    answered_by: str
    custom_id: str | None = None
    unanswered: frozenset[str] = frozenset()  # fields and columns of which it says nothing
    spans: tuple[tuple[int, int, int], ...] = ()  # what a model was shown: page, start and end
    first_format: bool = False  # whether the reply has the first release's shape

    def only(self, names: Container[str]) -> "Answer":
        """What it says of these fields."""
        return replace(
            self,
            pointers={name: each for name, each in self.pointers.items() if name in names},
            tables={name: each for name, each in self.tables.items() if name in names},
            unanswered=frozenset(n for n in self.unanswered if n.partition(".")[0] in names),
        )


class Route(NamedTuple):
    """The way that a document took, in a run with a fallback engine."""

    way: Literal["settled", "sent", "sampled"]
    disagreed: bool = False
    spared: tuple[int, ...] = ()  # the tokens of each message that need not be sent


class Citation(NamedTuple):
    """Where a document states a value: `quote` is the page's text from `start` to `end`."""

    page: int
    start: int | None  # unknown for a person's words, once a newer reader has changed the text
    end: int | None
    quote: str
    written: str | None = None  # the value's own words, within the quote

    @property
    def words(self) -> str:
        return self.written or self.quote

    @property
    def words_start(self) -> int:
        return (self.start or 0) + max(self.quote.find(self.words), 0)


def place_json(cited: Citation | None) -> dict[str, Any]:
    return {name: cited and getattr(cited, name) for name in ("quote", "page", "start", "end")}


@dataclass(frozen=True, slots=True)
class Finding:
    """One field of one document, or one cell of a table or list."""

    field: str
    status: Status
    row: int | None = None
    confidence: Confidence | None = None
    value: Value | None = None
    candidates: tuple[Value, ...] = ()
    citation: Citation | None = None
    reason: str | None = None
    basis: str | None = None  # how the cited words became the value, as a short sentence
    answered_by: str | None = None
    custom_id: str | None = None
    probability: float | None = None  # that it is right, if a learned model answered

    @property
    def whole(self) -> str:
        """Its field's name; for a cell, its table's."""
        return self.field.partition(".")[0]

    @property
    def column(self) -> str:
        """For a cell, its column's name."""
        return self.field.partition(".")[2]

    @property
    def readings(self) -> tuple[Value, ...]:
        """Its value, or else its candidates."""
        return self.candidates if self.value is None else (self.value,)

    def to_json(self, *keys: str) -> dict[str, Any]:
        """These keys of the finding in output; by default, all that a decision can replace."""
        answer = {
            "status": self.status,
            "confidence": self.confidence,
            "value": to_json(self.value),
            **place_json(self.citation),
            "reason": self.reason,
            "candidates": to_json(self.candidates),
        }
        return {key: answer[key] for key in keys} if keys else answer


def weaker(one: Confidence, other: Confidence) -> Confidence:
    return max(one, other, key=CONFIDENCES.index)


def doubted(finding: Finding, reason: str) -> Finding:
    """The same value, for a person to check, with one more reason why."""
    reasons = f"{finding.reason}; {reason}" if finding.reason else reason
    return replace(finding, confidence="to_verify", reason=reasons)


def blank(spec: Spec, status: Status, reason: str, custom_id: str | None = None) -> list[Finding]:
    """One finding for each field of a document that is unreadable, failed or pending."""
    return [Finding(f.name, status, reason=reason, custom_id=custom_id) for f in spec.first_asked]
