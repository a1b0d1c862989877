"""Runs, cases and costs in headless Chromium."""

import io
import json
import re
from functools import cache

import openpyxl
import pytest
from playwright.sync_api import expect

import sourcemark
from sourcemark.audit.verify import attributions
from sourcemark.cases.report import build
from sourcemark.cli.render import reports, terminal
from sourcemark.exports.reports import outline
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import runs
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.operations.rerun import send_again
from sourcemark.pipeline.operations.run import existing_context
from sourcemark.testing import Error
from support import paper
from support.clients import VERDICT, asks_for, file, two_clients
from support.desk import SPEC
from support.pages import Analyst, signed, words

pytestmark = pytest.mark.xdist_group("review-browser")

LINES = """
[fields.seller]
type = "text"

[fields.financial_year]
type = "date"

[fields.revenue]
type = "money"
scope = "case"
period = "financial_year"
"""


def go(page, address):
    page.goto(re.match(r"http://[^/]+/[^/]+", page.url)[0] + address)  # under the secret path
    return page.locator("main")


def stat(page, name):
    return page.locator(".stats > *", has_text=name).first


def test_copies_of_the_reports_and_exports_hold_and_altered_ones_do_not(
    desk, start, tab, monkeypatch, capsys
):
    desk.write("spec.toml", SPEC + LINES)
    first = paper.lines("Invoice number: INV-1042", "Seller: Fish & Sons")
    second = paper.lines("Total: EUR 1,250.75", "Financial year: 2025", "Revenue: USD 9,000.00")
    desk.write("inbox/acme/bill-7.pdf", paper.pdf(first, second))
    file(desk, "acme/letter", "Seller: Other Ltd\nTotal: EUR 80.00\nRevenue: USD 7,000.00")
    desk.run()
    review = start()
    page, one = tab(*signed(review, "/case?case=acme")), Analyst(review)
    # Each is checked against the same few stories, which need not be told again.
    monkeypatch.setattr(attributions, "explain", cache(attributions.explain))

    def holding(pasted):
        with Ledger(desk.workspace) as ledger, ledger.reading() as db:
            checker = attributions.AttributionChecker(ledger, db, runs.find(db), "acme")
            return [each for each in pasted if checker.check(each).holds]

    def written(command, name, *options):
        desk.cli(*command.split(), "--out", name, *options)
        return (desk.folder / name).read_bytes()

    def sheet(*options):
        book = openpyxl.load_workbook(io.BytesIO(written("export", "e.xlsx", *options)))
        return ["\t".join("" if c is None else str(c) for c in row) for row in book.active.values]

    report, markdown = desk.json("report", "acme"), written("report acme", "r.md").decode()
    with Ledger(desk.workspace) as ledger, ledger.reading() as db:
        sections = outline.of_case(build.of_case(db, runs.find(db), "acme"))
    [claims] = (each for each in sections if each.heading == "Claims")
    monkeypatch.setattr(terminal, "_PIPED_WIDTH", 44)
    reports.table(claims.blocks[1])
    wrapped = capsys.readouterr().out
    saved = page.context.new_page()
    saved.set_content(written("report acme", "r.html").decode())
    from_html = saved.locator("tr", has_text="1,250.75").all_inner_texts()
    copies = [markdown, wrapped, *from_html, *page.locator(".unfold summary").all_inner_texts()]
    copies += [json.dumps(each) for each in report["claims"]]
    copies += [line for line in markdown.splitlines() if "1,250.75" in line]
    for options in ((), ("--wide",)):
        lines = written("export", "e.csv", *options) + written("export", "e.jsonl", *options)
        copies += [e for e in (*lines.decode().splitlines(), *sheet(*options)) if "1250.75" in e]
    total = next(each for each in desk.findings() if each["field"] == "total")
    source = total["source_id"]
    copies += [f"The total is €1,250.75 ({source}, page 2)", "It is EUR 1,250.75 (bill-7.pdf)"]
    copies += [f"“Total: EUR 1,250.75” {source}", f"The seller is Fish & Sons [{source}]"]
    assert holding(copies) == copies

    of_total = [each for each in copies if "250.75" in each]
    altered = [each.replace("250.75", "250") for each in of_total]
    altered += [re.sub("EUR|€", "$", each) for each in of_total]
    altered += [each.replace("page 2", "page 1") for each in of_total if "page 2" in each]
    altered += [each.replace("bill-7.pdf", "letter.txt") for each in from_html]
    altered += [f"Seller: Other Ltd [{source}]", f"Total: USD 9,000.00 [{source}]"]
    altered += [json.dumps(report["claims"][0] | {"confidence": "inferred"})]
    assert holding(altered) == []

    for name in ("total", "seller"):
        one.decide(one.finding(f"bill-7 {name}", field=name), "reject")
    assert holding([*of_total, copies[-1]]) == []
    go(page, "/case/check?case=acme")
    page.get_by_label("Attribution", exact=True).fill(copies[-2])
    page.get_by_text("Check it").click()
    expect(page.locator("#outcome")).to_contain_text("a person has rejected or corrected")


def test_a_run_is_priced_resumed_rerun_and_partly_erased(desk, server, start, tab):
    two_clients(desk, VERDICT)
    desk.write("policy.md", "Take only what the document states. " * 100)
    server.respond = lambda call: (
        Error("api_error") if asks_for(call, "verdict") and "Calm" in call.text else None
    )
    run = desk.run(engine="batch", max_cost="0.0001", max_attempts=1).run
    review = start()
    page, one = tab(*signed(review, f"/runs/{run}")), Analyst(review)
    main = page.locator("main")
    page.get_by_role("button", name="Resume").click()
    expect(main).to_contain_text("The run paused before it was done")
    page.get_by_label("Cost cap").fill("50")
    page.get_by_role("button", name="Resume").click()
    expect(stat(page, "Missing")).to_contain_text(re.compile(r"1\s*1 case without a verdict"))
    expect(page.locator(".notice")).to_have_count(0)

    for each in list(desk.inbox.glob("*/*.txt")):  # as many new documents, of the same sizes
        desk.write(
            f"new/{each.parent.name}/{each.name}",
            each.read_text().replace("SA", "NV").replace("Ltd", "plc"),
        )
    estimate = desk.json("estimate", "new", "--spec", "spec.toml")
    calculator = one.open("/calculator")
    assert "the 2 verdicts come on top" in calculator.text
    assert calculator.field("requests") == str(estimate["requests"])
    shown = map(words, calculator.tree.find_class("chosen")[0].find_class("num"))
    expected = [float(usd) for costs in estimate["cost"].values() for usd in costs.values()]
    assert [float(cell[1:]) for cell in shown] == pytest.approx(expected, abs=0.0001)

    page.get_by_role("button", name="Rerun", exact=True).click()
    expect(main).to_contain_text("It failed again")
    server.respond = None
    assert sourcemark.rerun(failed=True).status == "complete"
    assert not one.open(f"/runs/{run}").tree.find_class("notice")

    calm = desk.findings()[0]["custom_id"]
    server.hold()
    with existing_context(desk.workspace, Observer()) as context:
        assert send_again(context, [calm], wait=False).status == "waiting"
    assert "EUR 3,800,000,000" in one.open("/queue").text
    server.release()
    assert sourcemark.rerun(calm).status == "complete"
    assert "EUR 3,800,000,000" in one.open("/queue").text

    assert desk.cli("forget", "calm", "--yes").exit_code == 0
    go(page, f"/runs/{run}")
    expect(stat(page, "Coverage")).to_contain_text("2 of 2 documents")
    figures = page.locator(".stats").inner_text()
    assert go(page, "/runs").locator(".stats").inner_text() == figures
