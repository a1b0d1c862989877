"""`--out` with a database's URL."""

from datetime import date
from decimal import Decimal

import pytest
import sqlalchemy as sa

from support.desk import SPEC, bill


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, desk):
    if request.param == "sqlite":
        return "sqlite:///results.db"
    return request.getfixturevalue("new_postgres_database")().replace("@", ":quagga@")


def sql(url, *statements):
    engine = sa.create_engine(
        url.replace("postgresql", "postgresql+psycopg"), poolclass=sa.NullPool
    )
    with engine.begin() as db:
        *_, last = map(db.exec_driver_sql, statements)
        return last.all() if last.returns_rows else None


def numbers(url):
    return [
        n for (n,) in sql(url, "SELECT value FROM findings WHERE field LIKE 'inv%%' ORDER BY 1")
    ]


def test_the_tables_are_typed_and_follow_the_run_and_nothing_else_is_touched(desk, url):
    desk.write("spec.toml", SPEC + '[fields.due]\ntype = "date"\ndescription = "Due"')
    first, second, third = desk.bills(3)
    first.write_text(bill(0) + "Due: 2026-03-25")
    sql(url, "CREATE TABLE clients (name TEXT)", "INSERT INTO clients VALUES ('acme')")
    result = desk.cli("run", "inbox", "--spec", "spec.toml", "--workers", 1, "--out", url)
    assert result.exit_code == 0
    [(total, due)] = sql(url, "SELECT sum(amount), max(date) FROM findings")
    assert (total, due) in [(Decimal("304.50"), date(2026, 3, 25)), (304.5, "2026-03-25")]

    sql(url, "ALTER TABLE findings ADD booked INTEGER", "UPDATE findings SET booked = 1")
    before = sql(url, "SELECT * FROM findings")
    again = desk.cli("export", "--out", url, "--json")
    assert sql(url, "SELECT * FROM findings") == before

    second.write_text(bill(7))
    third.unlink()
    desk.run(out=url)
    assert numbers(url) == ["INV-0000", "INV-0007"]
    assert sql(url, "SELECT count(*) FROM documents") == [(2,)]
    assert sql(url, "SELECT * FROM clients") == [("acme",)]
    stored = b"".join(path.read_bytes() for path in desk.workspace.glob("*.*"))
    assert b"quagga" not in stored + (result.output + again.output).encode()


def test_since_writes_only_what_changed_and_a_failure_writes_nothing(desk, url):
    _, second, third = desk.bills(3)
    first = desk.run(out=url)
    second.rename(second.with_suffix(".md")).write_text(bill(7))
    third.unlink()
    desk.run()
    # The second table then refuses its new row.
    sql(url, "ALTER TABLE documents ADD own TEXT CHECK (coalesce(own, document) LIKE '%%.txt')")
    assert desk.cli("export", "--out", url).exit_code == 2
    assert numbers(url) == ["INV-0000", "INV-0001", "INV-0002"]

    sql(url, "ALTER TABLE documents DROP own")
    sql(url, "UPDATE findings SET value = 'own' WHERE value = 'INV-0000'")
    assert desk.cli("export", "--since", first.run, "--out", url).exit_code == 0
    assert numbers(url) == ["INV-0007", "own"]


def test_a_users_own_table_of_that_name_is_refused_before_the_run(desk, url):
    desk.bills(1)
    sql(url, "CREATE TABLE documents (document TEXT)")
    result = desk.cli("run", "inbox", "--spec", "spec.toml", "--out", url)
    assert result.exit_code == 2 and "no export made" in result.stderr
    assert "quagga" not in result.output and not desk.workspace.exists()
