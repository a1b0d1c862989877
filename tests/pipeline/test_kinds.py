"""A mixed inbox under a spec with kinds, from the run to the export, the audit and the review."""

import csv
import json

import openpyxl
import pytest

from sourcemark.testing import Reply, default_reply
from support.pages import Analyst, served

SPEC = """\
name = "post"
[kinds.invoice.fields]
total = {type = "money"}
lines = {type = "table", columns = {item.type = "text", amount.type = "money"}}
[kinds.credit_note]
fields.total.type = "money"
[kinds.delivery_note]
"""
INVOICE = "Invoice\nItem\tAmount\nSheets\t£70.00\nTowels\t£50.00\n\nTotal: £120.00\n"
POST = {
    "a": INVOICE,
    "b": INVOICE,
    "credit": "Credit note\nAgainst invoice 7\nTotal: £12.00\n",
    "delivery": "Delivery note\nTotal: 4 boxes\n",
    "reminder": "Payment reminder\nTotal: £120.00\n",
}
KINDS = ["invoice", "invoice", "credit_note", "delivery_note", "other"]


@pytest.fixture
def post(desk):
    desk.write("spec.toml", SPEC)
    for name, text in POST.items():
        desk.write(f"inbox/acme/{name}.txt", text)
    return desk


def kinds(desk):
    return [each["kind"] for each in desk.findings("--documents")]


def totals(desk):
    found = (each for each in desk.findings() if each["field"] == "total")
    return [each["value"]["amount"] for each in found]


def test_each_document_has_a_kind_with_its_evidence_and_only_that_kinds_fields(post):
    summary = post.run()
    assert summary["kinds"] == {"invoice": 2, "credit_note": 1, "delivery_note": 1, "other": 1}
    found, documents = post.findings(), post.findings("--documents")
    assert [(each["kind"], each["field"], each["status"]) for each in found[-3:]] == [
        ("credit_note", "total", "found"),
        ("delivery_note", "kind", "found"),
        ("other", "kind", "not_stated"),
    ]
    assert sum(summary["findings"].values()) == len(found)
    assert (kinds(post), totals(post)) == (KINDS, ["120.00", "120.00", "-12.00"])
    assert [each["duplicate_of"] for each in documents[:2]] == [None, "acme/a.txt"]
    story = post.json("explain", documents[2]["kind_id"])
    assert story["verified"] and story["finding"]["quote"] == "Credit note"
    gaps = post.json("report", "acme")["gaps"]
    assert [(each["status"], each["documents"]) for each in gaps] == [
        ("other_kind", ["acme/reminder.txt"])
    ]
    assert post.cli("audit", "--out", "bundle").exit_code == 0
    assert post.cli("verify", "bundle").exit_code == post.cli("verify").exit_code == 0

    assert post.cli("export", "--wide", "--out", "post.xlsx").exit_code == 0
    book = openpyxl.load_workbook("post.xlsx")
    assert book.sheetnames == ["invoice", "credit_note", "delivery_note", "other", "lines"]
    head, *rows = book["lines"].values
    rows = [dict(zip(head, row, strict=True)) for row in rows]
    assert [(each["item"], each["amount"], each["duplicate_of"]) for each in rows] == [
        *[("Sheets", 70, None), ("Towels", 50, None)],
        *[("Sheets", 70, "acme/a.txt"), ("Towels", 50, "acme/a.txt")],
    ]
    assert rows[0]["source_id"] == book["invoice"]["C2"].value
    for words, count in ((["--documents"], 5), (["--wide"], 5), (["--sheet", "lines"], 4)):
        for ending in ("csv", "parquet", "xlsx", "jsonl"):
            assert post.cli("export", *words, "--out", f"out.{ending}").exit_code == 0
        assert (
            len(list(csv.DictReader((post.folder / "out.csv").read_text().splitlines()))) == count
        )

    truth = [{"file": "inbox/acme/reminder.txt", "kind": "other", "fields": {"total": "120.00"}}]
    truth.append({"file": "inbox/acme/credit.txt", "fields": {"kind": "invoice", "total": "-12"}})
    post.write("truth.jsonl", "\n".join(map(json.dumps, truth)))
    scores = post.json("eval", "truth.jsonl", "--spec", "spec.toml")["fields"]
    assert (scores["kind"]["right"], scores["kind"]["wrong"]) == (1, 1)
    assert (scores["total"]["right"], scores["total"]["abstained"]) == (1, 1)


@pytest.mark.parametrize("says_kind", [True, False])
def test_a_model_gives_the_kind_and_its_fields_in_one_request(post, server, says_kind):
    server.respond = None if says_kind else lambda call: default_reply(call, kind=[])
    assert post.json("estimate", "inbox", "--spec", "spec.toml")["requests"] == 4
    summary = post.run(engine="direct")
    assert (summary.status, summary.requests["sent"]) == ("complete", 4)
    assert (kinds(post), totals(post)) == (KINDS, ["120.00", "120.00", "-12.00"])
    assert post.run(engine="direct").requests["sent"] == 0


def test_a_reviewer_changes_a_kind_and_only_that_document_is_asked_again(database, post, server):
    first = post.run(engine="direct")
    with served(post.workspace) as review:
        analyst = Analyst(review)
        page = analyst.open(f"/findings/{post.findings('--documents')[-1]['kind_id']}")
        assert analyst.decide(page, "reject").status == 422
        assert "GBP -120.00" in analyst.decide(page, 'pick:"credit_note"').text
    after = post.json("status")
    assert (after["run"], after["revision"], after["requests"]["sent"]) == (first.run, 2, 5)
    assert post.run(engine="direct").requests["sent"] == 0
    assert post.run().status == "complete"
    assert (kinds(post)[-1], totals(post)[-1]) == ("credit_note", "-120.00")
    assert post.cli("diff").exit_code == post.cli("verify").exit_code == 0
    assert post.cli("forget", "acme", "--yes").exit_code == post.cli("verify").exit_code == 0


def test_a_kind_changed_with_no_key_waits_for_the_next_run(post, server, monkeypatch):
    post.run(engine="direct")
    with monkeypatch.context() as patch, served(post.workspace) as review:
        patch.delenv("ANTHROPIC_API_KEY")
        analyst = Analyst(review)
        page = analyst.open(f"/findings/{post.findings('--documents')[-1]['kind_id']}")
        assert "no API key" in analyst.decide(page, 'pick:"credit_note"').text
    assert post.json("status")["documents"]["pending"] == 1
    assert post.run(engine="direct").status == "complete"
    assert (len(server.calls), totals(post)[-1]) == (5, "-120.00")


def test_a_verdict_with_no_fields_is_given_on_the_text(post, server):
    post.write("spec.toml", 'verdict = {question = "Is any owed?", choices = ["yes", "no"]}')
    reason = {"text": "One asks for £120.00.", "source_ids": ["P1", "P2", "P3", "P4"]}
    server.respond = lambda call: Reply({"verdict": "yes", "reasons": [reason]})
    assert post.run(engine="direct").status == "complete"
    [call] = server.calls
    assert "Against invoice 7" in call.text
    assert "One asks for" in post.cli("report", "acme", "--engine", "rules").stdout
    assert (
        post.cli("audit", "--out", "bundle").exit_code
        == post.cli("verify", "bundle").exit_code
        == 0
    )
