"""The queries that look for rows out of place: removed, added, or tied to the wrong thing."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from sqlalchemy import Column, Executable, exists, func, select

from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import evidence
from sourcemark.ledger.queries.evidence import SEAL, MemberEvidence
from sourcemark.ledger.queries.findings import finding_id
from sourcemark.ledger.records import Record
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import flags, runs

# Each column names a row that must be there. The chain does not cover the first few at all.
_REFERENCES: list[tuple[Column[Any], Column[Any]]] = [
    (t.contents.c.reading_id, t.readings.c.id),
    (t.findings.c.proof_id, t.proofs.c.id),
    (t.messages.c.request_id, t.requests.c.id),
    (t.members.c.run_id, t.runs.c.id),
    (t.job_requests.c.job_id, t.jobs.c.id),
    (t.job_requests.c.request_id, t.requests.c.id),
    (t.revision_lists.c.sha256, t.revisions.c.members_sha256),
    (t.proofs.c.job_id, t.jobs.c.id),
    (t.revisions.c.run_id, t.runs.c.id),
    (t.attempts.c.run_id, t.runs.c.id),
    (t.attempts.c.batch_id, t.batches.c.id),
    (t.attempts.c.request_id, t.requests.c.id),
    (t.replies.c.attempt_id, t.attempts.c.id),
]
_RUN_REFERENCES = [
    (t.run_flags.c.flag_id, t.flags),
    (t.run_verdicts.c.verdict_id, t.verdicts),
]


def _streamed(db: Db, query: Executable) -> Iterator[Any]:
    yield from db.execute(query, execution_options={"yield_per": evidence.AT_ONCE})


def removed(db: Db, name: str) -> Iterator[tuple[int, int]]:
    """The number and row of each of the table's events that has its salt, but no row."""
    return _streamed(db, _removed(name))


@cache
def _removed(name: str) -> Executable:
    table, c = t.metadata.tables[name], t.events.c
    there = exists().where(table.c.id == c.ref)
    return select(c.seq, c.ref).where(c.kind == name, c.salt.is_not(None), ~there)


def dangling(db: Db) -> Iterator[tuple[str, str]]:
    """The place of each reference that leads nowhere or to another case, and what it is."""
    for query, place, fault in _searches():
        yield from ((place.format(value), fault) for (value,) in _streamed(db, query))


@cache
def _searches() -> list[tuple[Executable, str, str]]:
    """Each query for `dangling`, with the words for a place that it finds and for the fault."""
    found: list[tuple[Executable, str, str]] = []
    for source, target in _REFERENCES:
        lost = source.is_not(None) & ~exists().where(target == source)
        place, fault = f"{source.table.name} with {source.name} {{}}", "no row of {} goes with it"
        found.append((select(source).distinct().where(lost), place, fault.format(target.table)))
    answered = exists().where(t.replies.c.attempt_id == t.attempts.c.id)
    wrong = t.attempts.c.state.in_(["done", "excused"]) != answered
    fault = "its state does not go with its replies"
    found.append((select(t.attempts.c.custom_id).where(wrong), "{}", fault))
    for source, table in _RUN_REFERENCES:
        case = source.table.c.case
        lost = source.is_not(None) & ~exists().where(table.c.id == source, table.c.case == case)
        fault = f"a row of {source.table.name} names none of its {table.name}"
        found.append((select(case).distinct().where(lost), "case {}", fault))
    own = exists().where(t.proofs.c.id == t.jobs.c.proof_id, t.proofs.c.job_id == t.jobs.c.id)
    foreign = select(t.jobs.c.id).where(t.jobs.c.proof_id.is_not(None), ~own)
    return [*found, (foreign, "row {} of jobs", "its proof is not its own")]


def misplaced_members(db: Db, run_id: int) -> Iterator[int]:
    """The run's documents that are not there, or whose job or proof is another document's."""
    c = t.members.c
    own_job = exists().where(
        t.documents.c.id == c.document_id,
        t.jobs.c.id == c.job_id,
        t.jobs.c.reading_id == t.documents.c.reading_id,
        t.jobs.c.locale.is_not_distinct_from(t.documents.c.locale),
    )
    own_proof = exists().where(t.proofs.c.id == c.proof_id, t.proofs.c.job_id == c.job_id)
    wrong = ~own_job | (c.proof_id.is_not(None) & ~own_proof)
    return iter(db.scalars(select(c.document_id).where(c.run_id == run_id, wrong)).all())


def miscounted_flags(db: Db, run_id: int, summary: Record, sealed_at: int) -> bool:
    """Whether the run lists more or fewer conflicts and checks than the summary in that event.

    A later decision or erasure changes them, and then they are held to the run's own count.
    """
    later = exists().where(
        t.events.c.kind.in_(["decisions", "erasures"]), t.events.c.seq > sealed_at
    )
    stated = flags.counts(db, runs.get(db, run_id)) if db.scalar(select(later)) else summary
    counts = Counter(stated.get("conflicts", {}) | stated.get("checks", {}) | {"pass": 0})
    counts.update(stated.get("copies", {}))
    c = t.run_flags.c
    return counts != Counter(db.scalars(select(c.outcome).where(c.run_id == run_id)))


def proofs(db: Db) -> Iterator[tuple[MemberEvidence, int | None]]:
    """Each proof with a document that it is of (0 if there is none), and a run's spec for it."""
    job = t.jobs.c
    document = select(func.min(t.documents.c.id)).where(
        t.documents.c.reading_id == job.reading_id,
        t.documents.c.locale.is_not_distinct_from(job.locale),
    )
    spec = (
        select(t.runs.c.spec_id)
        .join_from(t.members, t.runs, t.runs.c.id == t.members.c.run_id)
        .where(t.members.c.job_id == job.id)
        .limit(1)
    )
    query = (
        select(document.scalar_subquery(), job.id, t.proofs.c.id, spec.scalar_subquery())
        .join_from(t.proofs, t.jobs, job.id == t.proofs.c.job_id)
        .order_by(t.proofs.c.id)
    )
    for document_id, job_id, proof_id, spec_id in _streamed(db, query):
        yield MemberEvidence(document_id or 0, job_id, proof_id), spec_id


def readings(db: Db) -> Iterator[Record]:
    """Each reading with its `pages`, and the `path` of a document of it, if it has one."""
    path = select(func.min(t.documents.c.path)).where(t.documents.c.reading_id == t.readings.c.id)
    query = select(t.readings, t.contents.c.pages, path.scalar_subquery().label("path"))
    joined = query.outerjoin(t.contents, t.contents.c.reading_id == t.readings.c.id)
    return (row._asdict() for row in _streamed(db, joined))


def requests(db: Db) -> Iterator[Record]:
    """Each request with its message's `text`, and the `custom_id` of an attempt at it."""
    sent = select(func.min(t.attempts.c.custom_id)).where(
        t.attempts.c.request_id == t.requests.c.id
    )
    query = select(t.requests, t.messages.c.text, sent.scalar_subquery().label("custom_id"))
    joined = query.outerjoin(t.messages, t.messages.c.request_id == t.requests.c.id)
    return (row._asdict() for row in _streamed(db, joined))


def place_of(db: Db, name: str, record: Record) -> str:
    """What a person would call the thing that a row is about."""
    documents, found = select(t.documents.c.path).limit(1), None
    match name:
        case "documents":
            found = record.get("path") or _one(db, documents, t.documents.c.id, record["id"])
        case "readings":
            found = _one(db, documents, t.documents.c.reading_id, record["id"])
        case "proofs":
            of_jobs = documents.join(t.jobs, t.jobs.c.reading_id == t.documents.c.reading_id)
            found = _one(db, of_jobs, t.jobs.c.id, record["job_id"])
        case "attempts":
            found = record["custom_id"]
        case "replies":
            found = _one(db, select(t.attempts.c.custom_id), t.attempts.c.id, record["attempt_id"])
        case "revisions":
            run = _one(db, select(t.runs.c.name), t.runs.c.id, record["run_id"])
            found = run and f"run {run}"
        case _:
            found = record.get("case") and f"case {record['case']}"
    return str(found or name)


def _one(db: Db, query: Any, key: Column[Any], value: object) -> Any:
    return db.scalar(query.where(key == value))


def of_cases(db: Db, name: str, cases: set[str], run_id: int) -> Iterator[Record]:
    """The table's rows about those cases, but for any that only other runs have."""
    table = t.metadata.tables[name]
    conditions = [table.c.run_id == run_id] if "run_id" in table.c else []
    for source, target in _RUN_REFERENCES:
        if target is table:
            conditions.append(table.c.id.in_(select(source).where(source.table.c.run_id == run_id)))
    if len(cases) == 1:
        conditions.append(table.c.case == min(cases))
    return (row for row in evidence.records(db, table, *conditions) if row["case"] in cases)


def erased(db: Db, name: str) -> dict[int, Record]:
    """What is left of each erased row of a table: its id, and its event without the salt."""
    query = select(t.events).where(t.events.c.kind == name, t.events.c.salt.is_(None))
    return {
        event["ref"]: {"table": name, "id": event["ref"], "seal": {n: event[n] for n in SEAL}}
        for event in db.execute(query).mappings()
    }


def citable(db: Db, case: str) -> set[str]:
    """The case's source_ids, the id of every finding ever made of it, and its own custom_ids."""
    d, asked = t.documents.c, t.case_requests.c
    found = (
        select(d.source_id, t.findings.c.digest, d["copy"])
        .outerjoin_from(t.documents, t.jobs, t.jobs.c.reading_id == d.reading_id)
        .outerjoin(t.proofs, t.proofs.c.job_id == t.jobs.c.id)
        .outerjoin(t.findings, t.findings.c.proof_id == t.proofs.c.id)
    )
    rows = db.execute(found.where(d.case == case)).all()
    requests = select(asked.request_id).where(asked.case == case)
    sent = db.scalars(select(t.attempts.c.custom_id).where(t.attempts.c.request_id.in_(requests)))
    return {*(row.source_id for row in rows), *(finding_id(*row) for row in rows), *sent}
