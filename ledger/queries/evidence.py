"""Rows with their seals, gathered as `explain`, `audit` and `verify` need them.

Nothing here trusts the ledger: a row that should be there and is not comes back as None.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypedDict

from sqlalchemy import Column, ColumnElement, Executable, Select, Table, select

from sourcemark.domain.chunks import chunks
from sourcemark.ledger.by_keys import KEYS, rows_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.records import Record, StoredFinding
from sourcemark.ledger.schema import tables as t

# Pages and prompts are wide, so they are fetched this many at a time.
AT_ONCE = 200
SEAL = ("seq", "at", "salt", "digest")


class MemberEvidence(NamedTuple):
    document_id: int
    job_id: int
    proof_id: int | None


class DocumentEvidence(TypedDict):
    """A document, what was read in it, and what was proved from that."""

    document: Record
    reading: Record | None
    pages: str | None  # JSON
    proof: Record | None
    findings: list[Record]
    requests: list[int]
    custom_ids: list[str]  # of those requests' attempts


class AttemptEvidence(TypedDict):
    attempt: Record
    run: str | None
    batch: str | None  # Anthropic's name for it
    replies: list[Record]


class RequestEvidence(TypedDict):
    """A request, and every attempt at it."""

    request: Record
    message: str | None
    attempts: list[AttemptEvidence]


def work_tables() -> list[str]:
    """The tables that hold work on a case."""
    return [each.name for each in t.of_work()]


def records(db: Db, source: Table, *conditions: ColumnElement[bool]) -> Iterator[Record]:
    """Rows in order. One of a sealed table has a `seal`: its event, or None if it has none."""
    return _records(db, source, _query(source).where(*conditions))


@cache
def _query(source: Table, column: str | None = None) -> Select[*tuple[Any, ...]]:
    query = select(source).order_by(*source.primary_key).execution_options(yield_per=AT_ONCE)
    if source.info.get("sealed"):
        own = (t.events.c.kind == source.name) & (t.events.c.ref == source.c.id)
        query = query.add_columns(*t.events.c[SEAL]).outerjoin(t.events, own)
    return query.where(source.c[column].in_(KEYS)) if column else query


def _records(db: Db, source: Table, query: Executable, **given: object) -> Iterator[Record]:
    names = [str(name) for name in source.c.keys()]  # noqa: SIM118 - it iterates over columns
    for row in db.execute(query, given):
        record: Record = dict(zip(names, row, strict=False))
        if seal := dict(zip(SEAL, row[len(names) :], strict=False)):
            record["seal"] = None if seal["seq"] is None else seal
        yield record


def every(db: Db, name: str) -> Iterator[Record]:
    source = t.metadata.tables[name]
    return _records(db, source, _query(source))


def having(db: Db, name: str, column: str, values: Iterable[Any]) -> Iterator[Record]:
    """The table's rows that have one of these values in the column."""
    source = t.metadata.tables[name]
    for chunk in chunks(sorted(set(values) - {None})):
        yield from _records(db, source, _query(source, column), keys=chunk)


def by_id(db: Db, name: str, ids: Iterable[int | None]) -> dict[int, Record]:
    return {record["id"]: record for record in having(db, name, "id", ids)}


def _grouped(rows: Iterable[Record], column: str) -> dict[Any, list[Record]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def _pairs(db: Db, key: Column[Any], value: Column[Any], keys: Iterable[Any]) -> dict[Any, Any]:
    return dict(rows_for(db, select(key, value).where(key.in_(KEYS)), set(keys) - {None}))


def members(db: Db, run_id: int, case: str | None = None) -> list[MemberEvidence]:
    query = select(t.members.c.document_id, t.members.c.job_id, t.members.c.proof_id)
    query = query.where(t.members.c.run_id == run_id).order_by(t.members.c.position)
    if case is not None:
        own = select(t.documents.c.id).where(t.documents.c.case == case)
        query = query.where(t.members.c.document_id.in_(own))
    return [MemberEvidence(*row) for row in db.execute(query)]


def of_documents(
    db: Db, wanted: Iterable[MemberEvidence]
) -> Iterator[tuple[MemberEvidence, DocumentEvidence]]:
    """The evidence for each member whose document is there."""
    for chunk in chunks(wanted, AT_ONCE):
        documents = by_id(db, "documents", (each.document_id for each in chunk))
        readings = by_id(db, "readings", (each["reading_id"] for each in documents.values()))
        for reading in readings.values():
            del reading["category"]  # no seal vouches for it
        pages = _pairs(db, t.contents.c.reading_id, t.contents.c.pages, readings)
        proofs = by_id(db, "proofs", (each.proof_id for each in chunk))
        findings = _grouped(having(db, "findings", "proof_id", proofs), "proof_id")
        sent = _sent_for(db, {each.job_id for each in chunk})
        for member in chunk:
            if document := documents.get(member.document_id):
                rows = findings.get(member.proof_id, [])
                asked = sent.get(member.job_id, [])
                gathered = DocumentEvidence(
                    document=document,
                    reading=readings.get(document["reading_id"]),
                    pages=pages.get(document["reading_id"]),
                    proof=proofs.get(member.proof_id or 0),
                    findings=[{name: row[name] for name in StoredFinding._fields} for row in rows],
                    requests=sorted({row["request_id"] for row in asked}),
                    custom_ids=[row["custom_id"] for row in asked if row["custom_id"]],
                )
                yield member, gathered


def _sent_for(db: Db, job_ids: Collection[int]) -> dict[int, list[Record]]:
    query = (
        select(t.job_requests, t.attempts.c.custom_id)
        .outerjoin(t.attempts, t.attempts.c.request_id == t.job_requests.c.request_id)
        .where(t.job_requests.c.job_id.in_(job_ids))
        .order_by(t.attempts.c.id)
    )
    return _grouped(map(dict, db.execute(query).mappings()), "job_id")


def of_requests(db: Db, request_ids: Sequence[int]) -> Iterator[RequestEvidence]:
    for chunk in chunks(request_ids, AT_ONCE):
        texts = _pairs(db, t.messages.c.request_id, t.messages.c.text, chunk)
        attempts = list(having(db, "attempts", "request_id", chunk))
        answers = having(db, "replies", "attempt_id", (each["id"] for each in attempts))
        replies, by_request = _grouped(answers, "attempt_id"), _grouped(attempts, "request_id")
        runs = _pairs(db, t.runs.c.id, t.runs.c.name, (each["run_id"] for each in attempts))
        batch_ids = (each["batch_id"] for each in attempts)
        batches = _pairs(db, t.batches.c.id, t.batches.c.remote_id, batch_ids)
        for number, request in by_id(db, "requests", chunk).items():
            tried = [
                AttemptEvidence(
                    attempt=attempt,
                    run=runs.get(attempt["run_id"]),
                    batch=batches.get(attempt["batch_id"]),
                    replies=replies.get(attempt["id"], []),
                )
                for attempt in by_request.get(number, [])
            ]
            yield RequestEvidence(request=request, message=texts.get(number), attempts=tried)
