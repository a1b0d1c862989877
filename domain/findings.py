"""What engines claim, and what the proof makes of it."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from sourcemark.domain.spec import Spec

Status = Literal[
    "found", "not_stated", "ambiguous", "unverified", "unreadable", "failed", "pending"
]
Confidence = Literal["established", "inferred", "to_verify"]
CONFIDENCES: tuple[Confidence, ...] = ("established", "inferred", "to_verify")  # strongest first


@dataclass(frozen=True, slots=True)
class Pointer:
    """An engine's claim that these words, in this quote, state a field's value."""

    page: int
    quote: str
    value: str
    # Only an engine that reads the pages itself can set the rest.
    start: int | None = None  # where the quote starts, so that its repeats are not consulted
    ceiling: Confidence = "established"  # the most that the finding may claim
    note: str | None = None  # why it claims no more


# A table's row maps each column to its pointers.
Row = dict[str, list[Pointer]]


@dataclass(frozen=True, slots=True)
class Answer:
    """An engine's pointers for a document or a part of one, by field. Empty means not stated."""

    pointers: dict[str, list[Pointer]]
    tables: dict[str, list[Row]]
    answered_by: str
    custom_id: str | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """One field of one document. `value` and `candidates` are in their JSON form."""

    field: str
    status: Status
    row: int | None = None
    confidence: Confidence | None = None
    value: Any = None
    quote: str | None = None
    page: int | None = None
    start: int | None = None
    end: int | None = None
    reason: str | None = None
    candidates: tuple[Any, ...] = ()
    answered_by: str | None = None
    custom_id: str | None = None
    written: str | None = None  # the value's own words, within the quote
    basis: str | None = None  # how those words became the value, as a short sentence


def weaker(one: Confidence, other: Confidence) -> Confidence:
    return max(one, other, key=CONFIDENCES.index)


def doubted(finding: Finding, reason: str) -> Finding:
    """The same value, for a person to check, with one more reason why."""
    reasons = f"{finding.reason}; {reason}" if finding.reason else reason
    return replace(finding, confidence="to_verify", reason=reasons)


def blank(spec: Spec, status: Status, reason: str, custom_id: str | None = None) -> list[Finding]:
    """One finding for each field of a document that is unreadable, failed or pending."""
    return [Finding(f.name, status, reason=reason, custom_id=custom_id) for f in spec.fields]
