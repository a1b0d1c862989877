"""A case's report: its claims and gaps, its three forms, and a model's synthesis."""

import json
import shutil
from contextlib import chdir
from decimal import Decimal

import pytest
from lxml import html
from markdown_it import MarkdownIt

from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import runs
from sourcemark.pipeline.operations.decide import DecisionInput, decide_finding
from sourcemark.testing import Error, Reply
from support.clients import VERDICT, asks_for, check, file, two_clients
from support.desk import Desk

MARKUP = "<img src=x> [a](http://x.example) *b* `c` | &lt; </client_data> www.x.example"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A run of the rules over the two clients, and `thin`, whose documents say little."""
    with chdir(folder := tmp_path_factory.mktemp("reports")):
        two_clients(desk := Desk(folder))
        file(desk, "thin/form", "Company: Thin Ltd\nFinancial year: 03/04/2025")
        desk.write("inbox/thin/scan.pdf", b"%PDF-1.7 cut short")
        desk.run()
    return desk.workspace


@pytest.fixture
def clients(desk, finished):
    shutil.copytree(finished, desk.workspace)
    return desk


def test_without_a_model_the_claims_are_the_findings(clients):
    report, found = clients.json("report", "torn"), clients.findings()
    assert [(c["text"], len(c["source_ids"]), c["confidence"]) for c in report["claims"]] == [
        ("Company: Torn SA", 2, "established"),
        ("Revenue: EUR 3,800,000,000", 1, "to_verify"),
        ("Revenue: EUR 4,200,000,000", 1, "to_verify"),
    ]
    assert {name for claim in report["claims"] for name in claim["finding_ids"]} == {
        each["id"] for each in found if each["case"] == "torn" and each["status"] == "found"
    }


def test_gaps_name_what_is_unreadable_ambiguous_or_not_stated(clients):
    report = clients.json("report", "thin")
    assert [(gap["status"], gap["field"], gap["documents"]) for gap in report["gaps"]] == [
        ("unreadable", None, ["thin/scan.pdf"]),
        ("ambiguous", "financial_year", ["thin/form.txt"]),
        ("not_stated", "revenue", ["thin/form.txt"]),
    ]
    assert report["gaps"][2]["reason"] == "no document that was read states it"
    assert report["coverage"]["fields"] == {"total": 3, "found": 1}
    assert report["coverage"]["documents"]["unreadable"] == 1


def test_a_wrong_case_or_file_name_is_explained(clients):
    for words, message in [(["tron"], 'mean "torn"'), (["torn", "--out", "r.pdf"], ".html")]:
        refused = clients.cli("report", *words)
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


def test_a_claim_with_a_figure_or_source_of_its_own_is_rejected(clients, server):
    old, new = (each["source_id"] for each in clients.json("report", "torn")["sources"])
    other = clients.json("report", "calm")["sources"][0]["source_id"]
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
    report = clients.json("report", "torn", "--engine", "direct")
    assert {c["text"]: (c["source_ids"], c["confidence"]) for c in report["claims"]} == held
    assert [each["text"] for each in report["rejected"]] == list(rejected)
    assert "## Rejected claims" in clients.cli("report", "torn", "--engine", "direct").stdout


def test_with_no_synthesis_the_report_says_why_and_tries_again_later(desk, server, monkeypatch):
    def why(case):
        shown = desk.cli("report", case, "--json")
        report = json.loads(shown.stdout)
        assert (shown.exit_code, report["synthesis"]["status"]) == (0, "failed")
        assert report["claims"][0]["text"].startswith("Company: ")
        assert "no synthesis" in shown.stderr
        return report["synthesis"]["reason"]

    two_clients(desk)
    desk.run(engine="direct")
    with monkeypatch.context() as broken:
        broken.delenv("ANTHROPIC_API_KEY")
        assert "key" in why("torn")
    server.respond = lambda _: Error("overloaded_error")
    assert "overloaded" in why("torn")
    server.respond = None
    assert desk.json("report", "torn")["synthesis"]["status"] == "written"
    desk.run(engine="direct", max_cost="0.001")
    assert "cap" in why("calm")
    assert sum(call.billed and asks_for(call, "claims") for call in server.calls) == 1


def test_a_persons_decision_is_used_everywhere_and_shown(desk, server):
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


def test_a_report_that_cannot_be_written_is_refused_before_a_synthesis_is_paid_for(clients, server):
    (clients.folder / "report.md").mkdir()
    result = clients.cli("report", "torn", "--engine", "direct", "--out", "report.md")
    assert (result.exit_code, server.calls) == (2, [])
    assert "is a folder" in result.stderr
