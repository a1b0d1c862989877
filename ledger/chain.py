"""The hash chain, which seals rows as they are written.

An event holds a salted hash of its row and never the content. The salt is outside the event's own
hash, so erasing a row with its salt leaves the chain whole and the content past guessing.
"""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Table, select

from sourcemark.ledger.database import Db
from sourcemark.ledger.encoding import digest, now
from sourcemark.ledger.tables import events

GENESIS = "0" * 64


def row_digest(salt: str, sealed: Sequence[object]) -> str:
    return digest(salt, *sealed)


def entry(seq: int, at: str, kind: str, ref: int, row: str) -> str:
    """All that an event adds to the chain. It is all that a bundle shows of other cases' events."""
    return digest(seq, at, kind, ref, row)


def event_hash(previous: str, added: str) -> str:
    return digest(previous, added)


def head(db: Db) -> tuple[int, str]:
    """The last event's number and hash."""
    last = db.execute(select(events.c.seq, events.c.hash).order_by(events.c.seq.desc()).limit(1))
    row = last.first()
    return (row.seq, row.hash) if row else (0, GENESIS)


def seal(db: Db, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Add an event for each new row. Its values must be as the database will return them."""
    seq, previous = head(db)
    at, kind, names = now(), str(table.name), table.info["sealed"]
    added = []
    for row in rows:
        seq += 1
        salt = secrets.token_hex(16)
        sealed = row_digest(salt, [row[name] for name in names])
        previous = event_hash(previous, entry(seq, at, kind, row["id"], sealed))
        added.append(
            dict(seq=seq, at=at, kind=kind, ref=row["id"], salt=salt, digest=sealed, hash=previous)
        )
    db.execute(events.insert(), added)
