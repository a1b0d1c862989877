"""What the nights have covered, so that a missed or broken one is made up exactly once."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Boolean, Table, delete, select

from sourcemark.ledger import tables as t
from sourcemark.ledger.database import Db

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
