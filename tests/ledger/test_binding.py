"""A workspace opens with its own ledger, wherever that is, and with no other."""

import shutil

import pytest

from sourcemark.ledger.identity import FILE, URL_VARIABLE

RUN = ("run", "inbox", "--spec", "spec.toml", "--workers", 1)
# The first format kept no record of the ledger.
AGES = pytest.mark.parametrize("recorded", [True, False], ids=["recorded", "first format"])


def used(desk, recorded):
    desk.bills(2)
    desk.run()
    if not recorded:
        (desk.workspace / FILE).unlink()


def refusal(desk):
    """What commands say as they refuse, having changed nothing."""

    def files():
        return {path: path.read_bytes() for path in desk.workspace.rglob("*") if path.is_file()}

    before = files()
    results = [desk.cli(*words) for words in (RUN, ("forget", "acme", "--yes"), ("status",))]
    assert [each.exit_code for each in results] == [2, 2, 2]
    assert all("sourcemark bind" in each.stderr for each in results)
    assert files() == before
    return results[0].stderr


@AGES
def test_a_lost_emptied_or_swapped_file_is_refused_until_it_is_restored(desk, recorded):
    used(desk, recorded)
    file = desk.workspace / "ledger.sqlite"
    backup = file.rename(desk.folder / "backup")
    assert "ledger.sqlite" in refusal(desk)
    assert not desk.json("doctor")["ok"]
    desk.write("inbox/acme/bill-0000.txt", "Another"), desk.write("inbox/acme/bill-0001.txt", "Yet")
    desk.run(workspace="other")
    shutil.copy(desk.folder / "other/ledger.sqlite", file)
    assert "another workspace's" in refusal(desk)
    file.write_bytes(b"")
    assert desk.cli(*RUN).exit_code == 2
    shutil.copy(backup, file)
    desk.workspace.rename(desk.folder / "moved")
    assert desk.cli("status", "--workspace", "moved").exit_code == 0


@AGES
def test_postgresql_is_refused_over_sqlite_until_bound(
    desk, monkeypatch, new_postgres_database, recorded
):
    used(desk, recorded)
    monkeypatch.setenv(URL_VARIABLE, new_postgres_database())
    assert "its own file ledger.sqlite" in refusal(desk)
    assert desk.cli("bind").exit_code == desk.cli(*RUN).exit_code == 0
    monkeypatch.delenv(URL_VARIABLE)
    assert "is not set" in refusal(desk)


@AGES
def test_only_the_same_postgresql_database_will_do_by_any_name(
    desk, monkeypatch, new_postgres_database, recorded
):
    url = new_postgres_database()
    monkeypatch.setenv(URL_VARIABLE, url.replace("@", ":hush@"))
    desk.settings("[storage]\nkeep_originals = false")
    used(desk, recorded)
    monkeypatch.delenv(URL_VARIABLE)
    said = refusal(desk)
    assert URL_VARIABLE in said and (url.partition("@")[2] in said) == recorded
    monkeypatch.setenv(URL_VARIABLE, new_postgres_database().replace("@", ":hush@"))
    said += refusal(desk)
    monkeypatch.setenv(URL_VARIABLE, url.replace("@127.0.0.1", ":hush2@localhost"))
    assert desk.cli("status").exit_code == 0
    assert "hush" not in said + (desk.workspace / FILE).read_text()
