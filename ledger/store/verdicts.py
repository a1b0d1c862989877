"""What a model was asked about whole cases, and what came of it: verdicts and syntheses."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import orjson
from sqlalchemy import Select, delete, exists, func, literal, select

from sourcemark.domain.keys import digest, dumps
from sourcemark.ledger.by_keys import KEYS, execute_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store.rows import insert, intern
from sourcemark.ledger.store.runs import Run

Purpose = Literal["verdict", "synthesis"]


class VerdictState(NamedTuple):
    """Where a case's verdict stands. `body` is None while its request is awaited."""

    case: str
    dossier_sha256: str
    request_id: int | None
    body: dict[str, Any] | None


def note_requests(db: Db, purpose: Purpose, pairs: Iterable[tuple[str, int]]) -> None:
    """Record which case each request is about."""
    rows = (dict(case=case, purpose=purpose, request_id=number) for case, number in pairs)
    intern(db, t.case_requests, (row | {"key": digest(row)} for row in rows))


def requests_about(db: Db, case: str, purpose: Purpose) -> Sequence[int]:
    c = t.case_requests.c
    return db.scalars(select(c.request_id).where(c.case == case, c.purpose == purpose)).all()


def last_run_with(db: Db, request_id: int) -> int | None:
    c = t.run_verdicts.c
    return max(db.scalars(select(c.run_id).where(c.request_id == request_id)), default=None)


def store(db: Db, run_id: int, states: Sequence[VerdictState]) -> None:
    """Put these in the place of whatever the run held for their cases."""
    rows = {each.case: _row(each, each.body) for each in states if each.body}
    ids, _ = intern(db, t.verdicts, rows.values())
    _unlink(db, run_id, (each.case for each in states))
    of_run = [
        {
            "run_id": run_id,
            "case": each.case,
            "request_id": each.request_id,
            "verdict_id": ids[rows[each.case]["key"]] if each.body else None,
        }
        for each in states
    ]
    insert(db, t.run_verdicts, of_run)


def _row(state: VerdictState, body: dict[str, Any]) -> dict[str, Any]:
    row = {"case": state.case, "dossier_sha256": state.dossier_sha256}
    row |= {"choice": body["verdict"], "body": dumps(body)}
    return row | {"key": digest(row)}


def clear(db: Db, run_id: int) -> None:
    db.execute(delete(t.run_verdicts).where(t.run_verdicts.c.run_id == run_id))


def keep(db: Db, from_run_id: int, run_id: int, *, but: Iterable[str]) -> set[str]:
    """Give the run another's verdicts, less any that it sends again. Says which cases got one."""
    c = t.run_verdicts.c
    again = exists().where(t.wants.c.run_id == run_id, t.wants.c.request_id == c.request_id)
    given = _of_run(from_run_id, literal(run_id), c.case, c.request_id, c.verdict_id)
    given = given.where(t.verdicts.c.choice.is_not(None), ~again)
    db.execute(t.run_verdicts.insert().from_select(c.keys(), given))
    _unlink(db, run_id, but)
    return set(db.scalars(select(c.case).where(c.run_id == run_id)))


def _unlink(db: Db, run_id: int, cases: Iterable[str]) -> None:
    mine = delete(t.run_verdicts).filter_by(run_id=run_id)
    execute_for(db, mine.where(t.run_verdicts.c.case.in_(KEYS)), cases)


def drop_unneeded(db: Db, run_id: int) -> None:
    """Forget the verdicts that the run wanted of cases that have since changed."""
    wanted = t.wants.c.request_id
    asked, c = t.case_requests.c, t.run_verdicts.c
    verdict = exists().where(asked.request_id == wanted, asked.purpose == "verdict")
    needed = exists().where(c.request_id == wanted, c.run_id == run_id)
    db.execute(delete(t.wants).where(t.wants.c.run_id == run_id, t.wants.c.open, verdict, ~needed))


def ready(db: Db, run_id: int) -> Sequence[str]:
    """The run's cases that have no verdict, and wait for no request."""
    c = t.run_verdicts.c
    waits = exists().where(
        t.wants.c.run_id == run_id, t.wants.c.request_id == c.request_id, t.wants.c.open
    )
    query = select(c.case).where(c.run_id == run_id, c.verdict_id.is_(None), ~waits)
    return db.scalars(query.order_by(c.case)).all()


def progress(db: Db, run_id: int) -> tuple[int, int]:
    """How many of the run's cases have a verdict or have failed to get one, and of how many."""
    query = select(func.count(t.run_verdicts.c.verdict_id), func.count())
    done, total = db.execute(query.where(t.run_verdicts.c.run_id == run_id)).one()
    return done, total


def _of_run(run_id: int, *columns: Any) -> Select[*tuple[Any, ...]]:
    return (
        select(*columns)
        .join_from(t.run_verdicts, t.verdicts, t.verdicts.c.id == t.run_verdicts.c.verdict_id)
        .where(t.run_verdicts.c.run_id == run_id)
    )


def by_choice(db: Db, run_id: int) -> dict[str | None, int]:
    """How many cases have each verdict. None counts those that failed to get one."""
    query = _of_run(run_id, t.verdicts.c.choice, func.count()).group_by(t.verdicts.c.choice)
    return {choice: count for choice, count in db.execute(query)}


def listed(
    db: Db, run: Run, *, case: str | None = None, failed: bool = False, limit: int | None = None
) -> list[dict[str, Any]]:
    """Verdicts in a report's shape, each with its `case` and `dossier_sha256`, by case."""
    query = _of_run(run.id, t.verdicts.c.case, t.verdicts.c.dossier_sha256, t.verdicts.c.body)
    if case is not None:
        query = query.where(t.run_verdicts.c.case == case)
    if failed:
        query = query.where(t.verdicts.c.choice.is_(None))
    rows = db.execute(query.order_by(t.run_verdicts.c.case).limit(limit))
    return [
        {"case": name, **orjson.loads(body), "dossier_sha256": shown} for name, shown, body in rows
    ]


def add_synthesis(db: Db, run_id: int, case: str, shown: str, body: dict[str, Any]) -> None:
    row = {"case": case, "run_id": run_id, "dossier_sha256": shown, "body": dumps(body)}
    intern(db, t.syntheses, [row | {"key": digest(row)}])


def synthesis(db: Db, run_id: int, case: str, shown: str) -> dict[str, Any] | None:
    """The run's last synthesis of the case, if it was written from this very prompt."""
    c = t.syntheses.c
    query = select(c.body).where(c.case == case, c.run_id == run_id, c.dossier_sha256 == shown)
    body = db.scalar(query.order_by(c.id.desc()).limit(1))
    return orjson.loads(body) if body else None
