"""Running a statement for any number of keys, though a database takes only so many at once.

The statement says where they go, as in `select(c.name).where(c.id.in_(KEYS))`.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import BindParameter, Executable, bindparam

from sourcemark.domain.chunks import chunks
from sourcemark.ledger.database import Db

KEYS: BindParameter[Any] = bindparam("keys", expanding=True)
# For a statement that is built once, because every turn of a run needs it.
RUN: BindParameter[int] = bindparam("run")


def rows_for(db: Db, query: Executable, keys: Iterable[Any], **given: object) -> Iterator[Any]:
    for chunk in chunks(keys):
        yield from db.execute(query, {"keys": chunk, **given}).all()


def values_for(db: Db, query: Executable, keys: Iterable[Any], **given: object) -> set[Any]:
    return {row[0] for row in rows_for(db, query, keys, **given)}


def execute_for(db: Db, change: Executable, keys: Iterable[Any], **given: object) -> None:
    for chunk in chunks(keys):
        db.execute(change, {"keys": chunk, **given})
