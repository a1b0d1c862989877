"""The tables that say what was done with a case's records: held, erased, let in, handed over."""

from collections.abc import Iterable

from sqlalchemy import Boolean, Integer, Table, exists, select

from sourcemark.ledger import tables as t
from sourcemark.ledger.database import Db
from sourcemark.ledger.encoding import digest
from sourcemark.ledger.tables import Id, column, numbered
from sourcemark.normalize.errors import ConfigError

# For more cases than this, reading every bar is as quick as looking each one up.
_MOST_LOOKED_UP = 1000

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


def fingerprints(db: Db, cases: Iterable[str]) -> dict[str, str]:
    """Each case by its fingerprint, which differs from one workspace to another."""
    salt = db.scalar(select(t.events.c.hash).where(t.events.c.seq == 1))
    return {digest("erased", salt, case): case for case in cases}


def erased(db: Db, cases: Iterable[str]) -> dict[str, bool]:
    """Those of the cases that were ever erased, each with whether it is still barred."""
    known = fingerprints(db, cases)
    query = select(bars.c.fingerprint, bars.c.barred).order_by(bars.c.id)
    few = len(known) <= _MOST_LOOKED_UP
    rows = db.execute(query.where(bars.c.fingerprint.in_(known)) if few else query)
    return {known[fingerprint]: barred for fingerprint, barred in rows if fingerprint in known}


def has_documents(db: Db, case: str) -> bool:
    return bool(db.scalar(select(exists().where(t.documents.c.case == case))))


def gone(db: Db, cases: Iterable[str]) -> set[str]:
    """Those of the cases that were erased, and that no run has brought back."""
    return {case for case in erased(db, cases) if not has_documents(db, case)}


def left_out(db: Db, run_id: int) -> int:
    return db.scalar(select(omissions.c.files).where(omissions.c.run_id == run_id)) or 0
