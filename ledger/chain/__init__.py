"""The hash chain, which seals rows as they are written.

An event holds a salted hash of its row and never the content. The salt is outside the event's own
hash, so erasing a row with its salt leaves the chain whole and the content past guessing.
"""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Row, select

from sourcemark.domain.keys import digest
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema.tables import events

GENESIS = "0" * 64
_LAST = select(events.c.seq, events.c.hash).order_by(events.c.seq.desc()).limit(1)


def entry(seq: int, at: str, kind: str, ref: int, row: str) -> str:
    """All that an event adds to the chain, and its leaf in the tree."""
    return digest(seq, at, kind, ref, row)


def event_hash(previous: str, added: str) -> str:
    return digest(previous, added)


def head(db: Db) -> tuple[int, str]:
    """The last event's number and hash."""
    row = db.execute(_LAST).first()
    return (row.seq, row.hash) if row else (0, GENESIS)


def stream(db: Db, *, after: int | None = None) -> Iterator[Row[*tuple[Any, ...]]]:
    """Every event, or every later one, in order."""
    query = select(events) if after is None else select(events).where(events.c.seq > after)
    yield from db.execute(query.order_by(events.c.seq).execution_options(yield_per=5000))


def numbers(db: Db, *tables: str) -> list[int]:
    """Those of the events that seal rows of these tables, in order."""
    return sorted(db.scalars(select(events.c.seq).where(events.c.kind.in_(tables))))


def entry_at(db: Db, seq: int) -> str | None:
    """An event's entry, if it holds its place between the events on either side of it."""
    near = select(events).where(events.c.seq.between(seq - 1, seq + 1)).order_by(events.c.seq)
    rows = {row.seq: row for row in db.execute(near)}
    if seq not in rows or (seq > 1 and seq - 1 not in rows):
        return None
    previous = rows[seq - 1].hash if seq > 1 else GENESIS
    for row in (rows[number] for number in (seq, seq + 1) if number in rows):
        if event_hash(previous, entry_of(row)) != row.hash:
            return None
        previous = row.hash
    return entry_of(rows[seq])


def entry_of(event: Row[*tuple[Any, ...]]) -> str:
    return entry(event.seq, event.at, event.kind, event.ref, event.digest)
