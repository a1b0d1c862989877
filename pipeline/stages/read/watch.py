"""Noticing the files that change while a run is under way, since it may have read half of one."""

import os
from collections.abc import Sequence
from pathlib import Path

from sourcemark.domain.documents import printable
from sourcemark.ingest.sources.inputs import InputFile
from sourcemark.ledger.originals import sha256_of
from sourcemark.ledger.store import flags, runs
from sourcemark.ledger.store.files import documents
from sourcemark.ledger.store.requests import queue
from sourcemark.pipeline.context import RunContext
from sourcemark.pipeline.stages.read import files
from sourcemark.pipeline.stages.read.worker import reading_key, unread

CHANGED = "it changed during the run, so it may still be being written; the next run reads it again"

Stamp = tuple[int, int, int, int]  # the size comes first


class Watch:
    """`start_run` fills it in, and `drive` asks it before the run may end."""

    def __init__(self) -> None:
        self._stamps: dict[str, Stamp | None] = {}
        self._read: dict[str, tuple[InputFile, str]] = {}
        self._documents: set[int] = set()
        self._work_key = ""

    def before_reading(self, sources: Sequence[InputFile]) -> None:
        self._stamps = {each.location: _stamp(each.location) for each in sources}

    def after_reading(
        self,
        sources: Sequence[InputFile],
        keys: Sequence[str],
        document_ids: set[int],
        work_key: str,
    ) -> None:
        pairs = zip(sources, keys, strict=True)
        self._read = {each.location: (each, key) for each, key in pairs if not each.problem}
        self._documents, self._work_key = document_ids, work_key

    def withdraw_changed(self, context: RunContext, run_id: int) -> bool:
        """Make each file that has changed an unreadable document. Says whether there was one."""
        changed = [self._read.pop(at)[0] for at in list(self._read) if self._has_changed(at)]
        if not changed:
            return False
        with context.ledger.delaying_erasure():
            unreadable = unread(CHANGED)
            with context.ledger.writing() as db:
                # Since they were read, a case may have been erased, or a file read again.
                held = runs.positions(db, run_id, self._documents)
                changed = [each for each in changed if printable(each.location) in held]
                if not changed:
                    return False
                documents.add_readings(db, unreadable, context.ledger.originals)
            keys = [unreadable[0][0].key] * len(changed)
            pairs = files.register(context, changed, keys, self._work_key)
            places = [held[printable(each.location)] for each in changed]
            with context.ledger.writing() as db:
                runs.replace_members(db, run_id, places, pairs)
                queue.drop_unneeded(db, run_id)
                flags.clear(db, run_id)
        return True

    def _has_changed(self, location: str) -> bool:
        before, now = self._stamps[location], _stamp(location)
        if now is None or before is None or now == before:
            return False  # one that is deleted after it was read is the next run's to miss
        if now[0] != before[0]:
            return True
        self._stamps[location] = now
        try:  # a backup or a `chmod` changes the times alone
            sha256 = sha256_of(location)
        except OSError:
            return now[1] != before[1]
        return reading_key(sha256, Path(location).suffix) != self._read[location][1]


def _stamp(location: str) -> Stamp | None:
    try:
        info = os.stat(location)  # noqa: PTH116 - twice as fast
    except OSError:
        return None
    return info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino
