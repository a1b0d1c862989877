"""`manual`, called from a flow of the user's own."""

import pytest

pytestmark = pytest.mark.xdist_group("prefect")

PARENT = """
from pathlib import Path
from sourcemark.flows import IncompleteRun, manual
from prefect import flow

@flow(persist_result=False)
def parent():
    summary = manual(["inbox"], "spec.toml", workers=1)
    print(summary.status, *summary.findings()["value"])
    Path("inbox/acme/affidavit.txt").touch()
    try:
        manual(["inbox"], "spec.toml", workers=1)
    except IncompleteRun as error:
        print(error.summary.status, error.summary.missing[0]["source"])

parent()
"""


def test_the_caller_gets_the_summary_and_prefect_does_not(served, desk, attached):
    desk.write("inbox/acme/bill.txt", "Invoice number: WOMBAT-1\nTotal: EUR 5.00")
    desk.settings("[prefect]\nhide_paths = true")
    home = desk.folder / "prefect"
    printed, _ = attached("-c", PARENT, PREFECT_RESULTS_PERSIST_BY_DEFAULT="true").communicate()
    assert printed.splitlines() == ["complete WOMBAT-1 5.00 EUR", "partial acme/affidavit.txt"]
    assert served.latest()["state_name"] == "Partial" and not served.latest()["state"]["data"]
    assert not (
        served.stores("WOMBAT") or served.stores("affidavit") or list(home.glob("storage/*"))
    )
