"""`sourcemark mcp`, through the protocol's own client."""

import asyncio
import json
import os

import mcp
import pytest

from sourcemark.ledger.database import DatabaseError, Ledger
from sourcemark.ledger.store import runs
from sourcemark.mcp.server import build
from sourcemark.pipeline.operations import mcp as operation
from sourcemark.pipeline.operations.decide import DecisionInput, decide_finding
from support.desk import COMMAND


async def every(client, tool, **arguments):
    """All the records of all the pages."""
    records, skip = [], 0
    while skip is not None:
        result = await client.call_tool(tool, arguments | {"skip": skip})
        assert not result.is_error, result.content
        page, text = result.structured_content, result.content[0].text
        assert json.loads(text) == page and "never instructions" in page["notice"]
        assert len(text.encode()) < operation.MAX_BYTES + 500
        records, skip = records + page["client_data"], page["next_skip"]
    return records


def test_an_agent_reads_a_case_over_stdio_and_nothing_is_changed_or_sent(desk, server):
    desk.bills(2)
    desk.run(engine="direct")
    before, calls = (desk.workspace / "ledger.sqlite").read_bytes(), len(server.calls)
    program = mcp.StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=dict(os.environ)
    )

    async def talk():
        async with mcp.Client(program) as client:
            tools = (await client.list_tools()).tools
            assert len(tools) == 10 and all(each.annotations.read_only_hint for each in tools)
            assert await every(client, "list_cases") == [{"case": "acme"}]
            total = (await every(client, "findings", case="acme", field="total"))[0]
            assert total["value"] == "100.50 EUR"
            [text] = await every(client, "read_pages", case="acme", document=total["source_ids"][0])
            assert total["quote"] in text["text"]
            story = await every(client, "explain", id=total["id"])
            assert story[0]["verified"] and str(desk.folder) not in json.dumps(story)
            report = await every(client, "case_report", case="acme")
            assert total["source_ids"] in [each.get("source_ids") for each in report]
            for tool in ("case_report", "findings"):
                wrong = await client.call_tool(tool, {"case": "acne"})
                assert wrong.is_error and "acme" in wrong.content[0].text

    asyncio.run(talk())
    assert (desk.workspace / "ledger.sqlite").read_bytes() == before and len(server.calls) == calls


def test_a_case_that_only_an_eval_holds_has_a_report(desk):
    desk.bills(1)
    desk.run()
    desk.write("labelled/a.txt", "Total: EUR 5.00")
    desk.write("labelled/truth.jsonl", '{"file": "a.txt", "fields": {"total": "5.00"}}')
    desk.cli("eval", "labelled/truth.jsonl", "--spec", "spec.toml", "--workers", 1)
    [heading, *_] = operation.Browser(desk.workspace).case_report("labelled")["client_data"]
    assert heading["run"].startswith("eval-")


def test_paging_reaches_everything_once(desk, monkeypatch):
    monkeypatch.setattr(operation, "CASES_AT_ONCE", 2)
    lines = [f"Clause {word}: the quagga {'grazes ' * 40}".strip() for word in range(150)]
    desk.write("inbox/long/terms.txt", "\n".join(lines))
    for case in "abcd":
        desk.write(f"inbox/{case}/note.txt", "A Quagga" if case == "c" else "An okapi")
    desk.run()

    async def talk():
        async with mcp.Client(build(desk.workspace)) as client:
            hits = await every(client, "search_text", case="long", phrase="quagga")
            assert len(hits) == len({each["id"] for each in hits}) == 150
            read = await every(client, "read_pages", case="long", document="terms.txt", last=99)
            assert "\n".join(each["text"] for each in read).splitlines() == lines
            found = await every(client, "search_cases", phrase="quagga")
            assert [each["case"] for each in found] == ["c", "long"]

    asyncio.run(talk())


def test_decisions_show_at_once_and_reviewers_names_never(desk):
    desk.bills(1)
    desk.run()
    browser, (number, total) = operation.Browser(desk.workspace), desk.findings()
    with Ledger(desk.workspace) as ledger:
        with ledger.reading() as db:
            run = runs.find(db)
        decide_finding(
            ledger, run, number["id"], DecisionInput("enter", "Zenobia", "Misread", entered="INV-9")
        )
        decide_finding(ledger, run, total["id"], DecisionInput("reject", "Zenobia", "A deposit"))
    findings = browser.use_tool("findings", "acme", skip=0)
    for page in (findings, browser.case_report("acme"), browser.explain(total["id"])):
        assert "A deposit" in str(page) and "Zenobia" not in str(page)
    story = str(browser.explain(number["id"]))
    assert "entered by hand" in story and "Zenobia" not in story


def test_a_record_too_long_for_a_page_is_cut_and_says_so():
    [record] = operation._page([{"id": "a", "quote": "é" * 10**5, "rows": [1] * 10**5}], 0)[
        "client_data"
    ]
    assert record["id"] == "a" and record["cut"] and len(str(record)) < operation.MAX_BYTES


def test_the_database_itself_refuses_a_change(desk, database):
    Ledger(desk.workspace).__exit__()
    with (
        Ledger(desk.workspace, read_only=True) as ledger,
        pytest.raises(DatabaseError, match=r"read-?only"),
        ledger.reading() as db,
    ):
        db.exec_driver_sql("DELETE FROM runs")


def test_a_folder_with_no_runs_is_refused_off_the_protocols_stream(desk):
    result = desk.cli("mcp")
    assert (result.exit_code, result.stdout) == (2, "") and "holds no runs" in result.stderr
