"""What `exports/latest` holds: one run, and the earlier results of the cases that it lacks.

Rows are numbers alone, so erasing a case leaves nothing of it here.
"""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import delete, exists, select

from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.rows import insert
from sourcemark.ledger.store.runs import MEMBERS, Run

# The row that stands for all the documents of its run. No document has this number.
_WHOLE = 0


class PublishedResult(NamedTuple):
    """A document as one run left it."""

    run_id: int
    document_id: int
    case: str
    location: str
    answered: bool  # it has a finding that says something of the document


def run(db: Db) -> Run | None:
    number = db.scalar(select(t.published.c.run_id).where(t.published.c.document_id == _WHOLE))
    return None if number is None else runs.get(db, number)


def keeps_any(db: Db) -> bool:
    """Whether `latest` was written with more than its run's own results."""
    return bool(db.scalar(select(exists().where(t.published.c.document_id != _WHOLE))))


def kept(db: Db) -> list[PublishedResult]:
    c = t.published.c
    query = select(c.run_id, c.document_id, t.documents.c.case, t.documents.c.location)
    rows = db.execute(query.join_from(t.published, t.documents, t.documents.c.id == c.document_id))
    return [PublishedResult(run_id, number, case, at, True) for run_id, number, case, at in rows]


def results(db: Db, run_id: int) -> list[PublishedResult]:
    d = t.documents.c
    answered = exists().where(
        t.findings.c.proof_id == t.members.c.proof_id,
        t.findings.c.status.in_(("found", "not_stated", "ambiguous")),
    )
    query = select(t.members.c.run_id, d.id, d.case, d.location, answered).select_from(MEMBERS)
    return [PublishedResult(*row) for row in db.execute(query.where(t.members.c.run_id == run_id))]


def note(db: Db, run_id: int, earlier: Iterable[PublishedResult]) -> None:
    db.execute(delete(t.published))
    rows = {_WHOLE: run_id} | {each.document_id: each.run_id for each in earlier}
    insert(db, t.published, [dict(document_id=key, run_id=number) for key, number in rows.items()])
