"""From a finding's id, a `source_id` or a `custom_id` to the rows that it is about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import orjson
from sqlalchemy import ColumnElement, func, select

from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import evidence, findings
from sourcemark.ledger.queries.evidence import MemberEvidence
from sourcemark.ledger.records import Record, StoredFinding
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.requests import attempts
from sourcemark.ledger.store.runs import Run

_FINDING = re.compile(r"([0-9a-f]{20})(?:-([0-9a-f]{10}))?(?:-([0-9]{1,9}))?")


@dataclass(frozen=True)
class Trace:
    kind: Literal["finding", "document", "attempt"]
    run: Run
    members: Sequence[MemberEvidence]
    findings: Sequence[Record]
    current: bool = True  # False for a finding that a rerun has replaced
    digest: str | None = None  # of the one finding asked about
    request_ids: Sequence[int] = ()
    records: Sequence[tuple[str, Record]] = ()  # each with its table


def find(db: Db, name: str, run_name: str | None) -> Trace:
    run = runs.find(db, run_name) if run_name else None
    found = None
    if match := _FINDING.fullmatch(name.lower()):
        found = _of_document(db, match[1], match[2], int(match[3] or 0), run)
    elif name.isprintable() and (attempt := attempts.by_custom_id(db, name.lower())):
        found = _of_attempt(db, attempt.custom_id, attempt.request_id, attempt.run_id, run)
    if found is None:
        where = f"run {run.name}" if run else "this workspace"
        raise ConfigError(
            f'nothing in {where} has the id "{name[:80]}"; give the id, source_id or custom_id '
            "from a line of `sourcemark export`. An erased case's ids are gone with it"
        )
    return found


def _latest(
    db: Db, wanted: ColumnElement[bool], run: Run | None
) -> tuple[Run | None, list[MemberEvidence]]:
    """The members that meet the condition, in that run or else in the last that has any."""
    number = run.id if run else db.scalar(select(func.max(t.members.c.run_id)).where(wanted))
    query = select(t.members.c.document_id, t.members.c.job_id, t.members.c.proof_id)
    rows = db.execute(query.where(wanted, t.members.c.run_id == number)).all()
    return (runs.get(db, number) if number and rows else None), sorted(
        map(MemberEvidence._make, rows)
    )


def _findings(db: Db, run: Run, members: Sequence[MemberEvidence]) -> Iterator[Record]:
    ids = [member.document_id for member in members]
    return findings.of_run(db, run, documents=ids, detail=True)


def _of_document(
    db: Db, source_id: str, digest: str | None, copy: int, asked: Run | None
) -> Trace | None:
    named = (t.documents.c.source_id == source_id) & (t.documents.c["copy"] == copy)
    own = t.members.c.document_id.in_(select(t.documents.c.id).where(named))
    if digest is None:
        if not copy:  # a `source_id` alone names the first copy that is left
            every = select(t.documents.c.id).where(t.documents.c.source_id == source_id)
            run, members = _latest(db, t.members.c.document_id.in_(every), asked)
            members = members[:1]
        else:
            run, members = _latest(db, own, asked)
        return Trace("document", run, members, list(_findings(db, run, members))) if run else None

    name = findings.finding_id(source_id, digest, copy)
    proved = select(t.findings.c.digest).where(t.findings.c.proof_id == t.members.c.proof_id)
    has_it = proved.where(t.findings.c.digest == digest).exists()
    added = select(t.decisions.c.id).where(t.decisions.c.subject == source_id).exists()
    for standing in (has_it, t.members.c.proof_id.is_(None), added):
        run, members = _latest(db, own & standing, asked)
        if run and (found := [f for f in _findings(db, run, members) if f["id"] == name]):
            return Trace("finding", run, members, found[:1], digest=digest)
    return _replaced(db, named, digest, asked)


def _replaced(db: Db, named: ColumnElement[bool], digest: str, asked: Run | None) -> Trace | None:
    """A finding of an earlier revision, which someone may still hold in an export."""
    query = (
        select(t.members.c.run_id, t.members.c.job_id, t.findings, t.documents)
        .join_from(t.documents, t.members, t.members.c.document_id == t.documents.c.id)
        .join(t.proofs, t.proofs.c.job_id == t.members.c.job_id)
        .join(t.findings, t.findings.c.proof_id == t.proofs.c.id)
        .where(named, t.findings.c.digest == digest)
        .order_by(t.members.c.run_id.desc(), t.proofs.c.id.desc())
    )
    if asked:
        query = query.where(t.members.c.run_id == asked.id)
    row: Any = db.execute(query.limit(1)).mappings().first()
    if row is None:
        return None
    document = [row[name] for name in findings.DOCUMENT]
    run = runs.get(db, row["run_id"])
    stored = [*document, *map(row.get, StoredFinding._fields)]
    first = select(t.findings.c.value).filter_by(proof_id=row["proof_id"], position=0)
    kind = runs.spec_of(db, run).kind_named(orjson.loads(db.scalars(first).one()))
    finding = findings.shaped(stored, kind, detail=True)
    member = MemberEvidence(row["id"], row["job_id"], row["proof_id"])
    return Trace("finding", run, [member], [finding], current=False, digest=digest)


def _of_attempt(
    db: Db, custom_id: str, request_id: int, sent_by: int, asked: Run | None
) -> Trace | None:
    jobs = select(t.job_requests.c.job_id).where(t.job_requests.c.request_id == request_id)
    run, members = _latest(db, t.members.c.job_id.in_(jobs), asked)
    found = list(_findings(db, run, members)) if run else []
    about = list(evidence.having(db, "case_requests", "request_id", [request_id]))
    if asked and not (run or about or asked.id == sent_by):
        return None
    records = [("case_requests", each) for each in about]
    for table in ("verdicts", "syntheses"):
        own = evidence.having(db, table, "case", (each["case"] for each in about))
        records += [(table, each) for each in own if custom_id in each["body"]]
    run = run or asked or runs.get(db, sent_by)
    return Trace("attempt", run, members, found, request_ids=[request_id], records=records)
