"""Files, their readings, and the documents that place a reading in a case."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Row, delete, func, select

from sourcemark.domain.documents import Page
from sourcemark.domain.keys import sha256
from sourcemark.ledger.by_keys import KEYS, execute_for, rows_for, values_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.originals import Originals
from sourcemark.ledger.records import Reading
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store.rows import ids_by_key, insert, intern

_NAMES = [field.name for field in fields(Reading)]
READING = [t.readings.c[name] for name in _NAMES]
_BY_KEY = select(t.readings.c.id, *READING).where(t.readings.c.key.in_(KEYS))


class Copy(NamedTuple):
    """A name that some content has had in a case, and its number among that content's copies."""

    path: str
    location: str
    copy: int


def known_files(db: Db, locations: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Each location's last stamp and hash."""
    rows = db.execute(select(t.files).where(t.files.c.location.in_(locations)))
    return {location: (stamp, sha) for location, stamp, sha in rows}


def note_files(db: Db, files: Mapping[str, tuple[str, str]]) -> None:
    execute_for(db, delete(t.files).where(t.files.c.location.in_(KEYS)), files)
    rows = [dict(location=key, stamp=stamp, sha256=sha) for key, (stamp, sha) in files.items()]
    insert(db, t.files, rows)


def readings_by_key(db: Db, keys: Iterable[str]) -> dict[str, tuple[int, Reading]]:
    """The stored readings with these keys and all their attachments', each with its id."""
    found = {row.key: (row.id, Reading(*row[1:])) for row in rows_for(db, _BY_KEY, keys)}
    inner = [key for _, reading in found.values() for _, key in orjson.loads(reading.attachments)]
    return found | readings_by_key(db, inner) if inner else found


def hashes(db: Db) -> set[str]:
    """The hash of every file that was read."""
    return set(db.scalars(select(t.readings.c.sha256)))


def were_read(db: Db, files: Iterable[str]) -> set[str]:
    """Those of the hashes that a reading has."""
    return values_for(db, select(t.readings.c.sha256).where(t.readings.c.sha256.in_(KEYS)), files)


def add_readings(db: Db, readings: Sequence[tuple[Reading, str]], originals: Originals) -> None:
    """Store readings, each with its pages as JSON. A stored reading never changes."""
    pages = {reading.key: text for reading, text in readings}
    rows = (
        {name: getattr(reading, name) for name in _NAMES}
        | {"pages_sha256": sha256(text), "kept": originals.has(reading.sha256)}
        for reading, text in readings
    )
    _, new = intern(db, t.readings, rows)
    insert(db, t.contents, [dict(reading_id=row["id"], pages=pages[row["key"]]) for row in new])


def add_documents(db: Db, rows: Iterable[dict[str, Any]]) -> dict[str, int]:
    return intern(db, t.documents, rows)[0]


def copies(db: Db, source_ids: Sequence[str]) -> dict[str, list[Copy]]:
    """Every document that has had each of these contents, those of the latest run first."""
    c = t.documents.c
    query = select(c.source_id, *(c[name] for name in Copy._fields)).order_by(c["copy"])
    found: dict[str, list[Copy]] = {}
    for source_id, *copy in db.execute(query.where(c.source_id.in_(source_ids))):
        found.setdefault(source_id, []).append(Copy(*copy))
    # Looking through the runs is dearer, and most files have only ever had one name.
    several: dict[str, list[Copy]] = {key: [] for key, own in found.items() if own[1:]}
    if several:
        last = select(func.coalesce(func.max(t.members.c.run_id), 0))
        last_run = last.where(t.members.c.document_id == c.id).scalar_subquery()
        query = query.where(c.source_id.in_(several)).order_by(None)
        for source_id, *copy in db.execute(query.order_by(last_run.desc(), c["copy"])):
            several[source_id].append(Copy(*copy))
    return found | several


def get_document(db: Db, document_id: int) -> Row[*tuple[Any, ...]] | None:
    return db.execute(select(t.documents).where(t.documents.c.id == document_id)).first()


def get_reading(db: Db, reading_id: int) -> Reading:
    return Reading(*db.execute(select(*READING).where(t.readings.c.id == reading_id)).one())


def get_pages(db: Db, reading_id: int) -> tuple[Page, ...]:
    stored = db.scalar(select(t.contents.c.pages).where(t.contents.c.reading_id == reading_id))
    return tuple(map(Page.from_json, orjson.loads(stored or "[]")))


def reading_ids(db: Db, keys: Iterable[str]) -> dict[str, int]:
    return ids_by_key(db, t.readings, keys)
