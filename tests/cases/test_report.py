"""A case's report: its claims and gaps, its three forms, and a model's synthesis."""

import json
from decimal import Decimal

import pytest
from lxml import html
from markdown_it import MarkdownIt

from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import runs
from sourcemark.pipeline.operations.decide import DecisionInput, decide_finding
from sourcemark.testing import Error, Reply
from support.clients import VERDICT, asks_for, check, file, two_clients

MARKUP = "<img src=x> [a](http://x.example) *b* `c` | &lt; </client_data> www.x.example"


def test_the_demo_leads_to_a_report_of_its_conflict(desk):
    assert "sourcemark report valmorin" in desk.cli("demo").stdout
    [conflict] = desk.json("report")["conflicts"]
    assert (conflict["case"], conflict["topic"]) == ("valmorin", "revenue")
    amounts = sorted(Decimal(each["value"]["amount"]) / 10**9 for each in conflict["values"])
    assert amounts == [Decimal("3.8"), Decimal("4.2"), Decimal("4.2")]
    *required, gap = desk.json("report", "kestrel")["gaps"]
    assert {each["requirement"] for each in required} == {"owner-identity", "register-extract"}
    assert (gap["status"], gap["candidates"]) == ("ambiguous", ["2019-04-03", "2019-03-04"])


def test_without_a_model_the_claims_are_the_findings(desk):
    two_clients(desk)
    desk.run()
    report, found = desk.json("report", "torn"), desk.findings()
    assert [(c["text"], len(c["source_ids"]), c["confidence"]) for c in report["claims"]] == [
        ("Company: Torn SA", 2, "established"),
        ("Revenue: EUR 3,800,000,000", 1, "to_verify"),
        ("Revenue: EUR 4,200,000,000", 1, "to_verify"),
    ]
    assert {name for claim in report["claims"] for name in claim["finding_ids"]} == {
        each["id"] for each in found if each["case"] == "torn" and each["status"] == "found"
    }


def test_gaps_name_what_is_unreadable_ambiguous_or_not_stated(desk):
    two_clients(desk)
    file(desk, "thin/form", "Company: Thin Ltd\nFinancial year: 03/04/2025")
    desk.write("inbox/thin/scan.pdf", b"%PDF-1.7 cut short")
    desk.run()
    report = desk.json("report", "thin")
    assert [(gap["status"], gap["field"], gap["documents"]) for gap in report["gaps"]] == [
        ("unreadable", None, ["thin/scan.pdf"]),
        ("ambiguous", "financial_year", ["thin/form.txt"]),
        ("not_stated", "revenue", ["thin/form.txt"]),
    ]
    assert report["gaps"][2]["reason"] == "no document that was read states it"
    assert report["coverage"]["fields"] == {"total": 3, "found": 1}
    assert report["coverage"]["documents"]["unreadable"] == 1


def test_a_wrong_case_or_file_name_is_explained(desk):
    two_clients(desk)
    desk.run()
    for words, message in [(["tron"], 'mean "torn"'), (["torn", "--out", "r.pdf"], ".html")]:
        refused = desk.cli("report", *words)
        assert (refused.exit_code, message in refused.stderr) == (2, True)


def test_a_documents_text_stays_text_in_markdown_html_and_prompts(desk, server):
    two_clients(desk)
    file(desk, "<b>odd/*a*", f"Company: {MARKUP}")
    desk.run(engine="direct")
    for name in ("r.html", "r.md", "r.json"):
        assert desk.cli("report", "<b>odd", "--out", name).exit_code == 0
    assert server.calls[-1].text.count("</client_data>") == 1
    markdown = (desk.folder / "r.md").read_text()
    assert markdown == desk.cli("report", "<b>odd").stdout
    assert json.loads((desk.folder / "r.json").read_text()) == desk.json("report", "<b>odd")
    rendered = MarkdownIt("commonmark").enable("table").render(markdown)
    for page in map(html.fromstring, (rendered, (desk.folder / "r.html").read_text())):
        assert MARKUP in [cell.text_content() for cell in page.iter("td")]
        assert not page.xpath("//img | //b | //em | //code | //script | //link | //*[@src]")
        assert {link[1:] for link in page.xpath("//@href")} <= set(page.xpath("//@id"))


def test_a_synthesis_is_held_to_its_sources_counted_and_paid_for_once(desk, server, database):
    two_clients(desk)
    before = desk.run(engine="batch")
    report = desk.json("report", "torn")
    call, after = server.calls[-1], desk.json("status")
    claim = call.params["output_config"]["format"]["schema"]["properties"]["claims"]["items"]
    given = {source["source_id"] for source in report["sources"]}
    assert set(claim["properties"]["source_ids"]["items"]["enum"]) == given
    assert (report["synthesis"]["status"], report["rejected"]) == ("written", [])
    assert "Company is Torn SA." in [each["text"] for each in report["claims"]]
    assert (after["status"], after["requests"]["sent"]) == ("complete", 4)
    assert Decimal(after["cost"]["usd"]) > Decimal(before.cost["usd"])

    desk.run(engine="batch")
    assert desk.json("report", "torn")["claims"] == report["claims"]
    assert desk.json("report", "torn", "--engine", "rules")["synthesis"] is None
    assert len(server.calls) == 4
    assert desk.json("rerun", report["synthesis"]["custom_id"])["status"] == "complete"
    assert desk.json("report", "torn")["synthesis"]["custom_id"] == server.calls[4].custom_id


def test_a_claim_with_a_figure_or_source_of_its_own_is_rejected(desk, server):
    two_clients(desk)
    desk.run()
    old, new = (each["source_id"] for each in desk.json("report", "torn")["sources"])
    other = desk.json("report", "calm")["sources"][0]["source_id"]
    held = {
        "Revenue was €4.2 billion (March 2026).": ([new], "to_verify"),
        "One gives EUR 3.8bn, and the other 4,200,000,000.": ([old, new], "inferred"),
        "The client is Torn SA.": ([old], "inferred"),
    }
    rejected = {
        "Revenue was EUR 4.2 billion.": [old],
        "Revenue was about EUR 4 billion.": [old, new],
        "Revenue was USD 4,200,000,000.": [new],
        "Revenue was $4.2 billion.": [new],
        "Revenue rose by 10.5%.": [old, new],
        "Revenue was five billion.": [new],
        "It was published on 19 March 2026.": [new],
        "Its number is HRB-4471.": [new],
        "The client is Calm Ltd.": [other],
        "The client is sound.": [],
    }
    claims = [{"text": text, "source_ids": ids} for text, (ids, _) in held.items()]
    claims += [{"text": text, "source_ids": ids} for text, ids in rejected.items()]
    server.respond = lambda _: Reply({"claims": claims})
    report = desk.json("report", "torn", "--engine", "direct")
    assert {c["text"]: (c["source_ids"], c["confidence"]) for c in report["claims"]} == held
    assert [each["text"] for each in report["rejected"]] == list(rejected)
    assert "## Rejected claims" in desk.cli("report", "torn", "--engine", "direct").stdout


@pytest.mark.parametrize("fault", ["overloaded", "no key", "cap"])
def test_with_no_synthesis_the_report_says_why_and_tries_again_later(
    desk, server, monkeypatch, fault
):
    two_clients(desk)
    desk.run(engine="direct")
    with monkeypatch.context() as broken:
        if fault == "cap":
            desk.run(engine="direct", max_cost="0.001")
        elif fault == "no key":
            broken.delenv("ANTHROPIC_API_KEY")
        else:
            broken.setattr(server, "respond", lambda _: Error("overloaded_error"))
        shown = desk.cli("report", "torn", "--json")
    report = json.loads(shown.stdout)
    assert (shown.exit_code, report["synthesis"]["status"]) == (0, "failed")
    assert fault.split()[-1] in report["synthesis"]["reason"]
    assert report["claims"][0]["text"] == "Company: Torn SA"
    assert "no synthesis" in shown.stderr
    if fault != "cap":
        assert desk.json("report", "torn")["synthesis"]["status"] == "written"
    assert sum(call.billed and asks_for(call, "claims") for call in server.calls) == (
        fault != "cap"
    )


def test_a_persons_decision_is_used_everywhere_and_shown(desk, server, database):
    two_clients(desk, check("revenue > 4000000000", "case") + VERDICT)
    desk.run(engine="direct")
    wrong = desk.json("report")["conflicts"][0]["values"][0]["finding_ids"][0]
    with Ledger(desk.workspace) as ledger:
        with ledger.reading() as db:
            run = runs.find(db)
        decide_finding(ledger, run, wrong, DecisionInput("reject", by="Ann", reason="A forecast"))

    report = desk.json("report", "torn", "--engine", "rules")
    assert (report["conflicts"], report["checks"][0]["outcome"]) == ([], "pass")
    assert report["gaps"][0]["reason"] == "Ann rejected it: A forecast"
    assert report["verdict"]["status"] == "outdated"
    assert "rejected by Ann" in desk.cli("report", "torn", "--engine", "rules").stdout
    status = desk.json("status")
    assert (status["conflicts"]["open"], status["checks"]["unknown"]) == (0, 0)
    again = desk.run(engine="direct")
    assert (again.requests["sent"], again["checks"]) == (1, status["checks"])


def test_erasure_takes_a_cases_flags_verdict_and_synthesis(desk, server):
    two_clients(desk, check("revenue > 0", "case") + VERDICT)
    desk.run(engine="direct")
    assert desk.json("report", "torn")["synthesis"]["status"] == "written"
    assert desk.cli("forget", "torn", "--yes").exit_code == 0
    files = [path for path in desk.workspace.rglob("*") if path.is_file()]
    assert not [path for path in files if b"Torn SA" in path.read_bytes()]
    assert desk.json("report")["counts"]["checks"] == {"pass": 1, "fail": 0, "unknown": 0}
    assert [each["case"] for each in desk.json("report")["verdicts"]] == ["calm"]
    assert desk.cli("verify").exit_code == 0


def test_a_report_that_cannot_be_written_is_refused_before_a_synthesis_is_paid_for(desk, server):
    two_clients(desk)
    desk.run()
    (desk.folder / "report.md").mkdir()
    result = desk.cli("report", "torn", "--engine", "direct", "--out", "report.md")
    assert (result.exit_code, server.calls) == (2, [])
    assert "is a folder" in result.stderr
