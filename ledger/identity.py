"""Which ledger a workspace belongs to, and the refusal of any other.

A ledger is known by its first event's hash and its first run's name. Both are random and never
change, so a new password, host or folder, a restored backup and a migration all keep them.
"""

import os
import sqlite3
import tempfile
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import orjson
from sqlalchemy import Connection, distinct, func, inspect, select

from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.replace_file import rename
from sourcemark.ledger.schema import tables as t

URL_VARIABLE = "SOURCEMARK_DATABASE_URL"
FILE = "ledger.json"
SQLITE = "ledger.sqlite"
# A workspace with no record of its ledger is judged by this many of its originals.
_SAMPLE = 200
_MARKS = (
    select(t.events.c.hash).order_by(t.events.c.seq).limit(1).scalar_subquery(),
    select(t.runs.c.name).order_by(t.runs.c.id).limit(1).scalar_subquery(),
)
_BOTH_MARKS = select(*_MARKS)


@dataclass(frozen=True)
class Identity:
    postgresql: str | None  # host, port and database, for messages alone; None for SQLite
    marks: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.postgresql is None:
            return f"its own file {SQLITE}"
        return f"the PostgreSQL database {self.postgresql}"


class Binding:
    """Checks the ledger that is being opened. With `anew`, any will do."""

    def __init__(self, workspace: Path, postgresql: str | None, *, anew: bool) -> None:
        self._workspace, self._postgresql, self._anew = workspace, postgresql, anew
        # Looked at before the record, which a process that makes this folder has written by then.
        self._opened_before = (workspace / "cases").is_dir()
        self._recorded = None if anew else self._read()

    @property
    def complete(self) -> bool:
        return self._recorded is not None and len(self._recorded.marks) == len(_MARKS)

    def check_place(self) -> None:
        """What can be told before a database is opened, or a file is made for one."""
        recorded = self._recorded
        if self._anew:
            return
        if self._postgresql:
            if recorded and recorded.marks and not recorded.postgresql:
                raise self._refusal(f"{URL_VARIABLE} is set", "Unset it")
        elif recorded and recorded.postgresql:
            raise self._refusal(f"{URL_VARIABLE} is not set", "Set it")
        elif not (self._workspace / SQLITE).exists():
            if recorded and recorded.marks:
                raise self._refusal("that file is gone", "Restore it from a backup")
            if not recorded and (self._opened_before or self._has_results()):
                raise self._refusal(
                    f"there is no {SQLITE} and {URL_VARIABLE} is not set",
                    "Set that if the ledger is in PostgreSQL, or else restore the file",
                )

    def check_contents(self, db: Connection, *, current: bool) -> None:
        if self._anew:
            return
        recorded, made = self._recorded, current or inspect(db).has_table(t.events.name)
        marks = _marks(db) if made else ()
        if recorded and recorded.marks:
            if set(marks) & set(recorded.marks):
                return
        elif recorded or self._fits(db, made=made, empty=not marks):
            return
        state = "holds another workspace's ledger" if marks else "holds no records"
        if self._postgresql:
            raise self._refusal(
                f"{self._postgresql} {state}", f"Correct {URL_VARIABLE}, or restore the database"
            )
        elsewhere = "" if recorded else f", or set {URL_VARIABLE} if it is in PostgreSQL"
        raise self._refusal(f"{SQLITE} now {state}", f"Restore the right file{elsewhere}")

    def _fits(self, db: Connection, *, made: bool, empty: bool) -> bool:
        """Whether the workspace's files could be this ledger's, where no record says."""
        originals = [path.name for path in islice(self._workspace.glob("originals/??/*"), _SAMPLE)]
        if originals and not empty:
            read = select(func.count(distinct(t.readings.c.sha256)))
            known = db.scalar(read.where(t.readings.c.sha256.in_(originals))) or 0
            # Not all: a backup's originals are copied after its ledger.
            if 2 * known >= len(originals):
                return True
        file = self._workspace / SQLITE
        if self._postgresql and _holds_records(file):
            self._recorded = Identity(None)
            raise self._refusal(f"{URL_VARIABLE} is set", "Unset it")
        if originals or (empty and self._has_results()):
            return False
        return made or file.exists() or not self._opened_before

    def _has_results(self) -> bool:
        patterns = ("originals/??/*", "exports/*", "cases/*")
        return any(next(self._workspace.glob(each), None) for each in patterns)

    def record(self, db: Connection) -> None:
        """Write the ledger's identity, unless it stands already. Marks that stand are kept."""
        kept = self._recorded.marks if self._recorded and self.complete else None
        identity = Identity(self._postgresql, kept or _marks(db))
        if identity == self._recorded:
            return
        handle, draft = tempfile.mkstemp(dir=self._workspace / "locks")
        with os.fdopen(handle, "wb") as file:
            file.write(orjson.dumps(identity, option=orjson.OPT_APPEND_NEWLINE))
            file.flush()
            os.fsync(handle)
        rename(Path(draft), self._workspace / FILE)
        self._recorded = identity

    def _read(self) -> Identity | None:
        try:
            stored = orjson.loads((self._workspace / FILE).read_bytes())
            return Identity(stored["postgresql"], tuple(stored["marks"]))
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None  # the workspace's other files must then speak for it

    def _refusal(self, fault: str, remedy: str) -> ConfigError:
        expected = f"keeps its ledger in {self._recorded}" if self._recorded else "has had a ledger"
        return ConfigError(
            f"the workspace {self._workspace} {expected}, but {fault}. {remedy}. "
            "To start afresh, name a new folder with --workspace. To change this one's ledger on "
            "purpose, run `sourcemark bind`: the old ledger's holds and paid replies stay behind"
        )


def _marks(db: Connection) -> tuple[str, ...]:
    return tuple(filter(None, db.execute(_BOTH_MARKS).one()))


def _holds_records(file: Path) -> bool:
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True)) as db,
    ):
        return bool(db.execute("SELECT 1 FROM events LIMIT 1").fetchone())
    return False
