"""Rewriting the database, so that deleted rows are gone from its files and not just unlisted.

Every wait here is short and tried again. A long one could hold back a writer whose process also
has a read open, and that read is what the wait is for.
"""

import time
from collections.abc import Callable
from functools import partial

from sqlalchemy import Table, Text, exists, select, text
from sqlalchemy.exc import OperationalError

from sourcemark.ledger.database import BUSY_SECONDS, Db, Ledger
from sourcemark.ledger.schema import tables as t

_WAIT_MILLISECONDS = 200
_LOCK_NOT_AVAILABLE = "55P03"


def compact(ledger: Ledger) -> bool:
    """False if another process kept reading for so long that old pages may remain."""
    with ledger.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        try:
            return _postgresql(db) if ledger.postgresql else compact_sqlite(db)
        finally:
            db.invalidate()  # its short timeout must not reach the next user of the pool


def _eventually(attempt: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + BUSY_SECONDS
    while not attempt():
        if time.monotonic() > deadline:
            return False
        time.sleep(_WAIT_MILLISECONDS / 1000)
    return True


def compact_sqlite(db: Db) -> bool:
    db.exec_driver_sql("VACUUM")
    db.exec_driver_sql(f"PRAGMA busy_timeout = {_WAIT_MILLISECONDS}")
    # The first value says that a reader was in the way.
    return _eventually(lambda: not db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar())


def _postgresql(db: Db) -> bool:
    # A rewrite keeps every row that an open transaction could still see.
    older = text(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
        "AND pid <> pg_backend_pid() AND age(backend_xmin) > age(CAST(:now AS xid))"
    )
    moment = db.scalar(text("SELECT CAST(CAST(pg_current_xact_id() AS xid) AS text)"))
    if not _eventually(lambda: not db.scalar(older, {"now": moment})):
        return False
    db.exec_driver_sql(f"SET lock_timeout = {_WAIT_MILLISECONDS}")
    statements = [each for table in t.metadata.sorted_tables for each in _rewrite(db, table)]
    statements.append("VACUUM FULL pg_statistic")
    return all(_eventually(partial(_unless_locked, db, each)) for each in statements)


def _rewrite(db: Db, table: Table) -> list[str]:
    """The planner's statistics hold sample values, so they are made afresh too."""
    quote = db.dialect.identifier_preparer.quote
    statements = [f"VACUUM (FULL, ANALYZE) {quote(table.name)}"]
    texts = [quote(each.name) for each in table.c if isinstance(each.type, Text)]
    if texts and not db.scalar(select(exists().select_from(table))):
        # ANALYZE leaves an empty table's samples as they were; setting a column's type drops them.
        changes = ", ".join(f"ALTER {name} TYPE text" for name in texts)
        statements.append(f"ALTER TABLE {quote(table.name)} {changes}")
    return statements


def _unless_locked(db: Db, statement: str) -> bool:
    try:
        db.exec_driver_sql(statement)
    except OperationalError as error:
        if getattr(error.orig, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
            raise
        return False
    return True
