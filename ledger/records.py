"""What workers and the ledger hand each other. Importing this loads no database library."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import orjson

from sourcemark.domain.findings import Citation, Finding, Route
from sourcemark.domain.keys import digest, dumps
from sourcemark.domain.pictures import Picture
from sourcemark.domain.requests import Category, Failure, Outcome, Request
from sourcemark.domain.spec import Spec
from sourcemark.domain.values import from_json, to_json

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
    category: Category | None = None  # of its fault, unless it was read whole


@dataclass(frozen=True, slots=True)
class Job:
    """All that a worker needs to prove a reading, or to say which requests it waits for."""

    id: int
    key: str
    reading: Reading
    pages: str
    locale: str | None
    outcomes: dict[str, dict[str, Outcome]]  # by subject and then request key, oldest first
    pictures: tuple[Picture, ...] = ()  # all that were drawn of its file
    kinds: str | None = None  # JSON: under each spec's name, the kind that a person gave it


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
    probabilities: tuple[float | None, ...] = ()  # each finding's, if a learned model answered
    route: Route | None = None


def stored(finding: Finding) -> StoredFinding:
    value, candidates = dumps(to_json(finding.value)), dumps(to_json(finding.candidates))
    what = (finding.field, finding.row, finding.status, finding.confidence, value)
    page, start, end, quote, written = finding.citation or (None,) * 5
    where = (quote, page, start, end)
    return StoredFinding(
        digest(*what, *where, candidates)[:10],
        *what,
        *where,
        finding.reason,
        candidates,
        finding.answered_by,
        finding.custom_id,
        written,
        finding.basis,
    )


def loaded(spec: Spec, kept: Sequence[Any]) -> Finding:
    """The finding again, from the columns of a `StoredFinding`."""
    _, name, row, status, confidence, value, quote, page, start, end = kept[:10]
    reason, candidates, answered_by, custom_id, written, basis = kept[10:]
    value = None if value == "null" else from_json(spec.leaves[name], orjson.loads(value))
    others = () if candidates == "[]" else from_json(spec.leaves[name], orjson.loads(candidates))
    cited = None if quote is None else Citation(page, start, end, quote, written)
    origin = reason, basis, answered_by, custom_id
    return Finding(name, status, row, confidence, value, tuple(others), cited, *origin)


Record = dict[str, Any]
