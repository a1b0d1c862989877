"""Bringing the tables `findings` and `documents`, in a user's database, up to a run's results."""

import os
import pickle
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from sourcemark.domain.chunks import chunks
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import sha256
from sourcemark.domain.urls import Url
from sourcemark.exports.findings.columns import LONG, ColumnKind
from sourcemark.exports.findings.sheets import DOCUMENTS, Columns, Sheets

# A hash of the row's other cells, so that a row is written only if it is not there already.
_KEY = "row_key"
_TYPES: dict[ColumnKind, Any] = {
    **{"text": sa.Text, "integer": sa.BigInteger, "date": sa.Date, "boolean": sa.Boolean},
    "decimal": sa.Numeric().with_variant(sa.Numeric(asdecimal=False), "sqlite"),
}
_LOCK = 0x736F757263656D  # any number, the same for every export
_BUSY_SECONDS = 60


def _table(name: str, columns: Columns) -> sa.Table:
    cells = (sa.Column(own, _TYPES[kind], index=own == "document") for own, kind in columns.items())
    return sa.Table(name, sa.MetaData(), *cells, sa.Column(_KEY, sa.Text, primary_key=True))


_TABLES = {"findings": _table("findings", LONG), "documents": _table("documents", DOCUMENTS)}


def checked(url: Url) -> Url:
    """The database that a user named, refused now rather than after the work is paid for."""
    if url.scheme == "sqlite":
        file = _address(url).database
        if file in (None, "", ":memory:"):
            raise ConfigError(f"{url} names no file; give one like sqlite:///results.db")
        path = Path(str(file)).expanduser().absolute()
        if not os.access(path.parent, os.W_OK):
            raise ConfigError(f"{url}: there is no folder {path.parent} that can be written to")
        url = Url(f"sqlite:///{path}")
        if not path.exists():
            return url
    with _transaction(url) as db:
        _check_tables(db, url)
    return url


def write(url: Url, sheets: Sequence[Sheets], left: Collection[str]) -> None:
    """Make the rows those of `sheets`, all or nothing. Those of the documents `left` stay."""
    if url.scheme == "sqlite" and not (file := Path(str(_address(url).database))).exists():
        file.touch(mode=0o600)
    with _transaction(url) as db:
        if url.scheme == "sqlite":
            db.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            db.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
        _check_tables(db, url)
        for table, rows in zip(_TABLES.values(), sheets, strict=True):
            table.create(db, checkfirst=True)
            _update(db, table, rows, left)


def _update(db: sa.Connection, table: sa.Table, rows: Sheets, left: Collection[str]) -> None:
    there = db.execute(sa.select(table.c[_KEY], table.c.document))
    stale = {key for key, document in there if document not in left}
    names, seen = list(rows.columns[table.name]), set()
    # New rows wait on disk until the stale ones are gone, or a user's unique index would object.
    with tempfile.TemporaryFile() as new:
        for _, row in rows.rows:
            cells = [_storable(row.get(name)) for name in names]
            if (key := sha256(repr(cells))[:32]) not in seen and key not in stale:
                pickle.dump([*cells, key], new)
            seen.add(key)
        for keys in chunks(stale - seen):
            db.execute(table.delete().where(table.c[_KEY].in_(keys)))
        new.seek(0)
        for some in chunks(pickle.load(new) for _ in seen - stale):
            db.execute(table.insert(), [dict(zip([*names, _KEY], e, strict=True)) for e in some])


def _storable(cell: object) -> object:
    """PostgreSQL's text can hold no NUL."""
    return cell.replace("\0", "\ufffd") if isinstance(cell, str) else cell


def _check_tables(db: sa.Connection, url: Url) -> None:
    present = sa.inspect(db)
    for name, table in _TABLES.items():
        if present.has_table(name):
            columns = {column["name"] for column in present.get_columns(name)}
            if lacking := [each for each in table.c.keys() if each not in columns]:  # noqa: SIM118
                raise ConfigError(
                    f'{url} has a table "{name}" that no export made: it lacks the column '
                    f'"{lacking[-1]}". Rename it, or name another database or schema'
                )


def _address(url: Url) -> sa.URL:
    url.check()
    try:
        address = sa.make_url(url.whole)
    except (sa.exc.ArgumentError, ValueError):
        examples = "sqlite:///results.db or postgresql://user@host/database"
        raise ConfigError(f"{url} is not a database's URL; give one like {examples}") from None
    return address.set(drivername="sqlite" if url.scheme == "sqlite" else "postgresql+psycopg")


@contextmanager
def _transaction(url: Url) -> Iterator[sa.Connection]:
    # Left to itself, SQLite's driver would create the tables outside the transaction.
    options: dict[str, Any] = {"timeout": _BUSY_SECONDS, "isolation_level": None}
    if url.scheme != "sqlite":
        options = {"connect_timeout": 10, "client_encoding": "utf8"}
    try:
        engine = sa.create_engine(
            _address(url), connect_args=options, hide_parameters=True, poolclass=sa.NullPool
        )
    except ImportError:
        raise ConfigError(f"{url} needs the `postgres` extra of sourcemark") from None
    try:
        with engine.begin() as db:
            yield db
    except sa.exc.DBAPIError as error:
        raise ConfigError(f"{url} cannot be written: {url.without_secrets(error.orig)}") from None
