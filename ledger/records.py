"""What workers and the ledger hand each other. Importing this loads no database library."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sourcemark.domain.findings import Finding
from sourcemark.domain.keys import digest, dumps
from sourcemark.domain.requests import Failure, Outcome, Request

State = Literal["succeeded", "unreadable", "failed"]


@dataclass(frozen=True, slots=True)
class Reading:
    """A document as stored, without its pages. `metadata` and `warnings` are JSON."""

    key: str
    sha256: str
    size: int
    reader: str
    format: str | None
    metadata: str
    warnings: str
    partial: bool
    error: str | None
    retryable: bool
    container: bool
    attachments: str


@dataclass(frozen=True, slots=True)
class Job:
    """All that a worker needs to prove a reading, or to say which requests it waits for."""

    id: int
    key: str
    reading: Reading
    pages: str
    locale: str | None
    outcomes: dict[str, dict[str, Outcome]]  # by subject and then request key, oldest first


class StoredFinding(NamedTuple):
    """A finding as its table holds it: `value` and `candidates` are JSON."""

    digest: str
    field: str
    row: int | None
    status: str
    confidence: str | None
    value: str
    quote: str | None
    page: int | None
    start: int | None
    end: int | None
    reason: str | None
    candidates: str
    answered_by: str | None
    custom_id: str | None
    written: str | None
    basis: str | None


@dataclass(frozen=True, slots=True)
class Proof:
    """A job's findings, and the state in which they leave its documents."""

    findings: list[StoredFinding]
    normaliser: str
    state: State = "succeeded"
    failure: Failure | None = None
    custom_ids: tuple[str, ...] = ()  # the attempts to rerun
    attempts: int = 0
    final: bool = True  # a later run could do no better
    unless: tuple[Request, ...] = ()  # it stands unless one of these was answered before


def stored(finding: Finding) -> StoredFinding:
    value, candidates = dumps(finding.value), dumps(finding.candidates)
    what = (finding.field, finding.row, finding.status, finding.confidence, value)
    where = (finding.quote, finding.page, finding.start, finding.end)
    return StoredFinding(
        digest(*what, *where, candidates)[:10],
        *what,
        *where,
        finding.reason,
        candidates,
        finding.answered_by,
        finding.custom_id,
        finding.written,
        finding.basis,
    )


Record = dict[str, Any]
