"""Batches, from the intent to create one until its results are stored."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, bindparam, func, select, update

from sourcemark.ledger.by_keys import KEYS, rows_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.stamps import now
from sourcemark.ledger.store.rows import add

Batch = Row[*tuple[Any, ...]]
_IN_STATE = (
    select(t.batches, t.batches.c["count"].label("size"), t.runs.c.canceled)
    .join(t.runs, t.runs.c.id == t.batches.c.run_id)
    .where(t.batches.c.endpoint == bindparam("endpoint"), t.batches.c.state.in_(KEYS))
    .order_by(t.batches.c.id)
)


def begin(db: Db, run_id: int, endpoint: str, count: int, after: tuple[str, str] | None) -> int:
    after_id, after_time = after or (None, None)
    row: dict[str, Any] = {"run_id": run_id, "endpoint": endpoint, "count": count}
    row |= dict(state="creating", created_at=now(), after_id=after_id, after_time=after_time)
    add(db, t.batches, [row])
    return int(row["id"])


def change(db: Db, batch_id: int, **values: object) -> None:
    db.execute(update(t.batches).where(t.batches.c.id == batch_id).values(**values))


def in_state(db: Db, endpoint: str, *states: str) -> Sequence[Batch]:
    """The endpoint's batches in those states, oldest first, each with its run's `canceled`."""
    return list(rows_for(db, _IN_STATE, states, endpoint=endpoint))


def remote_ids(db: Db, endpoint: str) -> set[str]:
    known = (t.batches.c.endpoint == endpoint) & t.batches.c.remote_id.is_not(None)
    return set(db.scalars(select(t.batches.c.remote_id).where(known)))


def queued(db: Db, endpoint: str) -> int:
    """How many of this ledger's requests may be in Anthropic's queue."""
    query = select(func.sum(t.batches.c["count"])).where(
        t.batches.c.endpoint == endpoint,
        t.batches.c.state.in_(["creating", "open"]),
        t.batches.c.ended_at.is_(None),
    )
    return int(db.scalar(query) or 0)
