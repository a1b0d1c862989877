"""Which cases were erased, told by the hashes of their names."""

import unicodedata
from collections.abc import Iterable

import orjson
from sqlalchemy import exists, select

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import digest
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t

# For more cases than this, reading every bar is as quick as looking each one up.
_MOST_LOOKED_UP = 1000
_ANY_BAR = select(t.bars.c.id).limit(1)
# Stands for a path, a pattern or a line that named an erased case.
BLANK = "(erased)"


class Erased(ConfigError):
    """Work on a case went on after another process erased it."""


def composed(name: str) -> str:
    """A Mac stores "é" as two characters, and a keyboard types one. It is the same name."""
    return unicodedata.normalize("NFC", name)


def fingerprints(db: Db, cases: Iterable[str]) -> list[str]:
    """One for each name, however it is composed. They differ from one workspace to another."""
    salt = _salt(db)
    return [digest("erased", salt, case) for case in sorted(set(map(composed, cases)))]


def _salt(db: Db) -> object:
    return db.scalar(select(t.events.c.hash).where(t.events.c.seq == 1))


def erased(db: Db, cases: Iterable[str]) -> dict[str, bool]:
    """Those of the cases that were ever erased, each with whether it is still barred."""
    if db.scalar(_ANY_BAR) is None:  # asked before every write, and most workspaces have none
        return {}
    salt, names = _salt(db), {case: composed(case) for case in cases}
    known = {
        digest("erased", salt, spelling): name
        for case, name in names.items()
        # In format 0001, a bar is on the name as it was stored.
        for spelling in {case, name, unicodedata.normalize("NFD", name)}
    }
    query = select(t.bars.c.fingerprint, t.bars.c.barred).order_by(t.bars.c.id)
    few = len(known) <= _MOST_LOOKED_UP
    rows = db.execute(query.where(t.bars.c.fingerprint.in_(known)) if few else query)
    last = {known[fingerprint]: barred for fingerprint, barred in rows if fingerprint in known}
    return {case: last[name] for case, name in names.items() if name in last}


def has_documents(db: Db, case: str) -> bool:
    return bool(db.scalar(select(exists().where(t.documents.c.case == case))))


def gone(db: Db, cases: Iterable[str]) -> set[str]:
    """Those of the cases that were erased, and that no run has brought back."""
    return {case for case in erased(db, cases) if not has_documents(db, case)}


def changed_runs(db: Db) -> set[str]:
    """The names of the runs that have lost documents to an erasure."""
    return {name for names in db.scalars(select(t.erasures.c.runs)) for name in orjson.loads(names)}


def left_out(db: Db, run_id: int) -> int:
    return db.scalar(select(t.omissions.c.files).where(t.omissions.c.run_id == run_id)) or 0
