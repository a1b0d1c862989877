"""Work that every new ledger would repeat, done once in each test process.

A command in a new interpreter takes none of these shortcuts.
"""

from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from unittest.mock import patch

from sqlalchemy import Engine, event, inspect

from sourcemark.ledger import database, migrations
from sourcemark.pipeline.operations import read, run
from sourcemark.pipeline.operations.evidence import verify


def replayed(upgrade):
    """The first empty database of each kind is migrated. The rest get the SQL that this ran."""
    scripts = {}

    def upgrade_or_replay(db):
        if inspect(db).get_table_names():
            return upgrade(db)
        if script := scripts.get(db.dialect.name):
            for statement, parameters in script:
                db.exec_driver_sql(statement, parameters)
            return None
        script = []

        def record(_db, _cursor, statement, parameters, *_):
            if not statement.lstrip().startswith(("SELECT", "PRAGMA")):
                script.append((statement, parameters))

        event.listen(db, "after_cursor_execute", record)
        upgrade(db)
        event.remove(db, "after_cursor_execute", record)
        scripts[db.dialect.name] = script
        return None

    return upgrade_or_replay


def copied(open_sqlite):
    """A new SQLite ledger starts as a copy of an empty one, in a fifth of a replay's time."""

    @cache
    def empty():
        with TemporaryDirectory() as folder:
            Path(folder, "locks").mkdir()
            engine = open_sqlite(file := Path(folder, "empty"))
            with engine.begin() as db:
                db.exec_driver_sql("BEGIN")
                migrations.upgrade(db)
            engine.dispose()
            return file.read_bytes()

    def copy_and_open(file):
        with lock:
            if not file.exists():
                content = empty()
                open_sqlite(file)  # which makes the file, with its mode
                file.write_bytes(content)
        return open_sqlite(file)

    lock = Lock()
    return copy_and_open


class SharedStatements(dict):
    """SQLAlchemy's compiled statements, kept for each kind of database and not for each engine."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


@contextmanager
def shared_connections():
    """Ledgers on one PostgreSQL database share a pool, since each new connection is a process."""
    connect = database._postgresql

    @cache
    def pooled(url):
        engine = connect(url)
        stack.callback(engine.dispose)
        return engine

    def borrow(url):
        engine = pooled(url).execution_options()  # so that read-only holds for one ledger alone
        engine.dispose = lambda: None
        return engine

    with ExitStack() as stack, patch.object(database, "_postgresql", borrow):
        yield


def install(*, copy=True):
    # A worker takes a second to start, so a test that wants more than one asks for them.
    for module in (read, run, verify):
        module.usable_cores = lambda: 1
    if copy:
        database._sqlite = copied(database._sqlite)
    statements = SharedStatements()
    migrations.upgrade = replayed(migrations.upgrade)

    @event.listens_for(Engine, "engine_connect")
    def share(db):
        db.execution_options(compiled_cache=statements)
