"""Which cases must be kept, which must be kept out, and which have expired."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import delete, exists, func, select

from sourcemark.domain.errors import ConfigError, did_you_mean, nearest
from sourcemark.ledger.database import Db
from sourcemark.ledger.records import Record
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.stamps import now
from sourcemark.ledger.store import erased
from sourcemark.ledger.store.custody import renames
from sourcemark.ledger.store.custody.arrivals import unclaimed_under
from sourcemark.ledger.store.rows import add


def count_documents(db: Db, cases: Collection[str]) -> int:
    """A file that a run did not live to make a document of counts as one."""
    counts = (
        select(func.count()).where(each.c.case.in_(cases)) for each in (t.documents, t.arrivals)
    )
    unclaimed = sum(len(unclaimed_under(db, case)) for case in cases)
    return unclaimed + sum(db.scalar(count) or 0 for count in counts)


def require(db: Db, case: str) -> None:
    """A misspelt name must not pass for a case that is now held or erased."""
    if erased.has_documents(db, case):
        return
    if erased.erased(db, [case]):
        raise ConfigError(f'the case "{case}" was erased')
    hint = did_you_mean(nearest(case, renames.names(db)))
    raise ConfigError(f'there is no case "{case}" in this workspace{hint}')


def held(db: Db) -> dict[str, Record]:
    """Each case under a hold, with who placed it, when and why."""
    last = {row.case: row for row in db.execute(select(t.holds).order_by(t.holds.c.id))}
    return {
        case: {"case": case, "reason": row.reason, "by": row.by, "at": row.at}
        for case, row in sorted(last.items())
        if row.held
    }


def protected(db: Db) -> dict[str, Record]:
    """Every name of each held case, with its hold."""
    placed = held(db)
    named = renames.of_one_case(db, placed)
    return {name: placed[case] for case, names in named.items() for name in names} | placed


def set_hold(db: Db, case: str, *, is_held: bool, reason: str | None, by: str) -> None:
    add(db, t.holds, [dict(case=case, held=is_held, reason=reason, by=by, at=now())])


def barred(db: Db, cases: Collection[str]) -> set[str]:
    return {case for case, is_barred in erased.erased(db, cases).items() if is_barred}


def admit(db: Db, case: str, by: str) -> None:
    [fingerprint] = erased.fingerprints(db, [case])
    row = dict(fingerprint=fingerprint, barred=False, erasure_id=None, by=by, at=now())
    add(db, t.bars, [row])


def note_left_out(db: Db, run_id: int, files: int) -> None:
    db.execute(delete(t.omissions).where(t.omissions.c.run_id == run_id))
    if files:
        db.execute(t.omissions.insert(), {"run_id": run_id, "files": files})


def untouched_since(db: Db, moment: str) -> list[str]:
    """The cases that no run has held since then, and about which nothing has been recorded."""
    ended_since = select(t.revisions.c.run_id).where(t.revisions.c.at >= moment)
    recent = (t.runs.c.started_at >= moment) | t.runs.c.id.in_(ended_since)
    in_a_recent_run = exists().where(
        t.members.c.document_id == t.documents.c.id,
        t.members.c.run_id.in_(select(t.runs.c.id).where(recent)),
    )
    touched: list[Any] = [select(t.documents.c.case).where(in_a_recent_run)]
    touched.append(select(t.arrivals.c.case).where(t.arrivals.c.at >= moment))
    for table in (t.documents, *t.of_work()):
        if table.info.get("sealed"):
            own = (t.events.c.kind == table.name) & (t.events.c.ref == table.c.id)
            touched.append(select(table.c.case).join(t.events, own).where(t.events.c.at >= moment))
    recently = (db.scalars(each.distinct()) for each in touched)
    return sorted(set(renames.names(db)).difference(*recently))
