"""People's decisions. None is ever changed: a later one on the same thing stands in its place."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

import orjson
from sqlalchemy import ColumnElement, func, select

from sourcemark.domain import chunks
from sourcemark.domain.keys import digest, dumps
from sourcemark.domain.spec import Field, Spec
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import rows
from sourcemark.ledger.store.anchors import Finding, Rows

Kind = Literal["finding", "conflict", "check"]
Action = Literal["accept", "pick", "select", "reject"]

_SHOWN = ("action", "by", "at", "reason", "value", "quote", "page", "start", "end")
PLACE = ("quote", "page", "start", "end")
# The keys of a finding that a decision replaces, and that `machine` keeps.
ANSWER = ("status", "confidence", "value", *PLACE, "reason", "candidates")


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    id: int = 0  # until it is stored
    case: str
    kind: Kind
    subject: str
    topic: str
    about: dict[str, Any]
    action: Action
    by: str
    at: str
    reason: str
    value: Any = None
    quote: str | None = None
    page: int | None = None
    start: int | None = None
    end: int | None = None

    def shown(self) -> dict[str, Any]:
        """A finding's `decision`."""
        return {name: getattr(self, name) for name in _SHOWN}

    def is_of(self, finding: Finding) -> bool:
        """Whether it was made on that finding's document, and not on a copy of the same file."""
        made_on: str = self.about["finding"]["id"]
        return made_on.split("-")[::2] == str(finding["id"]).split("-")[::2]


def applied(finding: Finding, decision: Decision, text_sha256: str) -> dict[str, Any]:
    """The finding after the decision, with the machine's answer in `machine`."""
    machine = {name: finding[name] for name in ANSWER}
    after: dict[str, Any] = dict.fromkeys(ANSWER) | {"candidates": []}
    if decision.value is None:
        after |= {"status": "rejected", "reason": decision.reason}
    else:
        after |= {"status": "found", "confidence": "established", "value": decision.value}
        if decision.quote and decision.about["text_sha256"] == text_sha256:
            after |= {name: getattr(decision, name) for name in PLACE}
        elif decision.quote in (None, finding["quote"]):
            after |= {name: finding[name] for name in PLACE}
        else:  # a newer reader has changed the text, so the offsets would point at other words
            after |= {"quote": decision.quote, "page": decision.page}
    return {**finding, **after, "decision": decision.shown(), "machine": machine}


def as_answered(finding: Finding) -> dict[str, Any]:
    """The finding as the machine left it, with any decision only beside it."""
    return {**finding, **(finding["machine"] or {})}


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
    """Every decision on each of these subjects that has any, oldest first."""
    found: dict[str, list[Decision]] = {}
    for chunk in chunks.chunks(subjects):
        for decision in _load(db, t.decisions.c.subject.in_(chunk)):
            found.setdefault(decision.subject, []).append(decision)
    return found


def subjects(db: Db, cases: Collection[str] | None = None, *, after: int = 0) -> dict[str, str]:
    """Each subject with a decision later than the mark `after`, and its case."""
    query = select(t.decisions.c.subject, t.decisions.c.case).where(t.decisions.c.id > after)
    if cases is None:
        return {subject: case for subject, case in db.execute(query)}
    return {
        subject: case
        for chunk in chunks.chunks(cases)
        for subject, case in db.execute(query.where(t.decisions.c.case.in_(chunk)))
    }


def newest(db: Db, *, limit: int, offset: int = 0) -> list[Decision]:
    ids = select(t.decisions.c.id).order_by(t.decisions.c.id.desc()).limit(limit).offset(offset)
    return _load(db, t.decisions.c.id.in_(db.scalars(ids).all()))[::-1]


def _load(db: Db, condition: ColumnElement[bool]) -> list[Decision]:
    columns = (t.decisions.c[field.name] for field in fields(Decision))
    found = db.execute(select(*columns).where(condition).order_by(t.decisions.c.id)).mappings()
    return [
        Decision(**{**row, **{name: orjson.loads(row[name]) for name in ("about", "value")}})
        for row in found
    ]


def subject_of(case: str, flag: Mapping[str, Any]) -> str:
    """Names a conflict or a check's result for as long as the same documents say the same."""
    if "topic" in flag:
        what, stated = [flag["topic"], flag["period"]], flag["values"]
    else:
        what, stated = [flag["id"], flag["expression"], flag["source_id"]], flag["findings"]
    said = {dumps([each["source_id"], each.get("field"), each["value"]]) for each in stated}
    return digest(case, what, sorted(said))[:32]


def meaning(spec: Spec, field: Field) -> dict[str, Any]:
    """What a field asks for. A decision does not pass to another that only shares its name."""
    return {
        "spec": spec.name,
        "description": field.description,
        "shape": [field.type, field.unit, field.many],
    }


def field_named(spec: Spec, name: str) -> Field | None:
    """A field, a column, or a table as a whole."""
    return spec.leaves.get(name) or next((f for f in spec.fields if f.name == name), None)


def by_finding(
    spec: Spec, findings: Sequence[Finding], text_sha256: str, made: Sequence[Decision]
) -> dict[str, list[Decision]]:
    """One document's decisions under the ids of the findings that they are now about."""
    single = {finding["field"]: finding for finding in findings if finding["row"] is None}
    listed = Rows(findings)
    found: dict[str, list[Decision]] = {}
    for decision in made:
        if not _applies(spec, decision):
            continue
        if anchor := decision.about["anchor"]:
            same_text = decision.about["text_sha256"] == text_sha256
            finding = listed.find(decision.topic, anchor, same_text=same_text)
        else:
            finding = single.get(decision.topic)
        if finding:
            found.setdefault(finding["id"], []).append(decision)
    return found


def _applies(spec: Spec, decision: Decision) -> bool:
    field = field_named(spec, decision.topic)
    if field is None:
        return False
    then, now = decision.about["meaning"], meaning(spec, field)
    if field.choices and decision.value not in (None, *(choice.name for choice in field.choices)):
        return False
    described = now["description"] and then["description"] == now["description"]
    return then["shape"] == now["shape"] and bool(then["spec"] == now["spec"] or described)
