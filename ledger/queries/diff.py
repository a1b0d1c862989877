"""The little of a run that is needed to compare it with another."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from sys import intern
from typing import Any, NamedTuple

import orjson
from sqlalchemy import select

from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t


class ComparedDocument(NamedTuple):
    position: int
    case: str
    path: str
    source_id: str
    copy: int
    locale: str | None
    published: str | None
    reading_id: int
    proof_id: int | None  # None while pending
    given_kinds: str | None  # by a person
    file: str  # the hash of the file that it is, or is cut from
    software: str  # the versions of the reader and the normaliser


class Stated(NamedTuple):
    digest: str | None
    field: str
    row: int | None = None
    status: str = "pending"
    value: Any = None
    candidates: Sequence[Any] = ()


class Judged(NamedTuple):
    status: str
    verdict: str | None
    dossier: str | None


def members(db: Db, run_id: int) -> list[ComparedDocument]:
    query = (
        select(
            t.members.c.position, *(t.documents.c[name] for name in ComparedDocument._fields[1:8])
        )
        .add_columns(t.members.c.proof_id, t.jobs.c.kinds, t.readings.c.sha256)
        .add_columns(t.readings.c.reader, t.proofs.c.normaliser)
        .join_from(t.members, t.documents, t.documents.c.id == t.members.c.document_id)
        .join(t.readings, t.readings.c.id == t.documents.c.reading_id)
        .join(t.jobs, t.jobs.c.id == t.members.c.job_id)
        .outerjoin(t.proofs, t.proofs.c.id == t.members.c.proof_id)
        .where(t.members.c.run_id == run_id)
        .order_by(t.members.c.position)
    )
    rows = db.execute(query.execution_options(yield_per=2000))
    return [
        ComparedDocument._make((*row, intern(f"{reader} {prover}")))
        for *row, reader, prover in rows
    ]


def stated(db: Db, proof_ids: Collection[int | None]) -> dict[int | None, list[Stated]]:
    c = t.findings.c
    query = (
        select(c.proof_id, *(c[name] for name in Stated._fields))
        .where(c.proof_id.in_([each for each in proof_ids if each]))
        .order_by(c.proof_id, c.position)
    )
    by_proof: dict[int | None, list[Stated]] = defaultdict(list)
    for proof, digest, field, row, status, value, candidates in db.execute(query):
        parsed = orjson.loads(value), orjson.loads(candidates)
        by_proof[proof].append(Stated(digest, field, row, status, *parsed))
    return by_proof


def verdicts_of(db: Db, run_id: int) -> dict[str, Judged]:
    query = (
        select(t.run_verdicts.c.case, t.verdicts.c.choice, t.verdicts.c.dossier_sha256)
        .outerjoin(t.verdicts, t.verdicts.c.id == t.run_verdicts.c.verdict_id)
        .where(t.run_verdicts.c.run_id == run_id)
    )
    return {
        case: Judged("given" if choice else "failed" if dossier else "pending", choice, dossier)
        for case, choice, dossier in db.execute(query)
    }
