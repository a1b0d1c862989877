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

# For each format: a ledger that it wrote, and that ledger's export. Neither is ever rewritten.
FORMATS = Path(__file__).parent / "formats"


@pytest.mark.parametrize("revision", sorted(path.stem for path in FORMATS.glob("*.sql")))
def test_a_ledger_of_each_format_opens_whole(desk, revision):
    desk.workspace.mkdir()
    with closing(sqlite3.connect(desk.workspace / "ledger.sqlite")) as stored:
        stored.executescript((FORMATS / f"{revision}.sql").read_text("utf-8"))
    then = map(json.loads, (FORMATS / f"{revision}.jsonl").read_text("utf-8").splitlines())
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
