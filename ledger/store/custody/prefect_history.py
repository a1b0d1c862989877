"""Taking a case's names and paths out of the database of the workspace's own Prefect server.

It works on the file, so it is the same whether that server runs or not. Prefect's API can neither
edit an event or a state nor wipe what it deletes.
"""

import json
import logging
import re
import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from sqlalchemy import URL, NullPool, create_engine, inspect

from sourcemark.ledger.database import BUSY_SECONDS, Db
from sourcemark.ledger.store.custody.vacuum import compact_sqlite
from sourcemark.ledger.store.erased import BLANK, composed

HOME = "prefect"
# The server, as `serve` sets it, stores what it hears within a second, and a flow run sends its
# log within two.
_LATE_SECONDS = 5
# Where Prefect keeps what people typed and what flow runs said.
_COLUMNS = {
    "flow_run": ("name", "parameters", "tags", "job_variables"),
    "flow_run_state": ("message", "data"),
    "task_run_state": ("message", "data"),
    "log": ("message",),
    "artifact": ("data", "description"),
    "artifact_collection": ("data", "description"),
    "events": ("resource", "related", "payload"),
    "event_resources": ("resource",),
    "automation_bucket": ("last_event",),
    "automation_event_follower": ("follower",),
    "composite_trigger_child_firing": ("child_firing",),
}
# Prefect cannot load a record without these, and they are its own words, whatever a case is called.
_OWN_KEYS = re.compile(r"(.*[._-])?(id|role|type|event|occurred|received|follows|state-name)")


class Mentions:
    """What names the erased cases: those words, unless as a part of another case's name."""

    def __init__(self, cases: Iterable[str], paths: Iterable[str], others: Collection[str]) -> None:
        self._cases = {composed(case) for case in cases}
        named = _any_of(self._cases)
        unnamed = {path for path in map(composed, paths) if not named.search(path)}
        self._words = _any_of(self._cases | unnamed)
        self._others = _any_of(name for name in map(composed, others) if named.search(name))

    def without(self, value: Any) -> Any:
        """A line that mentions one goes whole, since it may name a file too."""
        if isinstance(value, list):
            return [self.without(each) for each in value]
        if isinstance(value, dict):
            asked = isinstance(case := value.get("case"), str) and self.without(case) != case
            rest = {k: v if _OWN_KEYS.fullmatch(k) else self.without(v) for k, v in value.items()}
            return rest | {"question": BLANK} if asked and value.get("question") else rest
        if not isinstance(value, str):
            return value
        try:  # a column's JSON, or a table's inside that
            inner = json.loads(value) if value.startswith(("{", "[", '"')) else None
        except ValueError:
            inner = None
        if inner is not None:
            return value if (clean := self.without(inner)) == inner else json.dumps(clean)
        return "\n".join(BLANK if self._in(line) else line for line in value.split("\n"))

    def _in(self, line: str) -> bool:
        return bool(self._words.search(self._others.sub("", composed(line))))


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    # A number or a short word is a name only in a path or in quotes: "12 of 15" names no case 12.
    patterns = (
        rf"(?<![^/\"']){re.escape(word)}(?![^/\"'])"
        if len(word) < 4 or word.isdigit()
        else rf"(?<![^\W_]){re.escape(word)}(?![^\W_])"
        for word in sorted(words, key=len, reverse=True)
    )
    return re.compile("|".join(patterns) or "(?!)")


def erase(workspace: Path, mentions: Mentions) -> bool:
    """False if another process kept reading for so long that old pages may remain."""
    file = workspace / HOME / "prefect.db"
    if not file.exists():
        return True
    url = URL.create("sqlite", database=str(file))
    options: dict[str, Any] = {"connect_args": {"timeout": BUSY_SECONDS}, "hide_parameters": True}
    engine = create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT", **options)
    with engine.connect() as db:
        tables = _COLUMNS.keys() & inspect(db).get_table_names()
        if "flow_run" in tables and _is_busy(db):
            time.sleep(_LATE_SECONDS)
        for table in tables:
            there = {each["name"] for each in inspect(db).get_columns(table)}
            for column in there.intersection(_COLUMNS[table]):
                _blank(db, table, column, mentions)
        if {"log", "flow_run"} <= tables:
            # Given the case's own folder, a run's warnings name its files without the case.
            given = f"SELECT id FROM flow_run WHERE instr(parameters, '{BLANK}')"
            warned = f"level >= {logging.WARNING} AND flow_run_id IN ({given})"
            db.exec_driver_sql(f"UPDATE log SET message = '{BLANK}' WHERE {warned}")
        return compact_sqlite(db)


def _is_busy(db: Db) -> bool:
    lately = f"updated > datetime('now', '-{2 * _LATE_SECONDS} seconds')"
    query = f"SELECT count(*) FROM flow_run WHERE state_type = 'RUNNING' OR {lately}"
    return bool(db.exec_driver_sql(query).scalar())


def _blank(db: Db, table: str, column: str, mentions: Mentions) -> None:
    rows = db.exec_driver_sql(f"SELECT rowid, {column} FROM {table}")
    changes = [(new, row, old) for row, old in rows if (new := mentions.without(old)) != old]
    if changes:
        change = f"UPDATE {table} SET {column} = ? WHERE rowid = ? AND {column} = ?"
        db.exec_driver_sql(change, changes)
