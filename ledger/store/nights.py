"""What the nights have covered, so that a missed or broken one is made up exactly once."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, func, select

from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.runs import Run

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


def note_run(db: Db, run_id: int, *, reported: bool) -> None:
    db.execute(delete(t.nights).filter_by(run_id=run_id))
    db.execute(t.nights.insert(), dict(run_id=run_id, reported=reported))


def last_run(db: Db) -> Run | None:
    number = db.scalar(select(func.max(t.nights.c.run_id)))
    return runs.get(db, number) if number else None


def last_ended(db: Db) -> tuple[Run, datetime] | None:
    """The last night's run that gave results, and when it first did: a rerun is no new night."""
    number = db.scalar(select(func.max(t.nights.c.run_id)).where(t.nights.c.reported))
    at = db.scalar(select(func.min(t.revisions.c.at)).where(t.revisions.c.run_id == number))
    return (runs.get(db, number), datetime.fromisoformat(at)) if number and at else None


def baseline(db: Db, run: Run) -> Run | None:
    """The run by which what this one misses is new or not.

    For a night it is the last night that reported, since a run by hand may have alerted nobody.
    """
    nights = select(t.nights.c.run_id)
    if db.scalar(nights.filter_by(run_id=run.id)) is None:
        return runs.previous(db, run)
    return runs.previous(db, run, t.runs.c.id.in_(nights.where(t.nights.c.reported)))
