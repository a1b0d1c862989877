"""A fallback engine is asked only what the first engine left unsettled."""

import json
import re

import pytest

from sourcemark import ConfigError
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import runs
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.operations import night
from sourcemark.pipeline.operations.decide import DecisionInput, decide_finding
from sourcemark.testing import Reply
from sourcemark.testing.answers import default_reply
from support.desk import SPEC

HARD = "Invoice number: INV-7\nPlease send us EUR 70.00, less EUR 5.00 if early.\n"
DATED = SPEC + '[fields.issue_date]\ntype = "date"\n'


def at(words):
    return [{"page": 1, "quote": [words], "value": words}]


def pointing(**words):
    return lambda call: default_reply(call, **{name: at(each) for name, each in words.items()})


def of(desk, name):
    return {each["field"]: each for each in desk.findings() if name in each["document"]}


def test_only_the_unsettled_field_is_sent_and_the_saving_is_told(desk, server, database):
    desk.bills(3)
    desk.write("inbox/acme/hard.txt", HARD)
    server.respond = pointing(total="EUR 70.00", invoice_number="nonsense that was not asked for")
    guess = desk.json("estimate", "inbox", "--spec", "spec.toml", "--fallback-engine", "batch")
    summary = desk.run(fallback_engine="batch")

    (call,) = server.calls
    assert "wanted this time: total." in call.text and summary.status == "complete"
    number, total = of(desk, "hard").values()
    assert (number["answered_by"], number["custom_id"]) == ("rules", None)
    assert (total["answered_by"], total["value"]["amount"]) == ("claude-sonnet-5-5", "70.00")
    assert total["custom_id"] and desk.cli("verify").exit_code == 0
    saved = summary["fallback"]["saved_usd"]
    assert (summary["fallback"]["settled"], summary["fallback"]["sent"]) == (3, 1) and float(saved)
    assert (guess["requests"], guess["fallback"]) == (1, {"settled": 3, "saved_usd": saved})
    assert "3 documents settled without a request, saving about $" in desk.cli("status").stdout
    assert desk.run(fallback_engine="batch")["fallback"]["saved_usd"] == "0.00"

    server.respond = pointing()
    assert desk.run(engine="batch").requests["sent"] == 4  # a reply for one field is not for all
    assert {json.dumps(each.params["system"]) for each in server.calls} == {
        json.dumps(call.params["system"])
    }


def test_a_reply_for_all_fields_or_for_more_is_not_paid_for_again(desk, server):
    desk.write("spec.toml", DATED)
    desk.write("inbox/acme/whole.txt", HARD + "Thank you.")
    desk.run(engine="direct")
    desk.write("inbox/acme/part.txt", HARD)
    assert desk.run(fallback_engine="direct").requests == {"sent": 1, "reused": 1, "retried": 0}
    desk.write("spec.toml", DATED.replace('"money"', '"money"\nlabels = ["please send us"]'))
    assert desk.run(fallback_engine="direct").requests == {"sent": 0, "reused": 2, "retried": 0}
    assert of(desk, "part")["total"]["answered_by"] == "rules"


def test_a_sample_shows_agreement_and_disagreement(desk, server):
    desk.write("inbox/acme/a.txt", "Invoice number: INV-1\nTotal: EUR 10.00\nRope EUR 4.00\n")
    desk.run(fallback_engine="direct")
    assert not server.calls
    server.respond = pointing(total="EUR 4.00")
    summary = desk.run(fallback_engine="direct", drift_sample=1)
    number, total = of(desk, "a.txt").values()
    assert number["reason"] == "rules and claude-sonnet-5-5 agree"
    assert (total["status"], total["value"], len(total["candidates"])) == ("ambiguous", None, 2)
    assert "rules gives 10.00 EUR on page 1; claude-sonnet-5-5 gives 4.00 EUR" in total["reason"]
    assert (summary["fallback"]["sampled"], summary["fallback"]["drifted"]) == (1, 1)


def test_a_failed_request_is_missing_keeps_what_was_settled_and_is_rerun(desk, server):
    desk.write("inbox/acme/hard.txt", HARD)
    desk.settings('[run]\nfallback_engine = "batch"')
    server.respond = lambda call: Reply("", stop_reason="refusal")
    (missing,) = desk.run().missing
    assert [each["status"] for each in desk.findings()] == ["found", "failed"]
    server.respond = pointing(total="EUR 70.00")
    assert desk.json("rerun", missing["custom_id"], "--engine", "direct")["status"] == "complete"
    assert [each["answered_by"] for each in desk.findings()] == ["rules", "claude-sonnet-5-5"]
    assert "fallback" not in desk.run(fallback_engine="none")
    with pytest.raises(ConfigError, match="follows rules or learned"):
        desk.run(engine="batch", fallback_engine="direct")


def test_a_sum_spans_both_engines(desk, server):
    more = '[fields.subtotal]\ntype = "money"\n[fields.tax]\ntype = "money"\n'
    desk.write("spec.toml", f'{SPEC}sum_of = ["subtotal", "tax"]\n{more}')
    desk.write("inbox/acme/hard.txt", HARD + "Subtotal: EUR 50.00\nTax: EUR 10.00\n")
    server.respond = pointing(total="EUR 70.00")
    desk.run(fallback_engine="direct")
    assert "does not equal subtotal + tax" in of(desk, "hard")["total"]["reason"]


def test_a_row_that_only_one_engine_gives_is_shown(desk, server):
    columns = 'columns.item = { type = "text" }\ncolumns.amount = { type = "money" }'
    desk.write("spec.toml", f'[fields.lines]\ntype = "table"\n{columns}')
    desk.write("inbox/acme/a.txt", "Item\tAmount\nRope\tEUR 4.00\nTar\tEUR 6.00\n")
    cells = {"lines.item": "Tar", "lines.amount": "EUR 6.00"}
    answers = [at(words)[0] | {"field": name, "row": 1} for name, words in cells.items()]
    server.respond = lambda call: Reply({"answers": answers, "not_stated": []})
    desk.run(fallback_engine="direct", drift_sample=1)
    rows = [(each["row"], each["status"], each["candidates"][:1]) for each in desk.findings()]
    assert rows[::2] == [(1, "found", []), (2, "ambiguous", ["Rope"]), (None, "unverified", [])]


def test_under_kinds_the_fallback_gives_a_kind_or_disputes_one(desk, server):
    own = '[kinds.{0}.fields.{1}]\ntype = "text"\n[kinds.{0}.fields.total]\ntype = "money"\n'
    desk.write("spec.toml", own.format("invoice", "invoice_number") + own.format("docket", "berth"))
    desk.write("inbox/acme/plain.txt", "INVOICE\nInvoice number: INV-1\nTotal: EUR 10.00\n")
    desk.write("inbox/acme/disputed.txt", f"INVOICE\n{HARD}Landed today\n")
    desk.write("inbox/acme/untitled.txt", "Landed today\nBerth: North\nTotal: EUR 3.00\n")
    docket = [at("Landed today")[0] | {"value": "docket"}]
    server.respond = lambda call: default_reply(call, kind=docket)
    assert desk.run(spec="spec.toml", fallback_engine="direct").requests["sent"] == 2
    assert of(desk, "untitled")["berth"]["value"] == "North"
    assert of(desk, "disputed")["kind"]["candidates"] == ["docket", "invoice"]
    assert desk.cli("verify").exit_code == 0


def test_the_bill_falls_once_the_fallbacks_findings_are_learned(desk, server):
    def arrive(start, count):
        for n in range(start, start + count):
            text = f"Docket: D-{n}7\nBay: B-{n}\nOwed: EUR 1{n}.50\nPostage: EUR {n % 7}.20\n"
            desk.write(f"inbox/acme/{n}.txt", text)

    def respond(call):
        number, total = (re.search(f"{n}: (.+)", call.text)[1] for n in ("Docket", "Owed"))
        return pointing(invoice_number=number, total=total)(call)

    server.respond = respond
    arrive(10, 40)
    first = desk.run(fallback_engine="batch")
    (wrong, *_) = desk.findings()
    with Ledger(desk.workspace) as ledger:
        with ledger.reading() as db:
            run = runs.find(db)
        decide_finding(ledger, run, wrong["id"], DecisionInput("reject", by="A", reason="No"))
    learned = desk.json("learn", "--spec", "spec.toml", "--from-findings")
    assert [each["labelled"] for each in learned["fields"].values()] == [39, 40]
    arrive(50, 20)
    second = desk.run(engine="learned", fallback_engine="batch")
    assert first.requests["sent"] == 40 and second.requests["sent"] <= 4
    assert second.status == "complete" and second["fallback"]["settled"] >= 50


def test_the_night_can_have_its_own_fallback_and_learning_sends_nothing(desk, server):
    desk.write("inbox/acme/hard.txt", HARD)
    desk.settings('[nightly]\npaths = "inbox"\nspec = "spec.toml"\nfallback_engine = "batch"')
    with night.alone(desk.workspace) as tonight:
        assert tonight.request(Observer()).options.transport == "batch"
    desk.settings('[run]\nfallback_engine = "direct"')
    desk.write("truth.jsonl", '{"file": "inbox/acme/hard.txt", "fields": {"total": "EUR 70"}}')
    assert "at least 3" in desk.cli("learn", "truth.jsonl", "--spec", "spec.toml").stderr
    assert not server.calls
