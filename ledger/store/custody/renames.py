"""The names that one case has had: its spellings, and its folder's names before and after.

To take two cases for one would erase a stranger's records, so the evidence must be whole: the old
folder's files are gone from it, all of them turn up under the new name, no run had both names, and
not every one of those files is a form that other cases hold too.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, partial

from sqlalchemy import func, null, select

from sourcemark.ledger.by_keys import KEYS, rows_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store.erased import composed

# A file that more cases hold is a common form, not one folder's under its several names.
_MOST_NAMES = 10


@dataclass(frozen=True)
class _Folder:
    name: str
    runs: set[int]
    locations: set[str]
    hashes: set[str]
    first: set[str]  # the hashes in its first run
    last: set[str]  # and in its last
    gone: bool  # no file of its last run is in its place


def names(db: Db) -> list[str]:
    """Every case, as it is stored."""
    return sorted(db.scalars(select(t.documents.c.case).union(select(t.arrivals.c.case))))


def of_one_case(db: Db, cases: Iterable[str]) -> dict[str, list[str]]:
    """Each case with all the names under which it is stored, which may be none."""
    spellings = defaultdict(list)
    for name in names(db):
        spellings[composed(name)].append(name)
    folder, found = cache(partial(_folder, db)), {}
    for case in cases:
        same = found[case] = list(spellings[composed(case)])
        for name in same:  # it grows, so a folder that was renamed twice is followed
            own = folder(name)
            few = [each for each in holders(db, own.hashes).values() if len(each) <= _MOST_NAMES]
            for other in map(folder, sorted(set().union(*few).difference(same))):
                earlier = _became(db, other, own)
                if earlier or (other.first <= own.hashes and _became(db, own, other)):
                    same += [each for each in spellings[composed(other.name)] if each not in same]
    return found


def holders(db: Db, hashes: Collection[str]) -> dict[str, set[str]]:
    """The cases that hold each of these files."""
    found, read = defaultdict(set), t.readings.c
    placed = select(read.sha256, t.documents.c.case).where(read.id == t.documents.c.reading_id)
    arrived = select(t.arrivals.c.sha256, t.arrivals.c.case).where(t.arrivals.c.sha256.in_(KEYS))
    for sha256, case in rows_for(db, placed.where(read.sha256.in_(KEYS)).union(arrived), hashes):
        found[sha256].add(case)
    return found


def _became(db: Db, old: _Folder, new: _Folder) -> bool:
    if not (old.gone and old.last and old.last <= new.hashes):
        return False
    if old.runs & new.runs or old.locations & new.locations:
        return False
    if any(f"{os.sep}{old.name}{os.sep}" in each.partition(new.name)[2] for each in new.locations):
        return False  # it was put inside another case's folder, such as `archive`
    others = set.intersection(*holders(db, old.last).values()) - {old.name, new.name}
    beside = old.runs | new.runs
    return len(others) < _MOST_NAMES and not any(_runs(db, each) & beside for each in others)


def _runs(db: Db, case: str) -> set[int]:
    own = select(t.documents.c.id).where(t.documents.c.case == case)
    query = select(t.members.c.run_id).distinct().where(t.members.c.document_id.in_(own))
    return set(db.scalars(query))


def _folder(db: Db, case: str) -> _Folder:
    placed, read, run = t.documents.c, t.readings.c, t.members.c.run_id
    query = (
        select(placed.location, read.sha256, func.min(run), func.max(run))
        .join_from(t.documents, t.readings, read.id == placed.reading_id)
        .outerjoin(t.members, t.members.c.document_id == placed.id)
        .where(placed.case == case, read.sha256 != "")
        .group_by(placed.location, read.sha256)
    )
    arrived = select(t.arrivals.c.location, t.arrivals.c.sha256, null(), null())
    files = [*db.execute(query), *db.execute(arrived.where(t.arrivals.c.case == case))]
    runs = _runs(db, case)
    began, ended = min(runs, default=None), max(runs, default=None)
    return _Folder(
        case,
        runs,
        locations={location for location, *_ in files},
        hashes={sha256 for _, sha256, *_ in files},
        first={sha256 for _, sha256, first, _ in files if first == began},
        last={sha256 for _, sha256, _, last in files if last == ended},
        gone=not any(os.path.lexists(place) for place, *_, last in files if last in (ended, None)),
    )
