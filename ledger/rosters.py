"""Each revision's list of documents and proofs, kept as it was sealed.

A run's `members` change with a rerun or an erasure, so they cannot vouch for an earlier revision.
A roster is named by its hash, which its revision seals. Unchanged nights share one.
"""

from sqlalchemy import Table, select

from sourcemark.ledger import tables as t
from sourcemark.ledger.database import Db
from sourcemark.ledger.encoding import sha256

rosters = Table("rosters", t.metadata, t.column("sha256", primary_key=True), t.column("text"))

Pair = tuple[int, int | None]  # a document, and its proof unless it is pending


def members(db: Db, run_id: int) -> list[Pair]:
    query = select(t.members.c.document_id, t.members.c.proof_id)
    rows = db.execute(query.where(t.members.c.run_id == run_id).order_by(t.members.c.position))
    return [(document, proof) for document, proof in rows]


def keep(db: Db, run_id: int) -> str:
    """Store the run's members as they stand, and give the hash for its revision to seal."""
    text = "".join(f"{document}:{proof}\n" for document, proof in members(db, run_id))
    name = sha256(text)
    if not db.scalar(select(rosters.c.sha256).where(rosters.c.sha256 == name)):
        db.execute(rosters.insert(), {"sha256": name, "text": text})
    return name


def get(db: Db, name: str) -> str | None:
    return db.scalar(select(rosters.c.text).where(rosters.c.sha256 == name))


def parse(text: str) -> list[Pair]:
    pairs = (line.split(":") for line in text.splitlines())
    return [(int(document), int(proof)) for document, proof in pairs]
