"""Audit, verify and forget cover verdicts, syntheses, conflicts, decisions and investigations."""

from sqlalchemy import Text

import sourcemark
from sourcemark.ledger.chain.seals import sealed_columns
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import runs
from sourcemark.pipeline.operations.decide import DecisionInput, decide_finding
from support.desk import SPEC
from support.forging import faults, files_in, holding, reseal, rewrite_history, sql
from support.scripted import LOAN, in_turn, reporting, use

JUDGED = f"""{SPEC}scope = "case"

[[checks]]
id = "small"
message = "Too much"
expression = "total < 1000"

[verdict]
"""
MARKERS = ("zenobia", "quagga", "48213.77", "48,213.77", "31415.92", "LN-20417")


def all_kinds_of_work(desk, server):
    """Each case has a verdict, and zenobia has everything else too. Gives her two custom_ids."""
    desk.write("spec.toml", JUDGED)
    desk.bills(1)
    desk.write("inbox/zenobia/loan.txt", f"{LOAN}Total: EUR 7.00\n")
    desk.write("inbox/zenobia/bill.txt", "Invoice number: QUAGGA-1\nTotal: EUR 31,415.92\n")
    desk.run(engine="batch")
    report = desk.json("report", "zenobia")
    [unstated] = (each for each in desk.findings() if each["status"] == "not_stated")
    with Ledger(desk.workspace) as ledger:
        with ledger.reading() as db:
            run = runs.find(db)
        ruling = DecisionInput("select", "A reviewer", "The quagga's loan", words="LN-20417")
        decide_finding(ledger, run, unstated["id"], ruling)
    server.respond = in_turn(
        [use("read_pages", document="loan.txt"), use("scratchpad", phase="report")],  # a summary
        reporting("It is 48213.77 EUR", "Principal"),
    )
    assert sourcemark.run_investigation("zenobia", "What did the quagga borrow?")["claims"]
    server.respond = None
    return {
        "verdicts": report["verdict"]["custom_id"],
        "syntheses": report["synthesis"]["custom_id"],
    }


def test_all_of_it_is_in_its_case_s_bundle_and_goes_with_its_case(desk, server, database):
    custom_ids = all_kinds_of_work(desk, server)
    assert not faults(desk)
    for name, case in [("its", "zenobia"), ("other", "acme")]:
        desk.cli("audit", "--out", name, "--case", case)
        result = desk.json("verify", name)
        assert (result["faults"], result["notes"]) == ([], [])
    its = files_in(desk.folder / "its")
    tables = ("verdicts", "syntheses", "flags", "decisions", "tool_calls", "investigation_reports")
    assert {f"records/{table}.jsonl" for table in tables} <= its.keys()
    assert any(name.endswith("investigation-scratchpad.md") for name in its)
    assert b"the quagga borrow?" in its["records/investigations.jsonl"]
    assert b"<result call_id" in its["records/tool_views.jsonl"]
    other = b"".join(files_in(desk.folder / "other").values()).decode().lower()
    assert [each for each in MARKERS if each.lower() in other] == []

    for table, custom_id in custom_ids.items():
        story = desk.json("explain", custom_id)
        assert story["verified"] and story["records"][-1]["table"] == table
        assert story["id"].encode() in its["requests.jsonl"]
        assert "zenobia" in desk.cli("explain", story["id"]).stdout

    desk.cli("forget", "zenobia", "--yes")
    assert holding(desk, *MARKERS) == [] and not faults(desk)
    after = desk.json("status")
    assert (after["conflicts"]["open"], after["checks"]) == (
        0,
        {"pass": 1, "fail": 0, "unknown": 0},
    )
    assert [each["case"] for each in desk.json("report")["verdicts"]] == ["acme"]
    assert desk.cli("audit", "--out", "later").exit_code == 0 and not faults(desk, "later")
    assert desk.run(engine="batch").requests["sent"] == 0


def test_a_change_to_any_of_it_is_named(desk, server):
    all_kinds_of_work(desk, server)
    desk.cli("audit", "--out", "bundle")
    result = desk.json("verify", "bundle")
    assert (result["faults"], result["notes"]) == ([], [])
    [scratchpad] = desk.workspace.rglob("investigation-scratchpad.md")
    for path in (scratchpad, *desk.folder.glob("bundle/cases/**/investigation-scratchpad.md")):
        path.write_text("All is well.")
    stated = desk.folder / "bundle/findings.jsonl"
    stated.write_text(stated.read_text().replace("A reviewer", "Another"))
    (desk.folder / "bundle/records/verdicts.jsonl").unlink()
    reseal(desk.folder / "bundle")
    found = faults(desk, "bundle")
    assert "scratchpad.md: it was changed" in found and "not what was proved and decided" in found
    assert "records/verdicts.jsonl: it does not hold what the revision sealed" in found

    sql(
        desk,
        "DELETE FROM run_verdicts WHERE \"case\" = 'acme'",
        'UPDATE verdicts SET body = replace(body, \'"source_ids":["\', \'"source_ids":["0\')',
        "UPDATE syntheses SET body = replace(body, 'QUAGGA', 'OKAPI')",
        "DELETE FROM run_flags WHERE outcome = 'fail'",
        "UPDATE decisions SET start = start + 1",
        "UPDATE tool_calls SET raw = replace(replace(raw, '48213', '18213'), '48,213', '18,213')",
    )
    found = faults(desk)
    for table in ("verdicts", "syntheses", "decisions", "tool_calls"):
        assert f"of {table} is not what event" in found
    assert "case acme: its verdict is not the one" in found and "scratchpad.md: it was" in found
    assert "a conflict or a failed check was added to it or removed" in found
    rewrite_history(desk)
    found = faults(desk)
    assert "which is not in the case" in found and "is not borne out by the tool calls" in found
    assert "the decision on invoice_number: the quote is not on page 1" in found


def test_every_table_is_one_that_erasure_and_verification_know():
    """A new table needs a `case` column and a seal, or a place in `erasure.py` and in this list."""
    by_case = {table.name for table in t.of_cases()}
    assert t.metadata.tables.keys() - by_case == {
        *("files", "readings", "contents", "documents", "jobs", "job_requests", "proofs"),
        *("findings", "members", "requests", "messages", "wants", "attempts", "replies"),
        *("cuts", "parts", "pictures", "envelopes", "runs"),
        *("models", "probabilities", "routes"),
        # These hold nothing about any one case.
        *("events", "specs", "revisions", "rosters", "batches", "erasures", "bars", "omissions"),
        *("assessments", "schedules", "absences", "published", "nights"),
    }
    unsealed = {
        f"{table.name}.{column.name}"
        for table in t.of_cases()
        for column in table.c
        if isinstance(column.type, Text) and column.name not in sealed_columns(table.name)
    }
    assert unsealed == {"run_flags.case", "run_flags.outcome", "run_verdicts.case"} | {
        f"arrivals.{name}" for name in ("location", "case", "sha256", "at")
    }
