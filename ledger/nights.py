"""What the nights have covered, so that a missed or broken one is made up exactly once."""

import os
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Boolean, Table, delete, func, select

from sourcemark.ledger import tables as t
from sourcemark.ledger.database import Db
from sourcemark.ledger.runs import UNFINISHED, Run

schedules = Table(
    "schedules",
    t.metadata,
    t.column("name", primary_key=True),
    t.column("at"),
    t.column("ended", Boolean),
)
_NIGHTLY = "nightly"


class Mark(NamedTuple):
    """When the last night began, and whether it reached its end."""

    at: datetime
    ended: bool


def last_mark(db: Db) -> Mark | None:
    row = db.execute(select(schedules).where(schedules.c.name == _NIGHTLY)).first()
    return Mark(datetime.fromisoformat(row.at), row.ended) if row else None


def set_mark(db: Db, mark: Mark) -> None:
    db.execute(delete(schedules).where(schedules.c.name == _NIGHTLY))
    db.execute(schedules.insert().values(name=_NIGHTLY, at=mark.at.isoformat(), ended=mark.ended))


def documents_under(db: Db, series: str, folder: str) -> int:
    """How many documents the series' last run had under that absolute folder."""
    last = select(func.max(t.runs.c.id)).where(t.runs.c.series == series).scalar_subquery()
    prefix = folder.rstrip(os.sep) + os.sep
    query = (
        select(func.count())
        .join_from(t.members, t.documents, t.documents.c.id == t.members.c.document_id)
        .where(t.members.c.run_id == last)
        .where(func.substr(t.documents.c.location, 1, len(prefix)) == prefix)
    )
    return db.scalar(query) or 0


def superseded(db: Db, run: Run) -> bool:
    """Whether a later run over the same paths and spec has ended."""
    later = (t.runs.c.series == run.series) & (t.runs.c.id > run.id)
    return bool(db.scalar(select(func.count()).where(later, t.runs.c.status.not_in(UNFINISHED))))
