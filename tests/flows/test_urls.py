"""A night's `out`, and a password that is typed in Prefect's form."""

import sqlite3
from contextlib import closing

import pytest

from support.desk import bill

pytestmark = pytest.mark.xdist_group("prefect")


def test_a_night_writes_its_database_and_a_typed_password_is_written_over(served):
    served.desk.write(served.inbox / "acme/bill.txt", bill(61))
    settings = (served.desk.workspace / "sourcemark.toml").read_text()
    served.desk.settings(settings.replace('engine = "batch"', 'out = "sqlite:///night.db"'))
    typed = served.trigger("manual", paths=["s4://me:quagga@host/inbox"], spec="spec.toml")
    night = served.trigger("nightly")
    assert "s4://me@host/inbox" in served.ending(typed)["message"]
    assert "quagga" not in str(served.flow_run(typed))
    assert served.ending(night)["name"] == "Completed"
    with closing(sqlite3.connect(served.desk.folder / "night.db")) as db:
        assert db.execute("SELECT document FROM documents").fetchall() == [("acme/bill.txt",)]
