"""Sealing rows into the chain, and which columns of which tables are sealed."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Table

from sourcemark.domain.keys import digest
from sourcemark.ledger.chain import entry, event_hash, head
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema.tables import events, metadata
from sourcemark.ledger.stamps import now

_ADD = events.insert()


def row_digest(salt: str, sealed: Sequence[object]) -> str:
    return digest(salt, *sealed)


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
    db.execute(_ADD, added)


def sealed_columns(name: str) -> tuple[str, ...]:
    found = metadata.tables.get(name)
    return () if found is None else found.info.get("sealed", ())


def sealed_tables() -> list[str]:
    return sorted(filter(sealed_columns, metadata.tables))
