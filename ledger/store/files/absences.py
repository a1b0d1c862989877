"""The files that earlier runs read and a run did not find.

A row names a document by number alone, so erasing a case leaves nothing of it here.
"""

import re
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from sqlalchemy import Executable, Table, delete, exists, select

from sourcemark.domain.documents import slashed
from sourcemark.ledger.by_keys import KEYS, RUN, execute_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store.rows import insert
from sourcemark.ledger.store.runs import Run

# What lies about in a folder whether or not its documents do.
_STRAY = re.compile(
    r"/(\.[^/]*|(read[ _-]?me|lisez[ _-]?moi|lies[ _-]?mich|placeholder|(not[ _-]?|un)mounted)"
    r"(\.\w+)?|lost\+found)$",
    re.IGNORECASE,
)


class AbsentFile(NamedTuple):
    """A file of the input, as the first document in it."""

    location: str
    document_id: int
    case: str
    path: str
    sha256: str  # empty if it could not be opened
    readable: bool


def is_stray(location: str) -> bool:
    return bool(_STRAY.search(slashed(location)))


def only_strays(db: Db, run: Run) -> list[AbsentFile]:
    """The run's files, if it has nothing but strays and nobody has said that the rest may go."""
    files = listed(db, run.id)
    if any(at in run.options["paths"] or not is_stray(at) for at in files):
        return []
    series = select(t.runs.c.id).where(t.runs.c.series == run.series)
    known = db.scalar(select(exists().where(t.absences.c.run_id.in_(series))))
    return [] if known else list(files.values())


def listed(db: Db, run_id: int) -> dict[str, AbsentFile]:
    """The files that the run found, by location."""
    return _files(db, _query(t.members), run_id)


def absent(db: Db, run_id: int) -> dict[str, AbsentFile]:
    """The files that it should have found too."""
    return _files(db, _query(t.absences, confirmed=False), run_id)


@cache
def _query(table: Table, **having: bool) -> Executable:
    d, r = t.documents.c, t.readings.c
    return (
        select(d.location, d.id, d.case, d.path, r.sha256, r.error.is_(None))
        .select_from(table)
        .filter_by(run_id=RUN, **having)
        .join(t.documents, d.id == table.c.document_id)
        .join(t.readings, r.id == d.reading_id)
        .order_by(*table.primary_key)
    )


def _files(db: Db, query: Executable, run_id: int) -> dict[str, AbsentFile]:
    files: dict[str, AbsentFile] = {}
    for row in db.execute(query, {"run": run_id}):
        files.setdefault(row[0], AbsentFile(*row))
    return files


def note(
    db: Db, run_id: int, files: Iterable[AbsentFile], confirmed: Collection[AbsentFile]
) -> None:
    rows = {each.document_id: each in confirmed for each in files}
    mine = delete(t.absences).filter_by(run_id=run_id)
    db.execute(mine.filter_by(confirmed=False))
    # One may have been confirmed, come back, and gone again.
    execute_for(db, mine.where(t.absences.c.document_id.in_(KEYS)), rows)
    new = [dict(run_id=run_id, document_id=n, confirmed=is_it) for n, is_it in rows.items()]
    insert(db, t.absences, new)


def by_place(files: Iterable[AbsentFile]) -> dict[str, list[AbsentFile]]:
    """Each case's files under one name: the folder that held them all, or else the case."""
    cases: dict[str, list[AbsentFile]] = {}
    for file in files:
        cases.setdefault(file.case, []).append(file)
    places: dict[str, list[AbsentFile]] = {}
    for case, own in cases.items():
        places.setdefault(_shared_folder(own) or case, []).extend(own)
    return dict(sorted(places.items()))


def _shared_folder(files: Iterable[AbsentFile]) -> str:
    folder = None
    for file in files:
        own = file.path
        while own and not slashed(file.location).endswith(own):  # it is inside an archive
            own = own.rpartition("/")[0]
        folder = own if folder is None else folder
        while folder and not (folder.endswith("/") and own.startswith(folder)):
            folder = folder[: folder.rfind("/", 0, -1) + 1]
    return folder or ""
