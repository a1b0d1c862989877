"""The migrations build the tables that the code uses."""

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from sourcemark import ConfigError
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.schema import whole_schema


def test_the_migrations_and_the_tables_agree(desk, database):
    with Ledger(desk.workspace) as ledger, ledger.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), whole_schema()) == []


def test_a_ledger_from_a_later_release_is_refused_and_left_as_it_is(desk):
    with Ledger(desk.workspace) as ledger, ledger.writing() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(ConfigError, match="upgrade"):
        Ledger(desk.workspace)
