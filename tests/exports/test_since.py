"""`export --since`, and the pruning of old exports."""

import os

import polars as pl
from pydantic import create_model

import sourcemark
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import decisions, runs
from sourcemark.pipeline.operations.decide import DecisionInput, approvals, decide_finding
from sourcemark.pipeline.operations.mcp import Browser
from sourcemark.pipeline.settings import NightlySettings
from sourcemark.pipeline.stages.export import publish
from sourcemark.testing import Error
from support.desk import SPEC, bill


def since(desk, summary, *words):
    rows = desk.findings("--since", summary.run, *words)
    return [(each["document"], each.get("status") or each["state"]) for each in rows]


def test_it_gives_every_row_of_what_changed_and_marks_what_went(desk):
    _, changed, deleted, *_ = desk.bills(4)
    lost = desk.write("inbox/brun/lost.txt", bill(20))
    first = desk.run()
    assert desk.run() and since(desk, first) == []
    changed.write_text(bill(1).replace("101", "999"))
    deleted.unlink()
    lost.unlink()  # a whole client: that is missing, not removed
    desk.write("inbox/acme/new.txt", bill(9))
    second = desk.run()
    found = [("acme/bill-0001.txt", "found")] * 2 + [("acme/new.txt", "found")] * 2
    assert since(desk, first) == [*found, ("acme/bill-0002.txt", "removed")]
    assert since(desk, first, "--documents")[2:] == [("acme/bill-0002.txt", "removed")]
    desk.cli("export", "--since", first.run, "--wide", "--out", "wide.parquet")
    assert list(pl.read_parquet("wide.parquet")["document.state"])[1:] == ["succeeded", "removed"]

    desk.run(confirm_removal="brun")
    assert since(desk, second) == [("brun/lost.txt", "removed")]
    assert desk.cli("export", first.run, "--since", second.run, "--out", "a.csv").exit_code == 2


def test_a_rerun_counts_as_a_change(desk, server):
    desk.bills(2)
    server.respond = lambda call: Error() if "INV-0001" in str(call.params) else None
    first = desk.run(engine="direct", max_attempts=1)
    server.respond = None
    sourcemark.rerun(failed=True, poll=0.01)
    assert {document for document, _ in since(desk, first)} == {"acme/bill-0001.txt"}


def test_a_decision_is_a_change_until_the_next_run_or_when_it_is_approved(desk):
    desk.bills(2)
    desk.write("spec.toml", 'second_approval = "total"\n' + SPEC)
    first, entered = desk.run(), DecisionInput("enter", "A", "Misread", entered="EUR 7.00")
    number, *_, total = (each["id"] for each in desk.findings())
    with Ledger(desk.workspace) as ledger:
        with ledger.reading() as db:
            run = runs.find(db)
        decide_finding(ledger, run, number, DecisionInput("reject", "A", "No"))
        decide_finding(ledger, run, total, entered)
        second = desk.run()
        assert since(desk, first) == [("acme/bill-0000.txt", s) for s in ("rejected", "found")]
        assert since(desk, second) == []
        with ledger.reading() as db:
            [name] = decisions.awaiting(db)
        approvals.answer(ledger, run, name, DecisionInput("accept", "B", "So it reads"))
    assert desk.findings("--since", second.run)[-1]["value"]["amount"] == "7.00"


def test_a_copy_changes_when_a_decision_on_its_original_makes_it_no_copy(desk):
    text = "Yarrow Ltd\nInvoice no: Y-1\nDate: 25 March 2026\nTotal: USD 318.00\n"
    desk.write("inbox/acme/a.txt", text)
    desk.write("inbox/acme/b.txt", f"{text}Thank you")
    desk.bills(1)
    first = desk.run(spec="invoice")
    number = create_model("Number", invoice_number=str)
    assert sourcemark.evidence(first.records(number)[1]).duplicate_of == "acme/a.txt"
    listed = Browser(desk.workspace).use_tool("list_documents", "acme", skip=0)["client_data"]
    assert (listed[1]["kind"], listed[1]["duplicate_of"]) == ("invoice", "acme/a.txt")
    with Ledger(desk.workspace) as ledger:
        with ledger.reading() as db:
            run = runs.find(db)
        entered = DecisionInput("enter", "A", "Misread", entered="Y-2")
        decide_finding(ledger, run, desk.findings()[0]["id"], entered)
    rows = desk.findings("--since", first.run, "--documents")
    assert {e["document"]: e["duplicate_of"] for e in rows} == {
        "acme/a.txt": None,
        "acme/b.txt": None,
    }


def test_old_exports_go_but_never_latest_nor_a_users_own_file(desk):
    desk.bills(1)
    folder = desk.workspace / "exports"

    def night(**settings):
        for path in folder.glob("*"):
            os.utime(path, (0, 0))
        name = desk.run().run
        with Ledger(desk.workspace) as ledger:
            publish(ledger, NightlySettings(**settings), name)
        return f"{name}-r1.jsonl"

    names = [night(), night(keep_days=0), night(keep_days=0)]
    desk.write(folder / "mine-r1.jsonl", "")
    assert len(list(folder.iterdir())) == 5
    last = night()
    assert {e.name for e in folder.iterdir()} == {names[-1], last, "latest.jsonl", "mine-r1.jsonl"}
