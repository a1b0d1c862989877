import io
import json
import os
import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace

import openpyxl
import pytest

import sourcemark
from sourcemark.testing import Error, Reply, default_reply
from sourcemark.web import pictures, site
from support import clients, paper, scripted
from support.desk import bill
from support.pages import Analyst, words
from support.proving import reply


def eventually(look, wanted):
    deadline = time.monotonic() + 120
    while wanted not in (page := look()).text:
        assert time.monotonic() < deadline, page.text
        time.sleep(0.1)
    return page


def test_findings_are_filtered_searched_paged_and_exported(desk, database, analyst):
    desk.bills(30)
    desk.write("inbox/société/Relevé.txt", "Invoice number: É-77\nTotal: EUR 4,200.00\n")
    desk.write("inbox/société/empty.txt", "Nothing of note.")
    desk.run()
    one = analyst()

    def values(**query):
        return [row[2] for row in one.open("/findings", **query).rows()]

    assert [len(values(page=number)) for number in (1, 2, 9)] == [50, 14, 14]
    assert values(q="RELEVE") == ["É-77", "EUR 4,200.00"]
    assert (
        values(q="4,200")
        == values(case="société", field="total", status="found")
        == ["EUR 4,200.00"]
    )
    assert values(q="bill-0007 total") == ["EUR 107.50"]
    assert values(q=desk.findings()[3]["id"]) == ["EUR 101.50"]
    assert values(q="%") == values(q=".*") == values(q="currency") == values(decided="yes") == []

    whole = one.http.get("/export?format=jsonl").text.splitlines()
    assert list(map(json.loads, whole)) == desk.findings()
    some = one.http.get("/export?format=jsonl&q=inv-0001").text
    assert json.loads(some) == desk.findings()[2]
    book = one.http.get("/export?format=xlsx&wide=1&status=not_stated").content
    sheet = openpyxl.load_workbook(io.BytesIO(book)).active
    assert [row[0] for row in sheet.values] == ["document", "société/empty.txt"]
    assert not list(desk.workspace.glob(".download*"))


def test_search_finds_a_date_or_an_amount_however_it_is_written(desk, analyst):
    desk.write("spec.toml", '[fields]\ntotal.type = "money"\nissue_date.type = "date"')
    desk.write("inbox/sought/a.txt", "Issue date: 2026-03-12\nTotal: EUR 1,250.00\n")
    desk.write("inbox/sought/b.txt", "Issue date: 2026-12-03\nTotal: EUR 11,250.00\n")
    desk.run()
    one = analyst()
    for typed in ("12 March 2026", "12 mars 2026", "1 250,00", "1.250,00 €", "EUR 1250"):
        [row] = one.open("/findings", q=f"sought {typed}").rows()
        assert "sought/a.txt" in " ".join(row)


def test_a_large_run_is_prepared_off_the_requests_path(desk, analyst, monkeypatch):
    monkeypatch.setattr(site, "SMALL_RUN", 0)
    monkeypatch.setattr(site, "SMALL_CASE", 0)
    desk.bills(2)
    earlier = desk.run().run
    desk.write("inbox/acme/bill-0001.txt", bill(7))
    desk.run()
    one = analyst()
    assert one.open("/findings").status == 200
    assert one.open("/findings", run=earlier).status == 202
    eventually(lambda: one.open("/findings", run=earlier), "INV-0001")
    eventually(lambda: one.open("/case", case="acme"), "INV-0007")
    compared = eventually(lambda: one.open("/compare"), "Caused by the file")
    assert ["acme/bill-0001.txt", "Total", "EUR 101.50", "EUR 107.50", "file"] in compared.rows()


@pytest.fixture
def partial(desk, server):
    desk.bills(3)
    server.respond = lambda call: Error("api_error") if "INV-0001" in call.text else None
    summary = desk.run(engine="batch", max_attempts=1)
    server.respond = None
    return summary


def test_the_rerun_button_sends_one_request_and_does_not_wait_for_it(server, partial, analyst):
    one = analyst()
    page = one.open(f"/runs/{partial.run}")
    assert "The run is partial, though" in one.open("/queue").text  # though it is empty
    assert partial.missing[0]["custom_id"] in page.text
    assert server.batches[0].id in page.text
    server.hold()
    one.send(page)
    one.send(page)
    assert "In progress" in eventually(lambda: one.open(page.url), "in progress").text
    assert [row[3] for row in one.open("/findings", q="bill-0001").rows()] == ["pending"] * 2
    server.release()
    eventually(lambda: one.open(page.url), "The answer is in")
    assert "Every document was read whole and answered" in one.open(page.url).text
    assert len(server.calls) == 4


@pytest.mark.xdist_group("forked")
def test_a_rerun_outlives_the_server_and_is_not_paid_for_twice(desk, server, partial):
    server.hold()
    with desk.start("review", "--port", 0) as process:
        try:
            one = Analyst(SimpleNamespace(address=process.stdout.readline().split()[-1]))
            page = one.send(one.open(f"/runs/{partial.run}"))
            eventually(lambda: one.open(page.url), "in progress")
        finally:
            process.terminate()
    server.release()
    assert sourcemark.rerun(partial.missing[0]["custom_id"]).status == "complete"
    assert len(server.calls) == 4


def test_the_rerun_button_says_when_there_is_no_key(server, partial, analyst, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    one = analyst()
    page = one.open(f"/runs/{partial.run}")
    one.send(page)
    eventually(lambda: one.open(page.url), "these pages have no API key")
    assert (sourcemark.status().revision, len(server.calls)) == (1, 3)


def test_an_earlier_runs_button_does_not_pay_for_what_a_later_run_has(
    desk, server, partial, analyst
):
    desk.run(engine="batch")
    one = analyst()
    assert "rerun it from there" in one.send(one.open(f"/runs/{partial.run}")).text
    assert len(server.calls) == 4


def test_an_unverified_finding_waits_and_cannot_be_accepted(desk, server, analyst):
    desk.bills(1)
    invented = [{"page": 1, "quote": "Total: EUR 999.00", "value": "EUR 999.00"}]
    server.respond = lambda call: Reply(reply(invoice_number=[], total=invented))
    desk.run(engine="direct")
    one = analyst()
    assert one.queue(kind="unverified") == [("unverified", "Total")]
    page = one.open("/queue/open")
    assert page.tree.xpath("//input[@name='choice']/@value") == ["select", "enter", "reject"]
    one.decide(page, "select", words="EUR 100.50")
    assert one.queue() == []


def test_the_calculator_says_what_it_cannot_price(desk, analyst):
    desk.bills(4)
    desk.run()
    one = analyst()
    assert one.open("/calculator").field("requests") == "4"
    assert "is not known" in one.open("/calculator", model="no-such-model").text
    assert one.open("/calculator", requests="80 000").status == 200
    assert "requests must be a whole number" in one.open("/calculator", requests="1.5").text.lower()


def test_a_chain_shows_each_link_and_which_is_broken(desk, server, analyst):
    desk.bills(1)
    desk.run(engine="batch")
    one = analyst()
    address = one.open("/case", case="acme").links("/chain")[1]

    def steps():
        items = one.open(address).tree.xpath("//ol[@class='chain']/li")
        return {words(item.find("h3")): item.get("class") or "verified" for item in items}

    assert steps() == dict.fromkeys(("Finding", "Attempt", "Prompt", "Source"), "verified")
    with closing(sqlite3.connect(desk.workspace / "ledger.sqlite")) as db, db:
        db.execute("UPDATE messages SET text = text || ' '")
    next(desk.workspace.glob("originals/*/*")).write_text("Another file")
    assert [name for name, state in steps().items() if state == "broken"] == ["Prompt", "Source"]


def test_a_pasted_attribution_is_checked(desk, analyst):
    desk.bills(2)
    desk.write("inbox/other/bill.txt", bill(9))
    desk.run()
    _, total, _, second, _, foreign = desk.findings()
    source, one = total["source_id"], analyst()
    form = one.open("/case/check", case="acme")
    for pasted, fault in (
        (total["id"], None),
        (json.dumps(total), None),
        (json.dumps(desk.json("report", "acme")["claims"][2]), None),
        (f"The total is EUR 100.50 [{source}]", None),
        (f"“Total: EUR 100.50” ({source}, page 1)", None),
        (f"The total is EUR 101.50 [{source}]", "has EUR 101.50"),
        (f"“Total: EUR 100.50” ({source}, page 2)", "is not on page 2"),
        (f"“Paid in full” {source}", "is not in a source"),
        (json.dumps(total | {"value": second["value"]}), "but the ledger has"),
        (json.dumps({"source_id": source, "value": second["value"]}), "has this value"),
        (foreign["id"], "belongs to another case"),
        ("f" * 20, "Nothing in this workspace"),
        ("The total is EUR 100.50", "cites nothing"),
        ('{"id": ', "is not one object"),
        ('{"sources": [1]}', "Each source needs"),
    ):
        outcome = words(one.send(form, pasted=pasted).tree.get_element_by_id("outcome"))
        assert outcome.startswith("This attribution does not" if fault else "No link is"), pasted
        assert (fault or "verified") in outcome


def test_an_investigation_shows_its_rounds_compactions_and_chains(desk, server, analyst):
    desk.write("inbox/acme/loan.txt", scripted.LOAN)
    desk.write("inbox/acme/statements.txt", scripted.statements(12, 24))
    desk.run()
    server.respond = scripted.statement_reader(12)
    result = sourcemark.run_investigation("acme", "What was lent?", context_budget=13_000)
    one = analyst()
    page = one.open(one.open("/investigations").links("/investigations/")[0])
    titles = page.tree.xpath("//svg//title/text()")
    assert sum(", system:" in each for each in titles) == result["rounds"]
    assert sum(each.startswith("Compaction") for each in titles) == result["compactions"] > 0
    assert "Established facts" in page.text

    chain = one.open(next(each for each in page.links("/investigations/") if "/claims/" in each))
    assert [words(each) for each in chain.tree.xpath("//ol/li/h3")] == [
        "Tool call",
        "Prompt",
        "Source",
    ]
    assert "broken" not in chain.text
    assert (
        "LN-20417"
        in one.open(chain.links(f"/investigations/{result['investigation']}/calls")[0]).text
    )
    assert one.open(page.links("/what-if")[0]).field("budget") == "13000"

    form, [claim] = one.open("/case/check", case="acme"), result["claims"]
    assert "No link is broken" in one.send(form, pasted=json.dumps(claim)).text
    forged = json.dumps(claim | {"text": "The principal is 50000 EUR"})
    assert "does not hold" in one.send(form, pasted=forged).text
    assert "Signed on 14 March 2025" in one.open("/case/timeline", case="acme").text


def test_a_claim_on_a_table_or_an_empty_search_has_no_broken_link(desk, server, analyst):
    def report(call):
        sources = [cited for cited, _ in scripted.records(call.text)]
        return scripted.use(
            "report", answer="No.", claims=[scripted.claim("Only listed", *sources)]
        )

    desk.bills(1)
    desk.run()
    desk.write("listed.csv", "Name,Status\nAcme,listed\n")
    search = scripted.use("search_text", phrase="fraud")
    look_up = scripted.use("look_up", table="listed", words="Acme")
    server.respond = scripted.in_turn([search, look_up], report)
    asked = ("--question", "Any fraud?", "--reference", "listed.csv")
    [claim] = desk.json("investigate", "acme", *asked)["claims"]
    assert [each["source_ids"][0].split(":")[0] for each in claim["sources"]] == ["case", "table"]
    one = analyst()
    form = one.open("/case/check", case="acme")
    assert "No link is broken" in one.send(form, pasted=json.dumps(claim)).text


def test_what_if_compares_the_four_strategies(desk, analyst):
    desk.settings("")
    one = analyst()
    lasted = {row[0]: row[2] for row in one.open("/what-if", rounds=100, window="100,000").rows()}
    assert lasted == {"No management": "26 of 100 rounds"} | dict.fromkeys(
        ("Window", "Summary", "Hybrid"), "all 100 rounds"
    )
    assert "budget must be at least" in one.open("/what-if", budget=10).text


def test_a_long_page_is_shown_around_its_quote(desk, analyst):
    filler = "".join(f"Line {number} of the terms.\n" for number in range(6000))
    desk.write("inbox/acme/long.txt", filler + bill(1) + filler)
    desk.run()
    one = analyst()
    page = one.finding("total")
    assert words(page.tree.xpath("//mark[contains(@class, 'value')]")[0]) == "EUR 101.50"
    assert "Line 5999 of" in page.text
    assert "Line 3000 of" not in page.text
    earlier = page.tree.xpath("//a[.='Earlier on this page']/@href")[0]
    assert "Line 5000 of" in one.open(earlier).text


def test_a_file_that_hangs_the_painter_costs_only_its_picture(tmp_path):

    os.mkfifo(never := tmp_path / "never-ends")
    (good := tmp_path / "good").write_bytes(paper.pdf(paper.lines("Total: EUR 1.00")))
    with pictures.PageRenderer(seconds=0.5) as painter:
        assert painter.png(never, 1) is None
    with pictures.PageRenderer() as painter:
        assert painter.png(good, 2) is None
        assert painter.png(good, 1).startswith(b"\x89PNG")


def test_two_runs_keep_their_own_dates_and_are_compared(desk, server, analyst):
    desk.write("spec.toml", clients.FIELDS)
    clients.file(desk, "acme/form", "Financial year: 03/04/2019")
    earlier = desk.run().run
    clients.file(desk, "acme/form", "Financial year: 05/06/2021")
    desk.run()
    one = analyst()
    timeline = one.open("/case/timeline", case="acme", run=earlier)
    assert any("2019-03-04" in words(each) for each in timeline.tree.xpath("//main//time"))
    *_, before, after, cause = one.open("/compare").rows()[-1]
    assert "2019-03-04" in before and "2021-05-06" in after and cause == "file"

    desk.run(engine="direct")
    desk.write("policy.md", "A financial year is never taken from a form.")
    server.respond = lambda call: default_reply(call, financial_year=[])
    desk.run(engine="direct")
    compared = one.open("/compare")
    assert "Caused by the policy" in compared.text and compared.rows()[-1][-1] == "policy"
