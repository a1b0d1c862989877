"""The log of investigations: every model call, tool call, compaction, report and conclusion.

Rows are only ever added. What was asked and what came of it are separate rows, so that a call is
on record even if the process dies before it ends.
"""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

import orjson
from sqlalchemy import RowMapping, func, select

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import dumps
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.stamps import now, software
from sourcemark.ledger.store.rows import add

LogPart = Literal[
    "model_calls",
    "model_replies",
    "tool_calls",
    "tool_views",
    "compactions",
    "investigation_reports",
    "memories",
]

_TABLES = t.metadata.tables
_CALLS = t.model_calls.outerjoin(
    t.model_replies, t.model_replies.c.model_call_id == t.model_calls.c.id
)
_ROUND = (t.model_calls.c.purpose == "round") & (t.model_replies.c.outcome == "succeeded")


@dataclass(frozen=True, slots=True)
class Investigation:
    id: int
    case: str
    at: str
    name: str
    question: str
    runs: list[int]
    options: dict[str, Any]
    software: str


def begin(
    db: Db, case: str, question: str, runs: list[int], options: dict[str, Any]
) -> Investigation:
    name = f"inv-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    row = dict(case=case, at=now(), name=name, question=question, software=software())
    add(db, t.investigations, [row | {"runs": dumps(runs), "options": dumps(options)}])
    return find(db, name)


def _investigation(row: RowMapping) -> Investigation:
    return Investigation(**{**row, **{key: orjson.loads(row[key]) for key in ("runs", "options")}})


def find(db: Db, name: str) -> Investigation:
    row = db.execute(select(t.investigations).filter_by(name=name)).mappings().first()
    if row is None:
        raise ConfigError(f'there is no investigation "{name}" in this workspace')
    return _investigation(row)


def newest_first(db: Db, case: str | None = None) -> list[Investigation]:
    query = select(t.investigations).order_by(t.investigations.c.id.desc())
    if case is not None:
        query = query.where(t.investigations.c.case == case)
    return list(map(_investigation, db.execute(query).mappings()))


def append(db: Db, part: LogPart, of: Investigation, **values: object) -> int:
    """Add a row to an investigation's log, and give its id."""
    row: dict[str, Any] = dict(case=of.case, at=now(), investigation_id=of.id, **values)
    add(db, _TABLES[part], [row])
    return int(row["id"])


def rows(db: Db, part: LogPart, of: Investigation, *names: str) -> list[RowMapping]:
    """The rows of one part of its log, oldest first: whole, or just those columns."""
    table = _TABLES[part]
    query = select(*(table.c[names] if names else table.c)).order_by(table.c.id)
    return list(db.execute(query.where(table.c.investigation_id == of.id)).mappings())


def count(db: Db, part: LogPart, of: Investigation) -> int:
    return db.scalar(select(func.count()).where(_TABLES[part].c.investigation_id == of.id)) or 0


def of_call(db: Db, part: LogPart, of: Investigation, call_id: str) -> RowMapping | None:
    """The row of `tool_calls` or `tool_views` for one call."""
    query = select(_TABLES[part]).filter_by(investigation_id=of.id, call_id=call_id)
    return db.execute(query).mappings().first()


def standing_report(db: Db, of: Investigation) -> RowMapping | None:
    """The last report, unless the investigation has been taken up again since."""
    query = select(t.reports).where(t.reports.c.investigation_id == of.id)
    last = db.execute(query.order_by(t.reports.c.id.desc()).limit(1)).mappings().first()
    return last if last and last["model_calls"] == count(db, "model_calls", of) else None


def rounds(db: Db, of: Investigation) -> list[RowMapping]:
    """Each round that was answered, with its `context`."""
    query = select(*t.model_calls.c["round", "agent", "conversation"], t.model_replies.c.context)
    mine = query.select_from(_CALLS).where(t.model_calls.c.investigation_id == of.id, _ROUND)
    return list(db.execute(mine.order_by(t.model_calls.c.id)).mappings())


def committed(db: Db, of: Investigation) -> int:
    """The most that it can have cost, in nanodollars: a call with no known end counts at worst."""
    query = select(t.model_calls.c.worst_nanousd, *t.model_replies.c["outcome", "nanousd"])
    calls = db.execute(query.select_from(_CALLS).where(t.model_calls.c.investigation_id == of.id))
    return sum(
        (worst if outcome in (None, "lost") else nanousd) or 0 for worst, outcome, nanousd in calls
    )


def remembered(db: Db, case: str) -> list[RowMapping]:
    """A case's conclusions, newest first, each with its investigation's name and question."""
    query = select(t.memories, t.investigations.c.name, t.investigations.c.question).join_from(
        t.memories, t.investigations, t.investigations.c.id == t.memories.c.investigation_id
    )
    mine = query.where(t.memories.c.case == case).order_by(t.memories.c.id.desc())
    return list(db.execute(mine).mappings())
