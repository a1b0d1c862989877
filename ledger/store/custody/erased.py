"""The tables that say what was done with a case's records: held, erased, let in, handed over."""

import unicodedata
from collections.abc import Iterable

from sqlalchemy import Boolean, Integer, Table, exists, select

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import digest
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.schema.tables import Id, column, numbered

# For more cases than this, reading every bar is as quick as looking each one up.
_MOST_LOOKED_UP = 1000
# Stands for a path, a pattern or a line that named an erased case.
BLANK = "(erased)"

# The files that were hashed and are not yet documents.
arrivals = Table(
    "arrivals",
    t.metadata,
    column("location", primary_key=True),
    column("case", index=True),
    column("sha256"),
    column("at"),
)

# A case's last row says whether it is held.
holds = numbered(
    "holds",
    column("case", index=True),
    column("held", Boolean),
    column("reason", nullable=True),
    column("by"),
    column("at"),
    sealed=("case", "held", "reason", "by", "at"),
)

erasures = numbered(
    "erasures",
    column("at"),
    column("by"),
    column("cause"),  # request or retention
    column("cases", Integer),
    column("documents", Integer),
    column("runs"),  # the names of the runs that lost documents
    column("events"),  # the numbers of the events whose rows and salts are gone
    column("swept", Boolean),  # its files and the database's free pages are gone too
    sealed=("at", "by", "cause", "cases", "documents", "runs", "events"),
)

# An erased case's last row says whether runs leave it out. Its name is not kept, only a hash.
bars = numbered(
    "bars",
    column("fingerprint", index=True),
    column("barred", Boolean),
    column("erasure_id", Id, nullable=True),  # null when the row lets the case in again
    column("by"),
    column("at"),
    sealed=("fingerprint", "barred", "erasure_id", "by", "at"),
)

# How many files a run left out because their cases are barred.
omissions = Table(
    "omissions",
    t.metadata,
    column("run_id", Id, primary_key=True, autoincrement=False),
    column("files", Integer),
)

bundles = numbered(
    "bundles",
    column("at"),
    column("by"),
    column("software"),
    column("run"),
    column("revision", Integer),
    column("status"),
    column("case", nullable=True, index=True),  # null for a whole run's
    column("sums_sha256"),  # of the list of its files' hashes
    sealed=("at", "by", "software", "run", "revision", "status", "case", "sums_sha256"),
)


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
    salt, names = _salt(db), {case: composed(case) for case in cases}
    known = {
        digest("erased", salt, spelling): name
        for case, name in names.items()
        # In format 0001, a bar is on the name as it was stored.
        for spelling in {case, name, unicodedata.normalize("NFD", name)}
    }
    query = select(bars.c.fingerprint, bars.c.barred).order_by(bars.c.id)
    few = len(known) <= _MOST_LOOKED_UP
    rows = db.execute(query.where(bars.c.fingerprint.in_(known)) if few else query)
    last = {known[fingerprint]: barred for fingerprint, barred in rows if fingerprint in known}
    return {case: last[name] for case, name in names.items() if name in last}


def has_documents(db: Db, case: str) -> bool:
    return bool(db.scalar(select(exists().where(t.documents.c.case == case))))


def gone(db: Db, cases: Iterable[str]) -> set[str]:
    """Those of the cases that were erased, and that no run has brought back."""
    return {case for case in erased(db, cases) if not has_documents(db, case)}


def left_out(db: Db, run_id: int) -> int:
    return db.scalar(select(omissions.c.files).where(omissions.c.run_id == run_id)) or 0
