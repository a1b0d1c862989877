"""`explain`: a finding's or an attempt's story."""

import hashlib
import json
from decimal import Decimal

from sourcemark.testing import Error
from support.forging import sql


def total_of(desk):
    return next(each for each in desk.findings() if each["field"] == "total")


def test_a_finding_s_story_runs_from_the_file_to_the_value(desk):
    file = desk.write("inbox/acme/bill.txt", "Invoice number: F-7\nTotal: 4,2 Md€\nMerci \x1b[2J\n")
    desk.run(locale="fr_FR")
    finding = total_of(desk)
    story = desk.json("explain", finding["id"])
    assert story["verified"] and story["finding"].items() >= finding.items()
    [document] = story["documents"]
    assert document["sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()
    assert story["context"]["quote"] == finding["quote"] and "F-7" in story["context"]["before"]
    assert story["normalisation"]["written"] == "4,2 Md€"
    assert story["normalisation"]["value"] == {"amount": "4200000000", "currency": "EUR"}
    assert {"original", "text", "quote", "value", "seal"} <= {e["name"] for e in story["links"]}
    shown = desk.cli("explain", finding["id"].upper()).stdout
    assert f"»{finding['quote']}«" in shown and "4200000000 EUR" in shown and "\x1b" not in shown
    whole = desk.json("explain", finding["source_id"])
    assert [each["field"] for each in whole["findings"]] == ["invoice_number", "total"]


def test_any_attempt_s_id_gives_every_attempt_with_its_envelope_and_cost(desk, server):
    desk.bills(1)
    server.respond = lambda call: None if call.seen else Error("overloaded_error")
    summary = desk.run(engine="batch")
    failed, answered = server.calls
    story = desk.json("explain", failed.custom_id)
    assert [(e["custom_id"], e["outcome"], e["batch"], e["run"]) for e in story["attempts"]] == [
        (failed.custom_id, "errored", failed.batch_id, summary.run),
        (answered.custom_id, "succeeded", answered.batch_id, summary.run),
    ]
    assert sum(Decimal(e["cost"]["usd"]) for e in story["attempts"]) == Decimal(summary.cost["usd"])
    [request], [envelope] = story["requests"], story["envelopes"]
    assert request["message"] == answered.text
    assert envelope["system"] == answered.params["system"][0]["text"]
    assert envelope["system_sha256"] == hashlib.sha256(envelope["system"].encode()).hexdigest()
    assert envelope["parameters"]["max_tokens"] == answered.params["max_tokens"]
    assert story["attempts"] == desk.json("explain", total_of(desk)["id"])["attempts"]
    shown = desk.cli("explain", answered.custom_id, "--full").stdout
    assert "overloaded_error" in shown and "Take only what" in shown and '"total"' in shown


def test_what_is_pending_unreadable_or_a_copy_has_a_story_too(desk, server):
    [path] = desk.bills(1)
    desk.write("inbox/acme/copy.txt", path.read_text())
    desk.write("inbox/acme/scan.pdf", b"%PDF-1.7 torn")
    server.hold()
    desk.run(engine="batch", no_wait=True)
    findings = desk.findings()
    assert {each["status"] for each in findings} == {"pending", "unreadable"}
    for finding in {each["document"]: each for each in findings}.values():
        assert desk.json("explain", finding["id"])["finding"].items() >= finding.items()
        assert finding["document"] in desk.cli("explain", finding["id"]).stdout
    [attempt] = desk.json("explain", server.calls[0].custom_id)["attempts"]
    assert (attempt["outcome"], attempt["cost"]["usd"]) == ("pending", None)


def test_a_broken_link_is_shown_and_an_unknown_id_is_refused(desk):
    desk.bills(1)
    desk.run()
    name = total_of(desk)["id"]
    sql(desk, "UPDATE contents SET pages = replace(pages, '100.50', '900.50')")
    result = desk.cli("explain", name, "--json")
    broken = {e["name"] for e in json.loads(result.stdout)["links"] if e["status"] == "broken"}
    assert (result.exit_code, broken) == (1, {"text", "quote"})
    assert "BROKEN" in desk.cli("explain", name).stdout
    for unknown in ("", "sm-0", f"{name}-1", "a" * 20, "x\0y", "x" * 100_000):
        refused = desk.cli("explain", unknown)
        assert refused.exit_code == 2 and "nothing in this workspace has" in refused.stderr
