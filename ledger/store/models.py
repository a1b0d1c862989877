"""The `learned` engine's models, and which is in use for each spec."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import orjson
from sqlalchemy import ColumnElement, select, update

from sourcemark.domain.keys import digest, dumps
from sourcemark.ledger.database import Db
from sourcemark.ledger.records import Record
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.stamps import now
from sourcemark.ledger.store import rows

PREFIX = "learned-"
_SURELY_ABSENT = 0.9  # from this probability, "not stated" is not worth a person's time


class StoredModel(NamedTuple):
    name: str
    spec: str
    body: str
    examples: list[Record]
    at: str


def add(db: Db, spec: str, body: str, examples: Sequence[Record]) -> str:
    """Store a model without putting it to use, and give its name."""
    name = PREFIX + digest(spec, body, examples)[:12]
    if not get(db, name):
        row = dict(name=name, spec=spec, body=body, examples=dumps(examples), at=now())
        rows.add(db, t.models, [{**row, "in_use": False}])
    return name


def use(db: Db, model: StoredModel) -> None:
    c = t.models.c
    db.execute(update(t.models).where(c.spec == model.spec).values(in_use=c.name == model.name))


def get(db: Db, name: str) -> StoredModel | None:
    return _one(db, t.models.c.name == name)


def in_use(db: Db, spec: str) -> StoredModel | None:
    return _one(db, (t.models.c.spec == spec) & t.models.c.in_use)


def trained_on(db: Db, hashes: Collection[str]) -> list[str]:
    """The names of the models that had any of these files among their examples."""
    stored = db.execute(select(t.models.c.name, t.models.c.examples)).all()
    return [
        name
        for name, examples in stored
        if any(each["sha256"] in hashes for each in orjson.loads(examples))
    ]


def unsure(db: Db, run_id: int) -> list[tuple[int, int, float]]:
    """The document, place and probability of each finding that a model did not establish."""
    p, f = t.probabilities.c, t.findings.c
    query = (
        select(t.members.c.document_id, p.position, p.probability)
        .join_from(t.members, t.probabilities, p.proof_id == t.members.c.proof_id)
        .join(t.findings, (f.proof_id == p.proof_id) & (f.position == p.position))
        .where(t.members.c.run_id == run_id, f.confidence.is_distinct_from("established"))
        .where((f.status != "not_stated") | (p.probability < _SURELY_ABSENT))
    )
    return [(document, place, likely) for document, place, likely in db.execute(query)]


def _one(db: Db, condition: ColumnElement[bool]) -> StoredModel | None:
    row = db.execute(select(*t.models.c[StoredModel._fields]).where(condition)).first()
    return StoredModel(*row)._replace(examples=orjson.loads(row.examples)) if row else None
