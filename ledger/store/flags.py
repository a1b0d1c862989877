"""A run's conflicts, duplicates and checks that did not pass, kept to be listed at once.

A flag is named by its content, so runs share it and an unchanged night adds only their ids.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import TypeVar

import orjson
from sqlalchemy import delete, func, literal, select, update

from sourcemark.domain.chunks import chunks
from sourcemark.domain.flags import CheckResult, Conflict, Duplicate, Flag
from sourcemark.domain.keys import digest, dumps
from sourcemark.ledger.by_keys import KEYS, execute_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.rows import insert, intern
from sourcemark.ledger.store.runs import Run

Counts = dict[str, dict[str, int]]
F = TypeVar("F", Conflict, CheckResult, Duplicate)

OUTCOMES = {
    "conflict": ("open", "not_comparable", "settled"),
    "check": ("fail", "unknown"),
    "duplicate": ("duplicate",),
}


def add(db: Db, run_id: int, found: Iterable[Flag]) -> None:
    for chunk in chunks(found):
        rows = [{"case": flag.case, "body": dumps(flag.to_json())} for flag in chunk]
        keyed = [row | {"key": digest(row)} for row in rows]
        ids, _ = intern(db, t.flags, keyed)
        of_run = [
            dict(run_id=run_id, outcome=flag.outcome, case=flag.case, flag_id=ids[row["key"]])
            for flag, row in zip(chunk, keyed, strict=True)
        ]
        insert(db, t.run_flags, of_run)


def clear(db: Db, run_id: int) -> None:
    for table in (t.run_flags, t.assessments):
        db.execute(delete(table).where(table.c.run_id == run_id))


def reopen(db: Db, run_id: int) -> None:
    """Have the flags drawn up again. Until then, the cases with nothing pending keep theirs."""
    pending = select(t.documents.c.case).select_from(runs.MEMBERS).distinct()
    pending = pending.where(t.members.c.run_id == run_id, t.members.c.proof_id.is_(None))
    clear_cases(db, run_id, db.scalars(pending).all())
    db.execute(update(t.assessments).filter_by(run_id=run_id).values(basis=""))


def clear_cases(db: Db, run_id: int, names: Iterable[str]) -> None:
    c = t.run_flags.c
    every = [outcome for outcomes in OUTCOMES.values() for outcome in outcomes]
    theirs = delete(t.run_flags).where(c.run_id == run_id, c.outcome.in_(every), c.case.in_(KEYS))
    execute_for(db, theirs, names)


def copy(db: Db, from_run_id: int, run_id: int) -> None:
    c = t.run_flags.c
    rows = select(literal(run_id), c.outcome, c.case, c.flag_id).where(c.run_id == from_run_id)
    db.execute(t.run_flags.insert().from_select(c.keys(), rows))


def close(db: Db, run_id: int, basis: str) -> None:
    """Record that the run's flags are all there."""
    insert(db, t.assessments, [dict(run_id=run_id, basis=basis, counts="{}")])
    recount(db, run_id)


def recount(db: Db, run_id: int) -> None:
    """Count the run's outcomes again, as after a case's flags changed or were erased."""
    spec, c = runs.spec_of(db, runs.get(db, run_id)), t.run_flags.c
    query = select(c.outcome, func.count()).where(c.run_id == run_id).group_by(c.outcome)
    found = Counter({outcome: count for outcome, count in db.execute(query)})
    counted: Counts = {}
    if spec.compares or found["open"]:
        counted["conflicts"] = {outcome: found[outcome] for outcome in OUTCOMES["conflict"]}
    if spec.checks:
        unpassed = {outcome: found[outcome] for outcome in OUTCOMES["check"]}
        sizes = runs.sizes(db, run_id)
        passed = sum(sizes[check.scope] for check in spec.checks) - sum(unpassed.values())
        counted["checks"] = {"pass": passed, **unpassed}
    if found["duplicate"]:
        counted["copies"] = {"duplicate": found["duplicate"]}
    its = t.assessments.c.run_id == run_id
    db.execute(update(t.assessments).where(its).values(counts=dumps(counted)))


def rest_on(db: Db, run_id: int, basis: str) -> bool:
    stored = db.scalar(select(t.assessments.c.basis).where(t.assessments.c.run_id == run_id))
    return bool(stored == basis)


def are_stored(db: Db, run: Run) -> bool:
    query = select(t.assessments.c.run_id).where(t.assessments.c.run_id == run.id)
    return db.scalar(query) is not None


def counts(db: Db, run: Run) -> Counts:
    """`conflicts` and `checks` by outcome. Each is there once assessed, if the spec has any."""
    stored = db.scalar(select(t.assessments.c.counts).where(t.assessments.c.run_id == run.id))
    return dict(orjson.loads(stored or "{}"))


def listed(
    db: Db,
    run: Run,
    kind: type[F],
    *,
    outcomes: Collection[str] | None = None,
    case: str | None = None,
    limit: int | None = None,
) -> list[F]:
    """Flags of one kind, in order of outcome and then of case."""
    spec, c = runs.spec_of(db, run), t.run_flags.c
    query = (
        select(c.case, t.flags.c.body)
        .join_from(t.run_flags, t.flags, t.flags.c.id == c.flag_id)
        .where(c.run_id == run.id, c.outcome.in_(outcomes or OUTCOMES[kind.kind]))
        .order_by(c.outcome, c.case, c.flag_id)
        .limit(limit)
    )
    if case is not None:
        query = query.where(c.case == case)
    return [
        kind.from_json(spec, {"case": n, **orjson.loads(body)}) for n, body in db.execute(query)
    ]
