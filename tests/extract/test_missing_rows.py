"""A table that a model gave in part is never taken for the whole."""

import re
from dataclasses import replace

import pytest

import sourcemark
from sourcemark.domain.spec import Field, Spec
from sourcemark.testing import Reply
from support.pages import Analyst, served
from support.proving import answer, at, document, proved, reply

COLUMNS = (Field("item", "text"), Field("amount", "money"))
SPEC = Spec("", (Field("lines", "table", columns=COLUMNS),))
# Each row is marked `<item>` and `<amount>`. A tab is `→`, and a form feed parts the pages.
TABLES = {
    "pages": "Item→Qty→Amount\n<Wrap>→4→<£48.00>\n<Straps>→12→<£30.60>\nCarried forward→→£78.60\f"
    "Acme Ltd\nItem→Qty→Amount\n<Labels>→7→<£14.70>\nPage 2 of 3\f"
    "Item→Qty→Amount\n<Tape>→9→<£18.90>\nTotal→→£112.20\nRate→Net→VAT\n20%→£112.20→£22.44",
    "details": "Pos. Leistung Betrag\n1 <Wartung> <180,00 €>\nmit Anfahrt\n2 <Pumpe> <420,00 €>\n"
    "Modell Alpha 2\n3 <Spülung> <95,00 €>\nZwischensumme 695,00 €\nMwSt. 19 % 132,05 €",
    "records": "Item: <Steel>\nAmount: <$12.00>\n\nItem: <Paint>\nAmount: <$3.40>\n\n"
    "Item: <Wood>\nAmount: <$9.18>\n\nTotal: $24.58",
    "bullets": "- <Tren>: <84 €>\n\n- <Hotel>: <210 €>\n\n- <Taxi>: <23 €>\n\nTotal: 317 €",
    "till": "Markt\n<Milch> <1,19> B\n<Brot> <2,49> B\n<Seife> <0,95> A\nSumme 4,63\nBar 5,00",
    "equal": "Item→Amount\n<Nut>→<$5.00>\n<Nut>→<$5.00>\n<Pin>→<$10.00>\nTotal→$20.00",
    "sections": "Item→Amount\nParts\n<Paint>→<$32.00>\n<Rollers>→<$8.00>\nSubtotal→$40.00\n"
    "Labour\n<Painting>→<$400.00>\nSubtotal→$400.00\nTotal→$440.00\nCash→$450.00",
    "paid": "Item→Hours→Fee\n<Review>→3→<$75.00>\n<Filing>→1→<$25.00>\nTotal→4→$100.00\n"
    "Retainer used→$50.00",
    "pipes": "| Item | Amount |\n|---|---|\n| <Lamp> | <$40.00> |\n| <Arm> | <$85.00> |\n"
    "| <Tray> | <$19.00> |\n| Total | $144.00 |",
    "copy": "Item→Amount\n<Lamp>→<$40.00>\n<Arm>→<$85.00>\n<Tray>→<$19.00>\f"
    "COPY\nItem→Amount\nLamp→$40.00\nArm→$85.00\nTray→$19.00",
    "pending": "Date→Item→Amount\n13 May 2026→<Rent>→<$650.00>\n14 May 2026→<Water>→<$38.20>\n"
    "Pending\nDate→Item→Amount\n15 May 2026→Cafe→$4.10",
}


def rows_of(marked):
    return [
        {"item": [at(item, page=page)], "amount": [at(amount, page=page)]}
        for page, text in enumerate(marked.split("\f"), 1)
        for item, amount in re.findall(r"(?s)<(.*?)>.*?<(.*?)>", text)
    ]


def printed(marked):
    return re.sub("[<>]", "", marked).replace("→", "\t")


def gaps(marked, rows, spec=SPEC, **others):
    content = document(*printed(marked).split("\f"))
    shown = tuple((page.number, 0, len(page.text)) for page in content.pages)
    findings = proved(content, spec, replace(answer(spec, lines=rows, **others), spans=shown))
    return [each.reason for each in findings if each.status == "unverified"]


@pytest.mark.parametrize("marked", TABLES.values(), ids=TABLES)
def test_any_row_left_out_is_missed_and_a_whole_table_is_not_doubted(marked):
    rows = rows_of(marked)
    assert gaps(marked, rows) == []
    for dropped in range(len(rows)):
        assert gaps(marked, rows[:dropped] + rows[dropped + 1 :]), dropped


def test_a_table_called_empty_is_missed_by_its_heading():
    assert gaps(TABLES["pages"], []) == ["the reply seems to leave out 4 rows, the first on page 1"]


@pytest.mark.parametrize(("title", "count"), [("Invoice", 0), ("Late fees", 1)])
def test_another_table_with_the_same_headings_is_not_taken_for_an_absent_one(title, count):
    spec = Spec("", (Field("late_fees", "table", columns=COLUMNS),))
    content = document(f"{title}\n{printed(TABLES['pipes'])}")
    shown = ((1, 0, len(content.page(1).text)),)
    findings = proved(content, spec, replace(answer(spec, late_fees=[]), spans=shown))
    assert [each.status for each in findings].count("unverified") == count


def test_a_line_that_answers_another_field_is_no_row():
    marked = "Item→Amount\n<Lamp>→<$40.00>\n<Arm>→<$85.00>\nHandling→$3.00"
    spec = Spec("", (*SPEC.fields, Field("handling", "money")))
    assert gaps(marked, rows_of(marked), spec, handling=[at("$3.00")]) == []


def test_a_table_may_ask_for_rows_with_one_status():
    marked = "Item→State→Amount\n<Exam>→Refunded→<£9.00>\nPen→Paid→£5.00\n<Key>→Refunded→<£1.50>"
    spec = Spec("", (Field("lines", "table", "What was refunded", columns=COLUMNS),))
    assert (gaps(marked, rows_of(marked), spec), len(gaps(marked, rows_of(marked)))) == ([], 1)


@pytest.mark.parametrize(
    ("description", "wants_all"),
    [
        ("Only the furniture", False),
        ("Items over $20", False),
        ("Items of more than USD 20", False),
        ("Nur die Möbel", False),
        ("Articles supérieurs à 20 €", False),
        ("The items billed, excluding totals", True),
        ("Only the items, not the subtotal", True),
        ("The items under the heading", True),
    ],
)
def test_a_description_may_ask_for_only_some_rows(description, wants_all):
    spec = Spec("", (Field("lines", "table", description, columns=COLUMNS),))
    assert len(gaps(TABLES["pipes"], rows_of(TABLES["pipes"])[:2], spec)) == wants_all


BOUGHT = "Item→Amount\n<Lamp>→<$40.00>\n<Arm>→<$85.00>\n"
DAYS = "Date→Item→Amount\n2 May 2026→<Card fee>→<-£9.00>\n4 May 2026→<Late fee>→<-£4.00>\n"


@pytest.mark.parametrize(
    ("name", "marked", "count"),
    [
        ("earnings", "Earnings\n<Basic>→<£900.00>\nDeductions\nUnion→£9.00", 0),
        ("earnings", "Earnings\n<Basic>→<£900.00>\nBonus→£50.00\nDeductions\nUnion→£9.00", 1),
        ("earnings", "Earnings\n<Basic>→<£900.00>\fAcme Ltd\nBonus→£50.00", 1),
        ("earnings", "Earnings\n<Basic>→<£900.00>\nOther\nTips→£5.00\nTotal earnings→£905.00", 1),
        ("deductions", "Earnings\nBasic→£900.00\nDeductions\n<Union>→<£9.00>", 0),
        ("lines", "Parts\n<Paint>→<£90.00>\nLabour\nPainting→£9.00", 1),
        ("lines", BOUGHT + "Service charge 10%→$12.50\nState tax→$9.00", 0),
        ("lines", BOUGHT + "Club saving→-$2.00\nof which parts→$5.00", 0),
        ("lines", BOUGHT + "Packing tape→$3.00", 1),
        ("lines", BOUGHT + "Tax advice→$3.00", 1),
        ("lines", "<Latte> <$4.50>\nMastercard $4.50", 0),
        ("lines", DAYS + "5 May 2026→Balance c/f→£87.00", 0),
        ("lines", DAYS + "5 May 2026→Balance transfer→£87.00", 1),
        ("lines", DAYS + "Upcoming payments\n5 June 2026→Gas→£87.00", 0),
        ("lines", DAYS + "5 May 2026→Total→-£13.00", 0),
        ("lines", DAYS + "5 May 2026→Total→-£40.00", 1),  # a filling station
        ("fees", DAYS + "5 May 2026→Rent→-£87.00", 0),
        ("fees", DAYS + "5 May 2026→Wire fee→-£8.00", 1),
        ("withdrawals", DAYS + "5 May 2026→Salary→£87.00", 0),
        ("withdrawals", DAYS + "5 May 2026→Rent→-£87.00", 1),
    ],
)
def test_a_line_beside_a_table_is_missed_only_if_it_is_one_of_its_rows(name, marked, count):
    spec = Spec("", (Field(name, "table", columns=COLUMNS),))
    findings = proved(
        document(*printed(marked).split("\f")), spec, answer(spec, **{name: rows_of(marked)})
    )
    assert [each.status for each in findings].count("unverified") == count


@pytest.mark.parametrize(
    "rest", ["5 May 2026→Gas→-£5.00→Declined", "Uncleared\n5 May 2026→Gas→£5.00"]
)
@pytest.mark.parametrize(("description", "count"), [("Every booked payment", 0), ("Orders", 1)])
def test_a_table_of_booked_rows_does_not_miss_the_others(rest, description, count):
    spec = Spec("", (Field("lines", "table", description, columns=COLUMNS),))
    assert len(gaps(DAYS + rest, rows_of(DAYS), spec)) == count


def write_spec(desk):
    columns = "".join(f'[fields.lines.columns.{c.name}]\ntype = "{c.type}"\n' for c in COLUMNS)
    desk.write("spec.toml", f'name = "bill"\n[fields.lines]\ntype = "table"\n{columns}')


def test_a_gap_in_a_reply_of_the_first_release_is_paid_for_only_by_a_rerun(desk, server):
    write_spec(desk)
    desk.write("inbox/bill.txt", printed(TABLES["pipes"]))
    rows = rows_of(TABLES["pipes"])
    server.respond = lambda call: Reply({"lines": rows[:-1]})
    summary = desk.run(engine="direct", fallback_model="claude-opus-5-5")
    assert (summary.status, len(server.calls)) == ("partial", 1)

    server.respond = lambda call: Reply(reply(lines=rows))
    assert sourcemark.rerun(summary.missing[0]["custom_id"]).status == "complete"


def test_the_model_is_asked_again_and_a_gap_that_stays_makes_the_run_partial(desk, server):
    write_spec(desk)
    for name in ("mended", "short"):
        desk.write(f"inbox/{name}.txt", f"{name}\n{printed(TABLES['pages'])}")
    rows = rows_of(TABLES["pages"])

    def respond(call):
        whole = "mended" in call.text and "leave out 1 row, on page 3" in call.text
        return Reply(reply(lines=rows if whole else rows[:-1]))

    server.respond = respond
    words = ("run", "inbox", "--spec", "spec.toml", "--engine", "direct", "--workers", 1)
    assert (desk.cli(*words).exit_code, len(server.calls)) == (3, 4)
    [gap] = [each for each in desk.findings() if each["row"] is None]
    assert (gap["document"], gap["status"]) == ("short.txt", "unverified")
    assert gap["quote"] == "Tape\t9\t£18.90"
    with served(desk.workspace) as review:
        analyst = Analyst(review)
        assert len(analyst.queue(kind="unverified")) == 1
        analyst.decide(analyst.finding("Tape", status="unverified"), "reject")
        assert analyst.queue(kind="unverified") == []
