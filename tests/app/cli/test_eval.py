"""`sourcemark eval`: scoring an engine against a truth file."""

import json
import zipfile

import pytest

from support.desk import bill

EVAL = ("eval", "inbox/truth.jsonl", "--spec", "spec.toml", "--workers", "1")
MODEL = ("--engine", "direct", "--poll", "0.01")


def row(number, **fields):
    usual = {"invoice_number": f"INV-{number:04}", "total": f"{100 + number}.50"}
    return {"file": f"acme/bill-{number:04}.txt", "fields": usual | fields}


def label(desk, *rows):
    desk.write("inbox/truth.jsonl", "".join(json.dumps(each) + "\n" for each in rows))


def counts(result, field):
    return [result["fields"][field][key] for key in ("right", "wrong", "abstained")]


@pytest.fixture
def mixed(desk):
    """Of four totals, two are right, one is wrong and one is not found."""
    desk.bills(4)
    desk.write("inbox/acme/bill-0003.txt", "Invoice number: INV-0003")
    label(desk, row(0), row(1), row(2, total="99.00"), row(3))
    return desk


def test_each_field_is_counted_and_each_miss_is_quoted(mixed):
    result = mixed.json(*EVAL)
    assert counts(result, "invoice_number") == [4, 0, 0]
    assert counts(result, "total") == [2, 1, 1]
    assert result["fields"]["total"]["accuracy"] == {"share": 0.5, "interval": [0.15, 0.85]}
    assert result["fields"]["total"]["established"]["wrong"] == 1
    wrong, abstained = result["misses"]
    assert (wrong["file"], wrong["quote"]) == ("acme/bill-0002.txt", "Total: EUR 102.50")
    assert (wrong["expected"]["amount"], wrong["value"]["amount"]) == ("99.00", "102.50")
    assert (abstained["outcome"], abstained["status"]) == ("abstained", "not_stated")
    shown = mixed.cli(*EVAL)
    assert shown.exit_code == 0
    assert "Total: EUR 102.50" in shown.stdout
    assert "50.0% (15% to 85%)" in shown.stdout


def test_a_minimum_is_a_gate_on_every_field_or_on_one(mixed):
    def status(*minimums):
        return mixed.cli(*EVAL, *(f"--min={each}" for each in minimums)).exit_code

    assert [status("0.5"), status("51%"), status("90", "total=0.5")] == [0, 1, 0]
    assert [status("most"), status("totl=0.5")] == [2, 2]


def test_each_row_is_read_under_its_own_locale(desk):
    rows = []
    for locale, day in (("fr_FR", "2026-04-03"), ("en_US", "2026-03-04"), (None, "2026-04-03")):
        desk.write(f"inbox/{locale}.txt", "Invoice date: 03/04/2026")
        rows.append({"file": f"{locale}.txt", "locale": locale, "fields": {"issue_date": day}})
    label(desk, *rows)
    result = desk.json("eval", "inbox/truth.jsonl", "--spec", "invoice", "--locale", "de_DE")
    assert counts(result, "issue_date") == [3, 0, 0]


def test_answers_that_a_run_paid_for_are_used_again_and_the_run_stays_the_latest(desk, server):
    desk.bills(2)
    ran = desk.run(engine="direct")
    desk.bills(3)
    label(desk, row(0), row(1), row(2))
    result = desk.json(*EVAL, *MODEL)
    assert counts(result, "total") == [3, 0, 0]
    assert (result["requests"]["sent"], result["requests"]["reused"]) == (1, 2)
    assert float(result["cost"]["usd"]) > 0
    assert desk.json("status")["run"] == ran.run
    assert {finding["case"] for finding in desk.findings(result["run"])} == {"acme"}


def test_a_paused_run_is_not_scored_and_passes_no_gate(mixed, server):
    paused = mixed.cli(*EVAL, *MODEL, "--max-cost", "0.0000001", "--min", "0", "--json")
    result = json.loads(paused.stdout)
    assert (paused.exit_code, result["status"], result["passed"]) == (1, "paused", False)
    assert result["fields"] == {}


def test_an_unreadable_document_counts_as_abstaining_and_is_reported(desk):
    desk.write("inbox/scan.pdf", b"%PDF-1.7 cut short")
    label(desk, {"file": "scan.pdf", "fields": {"total": []}})
    shown = desk.cli(*EVAL, "--json")
    assert shown.exit_code == 3
    assert counts(json.loads(shown.stdout), "total") == [0, 0, 1]


def test_a_row_may_name_what_is_inside_a_file_or_in_another_folder(desk):
    desk.write("elsewhere/loose.txt", bill(1))
    with zipfile.ZipFile(desk.folder / "elsewhere/bills.zip", "w") as archive:
        archive.writestr("inner.txt", bill(0))
    inside, beside = "../elsewhere/bills.zip/inner.txt", "..\\elsewhere\\loose.txt"
    label(desk, row(0) | {"file": inside}, row(1) | {"file": beside})
    assert counts(desk.json(*EVAL), "total") == [2, 0, 0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row(0), row(7)], 'line 2: there is no file "acme/bill-0007.txt"'),
        ([row(0), row(0)], "is on line 1 too"),
        ([row(0, total="a lot")], 'line 1: "total" cannot be read as money'),
        ([row(0) | {"locale": "Frenchish"}], "line 1"),
        ([{"file": "acme/bill-0000.txt", "total": "1.00"}], 'needs an object called "fields"'),
        ([{"file": "acme/bill-0000.txt", "fields": {"sum": 1}}], "none of the spec's fields"),
        ([], "none of the spec's fields"),
    ],
)
def test_a_faulty_truth_file_is_refused_before_any_work(desk, rows, message):
    desk.bills(1)
    label(desk, *rows)
    refused = desk.cli(*EVAL)
    assert refused.exit_code == 2
    assert message in refused.stderr
    assert not desk.workspace.exists()


def test_a_label_that_the_spec_lacks_is_named(desk):
    desk.bills(1)
    label(desk, row(0, totl="1.00"))
    assert "the spec lacks them: totl" in desk.cli(*EVAL).stderr
