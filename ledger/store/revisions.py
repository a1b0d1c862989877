"""Each revision's list of documents, proofs and verdicts, kept as it was sealed.

A run's `members` change with a rerun or an erasure, so they cannot vouch for an earlier revision.
A list is named by its hash, which its revision seals. Unchanged nights share one.
"""

from typing import NamedTuple

from sqlalchemy import select

from sourcemark.domain.keys import sha256
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t

DocumentProof = tuple[int, int | None]  # a document, and its proof unless it is pending
_VERDICT = "verdict"


class RevisionList(NamedTuple):
    members: list[DocumentProof]
    verdicts: list[int]

    def ids(self) -> dict[str, list[int]]:
        """By table."""
        return {"documents": [document for document, _ in self.members], "verdicts": self.verdicts}


def members(db: Db, run_id: int) -> list[DocumentProof]:
    query = select(t.members.c.document_id, t.members.c.proof_id)
    rows = db.execute(query.where(t.members.c.run_id == run_id).order_by(t.members.c.position))
    return [(document, proof) for document, proof in rows]


def verdicts(db: Db, run_id: int) -> list[int]:
    c = t.run_verdicts.c
    query = select(c.verdict_id).where(c.run_id == run_id, c.verdict_id.is_not(None))
    return list(db.scalars(query.order_by(c.verdict_id)))


def keep(db: Db, run_id: int) -> str:
    """Store the run's list as it stands, and give the hash for its revision to seal."""
    pairs = [*members(db, run_id), *((_VERDICT, number) for number in verdicts(db, run_id))]
    text = "".join(f"{first}:{second}\n" for first, second in pairs)
    name = sha256(text)
    if not db.scalar(select(t.revision_lists.c.sha256).where(t.revision_lists.c.sha256 == name)):
        db.execute(t.revision_lists.insert(), {"sha256": name, "text": text})
    return name


def get(db: Db, name: str) -> str | None:
    text: str | None = db.scalar(select(t.revision_lists.c.text).filter_by(sha256=name))
    return text


def parse(text: str) -> RevisionList:
    listed = RevisionList([], [])
    for first, second in (line.split(":") for line in text.splitlines()):
        if first == _VERDICT:
            listed.verdicts.append(int(second))
        else:
            listed.members.append((int(first), int(second)))
    return listed
