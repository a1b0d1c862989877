"""The pictures of pages that a model is sent. One that is not kept leaves its hash and size."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import delete, exists, func, select, update

from sourcemark.domain.pictures import Picture, pictures_in
from sourcemark.ledger.by_keys import KEYS, execute_for, rows_for, values_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store.rows import insert
from sourcemark.ledger.store.runs import UNFINISHED

_C = t.pictures.c
_KEPT = func.length(_C.jpeg) > 0
_OF_FILES = select(_C.file, *_C[Picture._fields]).where(_C.file.in_(KEYS))
_LOCATION = select(t.documents.c.location).where(t.documents.c.reading_id == t.readings.c.id)
_OF_JOBS = (
    select(t.readings.c.sha256, t.contents.c.pages)
    .add_columns(_LOCATION.order_by(t.documents.c.id.desc()).limit(1).scalar_subquery())
    .join_from(t.jobs, t.readings, t.readings.c.id == t.jobs.c.reading_id)
    .join(t.contents, t.contents.c.reading_id == t.readings.c.id)
    .where(t.jobs.c.id.in_(KEYS))
)
_SCANNED = t.contents.c.pages.contains('"scanned":true')


def add(db: Db, file: str, picture: Picture, jpeg: bytes) -> None:
    """Store it, unless another run has, or the file has been erased meanwhile."""
    same = (_C.file == file) & (_C.page == picture.page)
    db.execute(delete(t.pictures).where(same, ~_KEPT))
    if db.scalar(select(exists().where(t.readings.c.sha256 == file) & ~exists().where(same))):
        insert(db, t.pictures, [dict(picture._asdict(), file=file, jpeg=jpeg)])


def of_files(db: Db, files: Iterable[str], *, kept: bool = False) -> dict[str, dict[int, Picture]]:
    """By the file's hash, and then by page."""
    found: dict[str, dict[int, Picture]] = defaultdict(dict)
    for file, *picture in rows_for(db, _OF_FILES.where(_KEPT) if kept else _OF_FILES, files):
        found[file][picture[0]] = Picture(*picture)
    return found


def to_show(db: Db, job_ids: Sequence[int], *, every_pdf: bool) -> list[tuple[str, str, str]]:
    """The hash, pages and latest location of those jobs' scans, and of any PDF if asked."""
    query = _OF_JOBS.where(_SCANNED | (t.readings.c.format == "pdf") if every_pdf else _SCANNED)
    return [(file, pages, where or "") for file, pages, where in rows_for(db, query, job_ids)]


def jpeg(db: Db, sha256: str) -> bytes | None:
    data: bytes | None = db.scalar(select(_C.jpeg).where(_C.sha256 == sha256, _KEPT).limit(1))
    return data


def found_hash(db: Db, sha256: str) -> str | None:
    """What the picture of this name hashes to now."""
    return hashlib.sha256(data).hexdigest() if (data := jpeg(db, sha256)) else None


def of_messages(db: Db, messages: Iterable[str]) -> dict[str, bytes]:
    """The pictures that these messages name, by hash."""
    names = {name for message in messages for _, name in pictures_in(message)[0]}
    return {name: data for name in names if (data := jpeg(db, name))}


def let_go(db: Db) -> None:
    """Keep a picture that may yet be sent, or that was sent and whose original is kept.

    With no original, one that was sent stays only while its document is missing from the latest
    run of a series: a person may have to read a value in it.
    """
    if not (files := set(db.scalars(select(_C.file).where(_KEPT)))):
        return
    latest = select(func.max(t.runs.c.id)).group_by(t.runs.c.series)
    unfinished = select(t.runs.c.id).where(t.runs.c.status.in_(UNFINISHED))
    member = exists().where(t.members.c.job_id == t.jobs.c.id)
    pending = member.where(t.members.c.run_id.in_(unfinished), t.members.c.proof_id.is_(None))
    missing = t.jobs.c.proof_id.is_(None) & member.where(t.members.c.run_id.in_(latest))
    sent = exists().where(
        t.job_requests.c.job_id == t.jobs.c.id,
        t.requests.c.id == t.job_requests.c.request_id,
        t.requests.c.most_tokens.is_not(None),
    )
    needed = select(t.readings.c.sha256).join(t.jobs, t.jobs.c.reading_id == t.readings.c.id)
    needed = needed.where(pending | (sent & (t.readings.c.kept | missing)))
    files -= values_for(db, needed.where(t.readings.c.sha256.in_(KEYS)), files)
    execute_for(db, update(t.pictures).where(_C.file.in_(KEYS)).values(jpeg=b""), files)


def awaited(db: Db, run_id: int) -> list[tuple[int, int]]:
    """Each request with pictures that the run still wants answered, and its jobs."""
    query = (
        select(t.requests.c.id, t.job_requests.c.job_id)
        .join(t.wants, t.wants.c.request_id == t.requests.c.id)
        .join(t.job_requests, t.job_requests.c.request_id == t.requests.c.id)
        .where(t.wants.c.run_id == run_id, t.wants.c.open, t.requests.c.most_tokens.is_not(None))
    )
    return [(request, job) for request, job in db.execute(query)]


def lacking(db: Db, message: str) -> bool:
    """Whether a picture that the message names is not there."""
    names = {name for _, name in pictures_in(message)[0]}
    return bool(names - {*db.scalars(select(_C.sha256).where(_C.sha256.in_(names), _KEPT))})


def erase_unread(db: Db) -> None:
    db.execute(delete(t.pictures).where(~exists().where(t.readings.c.sha256 == _C.file)))
