"""What the nights have covered, so that a missed or broken one is made up exactly once."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, select

from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t

_NIGHTLY = "nightly"


class NightCheckpoint(NamedTuple):
    """When the last night began, and whether it reached its end."""

    at: datetime
    ended: bool


def last_checkpoint(db: Db) -> NightCheckpoint | None:
    row = db.execute(select(t.schedules).where(t.schedules.c.name == _NIGHTLY)).first()
    return NightCheckpoint(datetime.fromisoformat(row.at), row.ended) if row else None


def set_checkpoint(db: Db, night: NightCheckpoint) -> None:
    db.execute(delete(t.schedules).where(t.schedules.c.name == _NIGHTLY))
    row = dict(name=_NIGHTLY, at=night.at.isoformat(), ended=night.ended)
    db.execute(t.schedules.insert(), row)
