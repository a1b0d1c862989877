"""Numbering the copies of a file within a case, so that each keeps its ids from run to run."""

import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from operator import attrgetter

from sourcemark.domain.chunks import chunks
from sourcemark.ledger.database import Db
from sourcemark.ledger.records import Record
from sourcemark.ledger.store.files import documents
from sourcemark.ledger.store.files.documents import Copy


def number(db: Db, placed: Sequence[Record]) -> None:
    """Set each document's `copy`."""
    alike: dict[str, list[Record]] = defaultdict(list)
    for document in placed:
        alike[document["source_id"]].append(document)
    listed = {document["location"] for document in placed}
    for chunk in chunks(alike):
        known = documents.copies(db, chunk)
        for source_id in chunk:
            _number(alike[source_id], known.get(source_id, []), listed)


def _number(alike: list[Record], known: list[Copy], listed: set[str]) -> None:
    """`known` has the numbers given before, those of the latest run first."""
    taken: set[int] = set()
    for key in ("path", "location"):
        waiting = defaultdict(list)
        for document in reversed(alike):
            waiting[document[key]].append(document)
        for earlier in known:
            if earlier.copy not in taken and (same := waiting.get(getattr(earlier, key))):
                same.pop()["copy"] = earlier.copy
                taken.add(earlier.copy)
        if not (alike := [document for document in alike if document["copy"] is None]):
            return
    # A file that is still in its place, though this run was not given it, has not been renamed.
    taken |= {e.copy for e in known if e.location not in listed and os.path.lexists(e.location)}
    vacant = [each for each in dict.fromkeys(map(attrgetter("copy"), known)) if each not in taken]
    if vacant and alike[1:]:
        alike.sort(key=_age)
    unused = count(max((each.copy for each in known), default=-1) + 1)
    for place, document in enumerate(alike):
        document["copy"] = vacant[place] if place < len(vacant) else next(unused)


def _age(document: Record) -> tuple[int, int]:
    """A rename keeps a file's time and inode, while a copy gets later ones."""
    try:
        info = os.stat(document["location"])  # noqa: PTH116
    except OSError:
        return 0, 0
    return info.st_mtime_ns, info.st_ino
