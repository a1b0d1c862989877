"""What the review pages list: runs, their batches, and the words by which findings are sought."""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson
from sqlalchemy import Row, func, select

from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store.runs import Run

AnyRow = Row[*tuple[Any, ...]]

_ROWS_AT_ONCE = 5000


def count_runs(db: Db) -> int:
    return db.scalar(select(func.count()).select_from(t.runs)) or 0


def spec_names(db: Db) -> dict[int, str]:
    return {number: name for number, name in db.execute(select(t.specs.c.id, t.specs.c.name))}


def last_like(db: Db, run: Run) -> int:
    """The id of the last run under a spec of the same name as this one's."""
    name = select(t.specs.c.name).where(t.specs.c.id == run.spec_id).correlate(None)
    alike = select(t.specs.c.id).where(t.specs.c.name.in_(name))
    return db.scalar(select(func.max(t.runs.c.id)).where(t.runs.c.spec_id.in_(alike))) or run.id


def sealed_summaries(db: Db, of: Sequence[Run]) -> dict[int, dict[str, Any]]:
    """By id, the summary with which each of these runs ended, if it has. It lacks `missing`."""
    c = t.revisions.c
    ended = [run.id for run in of if run.finished]
    query = select(c.run_id, c.summary).where(c.run_id.in_(ended)).order_by(c.id)
    return {number: orjson.loads(summary) for number, summary in db.execute(query)}


def size(db: Db, run_id: int) -> int:
    """How many documents the run has, with any that were erased. It counts no rows."""
    last = db.scalar(select(func.max(t.members.c.position)).where(t.members.c.run_id == run_id))
    return 0 if last is None else last + 1


def case_size(db: Db, case: str) -> int:
    return db.scalar(select(func.count()).where(t.documents.c.case == case)) or 0


def last_erasure(db: Db) -> int:
    return db.scalar(select(func.max(t.erasures.c.id))) or 0


def batches_of(db: Db, run_id: int) -> Sequence[AnyRow]:
    query = select(t.batches, t.batches.c["count"].label("size"))
    return db.execute(query.where(t.batches.c.run_id == run_id).order_by(t.batches.c.id)).all()


def sample(db: Db, run: Run, count: int) -> Sequence[AnyRow]:
    """That many (document, job) pairs, spread evenly through the run."""
    total = size(db, run.id)
    places = {total * each // count for each in range(count)}
    query = select(t.members.c.document_id, t.members.c.job_id)
    return db.execute(
        query.where(t.members.c.run_id == run.id, t.members.c.position.in_(places))
    ).all()


def documents_of(db: Db, run_id: int) -> Iterator[Sequence[AnyRow]]:
    """In chunks: each document's id, case, path, source_id, and state if it has one."""
    d = t.documents.c
    query = (
        select(d.id, d.case, d.path, d.source_id, t.proofs.c.state)
        .join_from(t.members, t.documents, d.id == t.members.c.document_id)
        .outerjoin(t.proofs, t.proofs.c.id == t.members.c.proof_id)
        .where(t.members.c.run_id == run_id)
        .order_by(t.members.c.position)
    )
    return db.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).partitions()


def findings_of(db: Db, run_id: int) -> Iterator[Sequence[AnyRow]]:
    """In chunks: each finding's document id, place in it, field, status, confidence and words."""
    f = t.findings.c
    words = f.digest + " " + f.value + " " + f.candidates
    for column in (f.custom_id, f.quote):
        words += " " + func.coalesce(column, "")
    query = (
        select(t.members.c.document_id, f.position, f.field, f.status, f.confidence, words)
        .join_from(t.members, t.findings, f.proof_id == t.members.c.proof_id)
        .where(t.members.c.run_id == run_id)
    )
    return db.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).partitions()
