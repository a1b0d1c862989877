"""Records the current format's fixture: `python tests/support/ledger_format.py`.

It writes `tests/ledger/formats/NNNN.sql`, a small ledger, and `NNNN.jsonl`, its export. Run it
when a release's migration is final. A fixture that is there is never rewritten.
"""

import os
import sqlite3
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path
from unittest.mock import patch

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

from sourcemark.testing import Reply, Server
from support.desk import SPEC, Desk

FORMATS = Path(__file__).parents[1] / "ledger/formats"
_COMPARED = (
    'scope = "case"\n[[checks]]\nid = "small"\nmessage = "At most 101"\nsql = "total <= 101"\n'
)


def record(into):
    """Two bills that conflict, one that the model refuses, and an empty file. Gives the format."""
    with (
        tempfile.TemporaryDirectory(prefix="clients-") as folder,
        chdir(folder),
        Server(lambda call: Reply("", "refusal") if "INV-0002" in call.text else None) as server,
        patch.dict(os.environ, server.env),
    ):
        for name in [name for name in os.environ if name.startswith("SOURCEMARK_")]:
            del os.environ[name]
        desk = Desk(Path(folder))
        desk.write("spec.toml", SPEC + _COMPARED)
        desk.settings("[storage]\nkeep_originals = false\n")
        desk.bills(3)
        desk.write("inbox/acme/empty.txt", "")
        desk.run(engine="batch")
        desk.findings()
        with closing(sqlite3.connect(desk.workspace / "ledger.sqlite")) as db:
            [(revision,)] = db.execute("SELECT version_num FROM alembic_version")
            with (into / f"{revision}.sql").open("x", encoding="utf-8") as dump:
                dump.writelines(f"{line}\n" for line in db.iterdump())
        (into / f"{revision}.jsonl").write_bytes(Path("exported.jsonl").read_bytes())
    return revision


if __name__ == "__main__":
    try:
        print(f"Recorded format {record(FORMATS)} in {FORMATS}")
    except FileExistsError as error:
        sys.exit(f"{error.filename} is there already. Delete it only if its format is unreleased.")
