"""Writing rows in bulk. Every function here needs `Ledger.writing()`."""

from collections.abc import Iterable, Sequence
from functools import cache

from sqlalchemy import Executable, Table, select, text

from sourcemark.ledger.by_keys import KEYS, rows_for
from sourcemark.ledger.chain import seals
from sourcemark.ledger.database import Db
from sourcemark.ledger.records import Record
from sourcemark.ledger.schema.tables import documents
from sourcemark.ledger.store import erased

_NEXT = text("SELECT nextval(pg_get_serial_sequence(:table, 'id')) FROM generate_series(1, :count)")
_LAST = text("SELECT seq FROM sqlite_sequence WHERE name = :table")


def insert(db: Db, table: Table, rows: Sequence[Record]) -> None:
    """Raises `Erased` for a row about a case that is gone, so that late work cannot restore it."""
    if not rows:
        return
    if "case" in table.c and table is not documents:
        cases = {row["case"] for row in rows if row.get("case") is not None}
        if erased.gone(db, cases):
            raise erased.Erased("the case was erased, so nothing more is kept about it")
    db.execute(table.insert(), rows)


def add(db: Db, table: Table, rows: Sequence[Record]) -> None:
    """Insert rows in a numbered table, give each its `id`, and seal them if the table says so."""
    if not rows:
        return
    for row, number in zip(rows, _numbers(db, table, len(rows)), strict=True):
        row["id"] = number
    insert(db, table, rows)
    if table.info["sealed"]:
        seals.seal(db, table, rows)


def _numbers(db: Db, table: Table, count: int) -> Sequence[int]:
    # Taking the ids first allows one plain bulk insert; SQLite returns them in order only singly.
    names = {"table": table.name, "count": count}
    if db.dialect.name == "postgresql":
        return db.scalars(_NEXT, names).all()
    last = db.scalar(_LAST, names) or 0
    return range(last + 1, last + 1 + count)


def ids_by_key(db: Db, table: Table, keys: Iterable[str]) -> dict[str, int]:
    return dict(rows_for(db, _ids(table), keys))


@cache
def _ids(table: Table) -> Executable:
    return select(table.c.key, table.c.id).where(table.c.key.in_(KEYS))


def intern(db: Db, table: Table, rows: Iterable[Record]) -> tuple[dict[str, int], list[Record]]:
    """Add the rows whose `key` is not there yet. Gives every key's id, and the rows added."""
    by_key = {row["key"]: row for row in rows}
    ids = ids_by_key(db, table, by_key)
    new = [row for key, row in by_key.items() if key not in ids]
    add(db, table, new)
    return ids | {row["key"]: row["id"] for row in new}, new
