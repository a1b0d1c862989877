"""The migrations build the tables that the code uses, and every earlier ledger opens."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from sourcemark import ConfigError
from sourcemark.domain.decisions import as_answered
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store.files.documents import get_reading
from support import ledger_format

# For each format: a ledger that it wrote, and that ledger's export. Neither is ever rewritten.
FORMATS = Path(__file__).parent / "formats"


@pytest.mark.parametrize("revision", sorted(path.stem for path in FORMATS.glob("*.sql")))
def test_a_ledger_of_each_format_opens_whole(desk, revision):
    opens_whole(desk, FORMATS, revision)


def test_the_current_format_can_be_recorded(desk):
    opens_whole(desk, desk.folder, ledger_format.record(desk.folder))


def opens_whole(desk, folder, revision):
    desk.workspace.mkdir()
    with closing(sqlite3.connect(desk.workspace / "ledger.sqlite")) as stored:
        stored.executescript((folder / f"{revision}.sql").read_text("utf-8"))
    then = map(json.loads, (folder / f"{revision}.jsonl").read_text("utf-8").splitlines())
    for before, now in zip(then, desk.findings(), strict=True):
        assert {key: as_answered(now)[key] for key in before} == before
    assert desk.cli("verify", "--workers", 1).exit_code == 0


def test_the_migrations_and_the_tables_agree(desk, database):
    with Ledger(desk.workspace) as ledger, ledger.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), t.metadata) == []


def test_a_ledger_from_a_later_release_is_refused_and_left_as_it_is(desk):
    with Ledger(desk.workspace) as ledger, ledger.writing() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(ConfigError, match="upgrade"):
        Ledger(desk.workspace)


def test_old_readings_get_the_category_that_their_reasons_gave(desk):
    desk.workspace.mkdir()
    with closing(sqlite3.connect(desk.workspace / "ledger.sqlite")) as stored:
        stored.executescript(
            (FORMATS / "0001.sql").read_text("utf-8")
            + "UPDATE readings SET error = 'it cannot be opened: Permission denied' WHERE id = 1;"
            + "UPDATE readings SET partial = 1, retryable = 1 WHERE id = 2;"
        )
    with Ledger(desk.workspace) as ledger, ledger.reading() as db:
        categories = [get_reading(db, number).category for number in (1, 2, 3)]
    assert categories == ["permission", "transient", None]
