"""The record that an auditor's bundle was handed over."""

from sourcemark.ledger.database import Db
from sourcemark.ledger.records import Record
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.stamps import now, software
from sourcemark.ledger.store.rows import add
from sourcemark.ledger.store.runs import Run


def note(db: Db, run: Run, case: str | None, by: str, sums_sha256: str) -> int:
    """Seal the hash of a bundle's list of files, and give the row's id."""
    row: Record = dict(at=now(), by=by, software=software(), case=case, sums_sha256=sums_sha256)
    row |= dict(run=run.name, revision=run.revision, status=run.status)
    add(db, t.bundles, [row])
    return int(row["id"])
