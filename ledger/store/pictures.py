"""The pictures of pages that a model is sent, each drawn once for a file."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import delete, exists, select

from sourcemark.domain.chunks import chunks
from sourcemark.domain.pictures import Picture, pictures_in
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store.rows import insert

_C = t.pictures.c


def add(db: Db, file: str, picture: Picture, jpeg: bytes) -> None:
    """Store it, unless another run has, or the file has been erased meanwhile."""
    there = exists().where(_C.file == file, _C.page == picture.page)
    if db.scalar(select(exists().where(t.readings.c.sha256 == file) & ~there)):
        insert(db, t.pictures, [dict(picture._asdict(), file=file, jpeg=jpeg)])


def of_files(db: Db, files: Iterable[str]) -> dict[str, dict[int, Picture]]:
    """By the file's hash, and then by page."""
    found: dict[str, dict[int, Picture]] = defaultdict(dict)
    query = select(_C.file, *(_C[name] for name in Picture._fields))
    for chunk in chunks(files):
        for file, *picture in db.execute(query.where(_C.file.in_(chunk))):
            found[file][picture[0]] = Picture(*picture)
    return found


def to_show(db: Db, job_ids: Sequence[int], *, every_pdf: bool) -> list[tuple[str, str, str]]:
    """The hash, pages and latest location of those jobs' scans, and of any PDF if asked."""
    placed = select(t.documents.c.location).where(t.documents.c.reading_id == t.readings.c.id)
    location = placed.order_by(t.documents.c.id.desc()).limit(1).scalar_subquery()
    scanned = t.contents.c.pages.contains('"scanned":true')
    query = (
        select(t.readings.c.sha256, t.contents.c.pages, location)
        .join_from(t.jobs, t.readings, t.readings.c.id == t.jobs.c.reading_id)
        .join(t.contents, t.contents.c.reading_id == t.readings.c.id)
        .where(t.jobs.c.id.in_(job_ids))
        .where(scanned | (t.readings.c.format == "pdf") if every_pdf else scanned)
    )
    return [(file, pages, where or "") for file, pages, where in db.execute(query)]


def jpeg(db: Db, sha256: str) -> bytes | None:
    data: bytes | None = db.scalar(select(_C.jpeg).where(_C.sha256 == sha256).limit(1))
    return data


def found_hash(db: Db, sha256: str) -> str | None:
    """What the picture of this name hashes to now."""
    return hashlib.sha256(data).hexdigest() if (data := jpeg(db, sha256)) else None


def of_messages(db: Db, messages: Iterable[str]) -> dict[str, bytes]:
    """The pictures that these messages name, by hash."""
    names = {name for message in messages for _, name in pictures_in(message)[0]}
    return {name: data for name in names if (data := jpeg(db, name))}


def erase_unread(db: Db) -> None:
    db.execute(delete(t.pictures).where(~exists().where(t.readings.c.sha256 == _C.file)))
