"""Whose each new file is, from the moment that it is hashed until it is a document.

A run that is killed in between leaves text and originals, which erasure finds by these rows.
"""

import os
from collections.abc import Mapping, Set

from sqlalchemy import delete, except_, select

from sourcemark.ledger.by_keys import KEYS, execute_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.stamps import now
from sourcemark.ledger.store.erased import composed

_DROP = delete(t.arrivals).where(t.arrivals.c.location.in_(KEYS))


def note(db: Db, files: Mapping[str, tuple[str, str]]) -> None:
    """Each location with its case and hash."""
    execute_for(db, _DROP, files)
    at = now()
    rows = [dict(location=key, case=case, sha256=sha, at=at) for key, (case, sha) in files.items()]
    if rows:  # not `rows.insert`, which refuses a case that was erased and has no document yet
        db.execute(t.arrivals.insert(), rows)


def settle(db: Db, locations: Set[str]) -> None:
    """These files are documents now."""
    execute_for(db, _DROP, locations & set(db.scalars(select(t.arrivals.c.location))))


def hashes(db: Db) -> set[str]:
    return set(db.scalars(select(t.arrivals.c.sha256)))


def unclaimed(db: Db) -> list[str]:
    """The locations that were hashed, and that no case has."""
    claimed = select(t.documents.c.location), select(t.arrivals.c.location)
    return list(db.scalars(except_(select(t.files.c.location), *claimed)))


def unclaimed_under(db: Db, folder: str) -> list[str]:
    """Those in a folder of that name. A ledger of format 0001 has no arrivals to say more."""
    return [
        each for each in unclaimed(db) if composed(f"{os.sep}{folder}{os.sep}") in composed(each)
    ]
