"""Where files of several documents are cut, and which reading is a part of which."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import orjson
from sqlalchemy import delete, select

from sourcemark.domain.decisions import Decision
from sourcemark.domain.keys import digest, dumps
from sourcemark.ledger.by_keys import KEYS, execute_for, rows_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import decisions
from sourcemark.ledger.store.rows import insert


class Cuts(NamedTuple):
    """What the cutter made of a file: the evidence for each page that starts a later document."""

    cutter: str
    pages: int
    evidence: dict[int, list[str]]


class Packet(NamedTuple):
    """The file that a document is, or is cut from, and the document's pages in it."""

    file_id: int
    cuts: Cuts
    first: int
    last: int


def subject_of(case: str, sha256: str) -> str:
    """What a decision on a file's cuts is about."""
    return digest("cuts", case, sha256)[:32]


def decided(db: Db, case: str, sha256: str) -> list[Decision]:
    subject = subject_of(case, sha256)
    return decisions.on(db, [subject]).get(subject, [])


def cuts_of(db: Db, file_ids: Collection[int]) -> dict[int, Cuts]:
    rows = rows_for(db, select(t.cuts).where(t.cuts.c.reading_id.in_(KEYS)), file_ids)
    return {n: Cuts(cutter, pages, dict(orjson.loads(why))) for n, cutter, pages, why in rows}


def note_cuts(db: Db, found: Mapping[int, Cuts]) -> None:
    execute_for(db, delete(t.cuts).where(t.cuts.c.reading_id.in_(KEYS)), found)
    rows = [
        each._asdict() | {"reading_id": number, "evidence": dumps([*each.evidence.items()])}
        for number, each in found.items()
    ]
    insert(db, t.cuts, rows)


def note_parts(db: Db, file_id: int, spans: Mapping[int, Sequence[int]]) -> None:
    """`spans` has the first and last page of each part, by the id of its reading."""
    known = set(db.scalars(select(t.parts.c.reading_id).where(t.parts.c.file_id == file_id)))
    rows = [
        dict(reading_id=number, file_id=file_id, first=first, last=last)
        for number, (first, last) in spans.items()
        if number not in known
    ]
    insert(db, t.parts, rows)


def stored_pages(db: Db, reading_ids: Collection[int]) -> list[tuple[int, str]]:
    query = select(t.contents).where(t.contents.c.reading_id.in_(reading_ids))
    return [(number, pages) for number, pages in db.execute(query)]


def packet_of(db: Db, reading_id: int) -> Packet | None:
    """None for what cannot be cut: one page, or a format that no scanner makes."""
    part = db.execute(select(t.parts).where(t.parts.c.reading_id == reading_id)).first()
    file_id = part.file_id if part else reading_id
    cuts = cuts_of(db, [file_id]).get(file_id)
    if not cuts or cuts.pages < 2:
        return None
    return Packet(file_id, cuts, *((part.first, part.last) if part else (1, cuts.pages)))
