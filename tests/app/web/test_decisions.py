import csv
import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import sourcemark
from sourcemark.ledger.database import Ledger
from sourcemark.pipeline.settings import NightlySettings
from sourcemark.pipeline.stages import export
from sourcemark.testing import Reply
from support.desk import SPEC
from support.pages import Analyst
from support.proving import reply

DATED = SPEC + '\n[fields.issue_date]\ntype = "date"\ndescription = "When it was issued"\n'
BILL = "Invoice number: INV-1042\nIssue date: 03/04/2026\nTotal: EUR 1,250.00\nPaid: EUR 300.00\n"
LINES = """\
name = "lines"
[fields.lines]
type = "table"
[fields.lines.columns.item]
type = "text"
[fields.lines.columns.amount]
type = "money"
"""
CASE = """\
name = "clients"
[fields.revenue]
type = "money"
scope = "case"
[[checks]]
id = "small"
message = "Revenue must be under 500"
expression = "revenue < 500"
"""


@pytest.fixture
def bill(desk):
    desk.write("spec.toml", DATED)
    return desk.write("inbox/acme/bill.txt", BILL)


def decided(desk):
    every = (each for each in desk.findings() if each["decision"])
    return {
        each["field"]: (each["decision"]["action"], each["decision"]["value"]) for each in every
    }


def euros(amount):
    return {"amount": amount, "currency": "EUR"}


def pointer(quote, value=None):
    return [{"page": 1, "quote": quote, "value": value or quote}]


def test_a_pick_leaves_the_queue_and_becomes_the_value(desk, bill, analyst):
    desk.run()
    before, one = desk.findings()[2], analyst()
    assert one.queue() == [("ambiguous", "Issue date")]
    after = one.decide(one.open("/queue/open"), 'pick:"2026-04-03"', reason="A British client")
    assert "Nothing is waiting for a person" in after.text

    finding = desk.findings()[2]
    assert finding | finding["machine"] | {"decision": None, "machine": None} == before
    after = [finding[key] for key in ("status", "confidence", "value", "candidates")]
    assert after == ["found", "established", "2026-04-03", []]
    decision = finding["decision"]
    assert decision.pop("at").endswith("+00:00")
    assert (
        BILL[decision.pop("start") : decision.pop("end")] == decision.pop("quote") == "03/04/2026"
    )
    assert decision == dict(
        action="pick", by="Analyst A", reason="A British client", value="2026-04-03", page=1
    )
    assert desk.cli("verify").exit_code == 0


def test_decisions_show_in_long_and_wide_exports_as_text_not_formulas(desk, bill, analyst):
    desk.run()
    one = analyst()
    one.decide(one.finding("total"), "select", words="EUR 300.00", by="=1+1")

    def exported(**query):
        text = one.http.get("/export", params=query | {"format": "csv", "field": "total"}).text
        [row] = csv.DictReader(io.StringIO(text))
        return row

    long, wide = exported(), exported(wide=True)
    assert (long["value"], long["decision_value"]) == ("300.00 EUR", "300.00 EUR")
    assert (long["amount"], long["quote"]) == ("300.00", "EUR 300.00")
    for machine in (long["machine"], wide["total.machine"]):
        assert json.loads(machine)["value"] == euros("1250.00")
    assert (wide["total"], wide["total.decision_value"]) == ("300.00", "300.00 EUR")
    assert long["decision_by"] == wide["total.decision_by"] == "'=1+1"
    assert (wide["total.decision_action"], wide["issue_date.decision_action"]) == ("select", "")


def test_a_rejected_value_is_in_no_export_until_it_is_accepted_again(desk, bill, analyst):
    summary = desk.run()
    one = analyst()
    one.decide(one.finding("total"), "reject", reason="It is a draft")
    total = summary.findings().filter(field="total").row(0, named=True)
    gone = ("value", "amount", "currency", "confidence", "quote", "page", "start", "end")
    assert [total[key] for key in gone] == [None] * len(gone)
    assert (total["status"], total["reason"], total["kind"]) == (
        "rejected",
        "It is a draft",
        "bills",
    )
    wide = desk.findings("--wide")[0]
    assert (wide["total"], wide["total.status"]) == (None, "rejected")
    for status, fields in (("found", "invoice_number"), ("rejected", "total")):
        query = {"format": "jsonl", "status": status}
        assert one.http.get("/export", params=query).json()["field"] == fields
    assert "1250.00 EUR (found" in desk.cli("explain", total["id"]).stdout
    desk.cli("audit", "--out", "bundle")
    assert '"status":"rejected"' in (desk.folder / "bundle/findings.jsonl").read_text()
    assert desk.cli("verify", "bundle", "--workers", 1).exit_code == 0

    one.decide(one.finding("total"), "accept")
    assert desk.findings()[1]["value"] == euros("1250.00")


def test_a_copy_takes_neither_the_id_nor_the_decision_of_its_original(desk, bill, analyst):
    desk.run()
    one = analyst()
    one.decide(one.finding("total"), "reject")
    original = desk.findings()[1]["id"]

    def totals():
        desk.run()
        own = [each for each in desk.findings() if each["field"] == "total"]
        assert all((each["id"] == original) == (each["status"] == "rejected") for each in own)
        return {each["document"]: each["id"] for each in own}

    for name in ("acme/a.txt", "acme/z.txt", "other/bill.txt"):
        desk.write(f"inbox/{name}", BILL)
    before = totals()
    assert (before["acme/bill.txt"], len(set(before.values()))) == (original, 4)

    renamed = bill.rename(bill.with_name("renamed.txt"))
    shutil.copy(renamed, bill.with_name("b.txt"))
    after = totals()
    assert (after["acme/renamed.txt"], after["acme/a.txt"]) == (original, before["acme/a.txt"])

    renamed.unlink()
    assert totals() == {name: id for name, id in after.items() if id != original}
    assert desk.json("explain", original.partition("-")[0])["verified"]


def test_selected_words_go_through_the_proof(desk, bill, analyst):
    desk.run()
    one = analyst()
    total, number, day = (
        one.finding("", field=name) for name in ("total", "invoice_number", "issue_date")
    )
    for page, choice, fields, why in (
        (total, "select", {"words": "EUR 999.00"}, "is not in the document"),
        (total, "select", {"words": "Invoice number"}, "do not state one amount"),
        (total, "select", {"start": 5000, "end": 5010}, "Select the words"),
        (number, "select", {"words": "INV-10"}, "middle of a word"),
        (day, "select", {"words": "03/04/2026"}, "more than one way"),
        (day, 'pick:"2026-01-01"', {}, "Pick one of the candidates"),
        (day, "accept", {}, "the finding is ambiguous"),
        (total, "accept", {"reason": " "}, "Give a reason"),
        (total, "accept", {"by": ""}, "Give your name"),
        (total, "", {}, "Choose what to do"),
    ):
        refused = one.decide(page, choice, **fields)
        assert (refused.status, why in refused.text) == (422, True), why
    assert decided(desk) == {}

    part = BILL.index("250.00")
    one.decide(total, "select", start=part, end=part + 6)
    one.decide(day, "select", words="03/04/2026", value='"2026-03-04"')
    assert decided(desk) == {
        "total": ("select", euros("1250.00")),
        "issue_date": ("select", "2026-03-04"),
    }


def test_a_picked_candidate_cites_the_words_that_state_it(desk, bill, server, analyst):
    totals = pointer("Total: EUR 1,250.00", "EUR 1,250.00") + pointer("EUR 300.00")
    server.respond = lambda call: Reply(reply(invoice_number=[], issue_date=[], total=totals))
    desk.run(engine="direct")
    one = analyst()
    page = one.open("/queue/open")
    one.decide(page, page.tree.xpath("//input[@name='choice']/@value")[1])
    decision = desk.findings()[1]["decision"]
    assert (decision["value"], decision["quote"]) == (euros("300.00"), "EUR 300.00")


def test_a_choice_is_judged_from_real_words(desk, analyst):
    desk.write("spec.toml", '[fields.status]\ntype = "choice"\nchoices = ["Active", "Closed"]')
    desk.write("inbox/acme/note.txt", "Status: it has ceased trading. A bank is open.")
    desk.run()
    one = analyst()
    page = one.finding("")
    assert one.decide(page, "select", words="ceased trading", value='"Gone"').status == 422
    assert one.decide(page, "select", words="was wound up", value='"Closed"').status == 422
    assert one.decide(page, "select", words="A bank is open", value='"Closed"').status == 422
    one.decide(page, "select", words="Status: it has ceased trading", value='"Closed"')
    assert decided(desk) == {"status": ("select", "Closed")}


def test_a_second_persons_stale_form_is_refused_and_shown_the_first(desk, bill, start):
    desk.run()
    review = start()
    first, second = Analyst(review), Analyst(review, "Analyst B")
    theirs = second.finding("total")
    first.decide(first.finding("total"), "accept", reason="It matches the order")

    refused = second.decide(theirs, "reject")
    assert refused.status == 409
    assert "Analyst A decided this" in refused.text
    assert "It matches the order" in refused.text
    assert decided(desk) == {"total": ("accept", euros("1250.00"))}

    assert "1 earlier decision" in second.decide(refused, "reject").text
    assert decided(desk) == {"total": ("reject", None)}


def test_of_forms_sent_at_once_just_one_is_recorded(desk, bill, database, start):
    desk.run()
    review = start()
    people = [Analyst(review, f"Analyst {letter}") for letter in "ABCD"]
    page = people[0].finding("total")
    with ThreadPoolExecutor(len(people)) as pool:
        statuses = pool.map(lambda each: each.decide(page, "accept").status, people)
    assert sorted(statuses) == [200, 409, 409, 409]


def test_a_decision_lasts_while_the_document_does(desk, bill, server, analyst):
    desk.run(engine="direct")
    one = analyst()
    stale = one.finding("total")
    one.decide(stale, "accept")
    expected = {"total": ("accept", euros("1250.00"))}

    other = {"invoice_number": [], "issue_date": [], "total": pointer("EUR 300.00")}
    server.respond = lambda call: Reply(other)
    sourcemark.rerun(desk.findings()[0]["custom_id"])
    assert desk.findings()[1]["machine"]["value"] == euros("300.00")
    assert desk.findings()[1]["value"] == euros("1250.00")
    assert decided(desk) == expected
    refused = one.decide(stale, "reject", seen=1)
    assert (refused.status, "answered again" in refused.text) == (409, True)

    renamed = bill.rename(bill.with_name("renamed.txt"))
    desk.write("policy.md", "A new policy.")
    desk.run()
    assert decided(desk) == expected

    desk.write("other.toml", '[fields.total]\ntype = "money"\ndescription = "The total paid"')
    desk.run(spec="other.toml")
    assert decided(desk) == {}

    renamed.write_text(BILL + "Amended.\n")
    desk.run()
    assert decided(desk) == {}


def test_a_decision_on_a_table_follows_its_row_and_no_other(desk, server, analyst):
    desk.write("spec.toml", LINES)
    desk.write("inbox/acme/order.txt", "Bolts EUR 10.00\nNuts EUR 20.00\nPins EUR 30.00\n")

    def answer(*rows):
        lines = [{"item": pointer(item), "amount": pointer(amount)} for item, amount in rows]
        server.respond = lambda call: Reply(reply(lines=lines))
        desk.write("policy.md", repr(rows))
        desk.write("spec.toml", 'policy = "policy.md"\n' + LINES)
        desk.run(engine="direct")

    def standing():
        found = desk.findings()
        items = {each["row"]: each["value"] for each in found if each["field"] == "lines.item"}
        return {items[each["row"]]: each["decision"]["value"] for each in found if each["decision"]}

    answer(("Bolts", "EUR 10.00"), ("Nuts", "EUR 30.00"))
    one = analyst()
    one.decide(one.finding("30.00"), "select", words="EUR 20.00")
    assert standing() == {"Nuts": euros("20.00")}

    answer(("Nuts", "EUR 10.00"), ("Pins", "EUR 30.00"), ("Bolts", "EUR 10.00"))
    assert standing() == {"Nuts": euros("20.00")}
    answer(("Bolts", "EUR 10.00"), ("Pins", "EUR 30.00"))
    assert standing() == {}
    assert "Decisions that fit no finding" in one.finding("Pins").text
    answer(("Nuts", "EUR 99.00"))
    assert standing() == {"Nuts": euros("20.00")}


def test_a_rejected_name_stays_rejected_when_its_list_is_reordered(desk, server, analyst):
    desk.write("spec.toml", '[fields.owner]\ntype = "text"\nmany = true')
    desk.write("inbox/acme/owners.txt", "Owners: Alpha Ltd and Beta Ltd. Auditor: Gamma Ltd.")
    names = ["Gamma Ltd", "Alpha Ltd", "Beta Ltd"]
    server.respond = lambda call: Reply(reply(owner=[pointer(name)[0] for name in names]))
    desk.run(engine="direct")
    one = analyst()
    one.decide(one.finding("gamma"), "reject")
    assert one.http.get("/truth.jsonl").status_code == 404

    names.reverse()
    sourcemark.rerun(desk.findings()[0]["custom_id"])
    assert [e["machine"]["value"] for e in desk.findings() if e["decision"]] == ["Gamma Ltd"]
    wide = desk.findings("--wide")[0]
    assert (wide["owner"], wide["owner.machine"]["value"]) == (names[:2], names)
    for name in ("alpha", "beta"):
        one.decide(one.finding(name), "accept")
    assert one.http.get("/truth.jsonl").json()["fields"] == {"owner": names[:2]}


def test_an_added_row_gives_way_once_the_machine_finds_it(desk, server, analyst):
    desk.write("spec.toml", LINES)
    desk.write("inbox/acme/order.txt", "Bolts EUR 10.00\nNuts EUR 20.00\n")
    lines = [{"item": pointer("Bolts"), "amount": pointer("EUR 10.00")}]
    server.respond = lambda call: Reply(reply(lines=lines))
    desk.run(engine="direct")
    one = analyst()
    page = one.finding("bolts")
    form = {"csrf": page.field("csrf"), "choice": "enter", "by": "A", "reason": "Missed"}
    action = page.tree.get_element_by_id("add").action
    sent = [one.http.post(action, data=form | {"cells": ["nut", "20"]}) for _ in range(2)]
    assert [each.status_code for each in sent] == [200, 409]
    assert desk.findings()[-1]["value"] == euros("20")

    lines.append({"item": pointer("Nuts"), "amount": pointer("EUR 20.00")})
    sourcemark.rerun(desk.findings()[0]["custom_id"])
    assert [each["item"] for each in desk.findings("--wide")[0]["lines"]] == ["Bolts", "Nuts"]


def test_decisions_are_truth_that_eval_reads(desk, bill, analyst):
    desk.run()
    one = analyst()
    one.decide(one.finding("total"), "accept")
    one.decide(one.finding("", field="invoice_number"), "reject")
    one.decide(one.finding("", field="issue_date"), 'pick:"2026-04-03"')
    truth = desk.write("inbox/truth.jsonl", one.http.get("/truth.jsonl").content)
    fields = {"total": euros("1250.00"), "issue_date": "2026-04-03"}
    assert json.loads(truth.read_text()) == {
        "file": "acme/bill.txt",
        "locale": None,
        "fields": fields,
    }
    scores = desk.json("eval", truth, "--spec", "spec.toml")["overall"]
    assert (scores["labelled"], scores["right"]) == (2, 1)


@pytest.fixture
def disputed(desk):
    desk.write("spec.toml", CASE)
    for name, revenue in (("a", 100), ("b", 900), ("c", 100)):
        desk.write(f"inbox/acme/{name}.txt", f"Report {name}\nRevenue: EUR {revenue}\n")


def test_taking_a_conflicts_value_rejects_the_others_and_runs_the_checks_again(
    desk, disputed, database, analyst
):
    desk.run()
    one = analyst()
    assert one.queue() == [("conflict", "Revenue"), ("failed check", "small")]
    page = one.open("/queue/open")
    one.decide(page, page.field("choice"))
    assert one.queue() == []
    actions = [each["decision"] and each["decision"]["action"] for each in desk.findings()]
    assert actions == ["accept", "reject", None]
    assert desk.json("report", "acme")["conflicts"] == []
    late = one.decide(page, "accept", by="Analyst B")
    assert (late.status, "Analyst A decided this" in late.text) == (409, True)

    desk.run()
    assert one.queue() == []


def test_a_conflicts_stale_form_cannot_overrule_a_decision_on_its_finding(desk, disputed, analyst):
    desk.run()
    one = analyst()
    page = one.open("/queue/open")
    one.decide(one.finding("b.txt"), "accept", by="Analyst B", reason="It is audited")
    refused = one.decide(page, page.field("choice"))
    assert (refused.status, "It is audited" in refused.text) == (409, True)


def test_an_accepted_conflict_or_check_returns_only_when_its_values_change(desk, disputed, analyst):
    desk.run()
    one = analyst()
    following = one.decide(one.open("/queue/open"), "accept", reason="Both are as filed")
    assert "Revenue must be under 500" in following.text
    one.decide(following, "accept", reason="Approved by the committee")
    desk.run()
    assert one.queue() == []
    case = one.open("/case", case="acme").text
    assert "Both are as filed" in case
    assert "Approved by the committee" in case

    desk.write("inbox/acme/b.txt", "Report b\nRevenue: EUR 950\n")
    desk.run()
    assert one.queue() == [("conflict", "Revenue"), ("failed check", "small")]


def test_forgetting_a_case_takes_it_and_its_decisions_from_open_pages(desk, bill, analyst):
    desk.bills(1, case="other")
    desk.run()
    one = analyst()
    page = one.finding("total", case="acme")
    one.decide(page, "accept")
    assert desk.cli("forget", "acme", "--yes").exit_code == 0
    assert one.open(page.url).status == 404
    assert "0 findings match" in one.open("/findings", q="INV-1042").text
    assert [row[0] for row in one.open("/cases").rows()] == ["other"]
    assert "No decisions yet" in one.open("/decisions").text


def test_the_published_exports_follow_a_decision(desk, bill, analyst):
    name, wanted = desk.run().run, NightlySettings(formats=["jsonl"])
    with Ledger(desk.workspace) as ledger:
        written = export.publish(ledger, wanted, name)
    one = analyst()
    one.decide(one.finding("total"), "reject")
    assert [path.read_text().count('"status":"rejected"') for path in written] == [1, 1]
