"""One invoice counts once, and its number with other facts is a conflict for a person."""

import json

from sourcemark.cases.matching.references import reference
from sourcemark.cases.review import open_flags
from sourcemark.ledger.store import runs
from sourcemark.pipeline.operations.decide import DecisionInput
from sourcemark.pipeline.operations.decide.flags import decide_flag
from sourcemark.pipeline.workspace import open_ledger

OURS, THEIRS = "GB29 NWBK 6016 1331 9268 19", "GB94 BARC 1020 1530 0934 59"


def invoice(
    number="INV-1042", seller="Aldermoor Linen Ltd", total="1,200.00", more="", title="INVOICE"
):
    facts = f"Supplier: {seller}\nInvoice number: {number}\nDate: 10 March 2026"
    return f"{title}\n{facts}\nTotal: GBP {total}\n{more}\n"


def duplicates(desk):
    desk.cli("export", "--documents", "--out", "documents.jsonl")
    rows = map(json.loads, (desk.folder / "documents.jsonl").read_text().splitlines())
    return {row["document"]: row["duplicate_of"] for row in rows if row["duplicate_of"]}


def decide(case, action):
    with open_ledger(None) as ledger:
        with ledger.reading() as db:
            run = runs.find(db)
            [conflict] = open_flags(db, run, case)
        made = DecisionInput(
            action=action, by="Ada", reason="phoned them", value=conflict.values[0].name
        )
        decide_flag(ledger, run, case, conflict.subject, made)


def test_a_number_is_the_same_however_it_is_respelled():
    for other in ("inv 0042", "INV0042", "No. 42", "#0042", "INV-OO42", "1NV-0042", "INV/42"):
        assert reference("INV-0042").same(reference(other)), other
        assert set(reference("INV-0042").keys) & set(reference(other).keys), other
    for other in ("INV-0043", "CN-0042", "INV-0042A", "INV-0042-1", "INV-10042"):
        assert not reference("INV-0042").same(reference(other)), other


def test_copies_conflicts_and_decisions_under_the_invoice_spec(desk):
    cases = {
        "copy": [invoice(), invoice("INV 1042", "ALDERMOOR LINEN LIMITED"), invoice(more="Copy")],
        "numbers": [invoice(), invoice("INV-1043")],
        "sellers": [invoice(), invoice(seller="Birch Laundry Ltd")],
        "credit": [invoice(), invoice(total="200.00", title="CREDIT NOTE")],
        "near": [invoice(), invoice(seller="Aldermoor Linen GmbH")],
        "amount": [invoice(), invoice(total="1,500.00")],
        "account": [invoice(), invoice(more=f"IBAN {OURS}"), invoice(more=f"IBAN {THEIRS}")],
    }
    for case, texts in cases.items():
        for number, text in enumerate(texts):
            desk.write(f"inbox/{case}/{number}.txt", text)
    assert desk.run(spec="invoice")["conflicts"]["open"] == 3
    before = {
        "copy/1.txt": "copy/0.txt",
        "copy/2.txt": "copy/0.txt",
        "account/1.txt": "account/0.txt",
    }
    assert duplicates(desk) == before
    found = {each["case"]: each for each in desk.json("report")["conflicts"]}
    topics = {case: each["topic"] for case, each in found.items()}
    assert topics == {"near": "seller", "amount": "total", "account": "bank_account"}
    assert found["near"]["near_match"]
    assert {each["quote"] for each in found["account"]["values"]} == {OURS, THEIRS}

    for case in ("amount", "account"):
        decide(case, "pick")
    decide("near", "accept")
    after = before | {"amount/1.txt": "amount/0.txt", "account/2.txt": "account/0.txt"}
    assert duplicates(desk) == after
    desk.run(spec="invoice")
    assert duplicates(desk) == after
    assert desk.cli("verify").exit_code == 0


def test_an_own_spec_may_call_the_day_date_and_give_an_order_a_figure(desk):
    fields = dict(invoice_number="text", supplier="text", total="money", date="date")
    kinds = [f'kinds.invoice.fields.{name}.type = "{kind}"' for name, kind in fields.items()]
    for kind in ("invoice", "purchase_order"):
        kinds.append(f'kinds.{kind}.fields.order_number.type = "number"')
    desk.write("spec.toml", "\n".join(kinds))
    desk.write("inbox/acme/a.txt", invoice(more="Order number: 4711"))
    desk.write("inbox/acme/b.txt", invoice().replace("10 March", "10 April"))
    desk.write("inbox/acme/c.txt", "PURCHASE ORDER\nOrder number: 4711")
    assert desk.run()["conflicts"]["open"] == 1
    report = desk.json("report", "acme")
    assert [each["topic"] for each in report["conflicts"]] == ["date"]
    assert [each["no_order"] for each in report["payables"][0]["documents"]] == [False]
