"""Opening the ledger, its transactions and its locks."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Self

import filelock
from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import digest
from sourcemark.ledger import migrations
from sourcemark.ledger.identity import SQLITE, URL_VARIABLE, Binding, Identity
from sourcemark.ledger.originals import Originals

# An open transaction. Other packages pass it along, and only this one uses it.
Db = Connection
DatabaseError = DBAPIError
OnWait = Callable[[], None] | None

# Writers take turns, and erasure's vacuum of a large file can hold the turn for minutes.
BUSY_SECONDS = 600


class Ledger:
    """A workspace's database and original files.

    `create=False` refuses to start a new one. Another workspace's is refused, unless `anew`.
    With `read_only` the database itself refuses every change, and an old format is not upgraded.
    """

    def __init__(
        self, workspace: Path, *, create: bool = True, anew: bool = False, read_only: bool = False
    ) -> None:
        self.workspace = workspace.absolute()
        self.originals = Originals(self.workspace / "originals")
        url = _address(given) if (given := os.environ.get(URL_VARIABLE)) else None
        file = self.workspace / SQLITE
        self.postgresql = url is not None
        self.identity = Identity(
            url and f"{url.host or 'localhost'}:{url.port or 5432}/{url.database}"
        )
        try:
            self._binding = Binding(self.workspace, self.identity.postgresql, anew=anew)
            self._binding.check_place()
            if not (url or create or file.exists()):
                raise ConfigError(
                    f"{workspace} holds no runs; start one with `sourcemark run`, "
                    "or name another folder with --workspace"
                )
            self.workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.workspace / "locks").mkdir(mode=0o700, exist_ok=True)
            self.engine = _postgresql(url) if url else _sqlite(file)
            if read_only:
                _refuse_changes(self.engine)
            self._open(read_only)
        except OSError as error:
            raise ConfigError(f"cannot use the workspace {workspace}: {error.strerror}") from error
        except DBAPIError as error:
            place = f"the database at {URL_VARIABLE}" if url else file
            raise ConfigError(f"cannot open {place}: {error.orig}") from error

    def _open(self, read_only: bool) -> None:
        try:
            with self.reading() as db:
                current = migrations.is_current(db)
                self._binding.check_contents(db, current=current)
            if read_only:
                if current:
                    return
                raise ConfigError(
                    f"{self.workspace} has an older format, and this command changes nothing; "
                    "run `sourcemark status` once to upgrade it"
                )
            if not current:
                with self.writing() as db:
                    migrations.upgrade(db)
            with self.reading() as db:
                self._binding.record(db)
            (self.workspace / "cases").mkdir(mode=0o700, exist_ok=True)
        except BaseException:
            self.engine.dispose()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    def case_folder(self, case: str) -> Path:
        """Where files about one case go, so that erasure finds them all. It may not exist yet."""
        return self.workspace / "cases" / digest("case", case)[:16]

    @contextmanager
    def reading(self) -> Iterator[Db]:
        """A consistent view, which blocks no writer."""
        with self.engine.connect() as db:
            if self.postgresql:
                db.execution_options(isolation_level="REPEATABLE READ")
            else:
                db.connection.cursor().execute("BEGIN")  # it takes no lock, so it cannot fail
            yield db

    @contextmanager
    def writing(self) -> Iterator[Db]:
        """A transaction that no other writer overlaps, so that it may read and then write."""
        with self.engine.begin() as db:
            if self.postgresql:
                db.execute(select(func.pg_advisory_xact_lock(_lock_number("write"))))
            else:
                db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db
        if not self._binding.complete:  # a new ledger gains its marks with its first rows
            with self.reading() as db:
                self._binding.record(db)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Wait for, then hold, a lock that its holder's death releases. It is not re-entrant."""
        if not self.postgresql:
            with filelock.FileLock(self.workspace / "locks" / digest(name)[:16], mode=0o600):
                yield
            return
        with self._advisory(name, shared=False, waiting=None):
            yield

    def delaying_erasure(self) -> AbstractContextManager[None]:
        """No case is erased during this block. Any number of processes may be in one at once."""
        take = self._advisory if self.postgresql else self._in_file
        return take("erasure", shared=True, waiting=None)

    def erasing(self, waiting: OnWait) -> AbstractContextManager[None]:
        """Wait until nothing delays erasure, and keep it so. `waiting` is told if it must wait."""
        take = self._advisory if self.postgresql else self._in_file
        return take("erasure", shared=False, waiting=waiting)

    @contextmanager
    def _in_file(self, name: str, *, shared: bool, waiting: OnWait) -> Iterator[None]:
        file = self.workspace / "locks" / name
        if not file.exists():
            file.touch(mode=0o600)

        def taken() -> bool:
            try:  # in short waits, since Ctrl-C cannot break into one
                (lock.acquire_read if shared else lock.acquire_write)(timeout=0.5)
            except filelock.Timeout:
                return False
            return True

        with closing(filelock.ReadWriteLock(file, is_singleton=False)) as lock:
            _wait_until(taken, waiting)
            yield

    @contextmanager
    def _advisory(self, name: str, *, shared: bool, waiting: OnWait) -> Iterator[None]:
        take = func.pg_try_advisory_lock_shared if shared else func.pg_try_advisory_lock
        release = func.pg_advisory_unlock_shared if shared else func.pg_advisory_unlock
        number = _lock_number(name)
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
            _wait_until(lambda: db.scalar(select(take(number))), waiting)
            try:
                yield
            finally:
                db.execute(select(release(number)))


def _wait_until(taken: Callable[[], object], waiting: OnWait) -> None:
    while not taken():
        if waiting:
            waiting()
            waiting = None
        time.sleep(0.05)


def _lock_number(name: str) -> int:
    return int(digest("sourcemark", name)[:15], 16)


def _sqlite(file: Path) -> Engine:
    if not file.exists():
        file.touch(mode=0o600)  # SQLite gives its journal the same mode
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"timeout": BUSY_SECONDS},
        hide_parameters=True,
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # The driver's own implicit transactions lose updates between two processes.
        connection.isolation_level = None
        # Turning WAL on fails at once, rather than waiting, when two processes try it together.
        with filelock.FileLock(file.parent / "locks" / "open", mode=0o600):
            connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = ON")  # not every build's default
        connection.execute("PRAGMA cache_size = -32000")
        connection.execute("PRAGMA wal_autocheckpoint = 10000")

    return engine


def _refuse_changes(engine: Engine) -> None:
    if engine.name == "postgresql":
        engine.update_execution_options(postgresql_readonly=True)
    else:
        event.listen(engine, "connect", lambda db, _: db.execute("PRAGMA query_only = ON"))


def _address(address: str) -> URL:
    expected = f"{URL_VARIABLE} must look like postgresql://user:password@host/database"
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise ConfigError(expected) from None
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise ConfigError(expected)
    return url


def _postgresql(url: URL) -> Engine:
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
            hide_parameters=True,
            pool_pre_ping=True,
            max_overflow=-1,
        )
    except ImportError:
        raise ConfigError("PostgreSQL needs the `postgres` extra of sourcemark") from None
