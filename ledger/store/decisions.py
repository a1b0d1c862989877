"""People's decisions. None is ever changed: a later one on the same thing stands in its place."""

from collections.abc import Collection, Sequence
from dataclasses import asdict

from sqlalchemy import ColumnElement, func, select

from sourcemark.domain.decisions import Decision
from sourcemark.domain.keys import dumps
from sourcemark.ledger.by_keys import KEYS, rows_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import rows

_SECONDED = t.decisions.c.about.contains('"approval":{')
_ALL = select(t.decisions).order_by(t.decisions.c.id)
_ON = _ALL.where(t.decisions.c.subject.in_(KEYS))


def add(db: Db, made: Sequence[Decision]) -> None:
    encoded = [asdict(d) | {"about": dumps(d.about), "value": dumps(d.value)} for d in made]
    rows.add(db, t.decisions, encoded)


def mark(db: Db, case: str | None = None) -> int:
    """A number that grows with each new decision, or with each on one case."""
    query = select(func.max(t.decisions.c.id))
    return db.scalar(query if case is None else query.where(t.decisions.c.case == case)) or 0


def count(db: Db) -> int:
    return db.scalar(select(func.count()).select_from(t.decisions)) or 0


def on(db: Db, subjects: Collection[str]) -> dict[str, list[Decision]]:
    """The decisions on each subject that has any, oldest first. One not approved is left out."""
    found: dict[str, list[Decision]] = {}
    for decision in (Decision.from_row(row._mapping) for row in rows_for(db, _ON, subjects)):
        if decision.stands:
            found.setdefault(decision.subject, []).append(decision)
    return found


def of_conflict(db: Db, topic: str, finding_ids: Collection[str]) -> list[Decision]:
    """The decisions on what a conflict between these findings is about, in their documents."""
    made = on(db, {name.partition("-")[0] for name in finding_ids})
    return [
        each
        for own in made.values()
        for each in own
        if each.topic.partition(".")[0] == topic or each.about["finding"]["id"] in finding_ids
    ]


def settled(db: Db, subjects: Collection[str]) -> dict[str, Decision]:
    """The last decision on each conflict or check. A later one on its findings undoes a pick."""

    def lapsed(pick: Decision) -> bool:
        between = {name for side in pick.about["flag"]["values"] for name in side["finding_ids"]}
        return any(each.id > pick.id for each in of_conflict(db, pick.topic, between))

    last = (own[-1] for own in on(db, subjects).values() if "flag" in own[-1].about)
    return {each.subject: each for each in last if each.action != "pick" or not lapsed(each)}


def awaiting(db: Db, case: str | None = None) -> dict[str, list[Decision]]:
    """The decisions that wait for a second person, under the name that is approved as one."""
    found: dict[str, list[Decision]] = {}
    for each in _load(db, _SECONDED & (t.decisions.c.case == case) if case else _SECONDED):
        if each.approval.get("state") == "pending":
            found.setdefault(each.approval["name"], []).append(each)
        else:
            found.pop(each.approval.get("name", ""), None)
    return found


def in_force_since(db: Db, moment: str) -> list[Decision]:
    """Those made since then or, if they needed a second person, approved since then."""
    made = _load(db, _SECONDED | (t.decisions.c.at >= moment))
    return [each for each in made if each.stands and each.approval.get("at", each.at) >= moment]


def subjects(db: Db, cases: Collection[str] | None = None, *, after: int = 0) -> dict[str, str]:
    """Each subject with a decision later than the mark `after`, and its case."""
    query = select(t.decisions.c.subject, t.decisions.c.case).where(t.decisions.c.id > after)
    if cases is None:
        return {subject: case for subject, case in db.execute(query)}
    return dict(rows_for(db, query.where(t.decisions.c.case.in_(KEYS)), cases))


def newest(db: Db, *, limit: int, offset: int = 0) -> list[Decision]:
    ids = select(t.decisions.c.id).order_by(t.decisions.c.id.desc()).limit(limit).offset(offset)
    return _load(db, t.decisions.c.id.in_(db.scalars(ids).all()))[::-1]


def _load(db: Db, condition: ColumnElement[bool]) -> list[Decision]:
    return list(map(Decision.from_row, db.execute(_ALL.where(condition)).mappings()))
